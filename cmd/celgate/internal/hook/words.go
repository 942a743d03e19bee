package hook

import (
	"slices"
	"strings"

	"github.com/celgate/celgate/engine"
)

// signature opens every line that the gate says, so that none is taken for the
// person's if a host hands it back: a stop notice holds the confirm word.
const signature = "[celgate] "

// The tags around text that a host sends as if it were a prompt.
const (
	notificationStart = "<task-notification>"
	contextStart      = "<hook_context>"
	contextEnd        = "</hook_context>"
)

func signed(text string) string {
	var out strings.Builder
	for line := range strings.Lines(strings.TrimRight(text, "\n")) {
		out.WriteString(signature + line)
	}
	return out.String()
}

// lines joins the texts that are not empty.
func lines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

// splitPrompt tells the person's words from the rest of a prompt. The text inside
// a tag may forge its end, so each tag reaches as far as it can. Replay does the same
// in engine/replay/internal/recorded/as_hook.go.
func splitPrompt(base engine.Event, prompt string) []engine.Event {
	var messages []engine.Event
	add := func(from engine.Sender, text string) {
		base.From, base.Text = from, text
		messages = append(messages, base)
	}
	if strings.HasPrefix(strings.TrimSpace(prompt), contextStart) {
		end := len(prompt)
		if i := strings.LastIndex(prompt, contextEnd); i >= 0 {
			end = i + len(contextEnd)
		}
		add(engine.FromSystem, prompt[:end])
		prompt = strings.TrimSpace(prompt[end:])
	}
	var typed, ours strings.Builder
	for line := range strings.Lines(prompt) {
		start := strings.TrimSpace(line)
		if strings.HasPrefix(start, notificationStart) {
			add(engine.FromTool, prompt[typed.Len()+ours.Len():])
			break
		}
		if strings.HasPrefix(start, signature) {
			ours.WriteString(line)
		} else {
			typed.WriteString(line)
		}
	}
	if ours.Len() > 0 {
		add(engine.FromSystem, ours.String())
	}
	if len(messages) == 0 || strings.TrimSpace(typed.String()) != "" {
		add(engine.FromUser, typed.String())
	}
	return messages
}
