// Package starter writes a first policy and its tests.
package starter

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	//go:embed celgate.yaml
	policyText string
	//go:embed celgate_test.yaml
	testsText string
)

// Write creates both files, and their folder, or else neither. It replaces nothing.
func Write(policy, tests string) error {
	if err := os.MkdirAll(filepath.Dir(policy), 0o777); err != nil {
		return err
	}
	if err := create(policy, policyText); err != nil {
		return err
	}
	if err := create(tests, testsText); err != nil {
		return errors.Join(err, os.Remove(policy))
	}
	return nil
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, so nothing was written", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
