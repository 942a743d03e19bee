package recorded

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/celgate/celgate/engine"
)

func TestHookAndReplayReadAlike(t *testing.T) {
	data, err := os.ReadFile("testdata/as_hook.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases struct {
		Prompts []struct {
			Prompt string
			Typed  []string
		}
		Patches []struct {
			Patch  string
			Leaves bool
		}
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases.Prompts) == 0 || len(cases.Patches) == 0 {
		t.Fatalf("no cases were read: %v", err)
	}
	for _, c := range cases.Prompts {
		var typed []string
		for _, message := range messageOf(engine.Event{From: engine.FromUser}, c.Prompt) {
			if message.From == engine.FromUser {
				typed = append(typed, message.Text)
			}
		}
		if !slices.Equal(typed, c.Typed) {
			t.Errorf("%q: the person typed %q, want %q", c.Prompt, typed, c.Typed)
		}
	}
	for _, c := range cases.Patches {
		if got := patchLeaves(c.Patch, t.TempDir()); got != c.Leaves {
			t.Errorf("%q: leaves is %t", c.Patch, got)
		}
	}
}
