package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"log"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
)

const (
	// Files are compared by content, which sees through renames, swapped links and network disks.
	lookPeriod = 250 * time.Millisecond
	// A broken policy may be mended in a file that no load has reached, so it is also tried this often.
	retryPeriod = 3 * time.Second
	// readLimit is past the size at which the loader refuses a file.
	readLimit = 2 << 20
)

// contents has a digest for each file of a policy. That of an unreadable one is zero.
type contents map[string][sha256.Size]byte

// reloader keeps a gate's policy in step with its files.
type reloader struct {
	layers func() (rules.Layers, error)
	log    *log.Logger
	gate   *engine.Gate
	broken atomic.Pointer[error]

	mu sync.Mutex
	// files are those of the last good policy. tried is what they held just before the last load.
	files   []string
	tried   contents
	triedAt time.Time
}

// err says why the files no longer load, or is nil.
func (r *reloader) err() error {
	if err := r.broken.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *reloader) load() (*rules.Policy, error) {
	r.tried, r.triedAt = r.look(), time.Now()
	layers, err := r.layers()
	if err != nil {
		return nil, err
	}
	policy, err := rules.LoadLayers(layers)
	if err == nil {
		r.files = policy.Files()
	}
	return policy, err
}

func (r *reloader) reload() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, wasBroken := r.gate.Policy().Digest(), r.err()
	policy, err := r.load()
	if err != nil {
		r.broken.Store(&err)
		if wasBroken == nil || wasBroken.Error() != err.Error() {
			r.log.Print("The policy no longer loads, so the last good one applies.\n", terminal.EscapeLines(err.Error()))
		}
		return err
	}
	err = r.gate.SetPolicy(policy)
	r.broken.Store(nil)
	if policy.Digest() != before || wasBroken != nil {
		r.log.Print("Loaded the policy ", policy.Digest())
	}
	return err
}

// watch reloads once a change has stood for a period, so as not to apply half of a save.
func (r *reloader) watch(ctx context.Context) {
	var last contents
	every(ctx, lookPeriod, func() {
		r.mu.Lock()
		now := r.look()
		due := !maps.Equal(now, r.tried) || r.err() != nil && time.Since(r.triedAt) > retryPeriod
		r.mu.Unlock()
		if due && maps.Equal(now, last) {
			_ = r.reload() // which reports it
		}
		last = now
	})
}

func (r *reloader) look() contents {
	layers, _ := r.layers() // a load reports it
	found := contents{}
	for _, name := range append([]string{layers.System, layers.User}, r.files...) {
		if name != "" && !strings.HasPrefix(name, "builtin:") {
			found[name] = digestOf(name)
		}
	}
	return found
}

func digestOf(name string) (digest [sha256.Size]byte) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return digest
	}
	file, err := os.Open(name)
	if err != nil {
		return digest
	}
	data, err := io.ReadAll(io.LimitReader(file, readLimit))
	if errors.Join(err, file.Close()) != nil {
		return digest
	}
	return sha256.Sum256(data)
}
