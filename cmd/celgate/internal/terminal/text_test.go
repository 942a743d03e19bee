package terminal_test

import (
	"slices"
	"testing"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

func TestClip(t *testing.T) {
	for _, tc := range []struct {
		text    string
		columns int
		want    string
	}{
		{"git push", 8, "git push"},
		{"git push", 7, "git pu…"},
		{"确认删除", 8, "确认删除"},
		{"确认删除", 7, "确认删…"},
		{"确认删除", 6, "确认…"},
		{"cafe\u0301", 4, "cafe\u0301"},
		{"a\x1b[2Jb\r\n", 20, `a\x1b[2Jb\r\n`},
		{"\u009b2J \u202eexe", 20, `\u009b2J \u202eexe`},
		{"\x9b2J", 20, "\ufffd2J"},
		{"a\x1b", 4, `a\x…`},
	} {
		if got := terminal.Clip(tc.text, tc.columns); got != tc.want {
			t.Errorf("Clip(%q, %d) = %q, want %q", tc.text, tc.columns, got, tc.want)
		}
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string][]string{
		" ":                 nil,
		"stop and\nreport":  {"stop and", "report"},
		"a /very/long/path": {"a", "/very/lo", "ng/path"},
		"请先停下来并汇报":          {"请先停下", "来并汇报"},
		"ring \a":           {`ring \a`},
	} {
		if got := terminal.Wrap(text, 8); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestEscapeLinesKeepsLayout(t *testing.T) {
	if got, want := terminal.EscapeLines("a\x1b\n\t^"), "a\\x1b\n\t^"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
