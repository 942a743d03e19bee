package rules

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/celgate/celgate/rules/internal/load"
	"github.com/celgate/celgate/rules/internal/snapshot"
)

// LoadCached is [LoadLayers] for a process that starts for each call. It keeps
// the checked rules in dir, and loads anew when a file or the binary has changed,
// or the cache is damaged. Whoever can write to dir can change the policy.
//
// If the layers no longer load, it returns the last policy that they gave, if
// any, together with the error.
func LoadCached(layers Layers, dir string) (*Policy, error) {
	request := layers.request()
	path := filepath.Join(dir, cacheName(request))
	cached, found := snapshot.Open(path)
	if found && cached.Readable() && unchanged(cached.Sources) {
		return restore(cached), nil
	}
	policy, err := loadPolicy(request)
	switch {
	case err == nil:
		// A cache that cannot be written costs only time.
		_ = snapshot.Save(path, policy.bundle.OwnFiles(), policy.model)
		return policy, nil
	case !found:
		return nil, err
	case cached.Readable():
		return restore(cached), err
	default:
		lastGood, _ := loadPolicy(cached.Sources.Request())
		return lastGood, err
	}
}

func cacheName(request load.Request) string {
	names := slices.Clone(request.Files)
	for _, name := range request.Files {
		absolute, _ := filepath.Abs(name)
		names = append(names, absolute)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", names, load.Overriding(request.Environ), request.Set))
	return fmt.Sprintf("%x%s", key[:16], snapshot.Extension)
}

// unchanged reports whether each file still holds what it did.
func unchanged(sources *load.Bundle) bool {
	disk := load.Disk()
	return !slices.ContainsFunc(sources.Files, func(file load.File) bool {
		if file.SameAs != "" {
			return disk.Identity(file.Name) != disk.Identity(file.SameAs)
		}
		want := file.Content()
		if info, err := os.Stat(file.Name); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)) {
			return true
		}
		got, err := os.ReadFile(file.Name)
		return err != nil || !bytes.Equal(got, want)
	})
}

func restore(cached *snapshot.File) *Policy {
	core, programs := cached.Policy()
	p := &Policy{model: core, index: newIndex(core)}
	p.index.deferred = &deferred{programs: programs}
	p.reload = sync.OnceValues(func() (*Policy, error) {
		whole, err := loadPolicy(cached.Sources.Request())
		if err == nil && whole.Digest() != core.Digest {
			return nil, errors.New("the rule cache does not match its own sources")
		}
		return whole, err
	})
	return p
}

// whole returns the policy with its sources and all its rules, which one from the cache lacks.
func (p *Policy) whole() (*Policy, error) {
	if p.reload == nil {
		return p, nil
	}
	return p.reload()
}
