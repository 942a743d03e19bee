package install

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"
	"mvdan.cc/sh/v3/syntax"
)

// Program returns the path by which hosts should run this binary. A link by
// which it was started is kept, because that is what survives a package upgrade.
func Program() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot locate the celgate binary: %w", err)
	}
	if started, err := exec.LookPath(os.Args[0]); err == nil {
		if started, err = filepath.Abs(started); err == nil && resolve(started) == resolve(program) {
			return started, nil
		}
	}
	return program, nil
}

func (h Hook) argv(host string, flags ...string) []string {
	words := append([]string{h.Program, "hook", host}, flags...)
	if h.Policy != "" {
		words = append(words, "--policy", h.Policy)
	}
	return words
}

// commandLine quotes words for the shell that the host uses on the given system.
func commandLine(goos, host string, words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		if host == Gemini && strings.Contains(word, "$") {
			return "", fmt.Errorf("%q holds a $, which Gemini CLI would take for a variable: move or rename it", word)
		}
		if goos == "windows" {
			word = strings.ReplaceAll(word, `\`, "/") // bash, cmd and PowerShell all read these alike
		}
		posix, err := syntax.Quote(word, syntax.LangPOSIX)
		switch {
		case err != nil:
			return "", fmt.Errorf("cannot put %q into a command: %w", word, err)
		case goos != "windows" || host == Claude || posix == word:
			quoted[i] = posix
		case host == Gemini && i == 0: // PowerShell runs a quoted name only after &
			quoted[i] = `& "` + word + `"`
		default:
			quoted[i] = `"` + word + `"`
		}
	}
	return strings.Join(quoted, " "), nil
}

// invocation is a hook command of ours, as found in a host's settings.
type invocation struct{ program, event, policy string }

// recognize reports whether a command runs celgate's hook for host and nothing
// else. The binary may be anywhere, so that a moved one finds its old entries.
func recognize(command, host string) (invocation, bool) {
	words, err := shell.Fields(strings.TrimPrefix(command, "& "), os.Getenv)
	if err != nil || len(words) < 3 || !slices.Equal(words[1:3], []string{"hook", host}) {
		return invocation{}, false
	}
	name := filepath.Base(words[0])
	if !strings.Contains(strings.ToLower(name), "celgate") && name != filepath.Base(os.Args[0]) {
		return invocation{}, false
	}
	return invocation{words[0], flagValue(words, "--event"), flagValue(words, "--policy")}, true
}

func flagValue(words []string, flag string) string {
	for i, word := range words {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		}
		if word == flag && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}

// handler is one hook in a host's settings.
type handler struct {
	Type      string  `json:"type"`
	Command   string  `json:"command"`
	Timeout   float64 `json:"timeout"`
	OnFailure string  `json:"onFailure,omitempty"`
}

func (h host) handler(hook Hook, e event) (handler, error) {
	command, err := commandLine(runtime.GOOS, h.name, hook.argv(h.name, "--event", e.name))
	made := handler{Type: "command", Command: command, Timeout: float64(hook.Timeout / h.timeoutUnit)}
	if h.failsClosed(e) {
		made.OnFailure = "block"
	}
	return made, err
}
