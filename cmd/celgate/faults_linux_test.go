package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// faultPolicy counts each call of an unreleased turn, and each fetch of the last hour.
const faultPolicy = `version: 1
extends: []
release: [{id: word, when: message.says('confirm')}]
counters:
  - {id: turn, when: "call.tool == 'Write' && !turn.released", tiers: [{id: say, when: true, message: "change {{count}}."}]}
  - {id: hour, per: 1h, when: call.tool == 'Fetch', tiers: [{id: say, when: true, message: "fetch {{count}}."}]}
`

// ailingHome is a scratch home whose processes can be made to fail.
type ailingHome struct {
	*testing.T
	dir, temp string
	// limits is shell text that runs before each process.
	limits string
	attr   *syscall.SysProcAttr
}

func newAilingHome(t *testing.T) *ailingHome {
	h := &ailingHome{T: t, dir: filepath.Join(t.TempDir(), "Zoë 的 home"), temp: t.TempDir()}
	h.must(os.Mkdir(h.dir, 0o700))
	h.save("celgate.yaml", faultPolicy)
	return h
}

func (h *ailingHome) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *ailingHome) save(name, text string) {
	h.Helper()
	h.must(os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o600))
}

// run gives input to celgate, and checks its exit status and that it prints each of want.
func (h *ailingHome) run(args, input string, status int, want ...string) string {
	h.Helper()
	cmd := exec.Command("sh", "-ec", cmp.Or(h.limits, ":")+"; exec celgate "+args)
	cmd.Dir, cmd.Stdin, cmd.SysProcAttr = h.dir, strings.NewReader(input), h.attr
	cmd.Env = []string{"CELGATE_HOME=" + h.dir, "TMPDIR=" + h.temp, "PATH=" + os.Getenv("PATH"), "GOMAXPROCS=2"}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		h.Fatalf("celgate %s: %v, want status %d:\n%.2000s", args, err, status, out)
	}
	for _, part := range want {
		if !strings.Contains(string(out), part) {
			h.Fatalf("celgate %s does not say %q:\n%.2000s", args, part, out)
		}
	}
	return string(out)
}

func (h *ailingHome) say(text string, want ...string) {
	h.Helper()
	h.run("hook claude --event UserPromptSubmit", `{"session_id":"s","prompt":"`+text+`"}`, 0, want...)
}

func (h *ailingHome) call(tool string, want ...string) string {
	h.Helper()
	return h.run("hook claude --event PreToolUse", `{"session_id":"s","tool_name":"`+tool+`","tool_input":{}}`, 0, want...)
}

func (h *ailingHome) eachFile(do func(path string) error) {
	h.Helper()
	h.must(filepath.WalkDir(h.dir, func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, do(path)) }))
}

func TestAFaultLosesNoCountAndEndsTheRelease(t *testing.T) {
	for name, fault := range map[string]func(h *ailingHome){
		"a full disk": func(h *ailingHome) {
			h.limits = "ulimit -f 0"
			h.say("stop", "systemMessage", "file too large")
			h.call("Write", `"deny"`, "file too large")
			h.limits = ""
		},
		"a read-only home": func(h *ailingHome) {
			if os.Geteuid() == 0 { // in a namespace of its own, root is bound by a file's mode
				h.attr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
			}
			h.eachFile(func(path string) error { return os.Chmod(path, 0o500) })
			defer h.eachFile(func(path string) error { return os.Chmod(path, 0o700) })
			h.say("stop", "systemMessage", "permission denied")
			h.call("Write", `"deny"`, "permission denied")
		},
		"a gate that does not open": func(h *ailingHome) {
			h.run("hook claude --policy absent.yaml", `{"session_id":"s","hook_event_name":"UserPromptSubmit","prompt":"stop"}`, 0, "absent.yaml")
		},
		"a prompt past the limit": func(h *ailingHome) { h.say(strings.Repeat("x", 16<<20), "systemMessage", "16 MiB") },
	} {
		t.Run(name, func(t *testing.T) {
			h := newAilingHome(t)
			h.say("confirm")
			h.call("Fetch", "fetch 1.")
			if out := h.call("Write"); strings.Contains(out, "change") {
				t.Fatalf("a released call was counted: %s", out)
			}
			fault(h)
			h.call("Write", "change 1.")
			h.call("Fetch", "fetch 2.")
			h.say("confirm")
			if out := h.call("Write"); strings.Contains(out, "change") {
				t.Errorf("the next release did not hold: %s", out)
			}
			h.run("audit verify", "", 0)
			h.run("audit tail --no-follow --json", "", 0, "was missed")
		})
	}
}

func TestAClockThatJumpsBackLosesNoCount(t *testing.T) {
	h := newAilingHome(t)
	h.call("Fetch", "fetch 1.")
	h.call("Write", "change 1.")
	// To the hook, files from next month are what a clock set back by a month leaves.
	later := time.Now().AddDate(0, 1, 0)
	h.eachFile(func(path string) error { return os.Chtimes(path, later, later) })
	h.call("Fetch", "fetch 2.")
	h.call("Write", "change 2.")
	h.run("audit verify", "", 0)

	var events string
	for _, at := range []string{"09T12:00", "02T12:00", "02T14:00", "09T12:59", "09T14:00"} {
		events += fmt.Sprintf(`{"type":"call","tool":"Fetch","args":{},"time":"2026-01-%s:00Z"}`+"\n", at)
	}
	out := h.run("eval --json --log back", events, 0, "fetch 2.", "fetch 3.", "fetch 4.")
	if n := strings.Count(out, "fetch 1."); n != 2 {
		t.Errorf("the window started %d times, want 2:\n%s", n, out)
	}
	h.run("audit verify back", "", 0)
}
