package store

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const childVariable = "STORE_TEST_CHILD"

// As a child, the test binary counts in the folder that it is given: once, when
// its input ends, or until it is killed.
func TestMain(m *testing.M) {
	mode := os.Getenv(childVariable)
	if mode == "" {
		os.Exit(m.Run())
	}
	f, err := OpenFiles(os.Args[1])
	if err == nil && mode == "once" {
		_, _ = os.Stdin.Read(make([]byte, 1))
		err = count(f)
	}
	for err == nil && mode == "forever" {
		if err = count(f); err == nil {
			_, err = fmt.Println()
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func count(f *Files) error {
	return f.Update(context.Background(), "n", time.Hour, func(old []byte) ([]byte, error) {
		return append(slices.Clone(old), 'x'), nil
	})
}

func child(t *testing.T, f *Files, mode string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], f.dir)
	cmd.Env = append(os.Environ(), childVariable+"="+mode, "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = os.Stderr
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openFiles(t *testing.T) *Files {
	f, err := OpenFiles(filepath.Join(t.TempDir(), "state"))
	must(t, err)
	return f
}

func names(t *testing.T, f *Files) []string {
	entries, err := os.ReadDir(f.dir)
	must(t, err)
	var found []string
	for _, entry := range entries {
		found = append(found, entry.Name())
	}
	return found
}

// age makes every file look as if it was written that long ago.
func age(t *testing.T, f *Files, by time.Duration) {
	then := time.Now().Add(-by)
	for _, name := range names(t, f) {
		must(t, os.Chtimes(filepath.Join(f.dir, name), then, then))
	}
}

func TestFortyProcessesCountForty(t *testing.T) {
	f := openFiles(t)
	wait, start, err := os.Pipe()
	must(t, err)
	var children []*exec.Cmd
	for range 40 {
		cmd := child(t, f, "once")
		cmd.Stdin = wait
		must(t, cmd.Start())
		children = append(children, cmd)
	}
	must(t, errors.Join(start.Close(), wait.Close()))
	for _, cmd := range children {
		must(t, cmd.Wait())
	}
	expect(t, f, "n", strings.Repeat("x", 40))
}

func TestAKilledWriterLeavesItsUpdates(t *testing.T) {
	f := openFiles(t)
	length := 200 << 10 // large, so that most kills land inside a write
	put(t, f, "n", strings.Repeat("x", length), time.Hour)
	for round := range 25 {
		cmd := child(t, f, "forever")
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		for done := bufio.NewScanner(out); done.Scan(); length++ {
			time.AfterFunc(time.Duration(round)*70*time.Microsecond, func() { _ = cmd.Process.Kill() })
		}
		_ = cmd.Wait()
		value, err := f.Get(t.Context(), "n")
		if unreported := len(value) - length; err != nil || unreported < 0 || unreported > 1 {
			t.Fatalf("round %d: %d bytes, %v; want %d or one more", round, len(value), err, length)
		}
		length = len(value)
	}
}

func TestEveryStepOfAWriteIsReadable(t *testing.T) {
	draft := item{key: "k", value: []byte("new"), life: time.Hour}.encode()
	for _, step := range []struct {
		draft      []byte
		oldRemoved bool
		want       string
	}{{draft[:20], false, "old"}, {draft, false, "old"}, {draft, true, "new"}, {draft[:20], true, ""}} {
		f := openFiles(t)
		put(t, f, "k", "old", time.Hour)
		must(t, os.WriteFile(f.stemOf("k")+draftSuffix, step.draft, 0o600))
		if step.oldRemoved {
			must(t, os.Remove(f.stemOf("k")+valueSuffix))
		}
		expect(t, f, "k", step.want)
		put(t, f, "k", "", time.Hour)
		if keys, err := f.Keys(t.Context(), ""); len(keys) > 0 || err != nil {
			t.Errorf("a deleted key came back: %q, %v", keys, err)
		}
	}
}

func TestReadersNeverSeeAKeyVanishDuringAWrite(t *testing.T) {
	f := openFiles(t)
	var wg sync.WaitGroup
	put(t, f, "k", "v", time.Hour)
	wg.Go(func() {
		for range 300 {
			put(t, f, "k", "v", time.Hour)
		}
	})
	for range 300 {
		expect(t, f, "k", "v")
		if keys, err := f.Keys(t.Context(), ""); len(keys) != 1 {
			t.Errorf("Keys = %q, %v", keys, err)
		}
	}
	wg.Wait()
}

func TestDamageIsSetAsideAndReportedOnce(t *testing.T) {
	good := item{key: "k", value: []byte("value"), life: time.Hour}.encode()
	damaged := [][]byte{[]byte("{not state"), append(slices.Clone(good), 0), item{key: "other", value: []byte("v"), life: time.Hour}.encode()}
	for i := range good {
		flipped := slices.Clone(good)
		flipped[i] ^= 3
		damaged = append(damaged, good[:i], flipped)
	}
	f := openFiles(t)
	must(t, os.Mkdir(f.dir, 0o700))
	for i, data := range damaged {
		must(t, os.WriteFile(f.stemOf("k")+valueSuffix, data, 0o600))
		if keys, err := f.Keys(t.Context(), ""); len(keys) > 0 || err != nil {
			t.Errorf("Keys = %q, %v", keys, err)
		}
		var err error
		if i%3 == 0 {
			_, err = f.Get(t.Context(), "k")
		} else {
			err = f.Update(t.Context(), "k", time.Hour, func([]byte) ([]byte, error) { return nil, errors.New("change ran") })
		}
		aside := f.stemOf("k") + damagedSuffix
		if kept, _ := os.ReadFile(aside); !errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), aside) || !bytes.Equal(kept, data) {
			t.Fatalf("%q: got %v, and %q was set aside", data, err, kept)
		}
		expect(t, f, "k", "")
	}
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	f := openFiles(t)
	must(t, os.Mkdir(f.dir, 0o700))
	data := []byte(magic + "2\nwhatever comes")
	must(t, os.WriteFile(f.stemOf("k")+valueSuffix, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600))
	for range 2 {
		if _, err := f.Get(t.Context(), "k"); errors.Is(err, ErrDamaged) || !strings.Contains(fmt.Sprint(err), `format "2"`) {
			t.Errorf("Get = %v", err)
		}
	}
}

func TestFilesArePrivateAndPlainlyNamed(t *testing.T) {
	f := openFiles(t)
	put(t, f, "session/../../A"+strings.Repeat("é", 600), "v", time.Hour)
	for _, name := range append(names(t, f), ".") {
		info, err := os.Stat(filepath.Join(f.dir, name))
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		if len(name) > 70 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_-.") != "" {
			t.Errorf("a file is named %q", name)
		}
	}
}

func TestWaitingForALockEndsWithTheContext(t *testing.T) {
	f := openFiles(t)
	held, err := lockSlot(t.Context(), f.stemOf("k"))
	must(t, err)
	defer held.unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	err = f.Update(ctx, "k", time.Hour, func([]byte) ([]byte, error) { return nil, errors.New("change ran") })
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Update = %v", err)
	}
}

func TestADeletedFolderComesBack(t *testing.T) {
	f := openFiles(t)
	must(t, os.RemoveAll(f.dir))
	put(t, f, "k", "v", time.Hour)
	expect(t, f, "k", "v")
}

func TestSweepRemovesOnlyWhatIsDead(t *testing.T) {
	f := openFiles(t)
	for i := range 3 * sweepSample / 4 { // two files each: more than one sweep takes
		put(t, f, fmt.Sprint("idle", i), "v", time.Hour)
	}
	put(t, f, "busy", "v", time.Hour)
	put(t, f, "lasting", "v", 3*keepDamaged)
	for _, name := range []string{"notes.state", fileStem("a") + draftSuffix, fileStem("b") + damagedSuffix, fileStem("c") + lockSuffix} {
		must(t, os.WriteFile(filepath.Join(f.dir, name), nil, 0o600))
	}
	age(t, f, 2*keepDamaged)
	busy, err := lockSlot(t.Context(), f.stemOf("busy"))
	must(t, err)
	defer busy.unlock()

	want := []string{"notes.state", sweptFile}
	for _, key := range []string{"new1", "new2", "busy", "lasting"} {
		if strings.HasPrefix(key, "new") {
			put(t, f, key, "v", time.Hour)
		}
		want = append(want, fileStem(key)+valueSuffix, fileStem(key)+lockSuffix)
	}
	if slices.Sort(want); !slices.Equal(names(t, f), want) {
		t.Errorf("left %q\nwant %q", names(t, f), want)
	}
}

func TestSweepsLoseNoUpdate(t *testing.T) {
	f := openFiles(t)
	for range 20 {
		put(t, f, "n", "stale", time.Hour)
		age(t, f, 2*time.Hour)
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(f.sweep)
			wg.Go(func() {
				if err := count(f); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		expect(t, f, "n", "xxxx")
	}
}
