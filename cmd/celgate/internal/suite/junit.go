package suite

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strings"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

type junitReport struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr,omitempty"`
	Line    int         `xml:"line,attr,omitempty"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as JUnit XML, with a suite for each policy.
func (r *Report) JUnit() ([]byte, error) {
	report := junitReport{Tests: r.Passed + r.Failed, Failures: r.Failed}
	for _, s := range r.Suites {
		written := junitSuite{Name: terminal.Escape(s.Policy), Tests: len(s.Examples) + len(s.Tests), Failures: len(s.Failed())}
		for _, result := range slices.Concat(s.Examples, s.Tests) {
			file := terminal.Escape(result.Position.File)
			c := junitCase{Name: terminal.Escape(result.Name), Class: file, File: file, Line: result.Position.Line}
			if len(result.Failures) > 0 {
				var text strings.Builder
				for _, detail := range details(result.Failures) {
					fmt.Fprintf(&text, "%-10s%s\n", detail[0], terminal.Escape(detail[1]))
				}
				first := result.Failures[0]
				message := fmt.Sprintf("%s: expected %s, actual %s", first.Key, first.Expected, first.Actual)
				c.Failure = &junitFault{Message: terminal.Clip(message, maxDetail), Text: text.String()}
			}
			written.Cases = append(written.Cases, c)
		}
		report.Suites = append(report.Suites, written)
	}
	return report.marshal()
}

// JUnitError returns JUnit XML that says why the tests could not run, so that CI shows no earlier report in its place.
func JUnitError(cause error) ([]byte, error) {
	const name = "celgate test"
	fault := &junitFault{Message: "the tests could not run", Text: terminal.EscapeLines(cause.Error())}
	written := junitSuite{Name: name, Tests: 1, Errors: 1, Cases: []junitCase{{Name: "load", Class: name, Error: fault}}}
	return junitReport{Tests: 1, Errors: 1, Suites: []junitSuite{written}}.marshal()
}

func (r junitReport) marshal() ([]byte, error) {
	data, err := xml.MarshalIndent(r, "", "  ")
	return slices.Concat([]byte(xml.Header), data, []byte("\n")), err
}
