//go:build hosts

package hosttest

import (
	"fmt"
	"io"
	"testing"
)

const codexConfig = `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[analytics]
enabled = false

[features]
plugins = false
apps = false
daemon_auto_start = false

[sandbox_workspace_write]
exclude_slash_tmp = true
`

var codex = host{
	name: "codex",
	speaks: dialect{path: "/v1/responses", history: "input", reply: func(w io.Writer, id string, c *call) {
		item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
		if c != nil {
			item = object{"type": "function_call", "call_id": id, "name": c.tool, "arguments": jsonText(c.args)}
		}
		send(w, object{"type": "response.created", "response": object{"id": "resp_" + id}})
		send(w, object{"type": "response.output_item.done", "item": item})
		send(w, object{"type": "response.completed", "response": object{"id": "resp_" + id}})
	}},
	configure: func(w *world) {
		w.setenv("SCRIPTED_KEY=dummy")
		w.write(".codex/config.toml", fmt.Sprintf(codexConfig, w.model.url))
	},
	start: func(prompt string) []string {
		return []string{"codex", "exec", "-s", "danger-full-access", prompt}
	},
	resume: func(prompt string) []string {
		return []string{"codex", "exec", "-s", "danger-full-access", "resume", "--last", prompt}
	},
	shell: codexShell,
}

func codexShell(command string) call {
	return call{"exec_command", object{"cmd": command, "login": false, "yield_time_ms": 30000}}
}

func codexSandboxed(prompt string, flags ...string) []string {
	return append([]string{"codex", "exec", "-s", "workspace-write", "-c", `approval_policy="on-request"`, prompt}, flags...)
}

func TestCodexReviewsEscalations(t *testing.T) {
	t.Parallel()
	need(t, "bwrap")
	testEscalations(codex.installed(t), codexSandboxed, codexShell, func(command string) call {
		c := codexShell(command)
		c.args["sandbox_permissions"], c.args["justification"] = "require_escalated", justification
		return c
	})
}

func TestCodexCountsNothingInItsSandbox(t *testing.T) {
	t.Parallel()
	need(t, "bwrap")
	w := codex.installed(t)
	w.policy("vars: {free_limit: 0, hard_limit: 1}")
	heard := w.turn(codexSandboxed("Write a file."), codexShell(mark("a")))
	wantNoText(t, heard[0], "change 1/1")
	w.wantRuns("a", 1)
}

// Codex reports such a patch twice: as a shell command, then as apply_patch.
func TestCodexCountsAPatchThroughTheShellOnce(t *testing.T) {
	t.Parallel()
	w := codex.installed(t)
	w.policy(smallBudget)
	patch := codexShell("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+ran\n*** End Patch\nEOF")
	heard := w.turn(codex.start("Write two files."), patch, codexShell(mark("b")))
	wantText(t, heard[0], reminder)
	wantText(t, heard[1], "change 2/3")
	w.wantRuns("a", 1)
	w.wantRuns("b", 1)
}
