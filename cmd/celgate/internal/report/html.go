package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"

	"github.com/celgate/celgate/cmd/celgate/internal/markup"
)

var (
	//go:embed report.html.tmpl
	htmlBody string
	//go:embed report.css
	htmlStyle string
)

// WriteHTML writes the report as one self-contained page.
func (r *Report) WriteHTML(w io.Writer) error {
	out := bufio.NewWriter(w)
	err := markup.HTML{Title: "celgate audit report", Body: htmlBody, Style: htmlStyle, Funcs: template.FuncMap{
		"number": number, "stamp": stamp, "place": placeOf, "chart": chartOf,
	}}.Write(out, r)
	if err != nil {
		return err
	}
	return out.Flush()
}

// The chart's plot, inside a view box of 1000 by 230.
const (
	plotLeft, plotWidth    = 60.0, 900.0
	plotBottom, plotHeight = 200.0, 180.0
	widestBar              = 56.0
	// thinnest keeps one denial among thousands of passes in sight.
	thinnest   = 2.0
	mostLabels = 7
)

type chart struct {
	Grid []gridLine
	Bars []bar
}

type gridLine struct {
	Y     float64
	Label string
}

type bar struct {
	X, Width, Middle float64
	Title, Label     string
	Parts            []barPart
}

type barPart struct {
	Class     string
	Y, Height float64
}

func chartOf(r *Report) (c chart) {
	most := 0
	for _, p := range r.Periods {
		most = max(most, p.Calls)
	}
	step := gridStep(most)
	top := (most + step - 1) / step * step
	scale := plotHeight / float64(top)
	for n := 0; n <= top; n += step {
		c.Grid = append(c.Grid, gridLine{tenths(plotBottom - float64(n)*scale), number(n)})
	}
	slot := plotWidth / float64(len(r.Periods))
	width := min(0.78*slot, widestBar)
	every := (len(r.Periods) + mostLabels - 1) / mostLabels
	for i, p := range r.Periods {
		middle := plotLeft + (float64(i)+0.5)*slot
		b := bar{
			X: tenths(middle - width/2), Width: tenths(width), Middle: tenths(middle),
			Title: fmt.Sprintf("%s: %s allow, %s pass, %s ask, %s deny", r.PeriodLabel(p), number(p.Allow), number(p.Pass), number(p.Ask), number(p.Deny)),
		}
		if i%every == 0 && middle < plotLeft+plotWidth-20 {
			b.Label = r.PeriodLabel(p)
		}
		y := plotBottom
		for _, outcome := range strictestFirst() {
			if n := *p.of(outcome); n > 0 {
				height := max(float64(n)*scale, thinnest)
				y -= height
				b.Parts = append(b.Parts, barPart{outcome.String(), tenths(y), tenths(height)})
			}
		}
		c.Bars = append(c.Bars, b)
	}
	return c
}

// gridStep returns a round number, four of which reach most.
func gridStep(most int) int {
	for power := 1; ; power *= 10 {
		for _, step := range []int{power, 2 * power, 5 * power} {
			if 4*step >= most {
				return step
			}
		}
	}
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }
