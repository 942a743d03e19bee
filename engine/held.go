package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/celgate/celgate/engine/internal/redact"
	"github.com/celgate/celgate/engine/internal/state"
)

// ErrNotHeld reports an answer whose ID names no call that waits for one.
var ErrNotHeld = errors.New("no call is waiting for an answer under that id")

// held describes the call as the person sees it, without its secrets.
func (c *check) held() *state.Held {
	args, _ := encodeJSON(redact.Args(c.facts.Args)) // the arguments are plain JSON by now
	return &state.Held{
		AskID: c.askID(), Exact: c.record.Exact, Outcome: int(c.decision.Outcome), Time: c.facts.Time,
		CallID: c.call.ID, Tool: c.call.Tool, Args: args, Cwd: c.call.Cwd,
		EscalateTo: c.facts.EscalateTo, Reason: redact.Text(c.decision.Reason),
	}
}

// hold lists the call for the person, and gives the decision its AskID.
func (c *check) hold(ctx context.Context) error {
	held := c.held()
	err := c.session.updateHeld(ctx, func(old []byte) ([]byte, error) { return state.AddHeld(old, held) })
	if err == nil {
		c.decision.AskID = held.AskID
	}
	return err
}

func (s *Session) updateHeld(ctx context.Context, change func(old []byte) ([]byte, error)) error {
	err := s.gate.store.Update(ctx, heldPrefix+s.id, s.gate.idle, change)
	if err != nil && !errors.Is(err, ErrNotHeld) {
		return fmt.Errorf("updating the calls that wait for the person: %w", err)
	}
	return err
}

func (s *Session) dropHeld(ctx context.Context, askID string) error {
	return s.updateHeld(ctx, func(old []byte) ([]byte, error) { return state.RemoveHeld(old, askID) })
}

func (s *Session) describeHeld(h *state.Held) Held {
	return Held{
		AskID: h.AskID, Session: s.id, CallID: h.CallID, Tool: h.Tool, Args: h.Args, Cwd: h.Cwd,
		EscalateTo: h.EscalateTo, Outcome: Outcome(h.Outcome), Reason: h.Reason, Time: h.Time,
	}
}

// Pending returns the calls that wait for the person, oldest first: the last 32 at most.
func (s *Session) Pending(ctx context.Context) ([]Held, error) {
	if err := s.usable(); err != nil {
		return nil, err
	}
	value, err := s.gate.store.Get(ctx, heldPrefix+s.id)
	var stored []state.Held
	if err == nil {
		stored, err = state.DecodeHeld(value)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the held calls of session %q: %w", s.id, err)
	}
	var all []Held
	for i := range stored {
		all = append(all, s.describeHeld(&stored[i]))
	}
	return all, nil
}

// Answer records the person's reply and returns the call that it was for.
//
// An approval outlives the turn, and is spent by the first run of that exact
// call: the one that waits, or one that the agent sends again. It lifts asks
// and stands in for a review. It does not lift a guard's or tier's denial, and
// leaves the sandbox only if the call asked to.
func (s *Session) Answer(ctx context.Context, answer Answer) (Held, error) {
	if err := s.usable(); err != nil {
		return Held{}, err
	}
	var held state.Held
	// Taken first: if the second write fails, an approval is lost, not doubled.
	err := s.updateHeld(ctx, func(old []byte) ([]byte, error) {
		all, err := state.DecodeHeld(old)
		if err != nil {
			return nil, err
		}
		for _, held = range slices.Backward(all) {
			if answer.ID != "" && (held.AskID == answer.ID || held.CallID == answer.ID) {
				return state.RemoveHeld(old, held.AskID)
			}
		}
		return nil, fmt.Errorf("%w: %.80q", ErrNotHeld, answer.ID)
	})
	if err == nil && answer.Approve {
		err = s.update(ctx, 0, func(st *state.Session) error {
			st.Approved.Add(held.Exact)
			return nil
		})
	}
	if err != nil {
		return Held{}, err
	}
	s.addAnswer(ctx, &held, answer.Approve)
	s.gate.log.InfoContext(ctx, "answer", "session", s.id, "ask_id", held.AskID, "approved", answer.Approve)
	return s.describeHeld(&held), nil
}

// Pending returns the calls of every session that wait for the person, oldest
// first. Beside an error it returns those that could be read.
func (g *Gate) Pending(ctx context.Context) ([]Held, error) {
	if g.closed.Load() {
		return nil, ErrClosed
	}
	keys, err := g.store.Keys(ctx, heldPrefix)
	if err != nil {
		return nil, fmt.Errorf("listing the held calls: %w", err)
	}
	var all []Held
	var errs []error
	for _, key := range keys {
		held, err := g.Session(strings.TrimPrefix(key, heldPrefix)).Pending(ctx)
		all, errs = append(all, held...), append(errs, err)
	}
	slices.SortStableFunc(all, func(a, b Held) int { return a.Time.Compare(b.Time) })
	return all, errors.Join(errs...)
}

// Answer is [Session.Answer] for whichever session holds a call of that AskID.
func (g *Gate) Answer(ctx context.Context, answer Answer) (Held, error) {
	all, err := g.Pending(ctx)
	all = slices.DeleteFunc(all, func(h Held) bool { return h.AskID != answer.ID })
	switch len(all) {
	case 0:
		return Held{}, cmp.Or(err, fmt.Errorf("%w: %.80q", ErrNotHeld, answer.ID))
	case 1:
		return g.Session(all[0].Session).Answer(ctx, answer)
	default:
		return Held{}, fmt.Errorf("%d sessions hold a call under the id %s: answer it in its session", len(all), answer.ID)
	}
}
