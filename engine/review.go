package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/celgate/celgate/engine/internal/state"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
)

const (
	verdictAllow = "allow"
	verdictAsk   = "ask"
	riskCritical = "critical"
)

// recordingTime bounds the writes that must happen even if the caller has given up.
const recordingTime = 5 * time.Second

func outlive(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), recordingTime)
}

// review has the call reviewed, with no lock held, and applies the verdict.
func (c *check) review(ctx context.Context) error {
	started := time.Now()
	answer, failure := c.askReviewer(ctx)
	verdict := &answer.Verdict
	review := Review{
		Risk: verdict.Risk, Authorization: verdict.Authorization, Prohibited: verdict.Prohibited, Reason: verdict.Reason,
		Model: answer.Model, Attempts: answer.Attempts, Duration: time.Since(started),
		InputTokens: answer.PromptTokens, OutputTokens: answer.CompletionTokens,
	}
	if failure == nil {
		if review.Status = c.weigh(verdict); review.Status == ReviewAllowed && c.changed() {
			failure = errCallChanged
		}
	}

	recording, cancel := outlive(ctx)
	defer cancel()
	decision, record := c.decision, c.record
	restore := func(failure error) {
		c.decision, c.record, c.decision.Review = decision, record, new(review)
		if failure != nil {
			c.decision.Review.Status, c.decision.Review.Error = ReviewFailed, failure.Error()
		}
	}
	observing := c.policy.settings.Mode == rules.ReviewObserve
	err := c.session.update(recording, 0, func(st *state.Session) error {
		restore(failure)
		if current, found := st.ByNumber(record.Number); found {
			c.record = current
		}
		if observing {
			c.record.Review = state.Reviewed
		} else {
			c.enforce(st, verdict, failure)
		}
		st.Put(&c.record)
		return nil
	})
	if err != nil {
		restore(failure)
	}
	switch r := c.decision.Review; {
	case observing:
		r.Status, r.Would = ReviewObserved, r.Status
	case err != nil:
		c.decision.tighten(Deny, cannotDecide(err))
	}
	return err
}

func (c *check) askReviewer(ctx context.Context) (llm.Review, error) {
	if timeout := c.policy.settings.Timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	request, err := c.request(ctx)
	if err != nil {
		return llm.Review{}, fmt.Errorf("reading the evidence: %w", err)
	}
	return c.policy.reviewer().Review(ctx, request)
}

func (c *check) request(ctx context.Context) (llm.Request, error) {
	value, err := c.session.gate.store.Get(ctx, evidencePrefix+c.session.id)
	if err != nil {
		return llm.Request{}, err
	}
	evidence, err := state.DecodeEvidence(value)
	if err != nil {
		return llm.Request{}, err
	}
	f := &c.facts
	request := llm.Request{
		Call: llm.Call{
			Tool: f.Tool, Args: f.Args, Cwd: f.Cwd,
			Sandbox: f.Sandbox, EscalateTo: f.EscalateTo, Justification: f.Justification,
		},
		Incomplete: !evidence.Complete(c.record.Turn),
	}
	if c.policy.settings.BaseURL != "" { // the host's model need not be one of OpenAI's
		request.Model = c.call.Model
	}
	for _, command := range c.eval.Explain().Commands {
		request.Call.Commands = append(request.Call.Commands, command.Text)
	}
	for _, trigger := range c.triggers {
		request.Rules = append(request.Rules, trigger.ID)
	}
	for _, m := range evidence.Messages {
		request.Messages = append(request.Messages, llm.Message{Role: m.From, Text: m.Text})
	}
	return request, nil
}

func barred(v *llm.Verdict) bool { return v.Prohibited || v.Risk == riskCritical }

// weigh gives code the last word: an allow that the policy does not back is a denial.
func (c *check) weigh(v *llm.Verdict) ReviewStatus {
	switch {
	case v.Outcome == verdictAsk:
		return ReviewAsked
	case v.Outcome == verdictAllow && !barred(v) &&
		c.eval.Allows(rules.Verdict{Risk: v.Risk, Authorization: v.Authorization, Prohibited: v.Prohibited, Reason: v.Reason}):
		return ReviewAllowed
	default:
		return ReviewDenied
	}
}

// enforce applies a finished review to the decision, the record and the breaker.
func (c *check) enforce(st *state.Session, v *llm.Verdict, failure error) {
	d, r := &c.decision, &c.record
	sameTurn := r.Turn == st.Turn
	if d.Review.Status == ReviewAllowed && (r.Ended || !sameTurn) {
		if failure = errCallEnded; !sameTurn {
			failure = errTurnEnded
		}
		d.Review.Status, d.Review.Error = ReviewFailed, failure.Error()
	}
	if sameTurn && failure == nil {
		denied := d.Review.Status == ReviewDenied
		history := st.AddVerdict(denied)
		st.Tripped = st.Tripped || denied && c.eval.Trips(rules.Reviews{Denied: history})
	}

	switch d.Review.Status {
	case ReviewAllowed:
		c.allow(st, v)
	case ReviewAsked:
		r.Review = state.ReviewObjected
		d.tighten(Ask, "The reviewer leaves this call to the person: "+v.Reason)
	case ReviewDenied:
		r.Review = state.ReviewObjected
		c.deny(st, v)
	default:
		r.Review = state.ReviewFailed
		d.tighten(outcomeOf(c.policy.settings.OnFailure), failureReason(failure))
	}
	if r.Outcome, r.Held = int(d.Outcome), d.Outcome < Pass; r.Held {
		r.Reason = d.Reason
	}
}

func (c *check) allow(st *state.Session, v *llm.Verdict) {
	d, r := &c.decision, &c.record
	if r.Review == state.ReviewObjected { // by a repeat of the call, reviewed meanwhile
		d.tighten(min(Outcome(r.Outcome), Ask), r.Reason)
		return
	}
	r.Review = state.Reviewed
	if c.hadGrant(st) {
		d.tighten(Ask, grantedBefore)
	}
	if d.Outcome != Pass {
		return
	}
	d.Reason = "The reviewer allowed this call: " + v.Reason
	if slices.ContainsFunc(c.triggers, func(m rules.Match) bool { return m.Failed }) {
		d.Reason = joinLines(d.Reason, failedTrigger)
		return
	}
	c.grant(st)
}

func (c *check) deny(st *state.Session, v *llm.Verdict) {
	d, reason := &c.decision, denialReason(v)
	switch {
	case barred(v):
		st.Barred.Add(c.exact)
		d.tighten(Deny, joinLines(reason, noWorkaround))
	case st.Tripped:
		d.tighten(Ask, joinLines(reason, breakerHolds))
	case c.policy.settings.OnDeny == rules.Ask:
		d.tighten(Ask, reason)
	default:
		d.tighten(Deny, joinLines(reason, noWorkaround))
	}
}
