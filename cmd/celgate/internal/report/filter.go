package report

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/celgate/celgate/engine"
)

const day = 24 * time.Hour

// Filter chooses what meets all of its fields that are set, and any one value of each.
type Filter struct {
	Since time.Time `json:"since,omitzero"`
	// Until is the first moment that is left out.
	Until    time.Time        `json:"until,omitzero"`
	Sessions []string         `json:"sessions,omitempty"`
	Outcomes []engine.Outcome `json:"outcomes,omitempty"`
	// Rules may name a counter, for all its tiers.
	Rules []string `json:"rules,omitempty"`
}

// ParseTime reads a time, a day in UTC, or an age such as 90m or 7d. Only for a day does end differ from start.
func ParseTime(text string, now time.Time) (start, end time.Time, err error) {
	text = strings.TrimSpace(text)
	if t, err := time.Parse(time.DateOnly, text); err == nil {
		return t, t.Add(day), nil
	}
	stamp := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, stamp); err == nil {
			return t.UTC(), t.UTC(), nil
		}
	}
	age, err := time.ParseDuration(strings.ToLower(text))
	if digits, inDays := strings.CutSuffix(stamp, "D"); inDays {
		if days, bad := strconv.ParseUint(digits, 10, 64); bad == nil && days <= uint64(math.MaxInt64/day) {
			age, err = time.Duration(days)*day, nil
		}
	}
	if err != nil || age < 0 {
		return start, end, errors.New("want a day (2026-12-24), a time (2026-12-24T15:04:05Z) or an age (90m, 24h, 7d)")
	}
	start = now.Add(-age).UTC()
	return start, start, nil
}

// covers applies the filters for time and session.
func (f *Filter) covers(at time.Time, session string) bool {
	return (f.Since.IsZero() || !at.Before(f.Since)) && (f.Until.IsZero() || at.Before(f.Until)) &&
		(len(f.Sessions) == 0 || slices.Contains(f.Sessions, session))
}

// chooses applies the filters for outcome and rule. Only a call has an outcome.
func (f *Filter) chooses(isCall bool, outcome engine.Outcome, fired []string, shadows []engine.Shadow) bool {
	if len(f.Outcomes) > 0 && (!isCall || !slices.Contains(f.Outcomes, outcome)) {
		return false
	}
	return len(f.Rules) == 0 || slices.ContainsFunc(fired, f.hasRule) ||
		slices.ContainsFunc(shadows, func(s engine.Shadow) bool { return f.hasRule(s.Rule) })
}

func (f *Filter) hasRule(id string) bool {
	counter, _, _ := strings.Cut(id, "/")
	return len(f.Rules) == 0 || slices.Contains(f.Rules, id) || slices.Contains(f.Rules, counter)
}
