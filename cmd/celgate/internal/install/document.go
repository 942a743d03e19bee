package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	whitespace = " \t\r\n"
	// maxBrackets bounds the nesting, since the parser recurses without a limit of its own.
	maxBrackets = 20000
)

// document is a JSON file that may have comments. Edits follow its layout, and
// leave every other byte as it is.
type document struct {
	root hujson.Value
	mark string
	// newline and unit are the file's line ending and one level of its indentation.
	newline, unit string
}

func parseDocument(c content) (*document, error) {
	mark, text := c.split()
	d := &document{mark: mark, newline: c.newline(), unit: "  "}
	if strings.Trim(text, whitespace) == "" {
		text = "{}" + d.newline
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return nil, fmt.Errorf("more than the limit of %d opening brackets", maxBrackets)
	}
	// The parser wants a last line comment to end in a newline.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root.AfterExtra = root.AfterExtra[:len(root.AfterExtra)-1]
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("the settings are not a JSON object")
	}
	if len(object.Members) > 0 {
		indent, _ := indentation(object.Members[0].Name.BeforeExtra)
		d.unit = cmp.Or(indent, d.unit)
	}
	d.root = root
	return d, nil
}

func (d *document) content() content { return holding(d.mark + d.root.String()) }

// extensions reports what the document has that plain JSON does not allow.
func (d *document) extensions() (comments, trailingCommas bool) {
	for v := range d.root.All() {
		items, closing := layout(v)
		comments = comments || !v.BeforeExtra.IsStandard() || !v.AfterExtra.IsStandard() || closing != nil && !closing.IsStandard()
		trailingCommas = trailingCommas || len(items) > 0 && *items[len(items)-1].after != nil
	}
	return comments, trailingCommas
}

// member returns the value of an object's key, or nil. Of repeated keys the last counts, as in JavaScript.
func member(v *hujson.Value, key string) *hujson.Value {
	for i, m := range slices.Backward(members(v)) {
		if name(m) == key {
			return &members(v)[i].Value
		}
	}
	return nil
}

func name(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// members returns nothing for nil, or for a value that is no object.
func members(v *hujson.Value) []hujson.ObjectMember {
	if v == nil || v.Value.Kind() != '{' {
		return nil
	}
	return v.Value.(*hujson.Object).Members
}

// elements returns nothing for nil, or for a value that is no array.
func elements(v *hujson.Value) []hujson.Value {
	if v == nil || v.Value.Kind() != '[' {
		return nil
	}
	return v.Value.(*hujson.Array).Elements
}

// decode reads a value into a T. What is absent or of another type stays zero.
func decode[T any](v *hujson.Value) (decoded T) {
	if v != nil {
		standard := v.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), &decoded)
	}
	return decoded
}

// gaps points at the comments and space around an array's element or an object's member.
type gaps struct{ before, after *hujson.Extra }

// layout returns the gaps of a container's items, and the one before its closing bracket.
func layout(container *hujson.Value) (items []gaps, closing *hujson.Extra) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, gaps{&c.Members[i].Name.BeforeExtra, &c.Members[i].Value.AfterExtra})
		}
		return items, &c.AfterExtra
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, gaps{&c.Elements[i].BeforeExtra, &c.Elements[i].AfterExtra})
		}
		return items, &c.AfterExtra
	}
	return nil, nil
}

// splitGap separates a gap's comments from the space that follows them.
func splitGap(gap hujson.Extra) (comments, space string) {
	comments = strings.TrimRight(string(gap), whitespace)
	return comments, string(gap[len(comments):])
}

// indentation returns the indentation that a gap ends in, if it starts a line.
func indentation(gap hujson.Extra) (string, bool) {
	_, space := splitGap(gap)
	at := strings.LastIndexByte(space, '\n')
	return space[at+1:], at >= 0
}

// lineOf returns the indentation of the line on which v starts.
func (d *document) lineOf(v *hujson.Value) string {
	d.root.UpdateOffsets()
	before := d.root.Pack()[:v.StartOffset]
	line := string(before[bytes.LastIndexByte(before, '\n')+1:])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// encode lays out a new value that starts on a line with the given indentation, or else on one line.
func (d *document) encode(value any, indent string, multiline bool) (hujson.ValueTrimmed, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if multiline {
		encoder.SetIndent(indent, d.unit)
	}
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	parsed, err := hujson.Parse([]byte(strings.ReplaceAll(text.String(), "\n", d.newline)))
	return parsed.Value, err
}

func (d *document) replace(v *hujson.Value, value any) (err error) {
	v.Value, err = d.encode(value, d.lineOf(v), strings.Contains(hujson.Value{Value: v.Value}.String(), "\n"))
	return err
}

// add appends a value to an array, or under key to an object.
func (d *document) add(container *hujson.Value, key string, value any) error {
	items, closing := layout(container)
	comments, space := splitGap(*closing)
	outer := d.lineOf(container)
	indent, multiline := outer+d.unit, strings.Contains(space, "\n")
	var added hujson.Value
	if len(items) > 0 {
		last := items[len(items)-1]
		if sibling, ok := indentation(*last.before); ok {
			indent, multiline = sibling, true
		}
		if *last.after != nil { // a trailing comma
			added.AfterExtra = hujson.Extra{}
		}
	} else if !multiline {
		multiline, space = true, d.newline+outer
	}
	var err error
	if added.Value, err = d.encode(value, indent, multiline); err != nil {
		return err
	}
	// Comments after the last item stay with it.
	before := hujson.Extra(comments)
	if multiline {
		before = append(before, d.newline+indent...)
	}
	*closing = hujson.Extra(space)
	switch c := container.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		key := hujson.Value{BeforeExtra: before, Value: hujson.String(key)}
		c.Members = append(c.Members, hujson.ObjectMember{Name: key, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		c.Elements = append(c.Elements, added)
	}
	return nil
}

// remove takes item i out of a container, and keeps the comments around it.
func remove(container *hujson.Value, i int) {
	items, next := layout(container)
	gone := items[i]
	if i+1 < len(items) {
		next = items[i+1].before
	}
	*next = joinGaps(*gone.before, joinGaps(*gone.after, *next))
	if i+1 == len(items) && i > 0 {
		// The new last item has a trailing comma exactly if the old one had.
		if last := items[i-1].after; *gone.after == nil {
			*next, *last = joinGaps(*last, *next), nil
		} else if *last == nil {
			*last = hujson.Extra{}
		}
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
}

// joinGaps puts the comments of one gap in front of another.
func joinGaps(first, second hujson.Extra) hujson.Extra {
	comments, space := splitGap(first)
	if comments != "" && !bytes.HasPrefix(bytes.TrimLeft(second, " \t\r"), []byte("\n")) {
		comments += space // which ends a line comment
	}
	return append(hujson.Extra(comments), second...)
}

// isBare reports whether a container holds neither items nor comments.
func isBare(container *hujson.Value) bool {
	items, closing := layout(container)
	return len(items) == 0 && closing != nil && closing.IsStandard()
}
