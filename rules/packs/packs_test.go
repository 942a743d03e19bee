package packs_test

import (
	"cmp"
	"io/fs"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/celgate/celgate/rules"
	"github.com/celgate/celgate/rules/packs"
)

func policyOf(t *testing.T, text string) *rules.Policy {
	t.Helper()
	policy, err := rules.Parse("test.yaml", []byte("version: 1\n"+text+"\n"))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestExamples(t *testing.T) {
	err := fs.WalkDir(packs.FS, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t.Run(path, func(t *testing.T) { runExamples(t, path) })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func runExamples(t *testing.T, path string) {
	data, err := packs.FS.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var pack struct {
		Commands []struct {
			ID       string
			Examples struct {
				Shell      string
				ReadOnly   []string `yaml:"read_only"`
				Persistent []string
			}
		}
	}
	if err := yaml.Unmarshal(data, &pack); err != nil {
		t.Fatal(err)
	}
	policy := policyOf(t, "extends: [builtin:default, builtin:"+strings.TrimSuffix(path, ".yaml")+"]")
	for _, rule := range pack.Commands {
		examples := rule.Examples
		if len(examples.ReadOnly)+len(examples.Persistent) == 0 {
			t.Errorf("%s has no examples", rule.ID)
		}
		for want, texts := range map[rules.Effect][]string{rules.ReadOnly: examples.ReadOnly, rules.Persistent: examples.Persistent} {
			for _, text := range texts {
				// Each dialect's name is also that of a shell tool.
				e := policy.Evaluate(rules.Call{Tool: cmp.Or(examples.Shell, "bash"), Args: map[string]any{"command": text}})
				if e.Effect() != want || len(e.Errors()) > 0 {
					t.Errorf("%s: %s: want %s, got %+v, errors %v", rule.ID, text, want, e.Explain(), e.Errors())
				}
			}
		}
	}
}
