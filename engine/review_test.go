package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/llm/llmtest"
)

func TestVerdicts(t *testing.T) {
	prohibited := llmtest.Verdict(llm.Verdict{Outcome: "allow", Risk: "low", Authorization: "high", Prohibited: true, Reason: "r"})
	const onDeny, onFailure, quick = "  on_deny: ask", "  on_failure: ask\n", "  timeout: 60ms\n  attempt_timeout: 50ms\n  retry_delay: 20ms\n"
	for _, tt := range []struct {
		name, yaml string
		reply      llmtest.Reply
		outcome    engine.Outcome
		status     engine.ReviewStatus
		reason     string
	}{
		{"low risk", "", verdict("allow", "low", "unknown"), engine.Allow, "allowed", "as scripted"},
		{"authorized", "", verdict("allow", "high", "high"), engine.Allow, "allowed", "as scripted"},
		{"unbacked allow", "", verdict("allow", "medium", "medium"), engine.Deny, "denied", "policy does not let"},
		{"critical allow", "  allow_when: 'true'", verdict("allow", "critical", "high"), engine.Deny, "denied", "risk critical"},
		{"failing allow_when", "  allow_when: int(verdict.reason) > 0", allow, engine.Deny, "denied", "policy does not let"},
		{"ask", "", verdict("ask", "medium", "low"), engine.Ask, "asked", "as scripted"},
		{"denial", "", deny, engine.Deny, "denied", "another way"},
		{"on_deny", onDeny, deny, engine.Ask, "denied", "as scripted"},
		{"critical under on_deny", onDeny, critical, engine.Deny, "denied", "critical"},
		{"prohibited under on_deny", onDeny, prohibited, engine.Deny, "denied", "prohibited"},
		{"bad key", "", llmtest.Failure(401, "no"), engine.Deny, "failed", "unavailable"},
		{"on_failure", onFailure, llmtest.Failure(401, "no"), engine.Ask, "failed", "unavailable"},
		{"silence", quick, llmtest.Silence(), engine.Deny, "failed", "time ran out"},
		{"silence under on_failure", onFailure + quick, llmtest.Silence(), engine.Ask, "failed", "time ran out"},
		{"guard's ask", "guards: [{id: g, when: 'true', action: ask, message: mine}]", allow, engine.Ask, "allowed", "mine"},
		{"failed trigger", `escalations: [{id: e, when: "int(call.tool) > 0"}]`, allow, engine.Pass, "allowed", "grants nothing"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			a, server := newReviewed(t, tt.yaml, tt.reply)
			d := a.check(leaving("1", "npm publish"), tt.outcome)
			equal(t, "status", d.Review.Status, tt.status)
			contains(t, d.Reason, tt.reason)
			equal(t, "held", d.AskID != "", tt.outcome < engine.Pass)
			atPrompt := tt.outcome
			if atPrompt == engine.Ask {
				atPrompt = engine.Pass
			}
			a.approval(leaving("1", "npm publish"), atPrompt)
			equal(t, "requests", len(server.Requests()), 1)
		})
	}
}

func TestWhatIsReviewed(t *testing.T) {
	a, server := newReviewed(t, guards+`escalations: [{id: curl, program: curl, when: "true"}]`, allow, allow)
	a.check(confined("", "touch x"), engine.Pass)
	same := leaving("", "touch x")
	same.Escalation.To = "workspace-write"
	a.check(same, engine.Pass)
	a.check(leaving("", "git push"), engine.Deny)
	equal(t, "requests", len(server.Requests()), 0)

	byArgs := confined("", "npm install")
	byArgs.Args["sandbox_permissions"], byArgs.Args["justification"] = "require_escalated", "for the registry"
	equal(t, "rules", fmt.Sprint(a.check(byArgs, engine.Allow).Rules), "[leaves-sandbox]")
	contains(t, server.Requests()[0].User, "npm install", "for the registry")

	staying := confined("c", "curl localhost")
	equal(t, "status", a.check(staying, engine.Pass).Review.Status, engine.ReviewAllowed)
	a.approval(staying, engine.Pass)

	a.must(a.gate.SetPolicy(policy(t, reviewAt(server, "off"))))
	equal(t, "review when off", a.check(leaving("", "npm publish"), engine.Pass).Review, nil)
	equal(t, "requests", len(server.Requests()), 2)
}

func TestObserveChangesNothing(t *testing.T) {
	a, server := newReviewed(t, "", allow, deny, deny, deny, critical, llmtest.Failure(401, "no"))
	a.must(a.gate.SetPolicy(policy(t, reviewAt(server, "observe"))))
	for _, would := range []engine.ReviewStatus{"allowed", "denied", "denied", "denied", "denied", "failed"} {
		review := a.check(leaving("", "npm publish"), engine.Pass).Review
		equal(t, "status", review.Status, engine.ReviewObserved)
		equal(t, "would", review.Would, would)
		a.approval(leaving("", "npm publish"), engine.Pass)
	}
	equal(t, "requests", len(server.Requests()), 6)
	equal(t, "held", len(a.pending()), 0)
}

func TestBreaker(t *testing.T) {
	failure := llmtest.Failure(401, "no")
	a, server := newReviewed(t, "", deny, deny, allow, failure, failure, failure, critical, deny, deny, allow)
	for _, want := range []engine.Outcome{engine.Deny, engine.Deny, engine.Allow, engine.Deny, engine.Deny, engine.Deny} {
		a.check(leaving("", "npm publish"), want)
	}
	a.check(leaving("", "make wipe"), engine.Deny)
	a.check(leaving("", "npm publish"), engine.Deny)
	contains(t, a.check(leaving("", "npm publish"), engine.Ask).Reason, "as scripted", "rest of this turn")
	equal(t, "review under the breaker", a.check(leaving("", "npm ci"), engine.Ask).Review, nil)
	a.check(leaving("", "make wipe"), engine.Deny)
	a.check(confined("", "git status"), engine.Pass)
	equal(t, "requests", len(server.Requests()), 9)
	a.say("try again")
	a.check(leaving("", "npm ci"), engine.Allow)
}

func TestCriticalDenialThatTripsTheBreakerStays(t *testing.T) {
	a, _ := newReviewed(t, "", deny, deny, critical)
	a.check(leaving("", "make a"), engine.Deny)
	a.check(leaving("", "make b"), engine.Deny)
	d := a.check(leaving("", "make wipe"), engine.Deny)
	a.check(leaving("", "make c"), engine.Ask)
	a.approve(d.AskID)
	a.check(leaving("", "make wipe"), engine.Allow)
	a.check(leaving("", "make wipe"), engine.Deny)
}

type reviewerFunc func(context.Context, llm.Request) (llm.Review, error)

func (f reviewerFunc) Review(ctx context.Context, r llm.Request) (llm.Review, error) {
	return f(ctx, r)
}

// allowingAfter has a reviewer that calls during, then allows.
func allowingAfter(t *testing.T, during func(*agent, llm.Request)) (a *agent) {
	a = newAgent(t, "review: {mode: enforce, model: m}", engine.WithReviewer(reviewerFunc(
		func(_ context.Context, request llm.Request) (llm.Review, error) {
			during(a, request)
			return llm.Review{Verdict: llm.Verdict{Outcome: "allow", Risk: "low", Authorization: "high"}}, nil
		})))
	return a
}

// Each case uses the session in mid-review, so it also shows that no lock is held.
func TestWhatHappensDuringAReview(t *testing.T) {
	for name, tt := range map[string]struct {
		during func(*agent, engine.Call)
		want   engine.Outcome
	}{
		"many other calls": {func(a *agent, _ engine.Call) {
			for range 100 {
				a.check(bash("", "ls"), engine.Pass)
			}
		}, engine.Allow},
		"an approval":       {func(a *agent, c engine.Call) { a.approval(c, engine.Pass) }, engine.Allow},
		"a message":         {func(a *agent, _ engine.Call) { a.say("no, stop") }, engine.Deny},
		"its result":        {func(a *agent, c engine.Call) { a.result(c, "interrupted") }, engine.Deny},
		"changed arguments": {func(_ *agent, c engine.Call) { c.Args["command"] = "npm unpublish" }, engine.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			call := leaving("1", "npm publish")
			a := allowingAfter(t, func(a *agent, _ llm.Request) { tt.during(a, call) })
			equal(t, "failed", a.check(call, tt.want).Review.Status == engine.ReviewFailed, tt.want == engine.Deny)
		})
	}
}

func TestCancelEndsAReview(t *testing.T) {
	a, server := newReviewed(t, "", llmtest.Silence())
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(server.Requests()) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	d, _ := a.session.Check(ctx, leaving("1", "npm publish"))
	equal(t, "outcome", d.Outcome, engine.Deny)
	contains(t, d.Reason, "cancelled")
}
