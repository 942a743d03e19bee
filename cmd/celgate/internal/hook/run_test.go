package hook

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/celgate/celgate/cmd/celgate/internal/local"
	"github.com/celgate/celgate/engine/audit"
	"github.com/celgate/celgate/llm/llmtest"
)

func TestFailureBlocksCallsButNoPrompt(t *testing.T) {
	t.Setenv("CELGATE_HOME", t.TempDir())
	const whole = `{"session_id":"s","prompt":"go","tool_name":"Bash","tool_input":{}}`
	broken := func() (*local.Gate, error) { return nil, errors.New("no policy") }
	failures := []struct {
		payload, cause string
		open           func() (*local.Gate, error)
	}{
		{whole, "no policy", broken},
		{whole, "internal error: bug", func() (*local.Gate, error) { panic("bug") }},
		{"", "not a JSON object", broken},
		{whole[:30], "unexpected EOF", broken},
		{whole + whole, "text follows", broken},
		{`{"session_id":"s","calls":[{"command":"ls"}]}`, "unreadable", broken},
		{`{"session_id":"s","tool_name":"Bash","tool_input":"ls"}`, "cannot be a JSON string", broken},
		{`{"hook_event_name":"Renamed","session_id":"s"}`, "Renamed", broken},
		{`{"prompt":"` + strings.Repeat("x", 16<<20) + `"}`, "16 MiB", broken},
	}
	const warned = `{"systemMessage":"[celgate] `
	for _, event := range []struct{ host, name, start string }{
		{"claude", "UserPromptSubmit", warned}, {"claude", "PreToolUse", denied}, {"claude", "PermissionRequest", refused}, {"claude", "PostToolUse", warned},
		{"codex", "UserPromptSubmit", warned}, {"codex", "PreToolUse", denied}, {"codex", "PermissionRequest", refused},
		{"gemini", "BeforeAgent", warned}, {"gemini", "BeforeTool", `{"decision":"deny","reason":"[celgate] `}, {"gemini", "AfterTool", warned},
	} {
		for _, failure := range failures {
			var out, stderr bytes.Buffer
			must(t, Run(t.Context(), Invocation{Host: event.host, Event: event.name, Open: failure.open, In: strings.NewReader(failure.payload), Out: &out, Err: &stderr}))
			reply := printed{t, out.String()}.has(event.start, failure.cause)
			if event.start == warned {
				reply.lacks("ecision")
			}
			printed{t, stderr.String()}.has(failure.cause)
		}
	}
}

func TestEventsWithoutAPartForTheGate(t *testing.T) {
	s := newStage(t, "claude", "")
	s.send("Stop").isSilent()
	s.send("PermissionDenied", s.shell("touch a")).isSilent()
}

func TestEveryEventIsLogged(t *testing.T) {
	s := newStage(t, "codex", "")
	s.prompt("tidy up")
	s.before(s.shell("touch a"))
	s.before(patch("a"), fields{"parent_tool_use_id": "call-1"})
	s.send("PermissionRequest", s.shell("touch a"))
	s.send("PostToolUse", s.shell("touch a"), fields{"tool_use_id": "call-1"})
	var types []string
	for record, err := range audit.Read(filepath.Join(s.dir, "audit")) {
		must(t, err)
		types = append(types, record.Type)
		if record.Type != "note" {
			printed{t, string(record.Event)}.has(`"host":"codex"`)
		}
	}
	printed{t, strings.Join(types, " ")}.is("message call note approval result")
}

func TestUnwritableLogGrantsNothing(t *testing.T) {
	s := newStage(t, "claude", "")
	s.review("allow")
	must(t, os.MkdirAll(filepath.Join(s.dir, "audit"), 0o700))
	must(t, os.WriteFile(filepath.Join(s.dir, "audit", "policies"), nil, 0o600))
	s.before(s.shell("ls")).has("systemMessage", "audit log").lacks("deny")
	leave := s.shell("npm publish", "dangerouslyDisableSandbox", true)
	s.before(leave).has(`"deny"`, "audit log")
	s.send("PermissionRequest", leave).has(`"behavior":"deny"`)
}

func TestSilentReviewerIsAnsweredInTime(t *testing.T) {
	for onFailure, want := range map[string]string{"deny": denied, "ask": asked} {
		s := newStage(t, "claude", "review: {timeout: 200ms, attempt_timeout: 200ms, on_failure: "+onFailure+"}\n")
		s.review().Add(llmtest.Silence())
		s.before(s.shell("npm publish", "dangerouslyDisableSandbox", true)).has(want, "time ran out")
	}
}
