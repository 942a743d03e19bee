package recorded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
	"github.com/celgate/celgate/engine/replay/internal/bounded"
	"github.com/celgate/celgate/rules"
)

// logReader turns one log's records into items.
type logReader struct {
	dir      string
	scope    int
	order    *order
	policies *bounded.Table[string, storedPolicy]
	// reviewed has the calls whose review has started and whose own record is yet
	// to come. All records of a call have the same event, which is the key.
	reviewed *bounded.Table[string, []*reviewedCall]
}

type storedPolicy struct {
	*rules.Policy
	// shared names the counters that sessions share.
	shared []string
}

type reviewedCall struct {
	item  *Item
	step  uint64
	ended bool
}

func (r *Reader) readLog(dir string, paths []string, scope int, yield func(Move) bool) bool {
	log := logReader{
		dir: dir, scope: scope, order: newOrder(yield),
		policies: bounded.NewTable[string, storedPolicy](8), reviewed: bounded.NewTable[string, []*reviewedCall](maxOpenReviews),
	}
	for _, path := range paths {
		lines := r.openLines(path)
		if lines == nil {
			continue
		}
		for text := lines.next(); text != nil && !log.order.stopped; text = lines.next() {
			if err := log.add(text, lines); err != nil {
				lines.reject(text, err)
			}
		}
		lines.close()
	}
	log.order.flush()
	return !log.order.stopped
}

func (l *logReader) add(text []byte, lines *lineReader) error {
	var record audit.Record
	switch err := json.Unmarshal(text, &record); {
	case record.Format > audit.Format:
		return fmt.Errorf("the record has format %d: it needs a newer celgate", record.Format)
	case err != nil:
		return fmt.Errorf("not an audit record: %w", err)
	case record.Format < 1 || record.Seq == 0:
		return errors.New(`not an audit record: it lacks "format" or "seq"`)
	case record.Type == audit.TypeRetention:
		return nil
	}
	entry, err := engine.ReadEntry(record)
	if err != nil {
		return err
	}
	if entry.Type == engine.NoteEntry {
		if entry.Inexact {
			l.order.runOf(entry.Session).inexact = true
			lines.reader.InexactNotes++
		}
		return nil
	}
	policy := l.policy(entry.Policy)
	item := &Item{Event: entry.Event, File: lines.path, Line: lines.number, Scope: l.scope, At: entry.Time, Logged: &Logged{
		Digest: entry.Policy, Policy: policy.Policy, Inexact: entry.Inexact,
		Shortened: bytes.Contains(record.Event, []byte(" bytes, sha256:")),
	}}
	next := &waiting{Move: Move{Item: item}, step: entry.Step, size: len(text), shared: policy.shared, counts: entry.Reply.Counts}
	if !item.IsDecision() || l.link(next, &entry, string(record.Event)) {
		if next.Stage == Whole {
			item.Logged.Reply, item.Logged.Review = &entry.Reply, entry.Reply.Review
		}
		l.order.add(next)
	}
	return nil
}

// link joins the three records of a reviewed call: the review's start, its end,
// and the call's own. It reports whether the record is a move.
func (l *logReader) link(next *waiting, entry *engine.Entry, key string) bool {
	calls, _ := l.reviewed.Get(key)
	review := entry.Reply.Review
	switch {
	case entry.Type != engine.ReviewEntry:
		i := slices.IndexFunc(calls, func(c *reviewedCall) bool { return c.step == entry.Step })
		if i < 0 {
			return true
		}
		item := calls[i].item
		item.File, item.Line = next.File, next.Line
		logged := item.Logged
		logged.Reply, logged.Review, logged.Tripped = &entry.Reply, review, review == nil
		logged.Inexact = logged.Inexact || entry.Inexact
		logged.run.inexact = logged.run.inexact || entry.Inexact
		if calls = slices.Delete(calls, i, i+1); len(calls) == 0 {
			l.reviewed.Delete(key)
		} else {
			l.reviewed.Put(key, calls)
		}
		return false
	case review != nil && review.Status == engine.ReviewStarted:
		next.Stage = Count
		l.reviewed.Put(key, append(calls, &reviewedCall{item: next.Item, step: entry.Step}))
		return true
	}
	i := slices.IndexFunc(calls, func(c *reviewedCall) bool { return !c.ended })
	if i < 0 { // its start is not in these files; the call's own record has the review too
		return false
	}
	calls[i].ended, calls[i].item.Logged.Review = true, review
	next.Move = Move{Item: calls[i].item, Stage: Conclude}
	return true
}

// policy returns the zero value for one that is missing, damaged or beyond this version.
func (l *logReader) policy(digest string) storedPolicy {
	stored, found := l.policies.Get(digest)
	if found {
		return stored
	}
	if bundle, err := audit.ReadPolicy(l.dir, digest); err == nil {
		if policy, err := rules.ParseBundle(bundle); err == nil && policy.Digest() == digest {
			stored = storedPolicy{policy, sharedCounters(policy)}
		}
	}
	l.policies.Put(digest, stored)
	return stored
}

func sharedCounters(policy *rules.Policy) (ids []string) {
	outline, err := policy.Outline()
	if err != nil { // only a policy from the cache can fail, and this one is from its bundle
		return nil
	}
	for _, rule := range outline.Rules {
		if rule.Section == "counters" && rule.Key("key") != nil {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
