package yamlfile

import (
	"strconv"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/celgate/celgate/rules/internal/model"
)

// Locate returns the place in the file of one rune of the expression or message
// that was decoded at start.
//
// Every style of scalar folds, strips or indents white space, and leaves all
// other characters in order. So the nth visible rune of the value is the nth of
// the source, once quotes and escapes are accounted for.
func (f *File) Locate(start model.Position, offset int) model.Position {
	n := f.scalars[start]
	if n == nil || start.Line == 0 || offset < 0 {
		return start
	}
	value := []rune(n.Value)
	offset = min(offset, len(value))
	before := 0
	for _, r := range value[:offset] {
		if !unicode.IsSpace(r) {
			before++
		}
	}
	// An offset at white space or at the end is shown just after the last visible rune.
	onVisible := offset < len(value) && !unicode.IsSpace(value[offset])
	if before == 0 && !onVisible {
		return start
	}

	at, _ := f.contentStart(n)
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = f.at(at.Line+1, 1)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at.Column++
	}
	for at.Line <= len(f.lines) && (before > 0 || onVisible) {
		rest := f.rest(at.Line, at.Column)
		if len(rest) == 0 {
			at = f.at(at.Line+1, 1)
			continue
		}
		width, visible := firstCharacter(rest, n.Style)
		if visible {
			if before == 0 {
				break
			}
			before--
		}
		at.Column += width
	}
	return at
}

// firstCharacter returns how many runes of source spell the next character of a
// scalar, and whether that character is other than white space.
func firstCharacter(source []rune, style yaml.Style) (width int, visible bool) {
	if source[0] == '\'' && style&yaml.SingleQuotedStyle != 0 {
		return 2, true
	}
	if source[0] != '\\' || style&yaml.DoubleQuotedStyle == 0 {
		return 1, !unicode.IsSpace(source[0])
	}
	if len(source) == 1 {
		return 1, false
	}
	switch source[1] {
	case 'x', 'u', 'U':
		r, _, tail, _ := strconv.UnquoteChar(string(source[:min(len(source), 10)]), '"')
		return min(len(source), 10) - len([]rune(tail)), !unicode.IsSpace(r)
	case ' ', '\t', 't', 'n', 'v', 'f', 'r', 'N', '_', 'L', 'P':
		return 2, false
	}
	return 2, true
}

// contentStart returns where a scalar starts after its anchor and tag, and
// whether it has a tag.
func (f *File) contentStart(n *yaml.Node) (at model.Position, tagged bool) {
	at = f.Position(n)
	if n.Value == "" && n.Style == 0 {
		// Nothing follows the properties of an empty scalar.
		rest := f.rest(at.Line, at.Column)
		return at, len(rest) > 0 && rest[0] == '!'
	}
	inProperty := false
	for at.Line > 0 && at.Line <= len(f.lines) {
		switch rest := f.rest(at.Line, at.Column); {
		case len(rest) == 0, rest[0] == '#' && !inProperty:
			at, inProperty = f.at(at.Line+1, 1), false
			continue
		case rest[0] == ' ', rest[0] == '\t':
			inProperty = false
		case inProperty:
		case rest[0] == '&', rest[0] == '!':
			inProperty, tagged = true, tagged || rest[0] == '!'
		default:
			return at, tagged
		}
		at.Column++
	}
	return at, tagged
}
