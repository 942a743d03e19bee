package recorded

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"path/filepath"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/engine/audit"
)

const batchBytes = 256 << 10

// logLine is a line of a log, decoded.
type logLine struct {
	file    string
	number  int
	text    []byte
	unended bool

	entry engine.Entry
	event json.RawMessage
	err   error
}

// logLines decodes each batch of lines on another goroutine, while the one before is replayed.
func logLines(lines *lineReader) iter.Seq[*logLine] {
	start := func() <-chan []*logLine {
		var batch []*logLine
		for size := 0; size < batchBytes; {
			text := lines.next()
			if text == nil {
				break
			}
			batch, size = append(batch, &logLine{file: lines.path, number: lines.number, text: bytes.Clone(text), unended: lines.ended}), size+len(text)
		}
		decoded := make(chan []*logLine, 1)
		go func() {
			for _, line := range batch {
				line.err = line.decode()
			}
			decoded <- batch
		}()
		return decoded
	}
	return func(yield func(*logLine) bool) {
		for batch := <-start(); len(batch) > 0; {
			next := start()
			for _, line := range batch {
				if !yield(line) {
					return
				}
			}
			batch = <-next
		}
	}
}

// decode leaves the entry empty for what is no event of a session, a torn last line included.
func (l *logLine) decode() (err error) {
	var record audit.Record
	switch err = json.Unmarshal(l.text, &record); {
	case record.Format > audit.Format:
		return fmt.Errorf("the record has format %d: it needs a newer celgate", record.Format)
	case err != nil && l.unended && !json.Valid(l.text):
	case err != nil:
		return fmt.Errorf("not an audit record: %w", err)
	case record.Format < 1 || record.Seq == 0:
		return errors.New(`not an audit record: it lacks "format" or "seq"`)
	case record.Type != audit.TypeRetention:
		l.event = record.Event
		l.entry, err = engine.ReadEntry(record)
		return err
	}
	return nil
}

// OnlyUnder reports whether no log has stored a policy other than the one of that digest.
func (f *Files) OnlyUnder(digest string) bool {
	for _, file := range f.all {
		if file.kind != logFile {
			continue
		}
		stored, err := audit.Policies(filepath.Dir(file.path))
		if err != nil || len(stored) > 1 || len(stored) == 1 && stored[0].Digest != digest {
			return false
		}
	}
	return true
}
