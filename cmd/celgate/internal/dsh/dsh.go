// Package dsh holds celgate's plugin for the DeepSeek Harness, and writes it to disk.
package dsh

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ID names the plugin's entry in a DSH patch file.
const ID = "celgate"

// The settings are a module of their own, so DSH's entry for the plugin needs no config.
const (
	settingsFile   = "settings.js"
	settingsPrefix = "export default "
)

//go:embed plugin
var plugin embed.FS

// Settings say how the plugin runs celgate.
type Settings struct {
	// Command is the program and its arguments. The plugin adds --event NAME.
	Command []string
	// Timeout bounds one run, a review included.
	Timeout time.Duration
}

type settingsJSON struct {
	Command   []string `json:"command"`
	TimeoutMS int64    `json:"timeoutMs"`
}

// WritePlugin makes dir the plugin's package folder. See [Settings] for the other arguments.
func WritePlugin(dir string, command []string, timeout time.Duration) error {
	files, err := packageFiles(Settings{Command: command, Timeout: timeout})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// ReadSettings returns the settings of the plugin in dir.
func ReadSettings(dir string) (Settings, error) {
	path := filepath.Join(dir, settingsFile)
	content, err := os.ReadFile(path)
	if err != nil {
		return Settings{}, err
	}
	var stored settingsJSON
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte(settingsPrefix)), &stored); err != nil {
		return Settings{}, fmt.Errorf("reading %s: %w", path, err)
	}
	return Settings{Command: stored.Command, Timeout: time.Duration(stored.TimeoutMS) * time.Millisecond}, nil
}

// Current reports whether dir holds this binary's version of the plugin, whole.
func Current(dir string) bool {
	settings, err := ReadSettings(dir)
	if err != nil {
		return false
	}
	files, err := packageFiles(settings)
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return err == nil
}

// ModuleURL is the name under which a patch file loads the plugin in dir, an absolute path.
func ModuleURL(dir string) string {
	path := filepath.ToSlash(filepath.Join(dir, "index.js"))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}

func packageFiles(s Settings) (map[string][]byte, error) {
	if len(s.Command) == 0 || s.Timeout < time.Millisecond {
		return nil, errors.New("the DSH plugin needs a command and a timeout")
	}
	settings, err := json.MarshalIndent(settingsJSON{Command: s.Command, TimeoutMS: s.Timeout.Milliseconds()}, "", "  ")
	if err != nil {
		return nil, err
	}
	entries, err := plugin.ReadDir("plugin")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{settingsFile: fmt.Appendf(nil, "%s%s\n", settingsPrefix, settings)}
	for _, entry := range entries {
		if files[entry.Name()], err = plugin.ReadFile("plugin/" + entry.Name()); err != nil {
			return nil, err
		}
	}
	return files, nil
}
