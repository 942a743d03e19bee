// Package progress draws a bar for work whose size is known.
package progress

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

const barWidth = 24

// Bar is one line that is redrawn in place. It is not safe for concurrent use.
type Bar struct {
	out         io.Writer
	columns     int
	label       string
	done, total int
	started     time.Time
	// drawn is the width of the line on the screen.
	drawn int
}

// New draws an empty bar on w, usually standard error. If w is no terminal, the bar writes nothing.
func New(w io.Writer, label string, total int) *Bar {
	screen := terminal.Detect(w)
	if !screen.Interactive {
		w = io.Discard
	}
	return start(w, screen.Width, label, total)
}

func start(w io.Writer, columns int, label string, total int) *Bar {
	b := &Bar{out: w, columns: columns, label: label, total: total, started: time.Now()}
	b.draw("")
	return b
}

// Step counts one more piece of work as done, and shows note, if any, beside the bar.
func (b *Bar) Step(note string) {
	b.done = min(b.done+1, b.total)
	b.draw(note)
}

// Clear wipes the bar, so that other output can take its line.
func (b *Bar) Clear() { b.replace("") }

func (b *Bar) draw(note string) {
	filled := barWidth * b.done / max(b.total, 1)
	line := fmt.Sprintf("%s %s%s %d/%d", b.label, strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), b.done, b.total)
	if b.done > 0 {
		left := time.Since(b.started) / time.Duration(b.done) * time.Duration(b.total-b.done)
		line += fmt.Sprintf("  %s left", left.Round(time.Second))
	}
	if note != "" {
		line += "  " + note
	}
	// Text in the last column would wrap, and a wrapped line cannot be redrawn.
	b.replace(terminal.Clip(line, b.columns-1))
}

// replace uses no escape sequence, so that it works on any console.
func (b *Bar) replace(line string) {
	// A bar that cannot be drawn is no reason to stop the work.
	_, _ = io.WriteString(b.out, "\r"+strings.Repeat(" ", b.drawn)+"\r"+line)
	b.drawn = terminal.Width(line)
}
