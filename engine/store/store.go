// Package store keeps a gate's state between events.
package store

import (
	"context"
	"errors"
	"time"
)

// MaxValueSize is the most bytes that a value may have.
const MaxValueSize = 1 << 20

// ErrTooLarge reports a value of more than [MaxValueSize] bytes.
var ErrTooLarge = errors.New("the value is larger than the limit of 1 MiB")

// ErrDamaged reports a value that could not be read back. The store has set it
// aside and changed nothing else, so the next use of the key finds no value.
var ErrDamaged = errors.New("the stored state is damaged")

var errClosed = errors.New("the store is closed")

// forever caps a ttl, so that adding it to the time cannot overflow.
const forever = 100 * 365 * 24 * time.Hour

// Store maps keys to opaque values that expire. A key is any text, so a store
// must escape it before it becomes a path. No transaction spans keys.
//
// A store is safe for concurrent use. Nobody changes a value's bytes once they
// have passed between the store and its caller, in either direction.
type Store interface {
	// Get returns the key's value, or nil if it has none.
	Get(ctx context.Context, key string) ([]byte, error)

	// Update atomically replaces the key's value, nil if it has none, with what
	// change returns. An empty value deletes the key; an error changes nothing and
	// is returned. The key then lives for ttl, or as long as it already would have.
	//
	// change may run more than once, and must not use the store.
	Update(ctx context.Context, key string, ttl time.Duration, change func(old []byte) ([]byte, error)) error

	// Keys returns the keys that start with prefix, sorted.
	Keys(ctx context.Context, prefix string) ([]string, error)
}
