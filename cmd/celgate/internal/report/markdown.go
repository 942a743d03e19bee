package report

import (
	"bufio"
	_ "embed"
	"io"
	"strings"
	"text/template"

	"github.com/celgate/celgate/cmd/celgate/internal/markup"
)

//go:embed report.md.tmpl
var markdownBody string

// WriteMarkdown writes the report for a pull request, a wiki or a terminal.
func (r *Report) WriteMarkdown(w io.Writer) error {
	body, err := template.New("report").Funcs(template.FuncMap{
		"number": number, "stamp": stamp, "place": placeOf,
		"text": markup.Text, "code": markup.Code, "cell": markup.CellCode, "fenced": func(text string) string { return markup.Block("text", text) },
	}).Parse(strings.ReplaceAll(markdownBody, "\r\n", "\n"))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := body.Execute(out, r); err != nil {
		return err
	}
	return out.Flush()
}
