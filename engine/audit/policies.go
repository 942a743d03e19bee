package audit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	policySuffix = ".json"
	digestPrefix = "sha256:"
)

// PolicyInfo describes a stored policy.
type PolicyInfo struct {
	Digest string `json:"digest"`
	// Stored is the modification time of its file: when the log first saw it.
	Stored time.Time `json:"stored"`
}

// policyPath reports false for text that is not a digest, and so must not become a path.
func policyPath(dir, digest string) (string, bool) {
	digits, ok := strings.CutPrefix(digest, digestPrefix)
	if !ok || digits == "" || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", false
	}
	return filepath.Join(dir, policyFolder, digits+policySuffix), true
}

// KeepPolicy stores a policy beside the log, under its digest: "sha256:" and hex digits.
// It calls bundle only if the policy is not there yet.
func (l *Log) KeepPolicy(digest string, bundle func() ([]byte, error)) error {
	if l.closed.Load() {
		return errClosed
	}
	path, ok := policyPath(l.dir, digest)
	if !ok {
		return fmt.Errorf("storing the policy: %q is not a digest", digest)
	}
	if exists(path) {
		return nil
	}
	data, err := bundle()
	if err == nil {
		err = writeWhole(path, data)
	}
	if err != nil && !exists(path) { // on Windows, the loser of a race gets an error
		return fmt.Errorf("storing the policy: %w", err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeWhole forces the data to disk before it takes the name, since nothing ever writes it again.
func writeWhole(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name())
	}
	return err
}

// Policies lists the policies stored with the log in dir, oldest first.
func Policies(dir string) ([]PolicyInfo, error) {
	entries, err := os.ReadDir(filepath.Join(dir, policyFolder))
	if ignoreMissing(err) != nil {
		return nil, err
	}
	var policies []PolicyInfo
	for _, entry := range entries {
		digest, isJSON := strings.CutSuffix(digestPrefix+entry.Name(), policySuffix)
		if _, ok := policyPath(dir, digest); !ok || !isJSON {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return nil, err
		}
		policies = append(policies, PolicyInfo{Digest: digest, Stored: info.ModTime()})
	}
	slices.SortStableFunc(policies, func(a, b PolicyInfo) int { return a.Stored.Compare(b.Stored) })
	return policies, nil
}

// ReadPolicy returns the one stored policy whose digest starts with prefix, in which
// "sha256:" is optional. If there is none, the error wraps [fs.ErrNotExist].
func ReadPolicy(dir, prefix string) ([]byte, error) {
	policies, err := Policies(dir)
	if err != nil {
		return nil, err
	}
	digits := strings.TrimPrefix(strings.ToLower(prefix), digestPrefix)
	policies = slices.DeleteFunc(policies, func(p PolicyInfo) bool {
		return digits == "" || !strings.HasPrefix(p.Digest, digestPrefix+digits)
	})
	switch len(policies) {
	case 0:
		return nil, fmt.Errorf("the policy %q in %s: %w", prefix, dir, fs.ErrNotExist)
	case 1:
		path, _ := policyPath(dir, policies[0].Digest)
		return os.ReadFile(path)
	default:
		return nil, fmt.Errorf("%d policies in %s start with %q: give more of the digest", len(policies), dir, prefix)
	}
}
