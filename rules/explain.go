package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/celgate/celgate/rules/internal/lang"
)

// Explanation says why a call has its effect.
type Explanation struct {
	Effect Effect `json:"effect"`
	// Tool is the `tools` rule that matched. If none did, its ID is empty and the call is persistent.
	Tool Rule `json:"tool"`
	// Shell and Text are the dialect and the text of a shell call.
	Shell string `json:"shell,omitempty"`
	Text  string `json:"text,omitempty"`
	// Opaque says why the text could not be analysed in full.
	Opaque   string    `json:"opaque,omitempty"`
	Commands []Command `json:"commands,omitempty"`
}

// Command is one simple command of a shell call. A part of a word that is known
// only at run time stands between ⟦ and ⟧.
type Command struct {
	// Program is empty for bare assignments and redirects.
	Program string   `json:"program"`
	Args    []string `json:"args,omitempty"`
	// Text is the whole command on one line, with its assignments and redirects.
	Text string `json:"text"`
	// Depth counts the wrappers around the command; each comes before what it runs.
	Depth  int    `json:"depth,omitempty"`
	Effect Effect `json:"effect"`
	// Rule is the rule that decided, if one did.
	Rule Rule `json:"rule,omitzero"`
	// Why says why a command is persistent.
	Why string `json:"why,omitempty"`
}

// Explain says how the call was classified.
func (e *Evaluation) Explain() Explanation {
	call := &e.facts.Call
	explanation := Explanation{Effect: e.Effect(), Tool: e.tool, Shell: call.Shell, Text: call.Text, Opaque: e.opaque}
	for i, command := range call.Commands {
		judged := e.judged[i]
		explained := Command{
			Program: command.Program,
			Text:    command.String(),
			Depth:   judged.depth,
			Effect:  ReadOnly,
			Why:     judged.why(command),
		}
		if judged.cause != whitelisted {
			explained.Effect = Persistent
		}
		if judged.rule != nil && judged.cause != refused {
			explained.Rule = ruleOf(judged.rule)
		}
		for _, arg := range command.Args {
			explained.Args = append(explained.Args, arg.Text)
		}
		explanation.Commands = append(explanation.Commands, explained)
	}
	return explanation
}

func (j judgement) why(command *lang.Command) string {
	switch j.cause {
	case whitelisted:
		return ""
	case unlisted:
		return "no rule lists " + cmp.Or(command.Program, "assignments")
	case redirected:
		return "it redirects to " + strings.Join(command.RedirectedFiles(), ", ")
	case unnamed:
		return "the program's name is not known"
	}
	rule := ruleOf(j.rule)
	switch {
	case j.err != nil:
		return fmt.Sprintf("%s (%s) cannot tell: %v", rule.ID, rule.Position, j.err)
	case j.cause == refused:
		return fmt.Sprintf("%s (%s) does not cover this use", rule.ID, rule.Position)
	default:
		return "rule " + rule.ID + " marks it persistent"
	}
}
