package store

import (
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	shardCount = 64
	// Sweeps are at least this far apart, so that their cost is shared among many keys.
	sweepGap = time.Second
)

// Memory is a [Store] inside one process. It gives back the memory of expired
// keys by itself, and runs no goroutine in between. Expiry follows the
// monotonic clock, so setting the system's time does not move it.
type Memory struct {
	seed   maphash.Seed
	start  time.Time
	shards [shardCount]shard
}

type shard struct {
	mu      sync.Mutex
	entries map[string]*entry
	closed  bool
	// sweeper fires at sweepAt, which is zero if no sweep is due.
	sweeper *time.Timer
	sweepAt time.Duration
	_       [64]byte // keeps each lock on a cache line of its own
}

// entry has a lock of its own, so that a slow update delays no other key.
// The shard's lock guards updaters. Writing value or expires takes both locks,
// and reading them either.
type entry struct {
	updating sync.Mutex
	updaters int
	value    []byte
	expires  time.Duration
}

// NewMemory returns an empty store.
func NewMemory() *Memory { return &Memory{seed: maphash.MakeSeed(), start: time.Now()} }

func (m *Memory) now() time.Duration { return time.Since(m.start) }

func (m *Memory) shardOf(key string) *shard {
	return &m.shards[maphash.String(m.seed, key)%shardCount]
}

// lock locks the shard, unless it returns an error.
func (s *shard) lock(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s.mu.Lock()
	if s.closed {
		s.mu.Unlock()
		return errClosed
	}
	return nil
}

func (e *entry) valueAt(now time.Duration) []byte {
	if e == nil || e.expires <= now {
		return nil
	}
	return e.value
}

// Get implements [Store].
func (m *Memory) Get(ctx context.Context, key string) ([]byte, error) {
	s := m.shardOf(key)
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	return s.entries[key].valueAt(m.now()), nil
}

// Update implements [Store]. It runs change exactly once.
func (m *Memory) Update(ctx context.Context, key string, ttl time.Duration, change func(old []byte) ([]byte, error)) error {
	s := m.shardOf(key)
	e, err := s.pin(ctx, key)
	if err != nil {
		return err
	}
	defer m.unpin(s, key, e)
	e.updating.Lock()
	defer e.updating.Unlock()

	now := m.now()
	value, err := change(e.valueAt(now))
	if err != nil {
		return err
	}
	if len(value) > MaxValueSize {
		return ErrTooLarge
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(value) == 0 {
		e.value, e.expires = nil, 0
	} else {
		e.value, e.expires = value, max(e.expires, now+min(ttl, forever))
	}
	return nil
}

// pin returns the key's entry, which stays in the shard until it is unpinned.
func (s *shard) pin(ctx context.Context, key string) (*entry, error) {
	if err := s.lock(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	e := s.entries[key]
	if e == nil {
		if s.entries == nil {
			s.entries = map[string]*entry{}
		}
		e = &entry{}
		s.entries[key] = e
	}
	e.updaters++
	return e, nil
}

func (m *Memory) unpin(s *shard, key string, e *entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e.updaters--
	if e.value != nil {
		m.sweepBy(s, e.expires)
	} else if e.updaters == 0 {
		delete(s.entries, key)
	}
}

// sweepBy sees to it that the locked shard is swept soon after the given time.
func (m *Memory) sweepBy(s *shard, at time.Duration) {
	at += sweepGap
	if s.closed || s.sweepAt != 0 && s.sweepAt <= at {
		return
	}
	s.sweepAt = at
	if s.sweeper == nil {
		s.sweeper = time.AfterFunc(at-m.now(), func() { m.sweep(s) })
	} else {
		s.sweeper.Reset(at - m.now())
	}
}

func (m *Memory) sweep(s *shard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweepAt = 0
	now, before := m.now(), len(s.entries)
	for key, e := range s.entries {
		switch {
		case e.updaters > 0: // unpin books its next sweep
		case e.expires <= now:
			delete(s.entries, key)
		default:
			m.sweepBy(s, e.expires)
		}
	}
	if len(s.entries) < before {
		s.entries = maps.Collect(maps.All(s.entries)) // a map never shrinks by itself
	}
}

// Keys implements [Store].
func (m *Memory) Keys(ctx context.Context, prefix string) ([]string, error) {
	var keys []string
	now := m.now()
	for i := range m.shards {
		s := &m.shards[i]
		if err := s.lock(ctx); err != nil {
			return nil, err
		}
		for key, e := range s.entries {
			if strings.HasPrefix(key, prefix) && e.valueAt(now) != nil {
				keys = append(keys, key)
			}
		}
		s.mu.Unlock()
	}
	slices.Sort(keys)
	return keys, nil
}

// Close drops every key. Any later use is an error.
func (m *Memory) Close() error {
	for i := range m.shards {
		s := &m.shards[i]
		s.mu.Lock()
		s.closed, s.entries = true, nil
		if s.sweeper != nil {
			s.sweeper.Stop()
		}
		s.mu.Unlock()
	}
	return nil
}
