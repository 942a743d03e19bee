//go:build unix

package sandboxprobe

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/celgate/celgate/sandboxprobe/internal/confine"
)

// ask runs one probe, with time enough for a busy machine.
func ask(t *testing.T, sandbox confine.Sandbox, kind, target string) Report {
	patient := prober{sandbox: func() confine.Sandbox { return sandbox }, timeout: time.Minute}
	return patient.run(t.Context(), []Probe{{kind, target}})[0]
}

func expect(t *testing.T, got Report, want string) {
	t.Helper()
	if text, unavailable := strings.CutPrefix(want, "unavailable: "); got.Text != text || got.Unavailable != unavailable {
		t.Errorf("got %+v\nwant %s", got, want)
	}
}

func TestPort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	expect(t, ask(t, confine.Sandbox{}, "port", port), "TCP port "+port+" is listening on 127.0.0.1")

	// An open connection keeps the port in use, but not listening.
	client, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	server, err := listener.Accept()
	must(t, err, listener.Close())
	expect(t, ask(t, confine.Sandbox{}, "port", port), "nothing listens on TCP port "+port)
	must(t, client.Close(), server.Close())
}

func TestProcess(t *testing.T) {
	if os.Getenv("PROBED_CHILD") != "" {
		fmt.Print("!")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	self, err := os.Executable()
	must(t, err)
	program, err := os.ReadFile(self)
	name := fmt.Sprintf("p%d-with-a-long-name", os.Getpid())
	path := t.TempDir() + "/" + name
	must(t, err, write(path, string(program)))
	child := exec.Command(path, "-test.run=^TestProcess$", "password")
	child.Env = []string{"PROBED_CHILD=1"}
	input, err := child.StdinPipe()
	must(t, err)
	output, err := child.StdoutPipe()
	must(t, err, child.Start())
	_, err = output.Read(make([]byte, 1))
	must(t, err)

	pid := strconv.Itoa(child.Process.Pid)
	for _, target := range []string{pid, name, strings.ToUpper(name[:12])} {
		got := ask(t, confine.Sandbox{}, "process", target)
		if !strings.HasPrefix(got.Text, "process "+pid+" ("+name[:15]) || strings.Contains(got.Text, "password") {
			t.Errorf("got %+v", got)
		}
	}
	must(t, input.Close())
	// Until it is waited for, the child stays in the system's table.
	for deadline := time.Now().Add(time.Minute); ask(t, confine.Sandbox{}, "process", pid).Text != "no process has pid "+pid; {
		if time.Now().After(deadline) {
			t.Fatal("a process that ended is reported as running")
		}
	}
	must(t, child.Wait())
	expect(t, ask(t, confine.Sandbox{}, "process", name), `no running process has "`+name+`" in its name; command lines were not searched`)
}

func TestBadTargetsAreUnavailable(t *testing.T) {
	dir := scratch(t)
	must(t, write(".ssh/f", ""))
	for kind, targets := range map[string][]string{
		"port":    {"", "0", "65536", "-1", "http", "host.invalid:80"},
		"process": {"", "0", "-1", "%1", "$PID", "node.*", "node server.js"},
		"git":     {"", ".", "--version", dir + "/missing", dir + "/.ssh"},
		"other":   {"1"},
	} {
		for _, target := range targets {
			if got := ask(t, unconfined, kind, target); !got.Unavailable || got.Sandbox != "" {
				t.Errorf("got %+v", got)
			}
		}
	}
}

func TestRunTakesFourDistinctProbes(t *testing.T) {
	var probes []Probe
	for _, target := range "aabcbde" {
		probes = append(probes, Probe{"port", string(target)})
	}
	got := ""
	for _, report := range Run(t.Context(), probes) {
		got += report.Target
	}
	if got != "abcd" {
		t.Errorf("got %q", got)
	}
}

func TestStalledProbesAreGivenUp(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	stalled := prober{timeout: time.Millisecond, sandbox: func() confine.Sandbox {
		<-release
		return confine.Sandbox{}
	}}
	expect(t, stalled.run(t.Context(), []Probe{{"git", "a"}})[0], "unavailable: no answer in time")

	stalled.timeout = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	expect(t, stalled.run(ctx, []Probe{{"git", "a"}})[0], "unavailable: context canceled")
}
