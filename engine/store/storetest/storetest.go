// Package storetest checks that a store keeps the contract of [store.Store].
package storetest

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/celgate/celgate/engine/store"
)

// Run runs the suite. open returns an empty store, and sees to closing it.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for _, test := range []struct {
		name string
		run  func(subject)
	}{
		{"values are replaced and deleted", replacesAndDeletes},
		{"a failed update changes nothing", failureChangesNothing},
		{"any text is a key", anyTextIsAKey},
		{"any bytes are a value", anyBytesAreAValue},
		{"keys are listed by prefix", listsByPrefix},
		{"updates are atomic", updatesAreAtomic},
		{"a slow update blocks no other key", blocksNoOtherKey},
		{"keys expire, and no update shortens a life", expires},
		{"an ended context changes nothing", honoursContext},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(subject{t, open(t)}) })
	}
}

type subject struct {
	*testing.T
	store store.Store
}

func (s subject) put(key, value string, ttl time.Duration) {
	s.Helper()
	if err := s.store.Update(s.Context(), key, ttl, func([]byte) ([]byte, error) { return []byte(value), nil }); err != nil {
		s.Errorf("Update(%.40q) = %v", key, err)
	}
}

func (s subject) get(key string) []byte {
	s.Helper()
	value, err := s.store.Get(s.Context(), key)
	if err != nil {
		s.Fatalf("Get(%.40q) = %v", key, err)
	}
	return value
}

// expect checks what Get and Update see. An empty value stands for nil.
func (s subject) expect(key, want string) {
	s.Helper()
	var old []byte
	looked := errors.New("only looking")
	err := s.store.Update(s.Context(), key, time.Hour, func(value []byte) ([]byte, error) {
		old = value
		return nil, looked
	})
	if !errors.Is(err, looked) {
		s.Errorf("Update(%.40q) = %v, want the error of change", key, err)
	}
	for by, got := range map[string][]byte{"Update": old, "Get": s.get(key)} {
		if string(got) != want || (got == nil) != (want == "") {
			s.Errorf("%s(%.40q) found %.40q (nil: %t), want %.40q", by, key, got, got == nil, want)
		}
	}
}

func (s subject) expectKeys(prefix string, want ...string) {
	s.Helper()
	if got, err := s.store.Keys(s.Context(), prefix); !slices.Equal(got, want) || err != nil {
		s.Errorf("Keys(%.40q) = %.40q, %v; want %.40q", prefix, got, err, want)
	}
}

func replacesAndDeletes(s subject) {
	s.expect("k", "")
	for _, value := range []string{"a long first value", "short", "", "", "again"} {
		s.put("k", value, time.Hour)
		s.expect("k", value)
	}
}

func failureChangesNothing(s subject) {
	s.put("k", "v", time.Hour)
	failure := errors.New("no")
	for want, change := range map[error]func([]byte) ([]byte, error){
		failure:           func([]byte) ([]byte, error) { return []byte("w"), failure },
		store.ErrTooLarge: func([]byte) ([]byte, error) { return make([]byte, store.MaxValueSize+1), nil },
	} {
		for _, key := range []string{"k", "new"} {
			if err := s.store.Update(s.Context(), key, time.Hour, change); !errors.Is(err, want) {
				s.Errorf("Update(%q) = %v, want %v", key, err, want)
			}
		}
		s.expect("k", "v")
		s.expectKeys("", "k")
	}
}

func anyTextIsAKey(s subject) {
	long := strings.Repeat("k", 1100)
	keys := []string{
		"", ".", "..", "../up", "/root", `C:\x`, "a/b", "a_b", "a%2Fb", "A/B", "nul", "CON", "dot.", "space ",
		"new\nline", "\x00", "\xff", "caf\u00e9", "cafe\u0301", "*", "?", `\`, "[a]", long + "1", long + "2",
	}
	for i, key := range keys {
		s.put(key, strconv.Itoa(i), time.Hour)
	}
	for i, key := range keys {
		s.expect(key, strconv.Itoa(i))
		s.expectKeys(key, slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(other string) bool {
			return !strings.HasPrefix(other, key)
		})...)
	}
}

func anyBytesAreAValue(s subject) {
	value := make([]byte, store.MaxValueSize)
	for i := range value {
		value[i] = byte(i)
	}
	s.put("k", string(value), 1<<63-1)
	if got := s.get("k"); !bytes.Equal(got, value) {
		s.Errorf("Get found %d bytes, which differ from the %d put", len(got), len(value))
	}
}

func listsByPrefix(s subject) {
	s.expectKeys("")
	for _, key := range []string{"a/2", "a/1", "a/3", "ab", "b/1"} {
		s.put(key, "v", time.Hour)
	}
	s.put("a/3", "", time.Hour)
	s.expectKeys("a/", "a/1", "a/2")
	s.expectKeys("c")
}

// The count passes through deletions, which is where a store is most likely to lose its lock.
func updatesAreAtomic(s subject) {
	const workers, each, wrap = 8, 25, 3
	var (
		wg   sync.WaitGroup
		mu   sync.Mutex
		seen [wrap]int
	)
	for range workers {
		wg.Go(func() {
			for range each {
				var found int
				err := s.store.Update(s.Context(), "n", time.Hour, func(old []byte) ([]byte, error) {
					found = len(old)
					return make([]byte, (found+1)%wrap), nil
				})
				if err != nil {
					s.Error(err)
				}
				mu.Lock()
				seen[found]++
				mu.Unlock()
			}
		})
	}
	wg.Wait()
	if want := [wrap]int{67, 67, 66}; seen != want {
		s.Errorf("the updates found each length %v times, want %v", seen, want)
	}
}

func blocksNoOtherKey(s subject) {
	entered, release := make(chan struct{}), make(chan struct{})
	enter := sync.OnceFunc(func() { close(entered) })
	var wg sync.WaitGroup
	wg.Go(func() {
		defer enter()
		err := s.store.Update(s.Context(), "slow", time.Hour, func([]byte) ([]byte, error) {
			enter()
			<-release
			return []byte("done"), nil
		})
		if err != nil {
			s.Error(err)
		}
	})
	<-entered
	for i := range 200 {
		s.put(strconv.Itoa(i), "v", time.Hour)
	}
	close(release)
	wg.Wait()
	s.expect("slow", "done")
}

func expires(s subject) {
	const brief = 20 * time.Millisecond
	s.put("long", "v", time.Hour)
	s.put("long", "w", brief)
	s.put("renewed", "v", brief)
	s.put("renewed", "w", time.Hour)
	s.put("deleted", "v", time.Hour)
	s.put("deleted", "", time.Hour)
	s.put("deleted", "w", brief)
	s.put("brief", "v", brief)
	for deadline := time.Now().Add(time.Minute); s.get("brief") != nil || s.get("deleted") != nil; time.Sleep(brief) {
		if time.Now().After(deadline) {
			s.Fatal("a key did not expire")
		}
	}
	s.expect("brief", "")
	s.expect("long", "w")
	s.expect("renewed", "w")
	s.expectKeys("", "long", "renewed")
}

func honoursContext(s subject) {
	s.put("k", "v", time.Hour)
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	_, getErr := s.store.Get(ctx, "k")
	_, keysErr := s.store.Keys(ctx, "")
	updateErr := s.store.Update(ctx, "k", time.Hour, func([]byte) ([]byte, error) { return []byte("w"), nil })
	for by, err := range map[string]error{"Get": getErr, "Keys": keysErr, "Update": updateErr} {
		if !errors.Is(err, context.Canceled) {
			s.Errorf("%s = %v, want %v", by, err, context.Canceled)
		}
	}
	s.expect("k", "v")
}
