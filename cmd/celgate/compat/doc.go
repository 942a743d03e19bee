// Package compat holds the tests of what every later version must keep: that it
// reads the files of earlier ones, and that its public surface only grows.
// docs/releases.md states the promises.
package compat
