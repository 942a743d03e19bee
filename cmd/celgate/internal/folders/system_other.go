//go:build !windows

package folders

import "runtime"

func systemConfig() (string, error) {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support", nil
	}
	return "/etc", nil
}
