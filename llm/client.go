package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sashabaranov/go-openai"
)

// Config says which model a [Client] asks, and how long it waits.
type Config struct {
	// BaseURL is what comes before /chat/completions. Empty means OpenAI.
	BaseURL string
	// Model is the model to ask. If it is empty, [Request.Model] is used.
	Model string
	// APIKey is sent as a bearer token unless it is empty.
	APIKey string
	// Timeout bounds a whole review and AttemptTimeout one request. Zero sets no bound.
	Timeout, AttemptTimeout time.Duration
	// RetryDelay is the pause between two attempts. A review that makes one never waits.
	RetryDelay time.Duration
}

// Client is a [Reviewer] that makes one request for each review to an
// OpenAI-compatible server. It is safe for concurrent use. Its errors never
// hold the API key.
type Client struct {
	config Config
	api    *openai.Client
}

// New returns a client. It makes no connection.
func New(config Config) *Client {
	api := openai.DefaultConfig(config.APIKey)
	api.BaseURL = cmp.Or(strings.TrimRight(config.BaseURL, "/"), api.BaseURL)
	api.HTTPClient = newTransport()
	return &Client{config: config, api: openai.NewClientWithConfig(api)}
}

// Review implements [Reviewer]. Its error wraps [ErrTimeout] if a deadline
// passed, and [context.Canceled] if ctx was cancelled.
func (c *Client) Review(ctx context.Context, request Request) (Review, error) {
	review := Review{Model: cmp.Or(c.config.Model, request.Model)}
	if review.Model == "" {
		return review, errors.New("no model is configured, and the host reported none")
	}
	messages, err := prompt(request)
	if err != nil {
		return review, err
	}
	for _, limit := range []time.Duration{c.config.Timeout, c.config.AttemptTimeout} {
		if limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, limit)
			defer cancel()
		}
	}

	review.Attempts++
	response, err := c.api.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model:    review.Model,
		Messages: messages,
		// Object mode is the one format that DeepSeek takes as well as the others.
		ResponseFormat: &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject},
	})
	if err != nil {
		return review, c.failure(ctx, describe(err))
	}
	review.PromptTokens = response.Usage.PromptTokens
	review.CompletionTokens = response.Usage.CompletionTokens
	if details := response.Usage.PromptTokensDetails; details != nil {
		review.CachedTokens = details.CachedTokens
	}
	if review.Verdict, err = verdictOf(response); err != nil {
		return review, c.failure(ctx, "the reply is no verdict: "+err.Error())
	}
	return review, nil
}

// verdictOf accepts only a single answer that the model finished by itself.
func verdictOf(response openai.ChatCompletionResponse) (Verdict, error) {
	if n := len(response.Choices); n != 1 {
		return Verdict{}, fmt.Errorf("it holds %d answers", n)
	}
	choice := response.Choices[0]
	switch {
	case choice.Message.Refusal != "":
		return Verdict{}, fmt.Errorf("the model refused: %s", choice.Message.Refusal)
	case choice.FinishReason != openai.FinishReasonStop:
		return Verdict{}, fmt.Errorf("its finish reason is %q", choice.FinishReason)
	}
	return parseVerdict(choice.Message.Content)
}

// maxErrorRunes bounds an error's text, which may quote a whole page of the server's.
const maxErrorRunes = 300

// failure makes the error of a failed attempt. It takes text, and wraps no cause,
// because a server may echo the key.
func (c *Client) failure(ctx context.Context, cause string) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w before the model answered", ErrTimeout)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if key := strings.TrimSpace(c.config.APIKey); key != "" {
		cause = strings.ReplaceAll(cause, key, "[API key]")
	}
	if runes := []rune(cause); len(runes) > maxErrorRunes {
		cause = string(runes[:maxErrorRunes]) + "…"
	}
	return errors.New(cause)
}
