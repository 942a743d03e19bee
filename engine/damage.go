package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/celgate/celgate/engine/internal/state"
	"github.com/celgate/celgate/engine/store"
)

// keepDamaged is how long a damaged value stays in the store, under damagedPrefix and its key.
const keepDamaged = 7 * 24 * time.Hour

// errStateLost stands in for a session's counts, breaker and bars from their loss to the next turn.
var errStateLost = errors.New("it was damaged, and its counts and denials are lost; the person's next message starts them afresh")

// updateKey is the store's Update, for a value that may be damaged.
func (m *moment) updateKey(ctx context.Context, key string, ttl time.Duration, change func(old []byte) ([]byte, error)) error {
	return m.mending(ctx, key, func() error { return m.session.gate.store.Update(ctx, key, ttl, change) })
}

// readKey gives decode the key's value, which may be damaged.
func (m *moment) readKey(ctx context.Context, key string, decode func(value []byte) error) error {
	return m.mending(ctx, key, func() error {
		value, err := m.session.gate.store.Get(ctx, key)
		if err != nil {
			return err
		}
		return decode(value)
	})
}

// mending runs use, and runs it again once the key's value is set aside, if that was damaged.
func (m *moment) mending(ctx context.Context, key string, use func() error) error {
	err := use()
	if !errors.Is(err, store.ErrDamaged) {
		return err
	}
	if err := m.setAside(ctx, key, err); err != nil {
		return err
	}
	return use()
}

// setAside replaces a damaged value with the strictest one that can stand for it, and reports the loss.
func (m *moment) setAside(ctx context.Context, key string, cause error) error {
	// A store that found the damage has dropped the value: giving up now would leave a clean slate.
	ctx, cancel := outlive(ctx)
	defer cancel()
	g := m.session.gate
	standIn, loss := m.standIn(ctx, key)
	var damaged []byte
	err := g.store.Update(ctx, key, g.idle, func(old []byte) ([]byte, error) {
		if damaged = nil; old != nil && errors.Is(state.Check(old), store.ErrDamaged) {
			damaged, old = old, nil
		}
		return standIn(old)
	})
	if err == nil && damaged != nil {
		err = g.store.Update(ctx, damagedPrefix+key, keepDamaged, func([]byte) ([]byte, error) { return damaged, nil })
	}
	report := fmt.Errorf("%w: %.80q is set aside, and %s", cause, key, loss)
	m.inexact, m.trouble = true, join(m.trouble, report)
	m.session.logFailure(ctx, "reading state", report)
	m.note(ctx, report.Error(), Decision{Outcome: Pass})
	return err
}

// standIn returns the change that follows the loss of a key's value, and says
// what was lost. The change gets nil, or what another process has written since.
func (m *moment) standIn(ctx context.Context, key string) (change func(current []byte) ([]byte, error), loss string) {
	keep := func(current []byte) ([]byte, error) { return current, nil }
	switch {
	case strings.HasPrefix(key, sessionPrefix):
		// The turns go on from the last one in evidence, so that the person's earlier words still bind.
		var evidence state.Evidence
		_ = m.readEvidence(ctx, &evidence) // without it they start again
		return func(current []byte) ([]byte, error) {
			st, err := state.DecodeSession(current)
			st.Lose(evidence.LastTurn())
			return st.Encode(), err
		}, "calls that are counted or reviewed are denied until the person's next message, when the session's counts start from zero"
	case strings.HasPrefix(key, evidencePrefix):
		return func(current []byte) ([]byte, error) {
			evidence, err := state.DecodeEvidence(current)
			evidence.AddGap()
			return evidence.Encode(), err
		}, "the reviewer sees a gap in place of the earlier messages"
	case strings.HasPrefix(key, heldPrefix):
		return keep, "the calls that waited for the person must be sent again"
	case strings.HasPrefix(key, countPrefix):
		return keep, "this shared count starts from zero"
	default:
		return keep, "the queue of reviews forms again"
	}
}
