package store_test

import (
	"io"
	"strconv"
	"testing"
	"time"

	"github.com/celgate/celgate/engine/store"
	"github.com/celgate/celgate/engine/store/storetest"
)

var stores = map[string]func(testing.TB) store.Store{
	"memory": func(tb testing.TB) store.Store {
		m := store.NewMemory()
		tb.Cleanup(func() { _ = m.Close() })
		return m
	},
	"files": func(tb testing.TB) store.Store {
		f, err := store.OpenFiles(tb.TempDir())
		if err != nil {
			tb.Fatal(err)
		}
		return f
	},
}

func TestConformance(t *testing.T) {
	for name, open := range stores {
		t.Run(name, func(t *testing.T) { storetest.Run(t, func(t *testing.T) store.Store { return open(t) }) })
	}
}

func TestUseAfterCloseFails(t *testing.T) {
	for name, open := range stores {
		s := open(t)
		if err := s.(io.Closer).Close(); err != nil {
			t.Fatal(err)
		}
		if _, err := s.Get(t.Context(), "k"); err == nil {
			t.Errorf("%s: Get after Close succeeded", name)
		}
	}
}

// An update should cost the same among few keys and many.
func BenchmarkUpdate(b *testing.B) {
	value := make([]byte, 2<<10)
	for name, open := range stores {
		for _, keys := range []int{1, 2000} {
			b.Run(name+"/keys="+strconv.Itoa(keys), func(b *testing.B) {
				s := open(b)
				put := func(key string) {
					if err := s.Update(b.Context(), key, time.Hour, func([]byte) ([]byte, error) { return value, nil }); err != nil {
						b.Fatal(err)
					}
				}
				for i := range keys {
					put(strconv.Itoa(i))
				}
				for b.Loop() {
					put("0")
				}
			})
		}
	}
}
