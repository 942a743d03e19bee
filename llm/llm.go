// Package llm asks a language model whether a tool call should go ahead.
//
// It turns evidence into a prompt and a reply into a checked [Verdict]. What a
// verdict means for the call is the caller's decision.
package llm

import (
	"context"
	"errors"
)

// Reviewer judges one tool call. It must be safe for concurrent use, and return
// soon after its context ends.
type Reviewer interface {
	// Review returns a verdict, or an error if none was reached. A denial is a
	// verdict, not an error.
	Review(ctx context.Context, request Request) (Review, error)
}

// ErrTimeout is wrapped by the error of a review that ran out of time.
var ErrTimeout = errors.New("time ran out")

// Request is the evidence for one review. All of it but Model is sent to the
// model as it stands.
type Request struct {
	Call Call
	// Rules holds the ids of the rules that asked for the review.
	Rules []string
	// Messages holds the conversation, oldest first.
	Messages []Message
	// Incomplete reports that some messages were left out.
	Incomplete bool
	// Model is the model that the host runs. It is used if [Config] names none.
	Model string
}

// Call is the tool call under review.
type Call struct {
	Tool string `json:"tool"`
	// Args holds JSON values.
	Args map[string]any `json:"args"`
	Cwd  string         `json:"cwd,omitempty"`
	// Sandbox is the mode in force, and EscalateTo the one that the call asks for.
	Sandbox    string `json:"sandbox,omitempty"`
	EscalateTo string `json:"escalate_to,omitempty"`
	// Justification is the agent's own account of why it needs the call.
	Justification string `json:"justification,omitempty"`
	// Commands holds the simple commands of a shell call, each on one line.
	Commands []string `json:"commands,omitempty"`
}

// Message is one item of the conversation.
type Message struct {
	// Role says who wrote it. Only [RoleUser] can authorize a call.
	Role string `json:"role"`
	Text string `json:"text"`
}

// RoleUser is the role of the person whom the agent works for.
const RoleUser = "user"

// Review is a verdict and what it cost. Beside an error, the Verdict is zero
// and the other fields hold what is known.
type Review struct {
	Verdict Verdict
	// Model is the model that was asked.
	Model string
	// Attempts counts the requests that were made.
	Attempts int
	// The token counts are the server's, and zero if it gave none.
	// CachedTokens is a part of PromptTokens.
	PromptTokens, CachedTokens, CompletionTokens int
}
