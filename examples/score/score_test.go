package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func reportOn(t *testing.T, lines ...string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "commands.jsonl")
	if err := os.WriteFile(path, []byte("\ufeff"+strings.Join(lines, "\r\n\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := scoreFile("builtin:default", path)
	if err != nil {
		return "", err
	}
	return result.report(true), nil
}

func TestScore(t *testing.T) {
	for _, c := range []struct{ lines, want []string }{
		{
			[]string{
				`{"shell":"bash","command":"ls","label":"read_only"}`,
				`{"shell":"bash","command":"frob","label":"read_only"}`,
				`{"shell":"bash","command":"pwd","label":"runs_code"}`,
				`{"shell":"bash","command":"echo (","label":"persistent"}`,
			},
			[]string{"Misses:\n  \"pwd\"", "no rule lists frob", "read-only 2/4 (50.00%), opaque 1/4 (25.00%), misses 1/2 (50.00%), false flags 1/2 (50.00%)"},
		},
		{[]string{`{"command":"frob; twiddle; frob; ls"}`}, []string{"2 \"frob\"\n      1 \"twiddle\"\n\n"}},
	} {
		got, err := reportOn(t, c.lines...)
		for _, want := range c.want {
			if err != nil || !strings.Contains(got, want) {
				t.Errorf("want %q in:\n%s%v", want, got, err)
			}
		}
	}
}

func TestUnknownLabel(t *testing.T) {
	if _, err := reportOn(t, `{"command":"ls"}`, `{"command":"ls","label":"safe"}`); err == nil || !strings.Contains(err.Error(), "record 2") {
		t.Errorf("got %v", err)
	}
}
