// Package rules loads, checks and evaluates policies.
//
// Evaluation is pure: it reads no file, clock or state. Package engine keeps
// the state and is what most programs call; it needs only [Load] from here.
package rules

import (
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
