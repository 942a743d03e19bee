package state

import (
	"slices"
	"time"
)

// LeaseTime is how long a place in a [Queue] lasts unless it is renewed.
const LeaseTime = 10 * time.Second

// maxSkew is how far ahead another holder's clock may be. A lease that ends
// later still was written before the clock was set back.
const maxSkew = time.Minute

// Queue holds the leases of the reviews that run or wait, in order of arrival.
type Queue []lease

type lease struct {
	holder string
	ends   int64 // Unix milliseconds
}

// DecodeQueue reads a stored value, or nil, less the leases that have lapsed.
func DecodeQueue(value []byte, now time.Time) (Queue, error) {
	if value == nil {
		return nil, nil
	}
	var q Queue
	r := open(value)
	for r.more() {
		l := lease{r.string(), r.int64()}
		if left := time.UnixMilli(l.ends).Sub(now); left > 0 && left <= LeaseTime+maxSkew {
			q = append(q, l)
		}
	}
	return q, r.err
}

// Encode returns the value to store, which is nil for an empty queue.
func (q Queue) Encode() []byte {
	if len(q) == 0 {
		return nil
	}
	w := newWriter(40 * len(q))
	for _, l := range q {
		w.string(l.holder)
		w.int64(l.ends)
	}
	return w.seal()
}

// Place returns how many are ahead of holder, or -1 if it has no lease.
func (q Queue) Place(holder string) int {
	return slices.IndexFunc(q, func(l lease) bool { return l.holder == holder })
}

// Renew extends the lease of holder, or gives it one at the back.
func (q Queue) Renew(holder string, now time.Time) Queue {
	renewed := lease{holder, now.Add(LeaseTime).UnixMilli()}
	if i := q.Place(holder); i >= 0 {
		q[i] = renewed
		return q
	}
	return append(q, renewed)
}

// Leave ends the lease of holder.
func (q Queue) Leave(holder string) Queue {
	return slices.DeleteFunc(q, func(l lease) bool { return l.holder == holder })
}
