// Package doctor checks that the gate really stands between the agents and their tools.
package doctor

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/terminal"
)

// Level says how a check came out.
type Level string

// Only a Problem is a finding.
const (
	OK      Level = "ok"
	Off     Level = "off"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Check is one thing that was looked at.
type Check struct {
	Name   string `json:"name"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	// Fix is the command that mends it, if there is one.
	Fix string `json:"fix,omitempty"`
}

// Host is the state of the hook in one of a host's settings files.
type Host struct {
	Host string `json:"host"`
	// Scope is "user", "project" or "profile NAME".
	Scope     string `json:"scope"`
	File      string `json:"file"`
	Installed bool   `json:"installed"`
	// Trusted is nil for a host with no trust step.
	Trusted        *bool     `json:"trusted,omitempty"`
	TimeoutSeconds float64   `json:"timeout_seconds,omitempty"`
	LastFired      time.Time `json:"last_fired,omitzero"`
	Checks         []Check   `json:"checks"`
}

// Report is the outcome of all checks.
type Report struct {
	Hosts []Host `json:"hosts"`
	// Gate has the checks of celgate itself.
	Gate     []Check `json:"gate"`
	Problems int     `json:"problems"`
}

func (r *Report) count() {
	checks := slices.Clone(r.Gate)
	for _, host := range r.Hosts {
		checks = append(checks, host.Checks...)
	}
	r.Problems = len(slices.DeleteFunc(checks, func(c Check) bool { return c.Level != Problem }))
}

// Print lays the report out for a person. Lines are not wrapped, so that paths and commands can be copied.
func (r Report) Print(w io.Writer) error {
	var page strings.Builder
	screen := terminal.Detect(w)
	section := func(title string, checks []Check) {
		page.WriteString(screen.Paint(terminal.Bold, terminal.Escape(title)) + "\n")
		for _, c := range checks {
			const indent = "\n                     "
			detail := strings.TrimSpace(c.Detail)
			if c.Fix != "" {
				detail += "\nrun: " + c.Fix
			}
			detail = strings.ReplaceAll(terminal.EscapeLines(detail), "\n", indent)
			fmt.Fprintf(&page, "  %s %-10s %s\n", screen.Paint(c.Level.style(), fmt.Sprintf("%-7s", c.Level)), c.Name, detail)
		}
	}
	for _, host := range r.Hosts {
		section(fmt.Sprintf("%s (%s)", host.Host, host.Scope), host.Checks)
	}
	section("celgate", r.Gate)
	_, err := io.WriteString(w, page.String())
	return err
}

func (l Level) style() terminal.Style {
	switch l {
	case OK:
		return terminal.Green
	case Warning:
		return terminal.Yellow
	case Problem:
		return terminal.Red
	default:
		return terminal.Plain
	}
}
