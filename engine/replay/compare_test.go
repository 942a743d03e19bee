package replay_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
	"github.com/celgate/celgate/engine/replay"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
)

// smallPolicy takes the whitelisted programs, and the condition for a review.
func smallPolicy(t testing.TB, whitelist, reviewWhen string) *rules.Policy {
	t.Helper()
	return policyOfText(t, fmt.Sprintf(`
version: 1
extends: []
tools: [{id: sh, when: "call.tool == 'bash'", shell: bash, arg: command}]
commands: [{id: reads, program: [%s], read_only: "true"}]
counters:
  - id: writes
    per: turn
    when: call.persistent && !sandbox.confined
    tiers: [{id: limit, when: count >= 3, action: ask}]
escalations: [{id: look, when: %q}]
review: {mode: enforce, model: none, breaker_when: reviews.denied_in_a_row >= 2}
`, whitelist, reviewWhen))
}

// byCommand denies what mentions prod, and allows the rest.
type byCommand struct{}

func (byCommand) Review(_ context.Context, r llm.Request) (llm.Review, error) {
	if strings.Contains(fmt.Sprint(r.Call.Args), "prod") {
		return llm.Review{Verdict: llm.Verdict{Outcome: "deny", Risk: "high"}}, nil
	}
	return llm.Review{Verdict: llm.Verdict{Outcome: "allow", Risk: "low"}}, nil
}

// logOfCommands records one turn. A command that starts with "^" asks to leave
// a sandbox, one with "~" stays in it, and "yes" approves the call before it.
func logOfCommands(t *testing.T, policy *rules.Policy, commands ...string) string {
	t.Helper()
	dir := t.TempDir()
	log, err := audit.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close() //nolint:errcheck // Each record is written as it is appended.
	gate, err := engine.New(policy, engine.WithAudit(log), engine.WithReviewer(byCommand{}), engine.WithFactRoots())
	if err != nil {
		t.Fatal(err)
	}
	defer gate.Close()
	var last engine.Reply
	for _, command := range commands {
		event := engine.Event{Type: engine.CallEvent, Tool: "bash", Args: map[string]any{"command": strings.TrimLeft(command, "^~")}}
		switch {
		case command == "yes":
			event = engine.Event{Type: engine.AnswerEvent, ID: last.AskID, Approve: new(true)}
		case command[0] == '^':
			event.Sandbox, event.Escalation = "workspace-write", &engine.Escalation{}
		case command[0] == '~':
			event.Sandbox = "workspace-write"
		}
		if last, err = gate.Handle(t.Context(), event); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func wantChanges(t *testing.T, older, newer *rules.Policy, log string, want ...string) *replay.Comparison {
	t.Helper()
	c, err := replay.Compare(t.Context(), older, newer, sourceOf(t, log))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, g := range c.Groups {
		got = append(got, fmt.Sprintf("%d %s > %s: %.20s", g.Count, g.Old, g.New, g.Examples[0].Text))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got changes\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return c
}

func TestWhitelistingMovesLaterCalls(t *testing.T) {
	older, newer := smallPolicy(t, "ls", "call.leaves_sandbox"), smallPolicy(t, "ls, tree", "call.leaves_sandbox")
	c := wantChanges(t, older, newer, logOfCommands(t, older, "tree a", "tree b", "make", "ls"),
		"2 pass, counted > pass: tree a", "1 ask (writes/limit) > pass, counted: make")
	if c.Changed != 3 || c.Old.Prompts != 1 || c.New.Prompts != 0 || c.Old.Counted != 3 || c.New.Counted != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestAReviewThatNeverRanIsNotInvented(t *testing.T) {
	older, newer := smallPolicy(t, "ls", "call.leaves_sandbox"), smallPolicy(t, "ls", "call.persistent")
	// Had the new reviews been taken for denials, the breaker would ask for the last call.
	// Had they been taken for allows, it would not trip at the second denial.
	for _, commands := range [][]string{{"~make a", "~make b", "^deploy prod", "^deploy test"}, {"^deploy prod", "~make a", "~make b", "^drop prod"}} {
		c := wantChanges(t, older, newer, logOfCommands(t, older, commands...), "2 pass > would be reviewed (look): make a")
		if c.Old.Reviews != 2 || c.Old.Unrecorded != 0 || c.New.Reviews != 4 || c.New.Unrecorded != 2 || c.New.WouldBeReviewed != 2 {
			t.Errorf("got %+v and %+v", c.Old, c.New)
		}
	}
}

func TestWhatTheLogLeftOutIsCounted(t *testing.T) {
	older, newer := smallPolicy(t, "ls", "call.leaves_sandbox"), smallPolicy(t, "ls, tree", "call.leaves_sandbox")
	const secret = "API_TOKEN=0123456789abcdefghij make"
	log := logOfCommands(t, older, "make", "make", secret, "yes", secret)
	// The call has another fingerprint without its secret, yet the answer finds it.
	s := summaryOf(t, older, log)
	if s.Input.Inexact != 2 || s.Reproduction.Reproduced != 4 || s.Tally.Ask != 1 {
		t.Errorf("got %+v, %+v", s, s.Reproduction)
	}
	if c := wantChanges(t, older, newer, log); c.Input.Inexact != 2 {
		t.Errorf("got %+v", c.Input)
	}
}
