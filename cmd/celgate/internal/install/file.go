package install

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
)

const (
	maxSettingsSize = 1 << 20
	byteOrderMark   = "\uFEFF"
)

// content is what a file holds, if there is one.
type content struct {
	Exists bool   `json:"exists"`
	Data   []byte `json:"data,omitempty"`
}

func holding(text string) content { return content{true, []byte(text)} }

func (c content) equal(other content) bool {
	return c.Exists == other.Exists && bytes.Equal(c.Data, other.Data)
}

// split separates the byte order mark, if any, from the text.
func (c content) split() (mark, text string) {
	if text, ok := strings.CutPrefix(string(c.Data), byteOrderMark); ok {
		return byteOrderMark, text
	}
	return "", string(c.Data)
}

func (c content) newline() string {
	if bytes.Contains(c.Data, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func readFile(path string) (content, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		if target, err := os.Readlink(path); err == nil {
			return content{}, fmt.Errorf("%s is a link to %s, which does not exist", path, target)
		}
		return content{}, nil
	}
	if err != nil {
		return content{}, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxSettingsSize+1))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return content{}, err
	case len(data) > maxSettingsSize:
		return content{}, fmt.Errorf("%s is larger than the limit of 1 MiB", path)
	case bytes.IndexByte(data, 0) >= 0:
		return content{}, fmt.Errorf("%s holds zero bytes, as UTF-16 does: save it as UTF-8", path)
	}
	return content{true, data}, nil
}

// writeFile replaces a file at once, through any link, and keeps its mode. A new file is private.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(resolve(path), bytes.NewReader(data))
}

// Change is an edit of one file.
type Change struct {
	Path          string
	before, after content
	// explain, if set, adds to a failure what it leaves undone.
	explain func(error) string
}

// Verb says what happens to the file: "create", "remove" or "update".
func (c Change) Verb() string {
	switch {
	case !c.before.Exists:
		return "create"
	case !c.after.Exists:
		return "remove"
	}
	return "update"
}

// Diff shows the change as a unified diff.
func (c Change) Diff() string {
	lines := func(c content) string {
		_, text := c.split()
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return udiff.Unified(c.Path, c.Path, lines(c.before), lines(c.after))
}

func (c Change) apply() error {
	err := c.write()
	if err != nil && c.explain != nil {
		return errors.New(c.explain(err))
	}
	return err
}

func (c Change) write() error {
	now, err := readFile(c.Path)
	switch {
	case err != nil || now.equal(c.after):
		return err
	case !now.equal(c.before):
		return fmt.Errorf("%s was changed by another program just now: try again", c.Path)
	case !c.after.Exists:
		return os.Remove(c.Path)
	}
	if err := writeFile(c.Path, c.after.Data); err != nil {
		return fmt.Errorf("cannot write %s: %w", c.Path, err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
