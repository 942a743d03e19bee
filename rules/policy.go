// Package rules loads, checks and evaluates policies.
//
// Evaluation is pure: it reads no file, clock or state. Package engine keeps
// the state and is what most programs call; it needs only [Load] from here.
package rules

import (
	"time"

	"github.com/celgate/celgate/rules/internal/model"
)

// Policy is a checked policy. It never changes, and is safe for concurrent use.
type Policy struct {
	model *model.Policy
	index index
}

func newPolicy(m *model.Policy) *Policy { return &Policy{model: m, index: newIndex(m)} }

// Digest identifies the effective policy. Comments, layout and the split into files do not change it.
func (p *Policy) Digest() string { return p.model.Digest }

// DefaultSandbox is the mode to assume for a call that reports none, or "".
func (p *Policy) DefaultSandbox() string { return p.model.Sandbox.Default }

// ReviewMode says what becomes of a call for which an escalation rule fires.
type ReviewMode string

// The review modes.
const (
	ReviewOff     ReviewMode = "off"
	ReviewObserve ReviewMode = "observe"
	ReviewEnforce ReviewMode = "enforce"
)

// Review holds a policy's `review` settings, with defaults filled in.
type Review struct {
	Mode      ReviewMode
	BaseURL   string
	Model     string
	APIKeyEnv string
	// OnFailure and OnDeny are [Deny] or [Ask].
	OnFailure, OnDeny                   Action
	Timeout, AttemptTimeout, RetryDelay time.Duration
}

// Review returns the reviewer's settings.
func (p *Policy) Review() Review {
	r := &p.model.Review
	return Review{
		Mode:           ReviewMode(r.Mode),
		BaseURL:        r.BaseURL,
		Model:          r.Model,
		APIKeyEnv:      r.APIKeyEnv,
		OnFailure:      Action(r.OnFailure),
		OnDeny:         Action(r.OnDeny),
		Timeout:        r.Timeout,
		AttemptTimeout: r.AttemptTimeout,
		RetryDelay:     r.RetryDelay,
	}
}
