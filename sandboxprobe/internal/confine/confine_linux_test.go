package confine

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// TestMain doubles as the confined program: it tries things on the test's own
// folder and listener, and prints those that worked.
func TestMain(m *testing.M) {
	switch os.Getenv("CONFINED") {
	case "":
		os.Exit(m.Run())
	case "stall":
		fmt.Print("!")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	file := filepath.Join(os.Args[1], "file")
	try := func(name string, err error) {
		if err == nil {
			fmt.Print(name, " ")
		}
	}
	_, err := os.ReadFile(file)
	try("read", err)
	_, err = os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	try("append", err)
	try("create", os.WriteFile(file+"2", nil, 0o600))
	try("truncate", os.Truncate(file, 0))
	try("mkdir", os.Mkdir(file+"3", 0o700))
	try("remove", os.Remove(file))
	try("execute", exec.Command("/bin/sh", "-c", ":").Run())
	_, err = net.Dial("tcp", os.Args[2])
	try("connect", err)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func each(t *testing.T, test func(t *testing.T, sandbox Sandbox, self string)) {
	self, err := os.Executable()
	check(t, err)
	for name, sandbox := range map[string]Sandbox{
		"landlock": Landlock(), "bubblewrap": Bubblewrap(), "unconfined": {Name: "unconfined", Run: (*exec.Cmd).Run},
	} {
		t.Run(name, func(t *testing.T) {
			if sandbox.Name == "" && os.Getenv("CI") == "" {
				t.Skip("not on this machine")
			} else if sandbox.Name == "" {
				t.Fatal("not on this machine")
			}
			test(t, sandbox, self)
		})
	}
}

func TestWhatAConfinedProgramCanDo(t *testing.T) {
	each(t, func(t *testing.T, sandbox Sandbox, self string) {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "file"), []byte("x"), 0o600))
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close() //nolint:errcheck // the test is over
		var got strings.Builder
		cmd := sandbox.Command(t.Context(), self, dir, listener.Addr().String())
		cmd.Env, cmd.Stdout = []string{"CONFINED=try", "GORACE=atexit_sleep_ms=0"}, &got
		check(t, sandbox.Run(cmd))
		want := map[string]string{
			"landlock":   "read ",
			"bubblewrap": "read execute ",
			"unconfined": "read append create truncate mkdir remove execute connect ",
		}[sandbox.Name]
		if sandbox.Name == "landlock" && landlockABI() < 4 {
			want += "connect "
		}
		if got.String() != want {
			t.Errorf("got %q, want %q", got.String(), want)
		}
	})
}

func TestCancellingEndsTheProgram(t *testing.T) {
	each(t, func(t *testing.T, sandbox Sandbox, self string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		input, held, err := os.Pipe()
		check(t, err)
		output, sink, err := os.Pipe()
		check(t, err)
		cmd := sandbox.Command(ctx, self)
		cmd.Env, cmd.Stdin, cmd.Stdout = []string{"CONFINED=stall"}, input, sink
		done := make(chan error, 1)
		go func() {
			err := sandbox.Run(cmd)
			_ = sink.Close()
			done <- err
		}()
		_, err = output.Read(make([]byte, 1))
		check(t, err)
		cancel()
		_, err = io.ReadAll(output) // ends once no process holds the pipe
		check(t, err)
		if <-done == nil {
			t.Error("the program was not stopped")
		}
		check(t, held.Close())
	})
}

func TestTheCallerStaysUnrestricted(t *testing.T) {
	each(t, func(t *testing.T, sandbox Sandbox, _ string) {
		dir := t.TempDir()
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				for range 8 {
					if err := sandbox.Run(sandbox.Command(t.Context(), "/bin/sh", "-c", ":")); err != nil {
						t.Error(err)
					}
					if _, err := os.MkdirTemp(dir, ""); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
	})
}
