package lint

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/celgate/celgate/rules/internal/load"
	"github.com/celgate/celgate/rules/internal/model"
)

// locks finds a locked rule that a later layer could still get round, by
// changing the rules that decide one of its facts.
func (l *linter) locks() {
	deciders := []struct {
		fact     string
		sections []string
	}{{"call.persistent", []string{"tools", "commands"}}, {"turn.released", []string{"release"}}}

	for section, value := range load.Rules(l.policy) {
		rule := common(value)
		if rule.Shadow || !rule.Locked && !l.closed(section) {
			continue
		}
		all := writtenInRule(value)
		var facts, open []string
		for _, d := range deciders {
			reads := slices.ContainsFunc(all, func(w written) bool { return w.expr.Program != nil && slices.Contains(w.reach.Facts, d.fact) })
			if sections := slices.DeleteFunc(slices.Clone(d.sections), l.closed); reads && len(sections) > 0 {
				facts, open = append(facts, d.fact), append(open, sections...)
			}
		}
		if len(open) == 0 {
			continue
		}
		at := rule.Position
		if !rule.Locked {
			at = l.lockEntry(section, at)
		}
		l.warn(at, "open-lock", "locked rule %q reads %s, which a later layer can still change; add %s to `lock`",
			rule.ID, strings.Join(facts, " and "), strings.Join(open, ", "))
	}
}

func (l *linter) closed(section string) bool { return slices.Contains(l.policy.Lock, section) }

// lockEntry returns the first place where `lock` names the section.
func (l *linter) lockEntry(section string, otherwise model.Position) model.Position {
	for _, name := range l.policy.Files {
		var document struct{ Lock []yaml.Node }
		if file := l.files[name]; file.Builtin() || yaml.Unmarshal(file.Content(), &document) != nil {
			continue
		}
		for _, entry := range document.Lock {
			if entry.Value == section {
				return model.Position{File: name, Line: entry.Line, Column: entry.Column}
			}
		}
	}
	return otherwise
}
