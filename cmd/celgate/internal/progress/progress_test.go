package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// screen is one line of a terminal.
type screen struct {
	cells  [80]rune
	cursor int
}

func (s *screen) Write(text []byte) (int, error) {
	for _, r := range string(text) {
		if r == '\r' {
			s.cursor = 0
			continue
		}
		s.cells[s.cursor] = r
		s.cursor++
	}
	return len(text), nil
}

func (s *screen) String() string { return strings.TrimRight(string(s.cells[:]), " \x00") }

func TestBarRedrawsOneLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var line screen
		want := func(text string) {
			t.Helper()
			if line.String() != text {
				t.Errorf("got  %q\nwant %q", &line, text)
			}
		}
		bar := start(&line, len(line.cells), "Work", 4)
		want("Work ░░░░░░░░░░░░░░░░░░░░░░░░ 0/4")
		time.Sleep(30 * time.Second)
		bar.Step("\x1b[2J" + strings.Repeat("x", 200))
		want(`Work ██████░░░░░░░░░░░░░░░░░░ 1/4  1m30s left  \x1b[2Jxxxxxxxxxxxxxxxxxxxxxxxx…`)
		bar.Step("")
		want("Work ████████████░░░░░░░░░░░░ 2/4  30s left")
		bar.Clear()
		want("")
	})
}

func TestBarIsSilentOffATerminal(t *testing.T) {
	var out strings.Builder
	bar := New(&out, "Work", 0)
	bar.Step("note")
	bar.Clear()
	if out.Len() > 0 {
		t.Errorf("wrote %q", &out)
	}
}
