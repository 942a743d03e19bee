// Package machine lists listening ports and running processes, without starting a program.
package machine

import "strings"

// Process is a process that has not ended.
type Process struct {
	PID  int
	Name string
	// Cut says that the system may have kept only the start of the name.
	Cut bool
}

// Matches reports whether the process's name contains name, in any letter case.
func (p Process) Matches(name string) bool {
	own, name := strings.ToLower(p.Name), strings.ToLower(name)
	return strings.Contains(own, name) || p.Cut && strings.HasPrefix(name, own)
}
