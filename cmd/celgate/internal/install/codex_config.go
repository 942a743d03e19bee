package install

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// codexConfig is the user's config.toml, which holds the trust in projects' hooks too.
type codexConfig struct {
	path    string
	content content

	Hooks struct {
		State map[string]hookState
	}
	Features struct{ Hooks *bool }
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
}

type hookState struct {
	TrustedHash string `toml:"trusted_hash"`
	Enabled     *bool
}

func (s hookState) trusts(hash string) bool {
	return s.TrustedHash == hash && (s.Enabled == nil || *s.Enabled)
}

func readCodexConfig(codex host) (*codexConfig, error) {
	dir, err := codex.userFolder()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "config.toml")
	c, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return parseCodexConfig(path, c)
}

func parseCodexConfig(path string, c content) (*codexConfig, error) {
	config := &codexConfig{path: path, content: c}
	_, text := c.split()
	if err := toml.Unmarshal([]byte(text), config); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := at.Position()
			return nil, fmt.Errorf("%s: line %d, column %d: %w", path, line, column, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

func (c *codexConfig) obstacles(project string) []string {
	var found []string
	if c.Features.Hooks != nil && !*c.Features.Hooks {
		found = append(found, fmt.Sprintf("features.hooks in %s switches every hook off", c.path))
	}
	if project != "" && !c.trustsProject(resolve(project)) {
		found = append(found, fmt.Sprintf("Codex loads no hook of %s until you trust the project: start codex there and say yes", project))
	}
	return found
}

// trustsProject looks, as Codex does, at the folder and then at the root of its repository.
func (c *codexConfig) trustsProject(dir string) bool {
	if project, ok := c.Projects[dir]; ok {
		return project.TrustLevel == "trusted"
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, ".git")) {
			return c.Projects[dir].TrustLevel == "trusted"
		}
	}
	return false
}

// rewrite renames or drops hook states as fates says, and adds tables for the
// given hashes. All other text stays. The result is read back as a check.
func (c *codexConfig) rewrite(fates, added map[string]string) (content, error) {
	mark, text := c.content.split()
	edited, err := udiff.Apply(text, stateEdits(text, fates))
	if err != nil {
		return content{}, err
	}
	if newline := c.content.newline(); len(added) > 0 {
		if edited != "" && !strings.HasSuffix(edited, "\n") {
			edited += newline
		}
		if edited != "" {
			edited += newline
		}
		edited += trustTables(added, newline)
	}
	after := c.content
	if edited != text {
		after = holding(mark + edited)
	}

	want := maps.Clone(added)
	for key, to := range fates {
		if to != "" {
			want[to] = c.Hooks.State[key].TrustedHash
		}
	}
	got, err := parseCodexConfig(c.path, after)
	if err != nil || !maps.EqualFunc(got.Hooks.State, want, func(s hookState, hash string) bool { return s.TrustedHash == hash }) {
		return content{}, fmt.Errorf("%s: cannot edit hooks.state, which is written as an inline table", c.path)
	}
	return after, nil
}

// stateEdits finds the headers and assignments under hooks.state.KEY, in valid TOML.
func stateEdits(text string, fates map[string]string) []udiff.Edit {
	var (
		edits  []udiff.Edit
		table  []string
		parser unstable.Parser
	)
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		isHeader := node.Kind != unstable.KeyValue
		if isHeader {
			table = nil
		}
		path, spans := slices.Clone(table), make([]unstable.Range, len(table))
		for parts := node.Key(); parts.Next(); {
			path, spans = append(path, string(parts.Node().Data)), append(spans, parts.Node().Raw)
		}
		span := node.Raw
		if isHeader {
			table, span = path, spans[0]
		}
		if len(path) < 3 || path[0] != "hooks" || path[1] != "state" {
			continue
		}
		switch to, key := fates[path[2]], spans[2]; {
		case to == "":
			edits = append(edits, dropLines(text, span, isHeader))
		case to != path[2] && key.Length > 0:
			edits = append(edits, udiff.Edit{Start: int(key.Offset), End: int(key.Offset + key.Length), New: compactJSON(to)})
		}
	}
	return edits
}

// dropLines deletes the lines that span touches, and the blank line before a header.
func dropLines(text string, span unstable.Range, isHeader bool) udiff.Edit {
	start, end := strings.LastIndexByte(text[:span.Offset], '\n')+1, int(span.Offset+span.Length)
	rest, _, found := strings.Cut(text[end:], "\n")
	if end += len(rest); found {
		end++
	}
	for _, blank := range []string{"\n", "\r\n"} {
		if isHeader && strings.HasSuffix(text[:start], "\n"+blank) {
			return udiff.Edit{Start: start - len(blank), End: end}
		}
	}
	return udiff.Edit{Start: start, End: end}
}
