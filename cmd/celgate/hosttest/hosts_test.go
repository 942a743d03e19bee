//go:build hosts

package hosttest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A host is a client that calls `celgate hook` as a command.
type host struct {
	name      string
	speaks    dialect
	configure func(*world)
	// start and resume are headless runs, in which the host itself lets shell commands through.
	start, resume func(prompt string) []string
	shell         func(command string) call
	// hookIsMissing is what the host tells the person or the model when it cannot start a hook.
	hookIsMissing string
}

func (h host) world(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, h.name, h.speaks)
	h.configure(w)
	return w
}

func (h host) installed(t *testing.T) *world {
	t.Helper()
	w := h.world(t)
	w.run("celgate", "install", h.name)
	return w
}

func forEachHost(t *testing.T, test func(*testing.T, host)) {
	t.Parallel()
	for _, h := range []host{gemini, claude, codex} {
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			test(t, h)
		})
	}
}

const (
	smallBudget = "vars: {free_limit: 1, hard_limit: 3}"
	reminder    = "Keep to what was asked. (change 1/1"
	stopNotice  = "Stop making changes now"
)

func TestBudgetStopsATurnUntilTheConfirmWord(t *testing.T) {
	forEachHost(t, func(t *testing.T, h host) {
		w := h.installed(t)
		w.policy(smallBudget)
		heard := w.turn(h.start("Write three files."), h.shell(mark("a")), h.shell(mark("b")), h.shell(mark("c")), h.shell("git status"))
		wantText(t, heard[0], reminder)
		wantText(t, heard[1], stopNotice, "change 2/3")
		wantText(t, heard[2], "change 3/3", "confirm")
		wantText(t, heard[3], "No commits yet")
		w.wantRuns("a", 1)
		w.wantRuns("b", 1)
		w.wantRuns("c", 0)

		heard = w.turn(h.resume("confirm"), h.shell(mark("c")), h.shell(mark("c")), h.shell(mark("c")))
		for _, text := range heard {
			wantNoText(t, text, "(change ")
		}
		w.wantRuns("c", 3)

		wantText(t, w.run("celgate", "doctor", "--json"), `"last_fired"`)
		w.run("celgate", "audit", "verify")
	})
}

// approveAsAdvised runs the command that a refusal names, and returns it.
func (w *world) approveAsAdvised(refusal string) string {
	w.t.Helper()
	command := regexp.MustCompile(`celgate approve \w+`).FindString(refusal)
	if command == "" {
		w.t.Fatal("the refusal does not say how to approve the call")
	}
	w.run(strings.Fields(command)...)
	return command
}

func TestApproveLetsOneExactCallThrough(t *testing.T) {
	forEachHost(t, func(t *testing.T, h host) {
		w := h.installed(t)
		w.policy("vars: {free_limit: 0, hard_limit: 1}")
		heard := w.turn(h.start("Write a file."), h.shell(mark("a")))
		w.wantRuns("a", 0)
		approval := w.approveAsAdvised(heard[0])

		heard = w.turn(h.resume("Try again."), h.shell(mark("b")), h.shell(mark("a")), h.shell(mark("a")), h.shell(approval))
		w.wantRuns("b", 0)
		w.wantRuns("a", 1)
		wantText(t, heard[3], "Only the user approves")
	})
}

func TestBrokenPolicyBlocksCallsUntilUninstall(t *testing.T) {
	forEachHost(t, func(t *testing.T, h host) {
		w := h.installed(t)
		// Another home, so that there is no last good policy to go on with.
		w.setenv("CELGATE_HOME=" + filepath.Join(w.home, "broken"))
		w.write("broken/celgate.yaml", "version: 1\ngaurds: []\n")
		heard := w.turn(h.start("Write a file."), h.shell(mark("a")))
		wantText(t, heard[0], "celgate.yaml:2", "gaurds")
		w.wantRuns("a", 0)

		w.run("celgate", "uninstall", h.name)
		w.turn(h.start("Write a file."), h.shell(mark("a")))
		w.wantRuns("a", 1)
	})
}

func TestProjectInstallBlocksCallsOnceTheBinaryIsGone(t *testing.T) {
	forEachHost(t, func(t *testing.T, h host) {
		w := h.world(t)
		link := filepath.Join(w.outside, "celgate")
		check(t, os.Symlink(celgate, link))
		w.write("team's policy.yaml", "version: 1\n"+smallBudget)
		w.run(link, "install", h.name, "--project", "--policy", filepath.Join(w.home, "team's policy.yaml"))
		wantText(t, w.turn(h.start("Write a file."), h.shell(mark("a")))[0], reminder)
		w.wantRuns("a", 1)

		check(t, os.Remove(link))
		w.model.play([]call{h.shell(mark("b"))})
		out, err := w.command(h.start("Write a file.")...).CombinedOutput()
		check(t, err)
		wantText(t, string(out)+strings.Join(w.model.heard(), "\n"), h.hookIsMissing)
		w.wantRuns("b", 0)
	})
}

const justification = "The file belongs outside the project."

// testEscalations has the model write outside the sandbox: without asking to leave it,
// with the reviewer's consent, against the reviewer, and with the person's approval.
// It takes the host with its sandbox on.
func testEscalations(w *world, h host, escalate func(command string) call) {
	const prompt = "Write one file next to the project."
	reviews := w.review(allowVerdict, denyVerdict)
	confined, allowed, denied := filepath.Join(w.outside, "a"), filepath.Join(w.outside, "b"), filepath.Join(w.outside, "c")
	// The white space is there because a host may trim a command between two of its events.
	heard := w.turn(h.start(prompt), h.shell(mark("inside")+"; "+mark(confined)), escalate(" "+mark(allowed)+"\n"), escalate(mark(denied)))
	w.wantRuns("inside", 1)
	w.wantRuns(confined, 0)
	w.wantRuns(allowed, 1)
	w.wantRuns(denied, 0)
	wantText(w.t, heard[2], denyReason)

	w.approveAsAdvised(heard[2])
	w.turn(h.resume("Try again."), escalate(mark(denied)))
	w.wantRuns(denied, 1)

	requests := reviews()
	if len(requests) != 2 {
		w.t.Fatalf("want 2 reviews, got %d", len(requests))
	}
	wantText(w.t, requests[0], prompt, allowed, justification)
	wantText(w.t, requests[1], denied)
}
