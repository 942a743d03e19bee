// Package folders says where celgate keeps its files on each platform.
//
// None of them depends on the working directory: a cloned repository must not
// be able to set the rules.
package folders

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

const (
	product    = "celgate"
	policyFile = "celgate.yaml"
	// homeVariable names a folder that stands in for all of the user's folders.
	homeVariable = "CELGATE_HOME"
)

// SystemPolicy returns the path of the machine's policy, which may not exist.
// No environment variable moves it.
func SystemPolicy() (string, error) {
	dir, err := systemConfig()
	if err != nil {
		return "", fmt.Errorf("cannot locate the system policy: %w", err)
	}
	return filepath.Join(dir, product, policyFile), nil
}

// UserPolicy returns the path of the user's policy, which may not exist. It is
// empty for a user with no home, such as a service.
func UserPolicy() (string, error) {
	dir, source := os.Getenv(homeVariable), homeVariable
	if dir == "" {
		if cmp.Or(os.Getenv("XDG_CONFIG_HOME"), os.Getenv("HOME"), os.Getenv("AppData")) == "" {
			return "", nil
		}
		config, err := os.UserConfigDir()
		if err != nil {
			return "", fmt.Errorf("cannot locate the user's policy: %w", err)
		}
		dir, source = filepath.Join(config, product), "the user's config folder"
	}
	if !filepath.IsAbs(dir) {
		return "", fmt.Errorf("%s must be an absolute path, not %q", source, dir)
	}
	return filepath.Join(dir, policyFile), nil
}
