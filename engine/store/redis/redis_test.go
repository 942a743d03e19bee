package redis_test

import (
	"testing"

	"github.com/celgate/celgate/engine/store"
	"github.com/celgate/celgate/engine/store/redis"
	"github.com/celgate/celgate/engine/store/redis/redistest"
	"github.com/celgate/celgate/engine/store/storetest"
)

// patient keeps a busy machine from looking like an outage.
const patient = "?timeout=1m"

func open(tb testing.TB, url string) *redis.Store {
	tb.Helper()
	s, err := redis.Open(url)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = s.Close() })
	return s
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, redistest.Start(t).URL+patient) })
}
