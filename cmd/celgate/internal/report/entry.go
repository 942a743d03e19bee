package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/render"
	"github.com/celgate/celgate/engine"
)

// The most bytes that a report keeps of a text.
const (
	longText  = 4000
	shortText = 240
)

// clip copies what it keeps, so that a long text can be freed.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	kept := strings.ToValidUTF8(text[:most], "")
	return fmt.Sprintf("%s… (%s more)", kept, render.Plural(len(text)-len(kept), "byte"))
}

func timeOf(e *engine.Entry) time.Time {
	if e.Event.Time.IsZero() {
		return e.Time.UTC()
	}
	return e.Event.Time.UTC()
}

func isCall(e *engine.Entry) bool {
	return e.Type == engine.CallEvent || e.Type == engine.ApprovalEvent
}

// firedIn names the rules that applied, and the counters that were raised.
func firedIn(e *engine.Entry) ([]string, []engine.Shadow) {
	if turn := e.Reply.Turn; turn != nil {
		return turn.Rules, turn.Shadows
	}
	return slices.AppendSeq(slices.Clip(e.Reply.Rules), maps.Keys(e.Reply.Counts)), e.Reply.Shadows
}

// commandOf returns the argument that tells a reader most, or else all of them.
func commandOf(event *engine.Event) string {
	for _, name := range []string{"command", "cmd", "file_path", "path", "url"} {
		if text, ok := event.Args[name].(string); ok {
			return text
		}
	}
	var text strings.Builder
	if len(event.Args) == 0 || render.JSON(&text, event.Args) != nil {
		return ""
	}
	return strings.TrimSpace(text.String())
}

func justificationOf(event *engine.Event) string {
	text, _ := event.Args["justification"].(string)
	if event.Escalation != nil {
		return cmp.Or(event.Escalation.Justification, text)
	}
	return text
}

// recent is a map that forgets the keys that were used longest ago. It holds from one to two times its size.
type recent[K comparable, V any] struct {
	size         int
	newer, older map[K]V
}

func (r *recent[K, V]) get(key K) (V, bool) {
	value, found := r.newer[key]
	if !found {
		if value, found = r.older[key]; found {
			r.put(key, value)
		}
	}
	return value, found
}

func (r *recent[K, V]) put(key K, value V) {
	if r.newer == nil || len(r.newer) >= r.size {
		r.older, r.newer = r.newer, map[K]V{}
	}
	r.newer[key] = value
}
