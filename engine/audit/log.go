package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

const (
	defaultFileSize = 16 << 20
	lockRetry       = time.Millisecond
)

var errClosed = errors.New("the audit log is closed")

// Log appends to the log in one folder. It is safe for concurrent use, and
// processes on one machine can share the folder.
type Log struct {
	dir       string
	retention time.Duration
	fileSize  int64
	// turn holds a token while one of this process's goroutines appends; lock keeps out other processes.
	turn   chan struct{}
	lock   *flock.Flock
	closed atomic.Bool
}

// Option changes how a [Log] keeps its files.
type Option func(*Log)

// WithRetention removes a file once its last record was written longer ago than
// d. That is checked whenever a new file is started. Zero, the default, keeps all.
func WithRetention(d time.Duration) Option { return func(l *Log) { l.retention = d } }

// WithFileSize starts a new file once the last has n bytes; the default is 16 MiB.
// Each day, in UTC, starts a new file too.
func WithFileSize(n int64) Option { return func(l *Log) { l.fileSize = n } }

// Open returns the log in dir. It touches no file: the first write makes the folder.
func Open(dir string, options ...Option) (*Log, error) {
	l := &Log{fileSize: defaultFileSize, turn: make(chan struct{}, 1)}
	for _, option := range options {
		option(l)
	}
	if l.retention < 0 || l.fileSize <= 0 {
		return nil, errors.New("opening the audit log: the file size must be positive, and the retention not negative")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("opening the audit log: %w", err)
	}
	l.dir, l.lock = dir, flock.New(filepath.Join(dir, lockFile))
	return l, nil
}

// Append adds a record, at the present time if it has none. The record then
// outlives the process, but is not forced to disk. ctx bounds the wait for other writers.
func (l *Log) Append(ctx context.Context, r Record) error {
	if err := l.append(ctx, r); err != nil {
		return fmt.Errorf("writing the audit log: %w", err)
	}
	return nil
}

func (l *Log) append(ctx context.Context, r Record) error {
	switch {
	case l.closed.Load():
		return errClosed
	case r.Type == TypeRetention:
		return errors.New("only the log itself writes retention records")
	}
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := l.lock.TryLockContext(ctx, lockRetry)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(l.dir, 0o700); err == nil {
			_, err = l.lock.TryLockContext(ctx, lockRetry)
		}
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", l.dir, err)
	}
	defer func() { _ = l.lock.Unlock() }()

	now := time.Now()
	if r.Time.IsZero() {
		r.Time = now.UTC()
	}
	s, err := l.writable(now)
	if err != nil {
		return err
	}
	return errors.Join(s.append(r), s.file.Close())
}

// writable opens the file that takes the next record.
func (l *Log) writable(now time.Time) (*segment, error) {
	current := currentName(l.dir)
	if current != "" {
		if s, err := l.resume(current, now); s != nil || ignoreMissing(err) != nil {
			return s, err
		}
	}
	return l.rotate(current, now)
}

// resume mends a file, and returns it open if it has a record and room for more.
func (l *Log) resume(name string, now time.Time) (*segment, error) {
	s, err := openSegment(filepath.Join(l.dir, name), os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err := s.mend(); err != nil || s.last.seq == 0 || s.size >= l.fileSize || day(s.modified) != day(now) {
		return nil, errors.Join(err, s.file.Close())
	}
	return s, nil
}

// rotate starts a file. Each of its steps leaves a sound log if the process dies there.
func (l *Log) rotate(current string, now time.Time) (*segment, error) {
	names, err := ownFiles(l.dir)
	if err != nil {
		return nil, err
	}
	if len(names) > 0 && names[len(names)-1] != current { // nothing has mended it yet
		if s, err := l.resume(names[len(names)-1], now); err != nil {
			return nil, err
		} else if s != nil {
			_ = s.file.Close()
		}
	}
	last, err := lastOf(l.dir, names)
	if err != nil {
		return nil, err
	}
	if current != "" && !slices.Contains(names, current) && last.seq < firstSeq(current) {
		last = link{seq: firstSeq(current)} // the newest file was removed: a gap keeps that in sight
	}
	name := fileName(last.seq+1, now)
	s, err := openSegment(filepath.Join(l.dir, name), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	s.last = last
	if err = s.mend(); err == nil {
		err = os.WriteFile(filepath.Join(l.dir, currentFile), []byte(name+"\n"), 0o600)
	}
	if err == nil {
		err = l.expire(s, slices.DeleteFunc(names, func(other string) bool { return other >= name }), now)
	}
	if err != nil {
		return nil, errors.Join(err, s.file.Close())
	}
	return s, nil
}

// Close waits for nothing, since a Log holds no file between appends. Any later use is an error.
func (l *Log) Close() error {
	l.closed.Store(true)
	return nil
}
