package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/celgate/celgate/rules/internal/lang"
	"github.com/celgate/celgate/rules/internal/load"
	"github.com/celgate/celgate/rules/internal/model"
	"github.com/celgate/celgate/rules/internal/wire"
)

const (
	// Extension ends the name of every cache file.
	Extension = ".rules"
	// magic changes with the layout of all but the policy, which other binaries read too.
	magic = "celgate rule cache 1\n"
	// unusedAge is when the file of other layers is taken for left behind.
	unusedAge = 90 * 24 * time.Hour
)

// File is a cache file whose checksum holds.
type File struct {
	// Sources are the files that the policy was loaded from, less the built-in ones.
	Sources  *load.Bundle
	binary   string
	policy   wire.Reader
	restorer *lang.Restorer
}

// Open reads a cache file, and reports whether it is there and whole.
func Open(path string) (*File, bool) {
	restorer := lang.NewRestorer()
	data, err := os.ReadFile(path)
	end := len(data) - crc32.Size
	if err != nil || end < len(magic) || string(data[:len(magic)]) != magic ||
		crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, false
	}
	// Nothing changes data from here on, and a copy would double the pages that a hook touches.
	d := decoder{Reader: wire.Decode(unsafe.String(&data[0], end)[len(magic):])}
	file := &File{Sources: &load.Bundle{}, binary: d.Text(), policy: d.Record(), restorer: restorer}
	d.into(file.Sources)
	return file, true
}

// Readable reports whether this very binary wrote the file, as [File.Policy] needs.
func (f *File) Readable() bool { return f.binary != "" && f.binary == thisBinary() }

// Policy restores the policy, as [Read] does. Call it once.
func (f *File) Policy() (*model.Policy, *Programs) { return Read(f.policy, f.restorer) }

// thisBinary differs for each build, at the price of one stat. It is empty if it cannot tell.
func thisBinary() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// Save replaces a cache file in one step, and clears out those long unused.
func Save(path string, sources *load.Bundle, policy *model.Policy) error {
	data := append([]byte(magic), wire.Encode(func(w *wire.Writer) {
		w.Text(thisBinary())
		w.Record(func(w *wire.Writer) { Write(w, policy) })
		store(w, reflect.ValueOf(*sources))
	})...)
	data = binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data))

	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeOld(dir)
	temp, err := os.CreateTemp(dir, filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

func removeOld(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.Contains(entry.Name(), Extension) && time.Since(info.ModTime()) > unusedAge {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
