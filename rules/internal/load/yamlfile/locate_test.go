package yamlfile

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/celgate/celgate/rules/internal/model"
)

// TestLocate finds the "@" of each value, which must be the "@" of its source.
func TestLocate(t *testing.T) {
	for _, source := range []string{
		"k: a @",
		"k: é   &&\n    b\n\n    c@",
		"k: &anchor\n  # why\n  a @",
		"k: !!str a@",
		"k: '@'",
		"k: 'a ''b'' \\\n  @'",
		`k: "\"\\\x41\x20\u00e9\U0001F600\n\t\  @"`,
		"k: \"a\\\n  b\n  @\"",
		"k: | # why\n  a\n\n    # b @\n",
		"k: >2-\n   確認\n  'b' \\n @\n",
		"{k: a@}",
	} {
		f := New("f")
		var doc struct {
			K model.Text `yaml:"k"`
		}
		if root := f.Parse([]byte(source)); root == nil || !f.Decode(root, "doc", &doc) || f.Problems != nil {
			t.Fatalf("%q: %v", source, f.Problems)
		}
		value, _, _ := strings.Cut(doc.K.Source, "@")
		before, _, _ := strings.Cut(source, "@")
		lines := strings.Split(before, "\n")
		want := model.Position{File: "f", Line: len(lines), Column: utf8.RuneCountInString(lines[len(lines)-1]) + 1}
		if got := f.Locate(doc.K.Position, utf8.RuneCountInString(value)); got != want {
			t.Errorf("%q: got %v, want %v", source, got, want)
		}
	}
}
