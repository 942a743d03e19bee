package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/celgate/celgate/engine"
)

// payload holds the fields that Claude Code, Codex and Gemini CLI name alike.
type payload struct {
	Event   string         `json:"hook_event_name"`
	Session string         `json:"session_id"`
	Cwd     string         `json:"cwd"`
	Prompt  *string        `json:"prompt"`
	Tool    string         `json:"tool_name"`
	Input   map[string]any `json:"tool_input"`
	// Gemini CLI has none of these.
	CallID         string `json:"tool_use_id"`
	Model          string `json:"model"`
	PermissionMode string `json:"permission_mode"`
	Subagent       string `json:"agent_id"`
}

// decode reads one JSON object, keeping numbers exact. With an error, into holds what could be read.
func decode(data []byte, into any) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err == nil && decoder.InputOffset() < int64(len(data)) {
		return errors.New("text follows the JSON object")
	}
	return err
}

// sessionOf finds the session of a payload that cannot be read, if it comes before the fault.
func sessionOf(data []byte) (session string) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for err == nil && session == "" {
		var key json.Token
		if key, err = decoder.Token(); key == "session_id" || key == "session" {
			err = decoder.Decode(&session)
		} else if err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
	}
	return session
}

// request translates what the hosts have in common. flag is the --event flag.
func (p *payload) request(a adapter, flag string) (request, error) {
	req := request{name: cmp.Or(p.Event, flag)}
	event := engine.Event{Type: a.kind(req.name), Session: p.Session, Attrs: map[string]string{}}
	if p.PermissionMode != "" {
		event.Attrs["permission_mode"] = p.PermissionMode
	}
	if p.Subagent != "" {
		event.Attrs["subagent"] = p.Subagent
	}
	switch {
	case req.name == "":
		return req, errors.New(`it has no "hook_event_name"`)
	case event.Type == "":
		// A tool under an unknown name may be a call that is about to run.
		if a.kind(flag) != "" || p.Tool != "" && req.name != "PermissionDenied" {
			return req, fmt.Errorf("this host has no tool event %.40q", req.name)
		}
	case p.Session == "":
		return req, errors.New(`it has no "session_id"`)
	case event.Type != engine.MessageEvent:
		if p.Tool == "" || p.Input == nil {
			return req, errors.New(`it needs "tool_name" and "tool_input"`)
		}
		event.ID, event.Tool, event.Args, event.Cwd, event.Model = p.CallID, p.Tool, p.Input, p.Cwd, p.Model
		req.events = []engine.Event{event}
	case p.Prompt == nil:
		return req, errors.New(`it has no "prompt"`)
	case p.Subagent != "":
		event.From, event.Text = engine.FromAgent, *p.Prompt
		req.events = []engine.Event{event}
	default:
		req.events = splitPrompt(event, *p.Prompt)
	}
	return req, nil
}

// call returns the request's call, approval or result, or nil.
func (r *request) call() *engine.Event {
	if len(r.events) == 0 || r.events[0].Type == engine.MessageEvent {
		return nil
	}
	return &r.events[0]
}

func textArg(call *engine.Event, name string) string {
	text, _ := call.Args[name].(string)
	return text
}
