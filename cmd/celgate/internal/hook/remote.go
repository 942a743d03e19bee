package hook

import (
	"context"
	"io"
	"slices"

	"github.com/celgate/celgate/engine"
)

// Post is one request of Claude Code's HTTP hooks.
type Post struct {
	Payload io.Reader
	// Event is the host's name for the event, for when the payload does not give it.
	Event string
	// Workspace is the project's folder on the caller's machine, if it said.
	Workspace string
	Gate      Gate
	// Broken says why the policy no longer loads, if the last good one applies.
	Broken error
}

// AnswerClaude returns the body of the response, to be sent as JSON with status
// 200. It answers a failure too, since the host runs the call after any other status.
func AnswerClaude(ctx context.Context, post Post) any {
	h := hosts[slices.Index(Hosts(), "claude")]
	h.remote = true
	var req request
	res, err := h.respondTo(ctx, &post, &req)
	if err != nil {
		names := []string{req.name, post.Event, "PreToolUse"}
		req.name = names[slices.IndexFunc(names, func(name string) bool { return h.kind(name) != "" })]
		res = h.failure(&req, err)
	}
	return h.write(&req, res)
}

func (h *host) respondTo(ctx context.Context, post *Post, req *request) (res response, err error) {
	defer recoverInto(&err)
	if err := h.receive(post.Payload, post.Event, req); err != nil || len(req.events) == 0 {
		return response{outcome: engine.Pass}, err
	}
	if call := req.call(); call != nil {
		call.Workspace = post.Workspace // the server's environment says nothing of the caller
	}
	return h.decide(ctx, post.Gate, nil, post.Broken, req), nil
}
