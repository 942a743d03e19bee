package replay_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/celgate/celgate/engine/replay"
	"github.com/celgate/celgate/rules"
)

func policyOfText(t testing.TB, text string) *rules.Policy {
	t.Helper()
	policy, err := rules.Parse("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func sourceOf(t testing.TB, paths ...string) *replay.Source {
	t.Helper()
	source, err := replay.Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func summaryOf(t testing.TB, policy *rules.Policy, paths ...string) *replay.Summary {
	t.Helper()
	summary, err := replay.Replay(t.Context(), policy, sourceOf(t, paths...))
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func savedAs(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
