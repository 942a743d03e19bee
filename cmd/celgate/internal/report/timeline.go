package report

import (
	"time"

	"github.com/celgate/celgate/engine"
)

const maxPeriods = 96

// timeline counts outcomes in periods, which it lengthens as the calls spread out.
type timeline struct {
	first, last time.Time
	// width is in seconds, since the span of a log's times need not fit in a Duration.
	width   int64
	periods map[int64]*Outcomes
}

// wider returns a multiple of width, so that periods merge whole.
func wider(width int64) int64 {
	const hour = 3600
	for _, next := range []int64{5 * 60, 15 * 60, hour, 3 * hour, 6 * hour, 24 * hour, 7 * 24 * hour} {
		if next > width {
			return next
		}
	}
	return 4 * width
}

// startOf counts from the zero time, which makes weeks start on Monday.
func (t *timeline) startOf(unix int64) int64 {
	return unix - ((unix-time.Time{}.Unix())%t.width+t.width)%t.width
}

func (t *timeline) add(at time.Time, outcome engine.Outcome) {
	if t.periods == nil {
		*t = timeline{first: at, last: at, width: 60, periods: map[int64]*Outcomes{}}
	}
	if at.Before(t.first) {
		t.first = at
	} else if at.After(t.last) {
		t.last = at
	}
	for t.startOf(t.last.Unix())-t.startOf(t.first.Unix()) >= maxPeriods*t.width {
		narrow := t.periods
		t.width, t.periods = wider(t.width), map[int64]*Outcomes{}
		for start, counts := range narrow {
			for _, o := range strictestFirst() {
				t.period(start).add(o, *counts.of(o))
			}
		}
	}
	t.period(at.Unix()).add(outcome, 1)
}

func (t *timeline) period(unix int64) *Outcomes {
	start := t.startOf(unix)
	if t.periods[start] == nil {
		t.periods[start] = &Outcomes{}
	}
	return t.periods[start]
}

func (t *timeline) list() []Period {
	periods := []Period{}
	if t.periods == nil {
		return periods
	}
	for start := t.startOf(t.first.Unix()); start <= t.last.Unix(); start += t.width {
		periods = append(periods, Period{time.Unix(start, 0).UTC(), *t.period(start)})
	}
	return periods
}
