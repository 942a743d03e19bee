package engine_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/store"
)

// rerunning throws away a first run of every update, as a store that lost a race does.
type rerunning struct{ store.Store }

func (s rerunning) Update(ctx context.Context, key string, ttl time.Duration, change func([]byte) ([]byte, error)) error {
	return s.Store.Update(ctx, key, ttl, func(old []byte) ([]byte, error) {
		_, _ = change(old)
		return change(old)
	})
}

func TestUpdatesMayRerun(t *testing.T) {
	_, server := newReviewed(t, "", deny, deny)
	a := newAgent(t, reviewAt(server, "enforce")+budgets, engine.WithStore(rerunning{store.NewMemory()}))
	equal(t, "turn", a.say("hello").Number, 1)
	d := a.check(writeBy("u", "1"), engine.Pass)
	equal(t, "counts", fmt.Sprint(d.Counts, d.Rules), "map[own:1 total:1 user:1 writes:1] [writes/remind]")
	equal(t, "notice", a.result(engine.Call{ID: "1"}, ""), d.Notice)
	a.check(leaving("2", "ls /a"), engine.Deny)
	a.approve(a.check(leaving("3", "ls /b"), engine.Deny).AskID)
	a.check(leaving("4", "ls /b"), engine.Allow)
	a.approval(engine.Call{ID: "4"}, engine.Allow)
}

func TestBrokenStateDeniesOnlyWhatNeedsIt(t *testing.T) {
	for cause, spoil := range map[string]func(*store.Memory) error{
		"store is closed": (*store.Memory).Close,
		"damaged":         func(m *store.Memory) error { return damage(t, m, "session/s") },
	} {
		_, server := newReviewed(t, "", allow)
		memory := store.NewMemory()
		a := newAgent(t, reviewAt(server, "enforce")+guards, engine.WithStore(memory))
		a.say("confirm")
		a.must(spoil(memory))
		for _, tt := range []struct {
			call engine.Call
			want engine.Outcome
		}{
			{bash("", "ls"), engine.Pass},
			{confined("", "touch x"), engine.Pass},
			{confined("", "git clean -fd"), engine.Ask},
			{write(""), engine.Deny},
			{leaving("", "npm ci"), engine.Deny},
		} {
			d, err := a.session.Check(t.Context(), tt.call)
			equal(t, fmt.Sprint(cause, tt.call.Args), d.Outcome, tt.want)
			contains(t, fmt.Sprint(err), cause)
			if tt.want == engine.Deny {
				contains(t, d.Reason, cause)
			}
		}
		d, _ := a.session.Approval(t.Context(), leaving("", "npm ci"))
		equal(t, "approval", d.Outcome, engine.Deny)
		equal(t, "requests", len(server.Requests()), 0)
	}
}

func TestStateStopsGrowing(t *testing.T) {
	memory := store.NewMemory()
	a := newAgent(t, budgets, engine.WithStore(memory))
	sizeAfter := func(calls int) (size int) {
		for i := range calls {
			_, err := a.session.Check(t.Context(), writeBy("u", fmt.Sprint(calls, "-", i)))
			a.must(err)
		}
		keys, err := memory.Keys(t.Context(), "")
		for _, key := range keys {
			value, getErr := memory.Get(t.Context(), key)
			size, err = size+len(value), errors.Join(err, getErr)
		}
		a.must(err)
		return size
	}
	if early, late := sizeAfter(300), sizeAfter(3000); late > early*11/10 {
		t.Errorf("the state grew from %d to %d bytes", early, late)
	}
}

func TestIdleSessionIsForgottenAfterItsWindows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAgent(t, budgets, engine.WithIdleTimeout(time.Minute))
		a.check(writeBy("u", ""), engine.Pass)
		a.check(bash("", "ls"), engine.Pass)
		time.Sleep(59 * time.Minute)
		equal(t, "own window", a.check(writeBy("u", ""), engine.Pass).Counts["own"], 2)
		time.Sleep(61 * time.Minute)
		equal(t, "total", a.check(writeBy("u", ""), engine.Pass).Counts["total"], 1)
	})
}

// flaky is a store that can be out of reach for a while.
type flaky struct {
	store.Store
	down atomic.Bool
}

func (s *flaky) Update(ctx context.Context, key string, ttl time.Duration, change func([]byte) ([]byte, error)) error {
	if s.down.Load() {
		return errors.New("out of reach")
	}
	return s.Store.Update(ctx, key, ttl, change)
}

// lose reports a message of the person while the store is out of reach.
func (s *flaky) lose(a *agent, text string) {
	s.down.Store(true)
	defer s.down.Store(false)
	_, err := a.session.Message(a.Context(), engine.Message{Text: text})
	contains(a, fmt.Sprint(err), "out of reach")
}

func TestLostMessageEndsTheReleaseAndGrants(t *testing.T) {
	memory := store.NewMemory()
	shaky := &flaky{Store: memory}
	w, other := newWitness(t, "", engine.WithStore(shaky)), newAgent(t, "", engine.WithStore(memory))
	w.say("confirm")
	equal(t, "count when released", w.check(write(""), engine.Pass).Counts["writes"], 0)
	w.check(leaving("1", "npm ci"), engine.Allow)

	shaky.lose(w.agent, "stop")
	w.approval(engine.Call{ID: "1"}, engine.Pass)
	equal(t, "count", w.check(write(""), engine.Pass).Counts["writes"], 1)
	equal(t, "count at another gate", other.check(write(""), engine.Pass).Counts["writes"], 2)
	equal(t, "evidence", w.messages(), "confirm _")

	shaky.lose(w.agent, "confirm")
	equal(t, "count after a lost release", w.check(write(""), engine.Pass).Counts["writes"], 3)
	equal(t, "released", w.say("confirm").Released, true)
	equal(t, "count when released again", w.check(write(""), engine.Pass).Counts["writes"], 0)
}

func TestLostMessageThatIsReportedAgainLeavesNoGap(t *testing.T) {
	shaky := &flaky{Store: store.NewMemory()}
	w := newWitness(t, "", engine.WithStore(shaky))
	shaky.lose(w.agent, "a")
	equal(t, "turn", w.say("a").Number, 1)
	equal(t, "evidence", w.messages(), "a")
	shaky.lose(w.agent, "b")
	shaky.lose(w.agent, "c")
	w.say("c")
	equal(t, "evidence", w.messages(), "a _ c")
}
