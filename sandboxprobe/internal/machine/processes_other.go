//go:build !linux && !darwin && !windows

package machine

import "errors"

// Processes cannot be listed on this system.
func Processes() ([]Process, error) { return nil, errors.ErrUnsupported }
