package llm

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/sashabaranov/go-openai"
)

//go:embed prompt.txt
var instructions string

// evidence is a [Request] as the model sees it. What changes least between the
// reviews of a session comes first, so that providers can cache it.
type evidence struct {
	Messages   []Message `json:"messages"`
	Incomplete bool      `json:"incomplete"`
	Rules      []string  `json:"rules,omitempty"`
	Call       Call      `json:"call"`
}

func prompt(request Request) ([]openai.ChatCompletionMessage, error) {
	// Marshal escapes angle brackets. Keep that: some servers would otherwise
	// read a chat-template marker in the text as a real control token.
	encoded, err := json.Marshal(evidence{
		Messages:   append([]Message{}, request.Messages...),
		Incomplete: request.Incomplete,
		Rules:      request.Rules,
		Call:       request.Call,
	})
	if err != nil {
		return nil, fmt.Errorf("the call cannot be encoded: %w", err)
	}
	return []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: instructions},
		{Role: openai.ChatMessageRoleUser, Content: string(encoded)},
	}, nil
}
