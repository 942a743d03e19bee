//go:build !linux

package confine

// Landlock returns the zero Sandbox: only Linux has Landlock.
func Landlock() Sandbox { return Sandbox{} }
