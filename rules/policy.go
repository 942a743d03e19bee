// Package rules loads, checks and evaluates policies.
//
// Evaluation is pure: it reads no file, clock or state. Package engine keeps
// the state and is what most programs call; it needs only [Load] from here.
package rules

import (
	"time"

	"github.com/celgate/celgate/rules/internal/load"
	"github.com/celgate/celgate/rules/internal/model"
)

// Policy is a checked policy. It never changes, and is safe for concurrent use.
type Policy struct {
	model *model.Policy
	index index
	// A policy from the cache has reload, and any other has bundle.
	bundle *load.Bundle
	reload func() (*Policy, error)
}

// Digest identifies the effective policy. Comments, layout and the split into files do not change it.
func (p *Policy) Digest() string { return p.model.Digest }

// DefaultSandbox is the mode to assume for a call that reports none, or "".
func (p *Policy) DefaultSandbox() string { return p.model.Sandbox.Default }

// AuditRetention is how long the audit log keeps a record. Zero is for good.
func (p *Policy) AuditRetention() time.Duration {
	return time.Duration(p.model.Audit.KeepDays) * 24 * time.Hour
}

// Hosts holds a policy's `hosts` settings.
type Hosts struct {
	// GeminiAsks lets an ask prompt in Gemini CLI, where a prompt overrides the host's own denial.
	GeminiAsks bool
}

// Hosts returns the settings for particular hosts.
func (p *Policy) Hosts() Hosts { return Hosts(p.model.Hosts) }
