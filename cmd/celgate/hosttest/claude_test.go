//go:build hosts

package hosttest

import (
	"io"
	"path/filepath"
	"testing"
)

var claude = host{
	name: "claude",
	speaks: dialect{path: "/v1/messages", history: "messages", reply: func(w io.Writer, id string, c *call) {
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
		if c != nil {
			block = object{"type": "tool_use", "id": "toolu_" + id, "name": c.tool, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": jsonText(c.args)}, "tool_use"
		}
		usage := object{"input_tokens": 1, "output_tokens": 1}
		send(w, object{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}})
		send(w, object{"type": "content_block_start", "index": 0, "content_block": block})
		send(w, object{"type": "content_block_delta", "index": 0, "delta": delta})
		send(w, object{"type": "content_block_stop", "index": 0})
		send(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage})
		send(w, object{"type": "message_stop"})
	}},
	configure: func(w *world) {
		w.setenv("ANTHROPIC_BASE_URL="+w.model.url, "ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
	},
	start:  func(prompt string) []string { return claudeRun(prompt, "--allowedTools", "Bash") },
	resume: func(prompt string) []string { return claudeRun(prompt, "--continue", "--allowedTools", "Bash") },
	shell:  claudeShell,
}

func claudeRun(prompt string, flags ...string) []string {
	return append([]string{"claude", "-p", prompt, "--permission-mode", "manual"}, flags...)
}

func claudeShell(command string) call { return call{"Bash", object{"command": command}} }

func TestClaudeReviewsEscalations(t *testing.T) {
	t.Parallel()
	need(t, "bwrap")
	need(t, "socat")
	w := claude.world(t)
	w.write(".claude/settings.json", `{"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": true}}`)
	w.run("celgate", "install", "claude")
	testEscalations(w, claudeRun, claudeShell, func(command string) call {
		return call{"Bash", object{"command": command, "description": justification, "dangerouslyDisableSandbox": true}}
	})
}

func TestClaudeKeepsItsOwnPrompts(t *testing.T) {
	t.Parallel()
	w := claude.installed(t)
	reviews := w.review()
	write := call{"Write", object{"file_path": filepath.Join(w.project, "a"), "content": "ran\n"}}
	heard := w.turn(claudeRun("Write a file."), write)
	wantText(t, heard[0], "permission")
	w.wantRuns("a", 0)
	if n := len(reviews()); n != 0 {
		t.Errorf("an ordinary prompt got %d reviews", n)
	}
}

func TestClaudeCountsSubagentsAndIgnoresNotifications(t *testing.T) {
	t.Parallel()
	w := claude.installed(t)
	w.policy("vars: {free_limit: 1, hard_limit: 4}")
	heard := w.turn(claude.start("Delegate."),
		call{"Bash", object{"command": mark("a"), "description": "confirm", "run_in_background": true}},
		// Waits for the background command, whose end arrives as a prompt.
		claudeShell("until test -s a; do sleep 1; done; sleep 1; "+mark("b")),
		call{"Agent", object{"description": "Write", "prompt": "confirm", "subagent_type": "general-purpose", "run_in_background": false}},
		claudeShell(mark("c")))
	wantText(t, heard[0]+heard[1], "<task-notification>")
	wantText(t, heard[3], "change 4/4")
	w.wantRuns("c", 0)
}
