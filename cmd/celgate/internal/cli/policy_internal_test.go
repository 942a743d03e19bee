package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The scripts cannot cover this: the binary's system file is the real machine's.
func TestNothingDropsTheSystemPolicy(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CELGATE_HOME", dir)
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	system := write("system.yaml", `version: 1
guards: [{id: no-curl, program: curl, when: "true", action: deny, message: Stay offline., locked: true}]`)
	empty := write("empty.yaml", "version: 1\nextends: []")

	for _, flags := range [][]string{nil, {"--policy", empty}, {"--set", "vars.free_limit=1"}} {
		var out strings.Builder
		root := newRoot(func() (string, error) { return system, nil })
		root.SetOut(&out)
		root.SetArgs(append([]string{"check", "--json", "curl example.com"}, flags...))
		if err := root.Execute(); err != nil || !strings.Contains(out.String(), `"outcome":"deny"`) {
			t.Errorf("with %q: got %s, %v", flags, out.String(), err)
		}
	}
}
