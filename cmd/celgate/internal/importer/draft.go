package importer

import (
	"fmt"
	"strings"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

// draft is a policy being written. Each section holds finished lines of YAML.
type draft struct {
	sources, preface                     []string
	vars, defs, commands, guards, review section
	notes                                []Note
}

type section []string

func (s *section) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

// set adds a value, which is YAML already, and the name that it had in the original.
func (s *section) set(key, value, from string) { s.add("%s: %s # %s", key, value, from) }

// expression adds CEL under a key. Its literals come from [celString], so each line is printable.
func (s *section) expression(indent, key, cel string) {
	s.add("%s%s: >-", indent, key)
	for line := range strings.SplitSeq(cel, "\n") {
		s.add("%s  %s", indent, line)
	}
}

func (d *draft) note(key, format string, args ...any) {
	d.notes = append(d.notes, Note{Key: mask(key, secretMark), Text: fmt.Sprintf(format, args...)})
}

func (d *draft) text(file string) string {
	var out section
	out.add("# Imported from %s (%s).", comment(file), strings.Join(d.sources, " and "))
	for _, line := range d.preface {
		out.add("# %s", line)
	}
	if len(d.notes) > 0 {
		out.add("#\n# Not carried over as written:")
	}
	for _, note := range d.notes {
		out.add("#   %s: %s", comment(note.Key), comment(note.Text))
	}
	out.add("version: 1\nextends: [builtin:default]")
	for _, part := range []struct {
		name  string
		lines section
	}{{"vars", d.vars}, {"defs", d.defs}, {"commands", d.commands}, {"guards", d.guards}, {"review", d.review}} {
		if len(part.lines) > 0 {
			out.add("\n%s:\n  %s", part.name, strings.Join(part.lines, "\n  "))
		}
	}
	return strings.Join(out, "\n") + "\n"
}

func comment(text string) string {
	return terminal.Clip(strings.Map(func(r rune) rune {
		if r == '\uFEFF' || r == '\uFFFE' || r == '\uFFFF' { // YAML refuses these even in a comment
			return '\uFFFD'
		}
		return r
	}, text), 300)
}
