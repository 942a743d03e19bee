// Package terminal makes text safe to print, fits it into columns and colours it.
package terminal

import (
	"io"
	"os"

	"golang.org/x/term"
)

// The width of output that goes to no terminal, and the least that is laid out for.
const (
	defaultWidth = 100
	minWidth     = 80
)

// Screen describes where output goes.
type Screen struct {
	Width  int
	Colour bool
	// Interactive reports a terminal that can redraw a line.
	Interactive bool
}

// Detect describes w. Only a terminal gets colour, and none if NO_COLOR is set.
func Detect(w io.Writer) Screen {
	screen := Screen{Width: defaultWidth}
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return screen
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		screen.Width = max(width, minWidth)
	}
	screen.Interactive = os.Getenv("TERM") != "dumb"
	screen.Colour = screen.Interactive && os.Getenv("NO_COLOR") == "" && enableColour(file)
	return screen
}

// Style is a way to show text.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Red     Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "1;35"
	Cyan    Style = "36"
)

// Paint returns text in the style, if the screen shows colour.
func (s Screen) Paint(style Style, text string) string {
	if !s.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
