package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const snippetProgram = `package main

import (
	"context"
	"fmt"
	"log"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
%s}
`

// The README's Go snippet, with the README's policy, must print what its comment says.
func TestAnotherModuleRunsTheREADMESnippet(t *testing.T) {
	readme := strings.ReplaceAll(read(t, repository, "README.md"), "\r\n", "\n")
	snippet := find(t, readme, "(?ms)^```go\n(.*?)^```$")
	want := find(t, snippet, `fmt\.Println\(.*\) +// (.+)`)
	checkout, err := filepath.Abs(repository)
	check(t, err)

	// The module takes celgate's own requirements, so nothing is fetched.
	const module = "github.com/celgate/celgate"
	goMod := strings.Replace(read(t, repository, "go.mod"), "module "+module, "module example.com/agent", 1)
	goMod += fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, checkout)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":       goMod,
		"go.sum":       read(t, repository, "go.sum"),
		"main.go":      fmt.Sprintf(snippetProgram, snippet),
		"celgate.yaml": find(t, readme, "(?ms)^```yaml\n(.*?)^```$"),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}

	var stderr strings.Builder
	run := exec.CommandContext(t.Context(), "go", "run", ".")
	run.Dir, run.Env, run.Stderr = dir, append(os.Environ(), "GOWORK=off"), &stderr
	out, err := run.Output()
	if got := strings.TrimSpace(string(out)); err != nil || got != want {
		t.Errorf("got %q and the error %v, want %q\n%s", got, err, want, &stderr)
	}
}

func find(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("the README has nothing like %s", pattern)
	}
	return match[1]
}
