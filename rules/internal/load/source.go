package load

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Source is where policy files come from. Built-in packs never go through it.
type Source interface {
	// Resolve returns the name of the file that the file from refers to as ref.
	Resolve(from, ref string) (string, error)
	// Identity is the same for all names of one file.
	Identity(name string) string
	Open(name string) (io.ReadCloser, error)
}

// Disk is the operating system's files.
func Disk() Source { return disk{} }

type disk struct{}

func (disk) Resolve(from, ref string) (string, error) {
	if filepath.IsAbs(ref) {
		return ref, nil
	}
	return filepath.Join(filepath.Dir(from), ref), nil
}

func (disk) Identity(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	return name
}

func (disk) Open(name string) (io.ReadCloser, error) { return os.Open(name) }

// Tree is the files of fsys, and no others.
func Tree(fsys fs.FS) Source { return tree{fsys} }

type tree struct{ fsys fs.FS }

func (tree) Resolve(from, ref string) (string, error) {
	name := path.Join(path.Dir(from), ref)
	if path.IsAbs(ref) || !fs.ValidPath(name) {
		return "", errors.New("it lies outside the files that the policy is loaded from")
	}
	return name, nil
}

func (tree) Identity(name string) string { return path.Clean(name) }

func (t tree) Open(name string) (io.ReadCloser, error) { return t.fsys.Open(path.Clean(name)) }

// Bytes is one file, which can extend only built-in packs.
func Bytes(data []byte) Source { return single(data) }

type single []byte

func (single) Resolve(string, string) (string, error) {
	return "", errors.New("a policy that is not loaded from a file can extend only built-in packs")
}

func (single) Identity(name string) string { return name }

func (s single) Open(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(s)), nil }
