// Package markup holds what the HTML and Markdown outputs share. Whatever text
// goes through it stays text.
package markup

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

//go:embed style.css
var sharedStyle string

const frame = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{{.StyleHash}}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>{{.Style}}</style>
</head>
<body>
<main>
{{template "body" .Data}}
</main>
</body>
</html>
`

// HTML is one self-contained page, light and dark. It can run no script and
// load nothing, and browsers ignore its style attributes: use classes.
type HTML struct {
	Title string
	// Body is an html/template for the inside of <main>. It may use the classes of style.css.
	Body string
	// Style is more CSS, from the program itself.
	Style string
	Funcs template.FuncMap
}

// Write streams the page. Control characters other than line breaks and tabs,
// and those that reorder text, are spelled out wherever they come from.
func (h HTML) Write(w io.Writer, data any) error {
	whole, err := template.New("page").Funcs(h.Funcs).Parse(frame)
	if err == nil {
		_, err = whole.New("body").Parse(spellable(h.Body))
	}
	if err != nil {
		return fmt.Errorf("the page's template: %w", err)
	}
	style := spellable(sharedStyle + h.Style)
	sum := sha256.Sum256([]byte(style))
	return whole.Execute(spelling{w}, struct {
		Title, StyleHash string
		Style            template.CSS
		Data             any
	}{h.Title, "sha256-" + base64.StdEncoding.EncodeToString(sum[:]), template.CSS(style), data}) //nolint:gosec // the style is ours
}

// spellable undoes a checkout's CRLF, which would otherwise be spelled out.
func spellable(source string) string { return strings.ReplaceAll(source, "\r\n", "\n") }

// spelling relies on a template writing each value whole, so that no character is split.
type spelling struct{ out io.Writer }

func (s spelling) Write(text []byte) (int, error) {
	if _, err := io.WriteString(s.out, terminal.EscapeLines(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}
