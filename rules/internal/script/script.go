// Package script tells what a text in a small language (sed, awk, SQL, GraphQL)
// would do besides reading. It runs nothing, and takes time linear in the text.
package script

import "strings"

// Effects is what a script may do besides reading and printing.
type Effects struct {
	// Writes holds the files that the script names as outputs, streams included.
	Writes []string
	// Unclear reports that it may do more: it runs a program, computes a file's
	// name, or is malformed.
	Unclear bool
}

const (
	blanks  = " \t\r\f\v"
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
)

// cursor holds the text that is still to be read.
type cursor struct{ rest string }

func (c *cursor) done() bool { return c.rest == "" }

// at reports whether the next byte is one of set.
func (c *cursor) at(set string) bool { return !c.done() && strings.IndexByte(set, c.rest[0]) >= 0 }

// take reads up to n bytes.
func (c *cursor) take(n int) (taken string) {
	n = min(n, len(c.rest))
	taken, c.rest = c.rest[:n], c.rest[n:]
	return taken
}

// accept reads prefix if it comes next.
func (c *cursor) accept(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

// span reads the bytes that are in set.
func (c *cursor) span(set string) string {
	return c.take(len(c.rest) - len(strings.TrimLeft(c.rest, set)))
}

// until reads up to the first byte that is in set, or to the end.
func (c *cursor) until(set string) string {
	if n := strings.IndexAny(c.rest, set); n >= 0 {
		return c.take(n)
	}
	return c.take(len(c.rest))
}

// through reads past the next end, and returns what stood before it.
func (c *cursor) through(end string) (before string, found bool) {
	before, c.rest, found = strings.Cut(c.rest, end)
	return before, found
}

// quoted reads past the next delimiter on this line that no backslash escapes.
func (c *cursor) quoted(delimiter string) bool {
	return c.delimited(delimiter, func() bool { return true })
}

// regex is like quoted, but a delimiter in a bracket expression is a plain character.
// In awk a backslash escapes there too; in sed it does not.
func (c *cursor) regex(delimiter string, escapesInBrackets bool) bool {
	return c.delimited(delimiter, func() bool { return c.brackets(escapesInBrackets) })
}

func (c *cursor) delimited(delimiter string, afterBracket func() bool) bool {
	for !c.done() && !c.at("\n") {
		switch c.take(1) {
		case delimiter:
			return true
		case `\`:
			c.take(1)
		case "[":
			if !afterBracket() {
				return false
			}
		}
	}
	return false
}

// brackets reads the rest of a bracket expression.
func (c *cursor) brackets(escapes bool) bool {
	c.accept("^")
	c.accept("]")
	for !c.done() && !c.at("\n") {
		switch next := c.take(1); {
		case next == "]":
			return true
		case next == `\` && escapes:
			c.take(1)
		case next == "[" && c.at(":.="):
			if name, closed := c.through(c.take(1) + "]"); !closed || strings.Contains(name, "\n") {
				return false
			}
		}
	}
	return false
}
