package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/celgate/celgate/engine/internal/fingerprint"
	"github.com/celgate/celgate/engine/internal/state"
	"github.com/celgate/celgate/rules"
)

// The prefixes of a gate's keys in its store.
const (
	sessionPrefix  = "session/"
	evidencePrefix = "evidence/"
	heldPrefix     = "held/"
	countPrefix    = "count/"
)

const maxSessionID = 1024

// Session is one conversation between a person and an agent, with its
// subagents. It holds no state of its own, and is safe for concurrent use.
type Session struct {
	gate    *Gate
	id, key string
}

// errUnchanged ends an update that has nothing to write.
var errUnchanged = errors.New("unchanged")

func (s *Session) usable() error {
	switch {
	case s.gate.closed.Load():
		return ErrClosed
	case len(s.id) > maxSessionID:
		return errors.New("the session id is longer than the limit of 1,024 bytes")
	}
	return nil
}

// update changes the session's state atomically, and keeps it for at least
// ttl. change may run more than once.
func (s *Session) update(ctx context.Context, ttl time.Duration, change func(*state.Session) error) error {
	return s.updateAfter(ctx, ttl, fingerprint.Digest{}, change)
}

// updateAfter is update for a state that first takes account of a message which
// was lost, unless that message is the one being reported again.
func (s *Session) updateAfter(ctx context.Context, ttl time.Duration, reported fingerprint.Digest, change func(*state.Session) error) error {
	var lost any
	err := s.gate.store.Update(ctx, s.key, max(ttl, s.gate.idle), func(old []byte) ([]byte, error) {
		st, err := state.DecodeSession(old)
		if err != nil {
			return nil, err
		}
		if lost, _ = s.gate.lost.Load(s.id); lost != nil && lost != reported {
			st.SkipTurn()
		}
		if err := change(&st); err != nil {
			return nil, err
		}
		return st.Encode(), nil
	})
	if err == nil && lost != nil {
		s.gate.lost.CompareAndDelete(s.id, lost)
	}
	if err == nil || errors.Is(err, errUnchanged) {
		return nil
	}
	return fmt.Errorf("updating the session's state: %w", err)
}

func (s *Session) load(ctx context.Context) (st state.Session, err error) {
	value, err := s.gate.store.Get(ctx, s.key)
	if err == nil {
		st, err = state.DecodeSession(value)
	}
	if err != nil {
		return st, fmt.Errorf("reading the session's state: %w", err)
	}
	return st, nil
}

// Message records a message and returns the turn that is then in progress.
// The person's message starts a new one; any other is only evidence for the
// reviewer.
//
// If the store fails, the last turn's release and grants end all the same: at
// once for this gate, and for others when it next reaches the store. Report the
// message again, or the reviewer sees a gap in its place.
func (s *Session) Message(ctx context.Context, message Message) (Turn, error) {
	if err := cmp.Or(s.usable(), message.From.validate()); err != nil {
		return Turn{}, err
	}
	policy := s.gate.active.Load()
	from := cmp.Or(message.From, FromUser)
	facts := rules.Message{Text: message.Text, Attrs: message.Attrs, Time: s.gate.timeOf(message.Time)}
	kept := state.Message{From: string(from), Text: message.Text}
	var digest fingerprint.Digest
	if from == FromUser {
		digest = fingerprint.Of(message.Text)
	}
	var turn Turn
	err := s.updateAfter(ctx, 0, digest, func(st *state.Session) error {
		if from != FromUser {
			turn = Turn{Number: st.Turn, Released: st.Released}
			return errUnchanged
		}
		start := policy.StartTurn(facts, st.Turn+1)
		st.StartTurn(start.Released, start.Keep)
		turn, kept.Turn = describeTurn(st.Turn, start), st.Turn
		return nil
	})
	if err != nil {
		if from == FromUser {
			s.noteLost(digest)
		}
		s.logFailure(ctx, "message", err)
		return Turn{}, err
	}
	s.gate.log.DebugContext(ctx, "message", "session", s.id, "from", from, "turn", turn.Number, "released", turn.Released)
	s.logRuleErrors(ctx, turn.RuleErrors)
	err = s.addEvidence(ctx, kept)
	s.logFailure(ctx, "message", err)
	return turn, err
}

func (s *Session) noteLost(message fingerprint.Digest) {
	if earlier, found := s.gate.lost.LoadOrStore(s.id, message); found && earlier != message {
		s.gate.lost.Store(s.id, fingerprint.Of()) // several are lost, and no one report makes up for them
	}
}

func describeTurn(number int, start rules.TurnStart) Turn {
	turn := Turn{Number: number, Released: start.Released, RuleErrors: describeErrors(start.Errors)}
	for _, m := range start.Releases {
		if m.Shadow {
			turn.Shadows = append(turn.Shadows, shadowOf(m))
		} else {
			turn.Rules = append(turn.Rules, m.ID)
		}
	}
	return turn
}

// Result records that a call has ended, which ends its grant too. It returns
// the call's notice, once, for hosts that can deliver one only afterwards.
// The last 64 calls of a turn are known; any other has no notice.
func (s *Session) Result(ctx context.Context, result Result) (notice string, err error) {
	c, err := s.identify(result.Call)
	if err != nil {
		return "", err
	}
	notice, err = c.end(ctx, result.Error == "")
	s.logFailure(ctx, "result", err)
	return notice, err
}

func (c *check) end(ctx context.Context, succeeded bool) (notice string, err error) {
	var wasHeld bool
	err = c.session.update(ctx, 0, func(st *state.Session) error {
		notice, wasHeld = "", false
		var found bool
		if c.record, found = c.find(st); !found || c.record.Ended {
			return errUnchanged
		}
		r := &c.record
		if r.Turn == st.Turn {
			notice = r.Notice
		}
		if wasHeld = r.Held; wasHeld {
			st.Approved.Take(r.Exact) // an answer given while the call waited was for this run
		}
		if r.Grant == state.GrantOpen {
			r.Grant = state.GrantSpent
		}
		r.Ended, r.Failed, r.Notice = true, !succeeded, ""
		st.Put(r)
		return nil
	})
	if err != nil {
		return "", err
	}
	// Some hosts report a refused call as a failed one, and that must stay open to approval.
	if wasHeld && succeeded {
		err = c.session.dropHeld(ctx, c.askID())
	}
	return notice, err
}

func (s *Session) logDecision(ctx context.Context, moment, tool string, d *Decision, err error) {
	s.logFailure(ctx, moment, err)
	s.logRuleErrors(ctx, d.RuleErrors)
	level := slog.LevelInfo
	if d.Outcome == Pass && d.Review == nil {
		level = slog.LevelDebug
	}
	if !s.gate.log.Enabled(ctx, level) {
		return
	}
	attrs := []any{"session", s.id, "id", d.ID, "tool", tool, "outcome", d.Outcome, "rules", d.Rules}
	if r := d.Review; r != nil {
		attrs = append(attrs, slog.Group("review", "status", r.Status, "verdict", r.Verdict, "risk", r.Risk,
			"authorization", r.Authorization, "model", r.Model, "attempts", r.Attempts, "checks", len(r.Checks),
			"input_tokens", r.InputTokens, "output_tokens", r.OutputTokens, "duration", r.Duration, "error", r.Error))
	}
	s.gate.log.Log(ctx, level, moment, attrs...)
}

func (s *Session) logFailure(ctx context.Context, moment string, err error) {
	if err != nil {
		s.gate.log.ErrorContext(ctx, moment+" failed", "session", s.id, "error", err)
	}
}

func (s *Session) logRuleErrors(ctx context.Context, errs []string) {
	for _, err := range errs {
		s.gate.log.WarnContext(ctx, "rule failed", "session", s.id, "error", err)
	}
}
