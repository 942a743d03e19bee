package console

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
)

// entry is a record of a log.
type entry struct {
	engine.Entry
	// key comes from the record's hash.
	key string
}

// logReader reads one log, a stretch at a time.
type logReader struct {
	dir string
	// read is the number of the last record that was taken, and last that of the log's last.
	read, last uint64
	// unread says what could not be read.
	unread error
}

// entries yields the records after read, up to last.
func (l *logReader) entries(ctx context.Context) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		if l.read >= l.last {
			return
		}
		// If the last record cannot be read, Follow waits for the next. Silence after an error ends that.
		const silence = time.Second
		following, stop := context.WithCancel(ctx)
		defer stop()
		watchdog := time.AfterFunc(silence, stop)
		watchdog.Stop()
		defer watchdog.Stop()

		var failure string
		for record, err := range audit.Follow(following, l.dir, l.read+1) {
			if err != nil {
				if l.unread = err; failure != err.Error() {
					failure = err.Error()
					watchdog.Reset(silence)
				}
				continue
			}
			watchdog.Stop()
			failure = ""
			decoded, err := engine.ReadEntry(record)
			if err != nil {
				l.unread = fmt.Errorf("%s: %w", l.dir, err)
			} else if !yield(&entry{decoded, fmt.Sprintf("%d-%.12s", record.Seq, record.Hash)}) {
				return
			}
			if l.read = max(l.read, record.Seq); l.read >= l.last {
				return
			}
		}
		if ctx.Err() == nil {
			l.read = l.last
		}
	}
}

// readInOrder passes on the new entries of all logs by their times, holding one of each in memory.
func readInOrder(ctx context.Context, logs []*logReader, take func(*entry)) {
	heads := make([]*entry, len(logs))
	nexts := make([]func() (*entry, bool), len(logs))
	for i, log := range logs {
		next, stop := iter.Pull(log.entries(ctx))
		defer stop()
		nexts[i] = next
		heads[i], _ = next()
	}
	for {
		first := -1
		for i, head := range heads {
			if head != nil && (first < 0 || head.Time.Before(heads[first].Time)) {
				first = i
			}
		}
		if first < 0 {
			return
		}
		take(heads[first])
		heads[first], _ = nexts[first]()
	}
}
