// Package confine runs a program so that it can read files but not change them.
// It neither restricts nor re-executes the calling process.
package confine

import (
	"context"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// Sandbox is one way to confine a program. The zero Sandbox stands for none, and
// must not be used to run anything.
type Sandbox struct {
	Name string
	// wrapper is the command line that goes before the program's.
	wrapper []string
	// Run runs a command made by Command, and waits for it.
	Run func(*exec.Cmd) error
}

// Command is [exec.CommandContext] for a program given by its absolute path.
func (s Sandbox) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	line := slices.Concat(s.wrapper, []string{program}, args)
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	return cmd
}

var best struct {
	sync.Once
	Sandbox
}

// Best returns Landlock if it works here, else bubblewrap, else the zero Sandbox.
func Best() Sandbox {
	best.Do(func() {
		if best.Sandbox = Landlock(); best.Name == "" {
			best.Sandbox = Bubblewrap()
		}
	})
	return best.Sandbox
}

// Bubblewrap returns a sandbox with a read-only view of the files and no network,
// or the zero Sandbox. It is tried once: many systems install bwrap yet forbid
// the namespaces that it needs.
func Bubblewrap() Sandbox {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return Sandbox{}
	}
	sandbox := Sandbox{Name: "bubblewrap", Run: (*exec.Cmd).Run, wrapper: []string{
		bwrap, "--ro-bind", "/", "/", "--dev", "/dev", "--unshare-all", "--cap-drop", "ALL",
		"--die-with-parent", "--new-session", "--",
	}}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	if sandbox.Run(sandbox.Command(ctx, bwrap, "--version")) != nil {
		return Sandbox{}
	}
	return sandbox
}
