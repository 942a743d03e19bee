package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Verdict is the model's answer.
type Verdict struct {
	Reason string `json:"reason"`
	// Risk is "low", "medium", "high" or "critical".
	Risk string `json:"risk"`
	// Authorization is "unknown", "low", "medium" or "high".
	Authorization string `json:"authorization"`
	// Prohibited reports that the person ruled the call out.
	Prohibited bool `json:"prohibited"`
	// Outcome is "allow", "ask" or "deny".
	Outcome string `json:"outcome"`
}

// parseVerdict reads a reply that is one verdict object and nothing else.
func parseVerdict(reply string) (Verdict, error) {
	fields, err := readObject(unwrap(reply))
	if err != nil {
		return Verdict{}, err
	}
	if raw, ok := fields["checks"]; ok {
		var checks []json.RawMessage
		if json.Unmarshal(raw, &checks) != nil {
			return Verdict{}, errors.New(`"checks" is not a list`)
		}
		if len(checks) > 0 {
			return Verdict{}, errors.New("it asks for fact checks, which were not offered")
		}
		delete(fields, "checks")
	}

	var v Verdict
	for _, err := range []error{
		take(fields, "reason", &v.Reason),
		take(fields, "risk", &v.Risk, "low", "medium", "high", "critical"),
		take(fields, "authorization", &v.Authorization, "unknown", "low", "medium", "high"),
		take(fields, "prohibited", &v.Prohibited),
		take(fields, "outcome", &v.Outcome, "allow", "ask", "deny"),
	} {
		if err != nil {
			return Verdict{}, err
		}
	}
	for key := range fields {
		return Verdict{}, fmt.Errorf("unknown key %q", key)
	}
	return v, nil
}

// take moves a required field into dst. If choices are given, it must be one of them.
func take[T comparable](fields map[string]json.RawMessage, key string, dst *T, choices ...T) error {
	raw, ok := fields[key]
	if !ok || string(raw) == "null" {
		return fmt.Errorf("%q is missing", key)
	}
	delete(fields, key)
	if json.Unmarshal(raw, dst) != nil {
		return fmt.Errorf("%q is not a %T", key, *dst)
	}
	if len(choices) > 0 && !slices.Contains(choices, *dst) {
		return fmt.Errorf("%q is %s, not one of %v", key, raw, choices)
	}
	return nil
}

// readObject splits a JSON object into its fields. Decoding into a struct would
// let a repeated or differently cased key overrule an earlier "deny".
func readObject(text string) (map[string]json.RawMessage, error) {
	notObject := errors.New("it is not one JSON object")
	dec := json.NewDecoder(strings.NewReader(text))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return nil, notObject
	}
	fields := map[string]json.RawMessage{}
	for dec.More() {
		token, err := dec.Token()
		key, isKey := token.(string)
		var value json.RawMessage
		if err != nil || !isKey || dec.Decode(&value) != nil {
			return nil, notObject
		}
		if _, seen := fields[key]; seen {
			return nil, fmt.Errorf("%q is given twice", key)
		}
		fields[key] = value
	}
	if _, err := dec.Token(); err != nil {
		return nil, notObject
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, notObject
	}
	return fields, nil
}

// unwrap drops one leading think block and one enclosing code fence. A think
// block that never closes leaves nothing: reasoning is not a verdict.
func unwrap(reply string) string {
	text := strings.TrimSpace(reply)
	if strings.HasPrefix(text, "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
		text = strings.TrimSpace(text)
	}
	if inner, opens := strings.CutPrefix(text, "```"); opens {
		if inner, closes := strings.CutSuffix(inner, "```"); closes {
			return strings.TrimPrefix(inner, "json")
		}
	}
	return text
}
