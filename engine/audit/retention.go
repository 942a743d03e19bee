package audit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// expiry is the event of a retention record: the chain's own word that its start was removed.
type expiry struct {
	// Through and Hash are those of the last record removed.
	Through uint64 `json:"through"`
	Hash    string `json:"hash"`
	Keep    string `json:"keep"`
}

// expire removes the oldest of the named files, after it has said so in s.
func (l *Log) expire(s *segment, names []string, now time.Time) error {
	old := 0
	for ; l.retention > 0 && old < len(names); old++ {
		info, err := os.Stat(filepath.Join(l.dir, names[old]))
		if err != nil || now.Sub(info.ModTime()) <= l.retention {
			break
		}
	}
	last, err := lastOf(l.dir, names[:old])
	if err != nil || last.seq == 0 {
		return err
	}
	event, err := json.Marshal(expiry{Through: last.seq, Hash: last.hash, Keep: l.retention.String()})
	if err != nil {
		return err
	}
	if err := s.append(Record{Time: now.UTC(), Type: TypeRetention, Event: event}); err != nil {
		return err
	}
	// Were the removal to reach the disk without its record, it would look like tampering for good.
	if err := s.file.Sync(); err != nil {
		return err
	}
	for _, name := range names[:old] {
		if os.Remove(filepath.Join(l.dir, name)) != nil {
			break // leave no hole; the next new file tries again
		}
	}
	return nil
}
