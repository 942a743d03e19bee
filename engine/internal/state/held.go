package state

import (
	"strings"
	"time"

	"github.com/celgate/celgate/engine/internal/fingerprint"
)

const (
	maxHeld      = 32
	maxHeldBytes = 64 << 10
	maxNameSize  = 1 << 10
)

// Held is a call that waits for the person. Long texts are stored clipped.
type Held struct {
	AskID string
	Exact fingerprint.Digest
	// Outcome is an engine.Outcome.
	Outcome                                     int
	Time                                        time.Time
	CallID, Tool, Args, Cwd, EscalateTo, Reason string
}

func openList(value []byte) (list, error) {
	if value == nil {
		return nil, nil
	}
	r := open(value)
	return r.rest, r.err
}

// IsWhole reports whether the Args of a [Held] are, and stay, uncut.
func IsWhole(args string) bool { return len(args) <= maxTextSize && !strings.HasSuffix(args, cutMark) }

// AddHeld adds h to a stored value, or nil. It replaces the call of the same AskID.
func AddHeld(value []byte, h *Held) ([]byte, error) {
	var item writer
	item.string(h.AskID)
	item.raw(h.Exact[:])
	item.int(h.Outcome)
	item.int64(h.Time.UnixMilli())
	for _, name := range []string{h.CallID, h.Tool, h.Cwd, h.EscalateTo} {
		item.string(clip(name, maxNameSize))
	}
	item.string(clip(h.Args, maxTextSize))
	item.string(clip(h.Reason, maxTextSize))

	l, err := openList(value)
	if err != nil {
		return nil, err
	}
	w := copyExcept(l.newest(maxHeld-1, maxHeldBytes-len(item)), h.AskID, len(item))
	w.bytes(item)
	return w.seal(), nil
}

// RemoveHeld drops a call from a stored value, or nil. It returns nil if no call is left.
func RemoveHeld(value []byte, askID string) ([]byte, error) {
	l, err := openList(value)
	if w := copyExcept(l, askID, 0); len(w) > 1 {
		return w.seal(), nil
	}
	return nil, err
}

func copyExcept(l list, askID string, spare int) writer {
	w := newWriter(len(l) + spare + 16)
	for _, item := range l.all {
		if r := (reader{rest: item}); string(r.bytes()) != askID {
			w.bytes(item)
		}
	}
	return w
}

// DecodeHeld returns the calls of a stored value, or nil, oldest first.
func DecodeHeld(value []byte) ([]Held, error) {
	l, err := openList(value)
	var all []Held
	for _, item := range l.all {
		r := reader{rest: item}
		all = append(all, Held{
			AskID: r.string(), Exact: r.digest(), Outcome: r.int(), Time: time.UnixMilli(r.int64()).UTC(),
			CallID: r.string(), Tool: r.string(), Cwd: r.string(), EscalateTo: r.string(), Args: r.string(), Reason: r.string(),
		})
		if r.err != nil {
			return nil, r.err
		}
	}
	return all, err
}
