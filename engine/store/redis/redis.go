// Package redis keeps a gate's state in Redis, so that gates on many machines act as one.
// It needs Redis 6 or later, and not Redis Cluster.
package redis

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/celgate/celgate/engine/store"
)

// Store is a [store.Store] in Redis.
//
// It sends no write twice, so an update that returns an error was applied once
// or not at all. Once Redis has let a command time out, every use fails at once,
// until Redis answers again.
type Store struct {
	config
	client *goredis.Client
	swap   *goredis.Script
	queues queues
	// outage holds the error of a Redis that does not answer.
	outage atomic.Pointer[error]
	closed atomic.Bool
}

var _ store.Store = (*Store)(nil)

// Open returns a store for a URL such as redis://:password@host:6379/0, or
// rediss:// for TLS. It makes no connection, and no error holds the password.
//
// The URL's query may set prefix, which starts every key (default "celgate:"),
// timeout, which bounds each command (default 1s), and go-redis's options for
// its pool, such as pool_size.
//
// The first call silences the logger of go-redis, which the whole process shares.
func Open(url string) (*Store, error) {
	config, options, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("the Redis URL cannot be used: %w", err)
	}
	silence.Do(func() { goredis.SetLogger(silent{}) })
	return &Store{config: config, client: goredis.NewClient(options), swap: goredis.NewScript(swapScript)}, nil
}

var silence sync.Once

// silent drops what go-redis would write to stderr. Callers get the same failures as errors.
type silent struct{}

func (silent) Printf(context.Context, string, ...any) {}

// Close closes the connections and leaves the keys in Redis. Any later use is an error.
func (s *Store) Close() error {
	if s.closed.Swap(true) {
		return nil
	}
	return s.client.Close()
}

// Ping reports whether Redis answers.
func (s *Store) Ping(ctx context.Context) error { return s.send(ctx, s.ping) }

func (s *Store) ping(ctx context.Context) error { return s.client.Ping(ctx).Err() }

func (s *Store) valueKey(key string) string { return s.prefix + "v:" + key }
func (s *Store) claimKey(key string) string { return s.prefix + "c:" + key }

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, key string) ([]byte, error) {
	found, err := s.read(ctx, key)
	return found.value(), err
}

func (s *Store) read(ctx context.Context, key string) (found stamped, err error) {
	err = s.send(ctx, func(ctx context.Context) (err error) {
		if found, err = s.client.Get(ctx, s.valueKey(key)).Bytes(); errors.Is(err, goredis.Nil) {
			return nil
		}
		return err
	})
	return found, err
}

const keysPerScan = 1000

// Keys implements [store.Store]. It walks the whole database, in steps that block no other client.
func (s *Store) Keys(ctx context.Context, prefix string) ([]string, error) {
	literal := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)
	pattern := literal.Replace(s.valueKey(prefix)) + "*"
	var keys, page []string
	for cursor := uint64(0); ; {
		err := s.send(ctx, func(ctx context.Context) (err error) {
			page, cursor, err = s.client.Scan(ctx, cursor, pattern, keysPerScan).Result()
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, key := range page {
			keys = append(keys, strings.TrimPrefix(key, s.valueKey("")))
		}
		if cursor == 0 {
			slices.Sort(keys)
			return slices.Compact(keys), nil // SCAN may repeat a key
		}
	}
}

// send runs one command within the timeout, and names the server in its error.
func (s *Store) send(ctx context.Context, command func(context.Context) error) error {
	switch outage := s.outage.Load(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case s.closed.Load():
		return errors.New("the store is closed")
	case outage != nil:
		return *outage
	}
	deadline := time.Now().Add(s.timeout)
	bounded, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := command(bounded)
	// A socket can time out just before its context does, so the clock tells whose deadline it was.
	switch first, _ := bounded.Deadline(); {
	case err == nil:
		return nil
	case !time.Now().Before(deadline):
		outage := fmt.Errorf("the Redis at %s does not answer within %v", s.address, s.timeout)
		if s.outage.CompareAndSwap(nil, &outage) {
			go s.awaitRecovery(context.WithoutCancel(ctx))
		}
		return outage
	case !time.Now().Before(first):
		return context.DeadlineExceeded
	case ctx.Err() != nil:
		return ctx.Err()
	case s.password != "" && strings.Contains(err.Error(), "'"+s.password):
		// A server that knows no AUTH quotes its arguments.
		return fmt.Errorf("the Redis at %s refused the password", s.address)
	}
	return fmt.Errorf("the Redis at %s failed: %w", s.address, err)
}

const probeGap = 100 * time.Millisecond

// awaitRecovery ends the outage once commands no longer hang. A quick failure
// ends it too, since callers can then learn the cause for themselves.
func (s *Store) awaitRecovery(ctx context.Context) {
	for !s.closed.Load() {
		probe, cancel := context.WithTimeout(ctx, s.timeout)
		err, failed := errors.AsType[net.Error](s.ping(probe))
		if cancel(); !failed || !err.Timeout() {
			break
		}
		time.Sleep(probeGap)
	}
	s.outage.Store(nil)
}
