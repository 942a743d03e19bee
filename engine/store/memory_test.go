package store

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func put(t *testing.T, m *Memory, key, value string, ttl time.Duration) {
	t.Helper()
	if err := m.Update(t.Context(), key, ttl, func([]byte) ([]byte, error) { return []byte(value), nil }); err != nil {
		t.Error(err)
	}
}

func expect(t *testing.T, m *Memory, key, want string) {
	t.Helper()
	if got, err := m.Get(t.Context(), key); string(got) != want || err != nil {
		t.Errorf("Get(%q) = %q, %v; want %q", key, got, err, want)
	}
}

func TestUpdate(t *testing.T) {
	m := NewMemory()
	for _, key := range []string{"a/2", "a/1", "a/3", "b/1"} {
		put(t, m, key, "v", time.Hour)
	}
	put(t, m, "a/3", "", time.Hour)
	if keys, err := m.Keys(t.Context(), "a/"); !slices.Equal(keys, []string{"a/1", "a/2"}) {
		t.Errorf("Keys = %v, %v", keys, err)
	}

	failure := errors.New("no")
	for want, change := range map[error]func([]byte) ([]byte, error){
		failure:     func([]byte) ([]byte, error) { return []byte("w"), failure },
		ErrTooLarge: func([]byte) ([]byte, error) { return make([]byte, MaxValueSize+1), nil },
	} {
		if err := m.Update(t.Context(), "a/1", time.Hour, change); !errors.Is(err, want) {
			t.Errorf("Update = %v, want %v", err, want)
		}
		expect(t, m, "a/1", "v")
	}

	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Get(t.Context(), "a/1"); !errors.Is(err, errClosed) {
		t.Errorf("Get after Close = %v", err)
	}
}

func TestUpdatesAreAtomicAndBlockNoOtherKey(t *testing.T) {
	m := NewMemory()
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() {
			err := m.Update(t.Context(), "n", time.Hour, func(old []byte) ([]byte, error) {
				put(t, m, fmt.Sprint(i), "v", time.Hour) // some share the shard of "n"
				return append(slices.Clone(old), 0), nil
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	expect(t, m, "n", string(make([]byte, 200)))
}

// synctest also fails the test if a goroutine is left behind.
func TestIdleKeysAreSweptWithoutUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMemory()
		entries := func() (n int) {
			for i := range m.shards {
				m.shards[i].mu.Lock()
				n += len(m.shards[i].entries)
				m.shards[i].mu.Unlock()
			}
			return n
		}
		put(t, m, "long", "v", time.Hour)
		put(t, m, "long", "w", time.Second) // shortens nothing
		for i := range 1000 {
			put(t, m, fmt.Sprint(i), "v", time.Minute)
		}
		time.Sleep(time.Minute)
		expect(t, m, "1", "")
		time.Sleep(time.Minute)
		expect(t, m, "long", "w")
		if n := entries(); n != 1 {
			t.Errorf("%d entries after two minutes, want 1", n)
		}
		time.Sleep(time.Hour)
		if n := entries(); n != 0 {
			t.Errorf("%d entries after an hour, want 0", n)
		}
	})
}
