package hook

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/celgate/celgate/cmd/celgate/internal/local"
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
