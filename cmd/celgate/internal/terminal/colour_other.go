//go:build !windows

package terminal

import "os"

func enableColour(*os.File) bool { return true }
