package store

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func put(t *testing.T, m Store, key, value string, ttl time.Duration) {
	t.Helper()
	if err := m.Update(t.Context(), key, ttl, func([]byte) ([]byte, error) { return []byte(value), nil }); err != nil {
		t.Error(err)
	}
}

func expect(t *testing.T, m Store, key, want string) {
	t.Helper()
	if got, err := m.Get(t.Context(), key); string(got) != want || err != nil {
		t.Errorf("Get(%q) = %q, %v; want %q", key, got, err, want)
	}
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
