package markup

import (
	"strings"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

// Text returns prose as one line of Markdown, for a paragraph, heading or table cell.
// A word that a forge would make a link, mention or emoji of becomes code, since
// a backslash does not stop that.
func Text(text string) string {
	words := strings.Fields(terminal.Escape(strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ").Replace(text)))
	for i, word := range words {
		parts := strings.Split(word, "|")
		for j, part := range parts {
			if linkable(part) {
				parts[j] = Code(part)
			} else {
				parts[j] = escapeMarks(part, i == 0)
			}
		}
		words[i] = strings.Join(parts, `\|`)
	}
	return strings.Join(words, " ")
}

func linkable(word string) bool {
	lower := strings.ToLower(word)
	return strings.ContainsAny(word, "@#$") || strings.Count(word, ":") > 1 ||
		strings.Contains(word, "://") || strings.Contains(lower, "www.") || strings.Contains(lower, "gh-")
}

// escapeMarks escapes more in a line's first word, which could start a list or underline a heading.
func escapeMarks(word string, first bool) string {
	startsBlock := first && strings.Trim(word, "0123456789.)+-=:") == ""
	var out strings.Builder
	for _, r := range word {
		if strings.ContainsRune("\\`*_~[]<>&", r) || startsBlock && strings.ContainsRune(".)+-=", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code returns text as inline code, on one line. In a table, use [CellCode].
func Code(text string) string {
	text = terminal.Escape(text)
	if text == "" {
		return ""
	}
	ticks := fence(text, 1)
	if strings.Trim(text, "` ") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " " // a reader takes one space off each end
	}
	return ticks + text + ticks
}

// CellCode is [Code] for a table's cell.
func CellCode(text string) string {
	// Readers disagree on whether \\| ends a cell, so a pipe after a backslash goes between two spans.
	parts := strings.Split(text, `\|`)
	for i, part := range parts {
		if i < len(parts)-1 {
			part += `\`
		}
		parts[i] = strings.ReplaceAll(Code(part), "|", `\|`)
	}
	return strings.Join(parts, `\|`)
}

// Block returns text as a fenced block that ends with a line break. It must start at the margin.
func Block(language, text string) string {
	text = terminal.EscapeLines(strings.TrimRight(text, "\n"))
	ticks := fence(text, 3)
	return ticks + language + "\n" + text + "\n" + ticks + "\n"
}

// fence returns a run of backticks that is longer than any in text.
func fence(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
