package redis

import (
	"context"
	"sync"
)

// queues lets one update of each key run at a time, in order of arrival, so
// that only different gates ever race in Redis.
type queues struct {
	mu    sync.Mutex
	byKey map[string]*queue
}

type queue struct {
	running chan struct{}
	members int
}

// enter waits until the key is the caller's, or ctx ends.
func (qs *queues) enter(ctx context.Context, key string) (leave func(), err error) {
	q := qs.join(key)
	select {
	case q.running <- struct{}{}:
		return func() {
			<-q.running
			qs.drop(key, q)
		}, nil
	case <-ctx.Done():
		qs.drop(key, q)
		return nil, ctx.Err()
	}
}

func (qs *queues) join(key string) *queue {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	q := qs.byKey[key]
	if q == nil {
		if qs.byKey == nil {
			qs.byKey = map[string]*queue{}
		}
		q = &queue{running: make(chan struct{}, 1)}
		qs.byKey[key] = q
	}
	q.members++
	return q
}

func (qs *queues) drop(key string, q *queue) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if q.members--; q.members == 0 {
		delete(qs.byKey, key)
	}
}
