package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/celgate/celgate/engine"
)

func TestRun(t *testing.T) {
	answering := func(approved bool, err error) engine.AskFunc {
		return func(context.Context, engine.Call, engine.Decision) (bool, error) { return approved, err }
	}
	swapping := func(_ context.Context, call engine.Call, _ engine.Decision) (bool, error) {
		call.Args["command"] = "git clean -fdx"
		return true, nil
	}
	for name, tt := range map[string]struct {
		call engine.Call
		ask  engine.AskFunc
		want engine.Outcome
		held int
	}{
		"pass":             {write("1"), answering(false, nil), engine.Pass, 0},
		"denial":           {bash("1", "git push"), answering(true, nil), engine.Deny, 0},
		"nobody to ask":    {bash("1", "git clean -fd"), nil, engine.Deny, 1},
		"approved":         {bash("1", "git clean -fd"), answering(true, nil), engine.Pass, 0},
		"refused":          {bash("1", "git clean -fd"), answering(false, nil), engine.Deny, 0},
		"asking fails":     {bash("1", "git clean -fd"), answering(true, errors.New("no terminal")), engine.Deny, 1},
		"changed":          {bash("1", "git clean -fd"), swapping, engine.Deny, 0},
		"leaves unasked":   {leaving("1", "npm ci"), nil, engine.Deny, 1},
		"leaves, approved": {leaving("1", "npm ci"), answering(true, nil), engine.Allow, 0},
		"no tool":          {engine.Call{}, nil, engine.Deny, 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAgent(t, guards, engine.WithAsk(tt.ask))
			output, d, err := a.session.Run(t.Context(), tt.call, func(context.Context, engine.Call) (string, error) {
				return "ran", nil
			})
			equal(t, "outcome", d.Outcome, tt.want)
			equal(t, "ran", output == "ran", tt.want != engine.Deny)
			equal(t, "refused", errors.Is(err, engine.ErrRefused), tt.want == engine.Deny)
			equal(t, "held", len(a.pending()), tt.held)
		})
	}
}

func TestRunEndsTheGrantAndReturnsTheToolsError(t *testing.T) {
	a, _ := newReviewed(t, "", allow)
	failure := errors.New("exit 1")
	_, d, err := a.session.Run(t.Context(), leaving("1", "npm ci"), func(context.Context, engine.Call) (string, error) {
		return "", failure
	})
	equal(t, "outcome", d.Outcome, engine.Allow)
	equal(t, "error", err, failure)
	a.approval(engine.Call{ID: "1"}, engine.Pass)
}
