package store

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

const (
	// sweptFile was last written when the folder was last swept.
	sweptFile  = "swept"
	sweepEvery = time.Hour
	// sweepSample bounds what one sweep adds to the update that pays for it.
	sweepSample = 200
	keepDamaged = 30 * 24 * time.Hour
)

// sweep looks at a sample of the files, once an hour, and again at the next
// chance while much of the sample is dead. What it fails to remove waits for
// a later sweep, and is no fault of the update.
func (f *Files) sweep() {
	mark := filepath.Join(f.dir, sweptFile)
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < sweepEvery {
		return
	}
	entries, _ := os.ReadDir(f.dir)
	rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	removed := 0
	for _, entry := range entries[:min(len(entries), sweepSample)] {
		if f.sweepFile(entry) {
			removed++
		}
	}
	if len(entries) <= sweepSample || removed < sweepSample/10 {
		_ = os.WriteFile(mark, []byte("\n"), 0o600)
	}
}

// sweepFile never waits for a lock, and judges a file only while it holds one.
func (f *Files) sweepFile(entry fs.DirEntry) (removed bool) {
	stem, suffix := splitName(entry.Name())
	if stem == "" {
		return false
	}
	s, _ := tryLockSlot(filepath.Join(f.dir, stem))
	if s == nil {
		return false
	}
	defer s.unlock()
	stored, err := s.read()
	switch suffix {
	case draftSuffix: // its writer was killed, and read has had its chance to use it
		return err == nil && s.removeDraft() == nil
	case damagedSuffix:
		return idleFor(s.stem+suffix, keepDamaged) && os.Remove(s.stem+suffix) == nil
	}
	expired := err == nil && stored.value == nil
	abandoned := errors.Is(err, ErrDamaged) && idleFor(s.stem+valueSuffix, keepDamaged)
	return (expired || abandoned) && s.remove() == nil
}

func idleFor(path string, idle time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > idle
}
