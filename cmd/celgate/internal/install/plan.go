package install

import (
	"context"
	"fmt"
	"slices"
)

// Plan is what installing or uninstalling will do. Making one changes nothing.
type Plan struct {
	// Changes are the edits of the host's files.
	Changes []Change
	// Steps describe what else will be done.
	Steps []string
	// Warnings name settings of the user's that keep the host from running the hook.
	Warnings []string
	// Unfinished says what celgate cannot do itself, and how the person can.
	Unfinished string

	actions []func(context.Context) error
}

// Apply carries out the plan.
func (p *Plan) Apply(ctx context.Context) error {
	for _, action := range p.actions {
		if err := action(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Install plans to put hook into the target, in place of any older one.
func Install(t Target, hook Hook) (*Plan, error) {
	s, err := openSite(t)
	if err != nil {
		return nil, err
	}
	bare, _, err := s.edit(nil)
	if err != nil {
		return nil, err
	}
	changes, unfinished, err := s.edit(&hook)
	if err != nil {
		return nil, err
	}
	kept := receipt{}
	for i, change := range changes {
		before := change.before
		if i < len(bare) {
			before = bare[i].after
		}
		kept[change.Path] = original{before, digest(change.after.Data)}
	}
	plan := &Plan{Unfinished: unfinished, Warnings: s.obstacles()}
	if plan.addChanges(changes); len(plan.Changes) > 0 {
		// The receipt goes first: if celgate's own folder cannot be written, its hook could not work.
		plan.actions = slices.Insert(plan.actions, 0, func(context.Context) error { return kept.save(s.receiptPath) })
	}
	return plan, nil
}

// Uninstall plans to take celgate out of the target.
func Uninstall(t Target) (*Plan, error) {
	s, err := openSite(t)
	if err != nil {
		return nil, err
	}
	changes, unfinished, err := s.edit(nil)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Unfinished: unfinished}
	plan.addChanges(changes)
	plan.actions = append(plan.actions, func(context.Context) error { return receipt(nil).save(s.receiptPath) })
	return plan, nil
}

func (p *Plan) addChanges(changes []Change) {
	for _, change := range changes {
		if !change.before.equal(change.after) {
			p.Changes = append(p.Changes, change)
			p.actions = append(p.actions, func(context.Context) error { return change.apply() })
		}
	}
}

// site is a target that runs command hooks, as it is now.
type site struct {
	Target
	host              host
	path, receiptPath string
	content           content
	settings          settings
	receipt           receipt
}

func openSite(t Target) (s *site, err error) {
	s = &site{Target: t}
	if s.host, err = findHost(t.Host); err != nil {
		return nil, err
	}
	if s.path, err = s.host.settingsPath(t.Project); err != nil {
		return nil, err
	}
	if s.content, err = readFile(s.path); err != nil {
		return nil, err
	}
	if s.settings, err = parseSettings(s.host, s.path, s.content); err != nil {
		return nil, err
	}
	if s.receiptPath, err = receiptPath(s.path); err != nil {
		return nil, err
	}
	s.receipt = readReceipt(s.receiptPath)
	return s, nil
}

// edit works out the host's files with hook in them, or with none of ours if it is nil.
func (s *site) edit(hook *Hook) (changes []Change, unfinished string, err error) {
	edited, err := parseSettings(s.host, s.path, s.content)
	if err != nil {
		return nil, "", err
	}
	before := s.settings.entries()
	change := Change{s.path, s.content, s.content}
	if hook != nil {
		if err := edited.put(*hook); err != nil {
			return nil, "", err
		}
		change.after = edited.content()
	} else if slices.ContainsFunc(before, func(e entry) bool { return e.ours }) {
		edited.strip()
		change.after = edited.content()
	}
	changes = []Change{change}
	if s.Host == Codex {
		trust := planTrust(s.path, before, edited.entries())
		if change, err := trust.change(s.host); err != nil {
			unfinished = trust.advice(err)
		} else {
			changes = append(changes, change)
		}
	}
	for i, change := range changes {
		if before, untouched := s.receipt.original(change.Path, change.before); hook == nil && untouched {
			changes[i].after = before
		}
	}
	return changes, unfinished, nil
}

// obstacles lists what in the user's own settings keeps the host from running hooks.
func (s *site) obstacles() []string {
	var found []string
	add := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	root := &s.settings.root
	switch s.Host {
	case Claude:
		if decode[bool](member(root, "disableAllHooks")) {
			add("disableAllHooks in %s switches every hook off", s.path)
		}
	case Gemini:
		if enabled := decode[*bool](member(member(root, "hooksConfig"), "enabled")); enabled != nil && !*enabled {
			add("hooksConfig.enabled in %s switches every hook off", s.path)
		}
		for _, command := range decode[[]string](member(member(root, "hooksConfig"), "disabled")) {
			if _, ours := recognize(command, Gemini); ours {
				add("hooksConfig.disabled in %s switches off %s", s.path, command)
			}
		}
	case Codex:
		if s.settings.mark != "" || !root.IsStandard() {
			add("Codex ignores %s while it has a comment, a trailing comma or a byte order mark", s.path)
		}
		// A config that cannot be read is reported with the trust.
		if config, err := readCodexConfig(s.host); err == nil {
			found = append(found, config.obstacles(s.Project)...)
		}
	}
	return found
}
