package dsh_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/dsh"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSettingsComeBackAsWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "plugin")
	command := []string{`C:\my "tools"\celgate`, "hook", "dsh", "--policy", "`${x}`\n\u2028.yaml"}
	must(t, dsh.WritePlugin(dir, []string{"older"}, time.Second))
	must(t, dsh.WritePlugin(dir, command, 2*time.Minute))
	got, err := dsh.ReadSettings(dir)
	must(t, err)
	if !slices.Equal(got.Command, command) || got.Timeout != 2*time.Minute {
		t.Errorf("got %+v", got)
	}
	if dsh.WritePlugin(dir, nil, time.Second) == nil || dsh.WritePlugin(dir, command, 0) == nil {
		t.Error("want an error without a command or a timeout")
	}
}

func TestCurrent(t *testing.T) {
	dir := t.TempDir()
	if dsh.Current(dir) {
		t.Error("an empty folder is current")
	}
	must(t, dsh.WritePlugin(dir, []string{"celgate"}, time.Second))
	if !dsh.Current(dir) {
		t.Error("a fresh plugin is not current")
	}
	must(t, os.WriteFile(filepath.Join(dir, "host.js"), nil, 0o600))
	if dsh.Current(dir) {
		t.Error("a changed plugin is current")
	}
}

// TestPlugin runs the plugin in node, between a fake DSH and the built binary.
func TestPlugin(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	dir := filepath.Join(t.TempDir(), "my #1 tools")
	binary, plugin := filepath.Join(dir, "celgate.exe"), filepath.Join(dir, "plugin")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	must(t, dsh.WritePlugin(plugin, []string{binary, "hook", "dsh"}, time.Minute))

	// Reading the scripts here makes Go's test cache depend on them.
	for _, name := range []string{"plugin.test.mjs", "fake-dsh.mjs"} {
		script, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), script, 0o600))
	}
	cmd := exec.CommandContext(t.Context(), node, "--test-reporter=spec", "plugin.test.mjs")
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "CELGATE_") })
	cmd.Env = append(cmd.Env, "PLUGIN_URL="+dsh.ModuleURL(plugin))
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	must(t, err)
}
