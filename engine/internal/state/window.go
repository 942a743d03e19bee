package state

import (
	"slices"
	"time"
)

const maxTicks = 256

// Window holds the times of the calls in a sliding window. It is exact up to
// 256 calls. Past that, neighbours are merged into the later of their times,
// so a call may count for a little too long, and never too briefly.
type Window []byte

type tick struct {
	at    int64 // Unix milliseconds
	count int
}

// Raise adds a call, and returns the count of the window that ends with it.
// If the clock has gone back, the call takes the time of the newest one.
func (w Window) Raise(now time.Time, length time.Duration) (Window, int) {
	ticks := make([]tick, 0, maxTicks+1)
	var last int64
	for r := (reader{rest: w}); r.more(); {
		last += r.int64()
		ticks = append(ticks, tick{last, r.int()})
	}
	end := now.UnixMilli()
	start := end - length.Milliseconds()
	ticks = slices.DeleteFunc(ticks, func(t tick) bool { return t.at <= start })
	ticks = append(ticks, tick{max(end, last), 1})
	if len(ticks) > maxTicks {
		ticks = mergeClosest(ticks)
	}

	out, total := make(writer, 0, len(w)+12), 0
	last = 0
	for _, t := range ticks {
		out.int64(t.at - last)
		out.int(t.count)
		last, total = t.at, total+t.count
	}
	return Window(out), total
}

// mergeClosest merges the two neighbours that together cover the least time.
// The oldest tick is never moved, or it could be kept from ever expiring.
func mergeClosest(ticks []tick) []tick {
	best, least := 1, ticks[2].at-ticks[0].at
	for i := 2; i+1 < len(ticks); i++ {
		if span := ticks[i+1].at - ticks[i-1].at; span < least {
			best, least = i, span
		}
	}
	ticks[best+1].count += ticks[best].count
	return slices.Delete(ticks, best, best+1)
}

// RaiseShared is [Window.Raise] for a stored value, or nil, that holds only a window.
func RaiseShared(value []byte, now time.Time, length time.Duration) ([]byte, int, error) {
	var r reader
	if value != nil {
		if r = open(value); r.err != nil {
			return nil, 0, r.err
		}
	}
	window, count := Window(r.rest).Raise(now, length)
	w := newWriter(len(window) + 8)
	w.raw(window)
	return w.seal(), count, nil
}
