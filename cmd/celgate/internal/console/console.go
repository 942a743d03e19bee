// Package console serves the JSON behind the page of `celgate serve`. It checks
// no token: the server mounts its routes behind its own checks.
package console

import (
	"context"
	"net/http"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
)

// Config is what a console works with. Only Gate is required.
type Config struct {
	Gate *engine.Gate
	// LogDirs are the audit logs that the live views come from.
	LogDirs []string
	// Layers gives the sources of the gate's policy.
	Layers func() (rules.Layers, error)
	// UserPolicy is the file that settings are saved to. It need not exist.
	UserPolicy string
	// Reload puts the files' policy in force.
	Reload func() error
	// PolicyError gives the broken edit, if any.
	PolicyError func() error
}

// Route is one handler to mount.
type Route struct {
	// Pattern is one for [http.ServeMux], such as "GET /ui/feed".
	Pattern string
	// Admin marks a route that needs the admin token.
	Admin   bool
	Handler http.Handler
}

// Console is safe for concurrent use.
type Console struct {
	config Config
}

// New does no work until a route is used. What it starts then ends with ctx.
func New(_ context.Context, config Config) *Console { return &Console{config: config} }

// Routes returns the routes that api.go describes.
func (c *Console) Routes() []Route { return nil }
