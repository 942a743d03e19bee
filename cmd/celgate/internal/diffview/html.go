package diffview

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/celgate/celgate/cmd/celgate/internal/markup"
)

var (
	//go:embed page.html
	body string
	//go:embed page.css
	style string
)

// HTML writes the report as one self-contained page.
func (r *Report) HTML(w io.Writer) error {
	return markup.HTML{
		Title: "celgate diff: " + r.Old.Name + " → " + r.New.Name,
		Body:  body,
		Style: style,
		Funcs: template.FuncMap{
			"name": changeName, "verdict": changeVerdict, "edits": edits, "reaches": reaches, "steps": steps, "spans": spans,
			"example": exampleText, "place": examplePlace, "sensitive": func() string { return sensitiveLabel },
		},
	}.Write(w, r)
}
