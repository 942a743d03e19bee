package propertytest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
)

// draft is the text of a policy with each expression between « and ». It ends in its list of guards.
type draft string

const draftForm = `version: 1
extends: []
sandbox: {default: workspace-write}
vars: {limit: %d}
defs:
  free: "«turn.released»"
tools:
  - {id: shell, when: "«call.tool == 'bash'»", shell: bash, arg: command}
  - {id: look, when: "«call.tool == 'look'»", effect: read_only}
  - {id: edit, when: "«call.tool == 'edit'»", effect: persistent}
commands:
  - {id: ls, program: ls, read_only: "«true»"}
  - {id: git, program: git, read_only: "«cmd.sub == 'status'»"}
  - {id: nice, program: nice, options: {in_order: true}, runs: "«cmd.command(0)»", read_only: "«true»"}
release:
  - {id: word, when: "«message.says('confirm')»"}
counters:
  - id: writes
    per: turn
    when: "«call.persistent && !defs.free»"
    reset_when: "«%s»"
    tiers:
      - {id: remind, when: "«count < vars.limit»", message: "change {{«count»}}"}
      - {id: limit, when: "«count >= vars.limit»", action: %s, message: "past {{«vars.limit»}}"}
  - id: hourly
    per: 1h
    key: "«call.tool»"
    when: "«call.persistent»"
    tiers:
      - {id: third, when: "«count == 3»", action: %s, message: "Third."}
      - {id: many, when: "«count > 6»", action: %s, message: "Many."}
escalations:
  - {id: leaves, when: "«call.leaves_sandbox»"}
  - {id: pushes, when: "«call.commands.exists(c, 'push' in c.args)»"}
review:
  model: m
  mode: %q
  on_deny: %s
  on_failure: %s
  retry_delay: 1ms
  allow_when: "«%s»"
  breaker_when: "«reviews.denied_in_a_row >= %d»"
guards:
  - {id: shred, program: shred, when: "«true»", action: deny}
  - {id: clean, program: git, when: "«cmd.sub == 'clean'»", action: ask}
`

// drawPolicy gives a policy with every kind of rule that decides.
func drawPolicy(t *rapid.T, allowWhen string) draft {
	text := fmt.Sprintf(draftForm, oneOf(t, "limit", 5, 8, 2, 3), oneOf(t, "reset", "true", "turn.released"),
		drawAction(t), drawAction(t), drawAction(t), oneOf(t, "mode", "enforce", "enforce", "enforce", "observe", "off"),
		oneOf(t, "on_deny", "deny", "ask"), oneOf(t, "on_failure", "deny", "ask"), allowWhen, rapid.IntRange(1, 3).Draw(t, "breaker"))
	for i := range rapid.IntRange(0, 2).Draw(t, "guards") {
		text += drawGuard(t, "guard"+strconv.Itoa(i))
	}
	return draft(text)
}

const lowRisk = "verdict.risk == 'low'"

func drawAction(t *rapid.T) string { return oneOf(t, "action", "notice", "ask", "deny") }

func drawGuard(t *rapid.T, id string) string {
	return fmt.Sprintf("  - {id: %s, %s, action: %s, shadow: %t, message: \"Mind {{«call.tool»}}.\"}\n", id, oneOf(t, "condition",
		`program: rm, when: "«true»"`, `program: git, when: "«cmd.has('-f')»"`, `when: "«call.tool == 'edit'»"`,
		`when: "«call.leaves_sandbox && call.persistent && !turn.released»"`, `when: "«call.opaque»"`, `program: make, when: "«true»"`,
	), drawAction(t), oneOf(t, "shadow", false, false, false, true))
}

func (d draft) expressions() int { return strings.Count(string(d), "«") }

// failing makes the nth expression fail whenever it is evaluated, whatever its type.
func (d draft) failing(n int) draft {
	parts := strings.Split(string(d), "«")
	parts[n+1] = "[" + strings.Replace(parts[n+1], "»", "][1]»", 1)
	return draft(strings.Join(parts, "«"))
}

func (d draft) String() string { return strings.NewReplacer("«", "", "»", "").Replace(string(d)) }

func (d draft) load(t *rapid.T) *rules.Policy {
	policy, err := rules.Parse("celgate.yaml", []byte(d.String()))
	must(t, err)
	return policy
}

var commands = []string{"make", "git clean", "rm a", "git push", "nice rm a", "git push -f", "ls", "nice git status", "ls && shred é", "nice shred a", "rm 'a"}

// drawCall gives one of few calls, so that a session repeats some.
func drawCall(t *rapid.T) engine.Event {
	call := engine.Event{Type: engine.CallEvent, Tool: oneOf(t, "tool", "bash", "bash", "bash", "bash", "edit", "look"), Cwd: "/p", Args: map[string]any{}}
	if call.Tool == "bash" {
		call.Args["command"] = oneOf(t, "command", commands...)
		if rapid.Bool().Draw(t, "leaves") {
			call.Args["sandbox_permissions"] = "danger-full-access"
		}
	}
	return call
}

// drawEvents gives the events of two sessions, in any order that a host might send
// and some that none should. An answer names its call by the call's own ID.
func drawEvents(t *rapid.T, n int) []engine.Event {
	var events, calls []engine.Event
	for i := range n {
		session := oneOf(t, "session", "a", "a", "a", "b")
		kind := oneOf(t, "kind", "call", "call", "approval", "answer", "again", "message", "result", "duplicate")
		if kind == "message" {
			events = append(events, engine.Event{Type: engine.MessageEvent, Session: session, Text: oneOf(t, "text", "go on", "confirm")})
			continue
		}
		var event engine.Event
		if kind == "call" || calls == nil {
			kind, event = "again", drawCall(t)
			event.Session = session
		} else {
			event = calls[len(calls)-1-rapid.IntRange(0, min(2, len(calls)-1)).Draw(t, "back")]
		}
		switch kind {
		case "again":
			event.ID = strconv.Itoa(i)
			calls = append(calls, event)
		case "answer":
			approve := oneOf(t, "approve", true, true, false)
			events = append(events, engine.Event{Type: engine.AnswerEvent, Session: event.Session, ID: event.ID, Approve: &approve})
			event.ID = strconv.Itoa(i) // and the agent sends it again
			calls = append(calls, event)
		case "approval", "result":
			event.Type = engine.EventType(kind)
		}
		events = append(events, event)
	}
	return events
}

func decides(event engine.Event) bool {
	return event.Type == engine.CallEvent || event.Type == engine.ApprovalEvent
}

var verdicts = rapid.Custom(func(t *rapid.T) llm.Verdict {
	return llm.Verdict{
		Outcome: oneOf(t, "outcome", "allow", "allow", "deny", "ask"), Risk: oneOf(t, "risk", "low", "low", "medium", "high", "critical"),
		Authorization: oneOf(t, "authorization", "high", "medium", "low", "unknown"),
		Prohibited:    oneOf(t, "prohibited", false, false, false, true), Reason: "As drawn.",
	}
})

// player is a gate whose reviewer says what each event comes with.
type player struct {
	*engine.Gate
	t       *rapid.T
	verdict llm.Verdict
	reviews int
}

func newPlayer(t *rapid.T, policy *rules.Policy) *player {
	p := &player{t: t}
	var err error
	p.Gate, err = engine.New(policy, engine.WithReviewer(p), engine.WithFactRoots())
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

// Review fails for the zero verdict.
func (p *player) Review(context.Context, llm.Request) (llm.Review, error) {
	p.reviews++
	if p.verdict == (llm.Verdict{}) {
		return llm.Review{}, errors.New("the provider is down")
	}
	return llm.Review{Verdict: p.verdict}, nil
}

func (p *player) play(event engine.Event, verdict llm.Verdict) engine.Reply {
	p.verdict = verdict
	reply, err := p.Handle(p.t.Context(), event)
	if !errors.Is(err, engine.ErrNotHeld) {
		must(p.t, err)
	}
	return reply
}
