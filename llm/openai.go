package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/celgate/celgate/llm/internal/secrets"
)

// OpenAI is a [Model] on a server that speaks OpenAI's chat completions API. It
// is safe for concurrent use. Every error is a [*ModelError], and holds neither
// the API key nor a header's value.
type OpenAI struct {
	endpoint endpoint
	secrets  secrets.Set
	// invalid is the first problem with the settings.
	invalid error
}

// NewOpenAI returns a model. It makes no connection; a bad setting is the error
// of each later call.
func NewOpenAI(provider Provider) *OpenAI {
	endpoint, err := provider.endpoint()
	return &OpenAI{endpoint: endpoint, secrets: secrets.Of(&endpoint.base, endpoint.header), invalid: err}
}

// Complete implements [Model]. Its error wraps that of ctx if ctx ended, and
// [ErrTooLarge] if the prompt is known to overflow the model's context.
func (o *OpenAI) Complete(ctx context.Context, prompt Prompt) (Completion, error) {
	if err := o.checkPrompt(prompt); err != nil {
		return Completion{}, &ModelError{Err: err}
	}
	request := openai.ChatCompletionRequest{ResponseFormat: o.responseFormat(prompt.Schema)}
	promptBytes := 0
	for _, message := range prompt.Messages {
		if message.Text == "" {
			message.Text = " " // go-openai would leave the content out, which servers refuse.
		}
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: message.Role, Content: message.Text})
		promptBytes += len(message.Text)
	}
	response, err := o.api(o.endpoint.bodyKeys(prompt.Model)).CreateChatCompletion(ctx, request)
	if err != nil {
		return Completion{}, o.classify(ctx, err)
	}

	completion := Completion{PromptTokens: response.Usage.PromptTokens, CompletionTokens: response.Usage.CompletionTokens}
	if details := response.Usage.PromptTokensDetails; details != nil {
		completion.CachedTokens = details.CachedTokens
	}
	if read := completion.PromptTokens; o.endpoint.cutsPrompts && read > 0 && read < promptBytes/maxBytesPerToken {
		return completion, &ModelError{Err: overflowError(fmt.Sprintf(
			"the server read only %d tokens of a prompt of %d bytes; give the model a longer context", read, promptBytes))}
	}
	completion.Text, completion.Truncated, err = o.answer(response.Choices)
	return completion, err
}

// maxBytesPerToken is above what prose and JSON average, which is 3 to 5.
const maxBytesPerToken = 6

func (o *OpenAI) checkPrompt(prompt Prompt) error {
	switch {
	case o.invalid != nil:
		return o.invalid
	case prompt.Model == "":
		return errors.New("the prompt names no model")
	case len(prompt.Schema) > 0 && !json.Valid(prompt.Schema):
		return errors.New("the prompt's schema is not JSON")
	}
	return nil
}

func (o *OpenAI) responseFormat(schema json.RawMessage) *openai.ChatCompletionResponseFormat {
	switch {
	case len(schema) == 0 || o.endpoint.format == "none":
		return nil
	case o.endpoint.format == "object":
		return &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONObject}
	}
	return &openai.ChatCompletionResponseFormat{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "answer", Schema: schema, Strict: true},
	}
}

// answer accepts only a single choice that the model or the output cap ended.
func (o *OpenAI) answer(choices []openai.ChatCompletionChoice) (text string, truncated bool, err error) {
	if len(choices) != 1 {
		return "", false, &ModelError{Temporary: true, Err: fmt.Errorf("the reply holds %d answers", len(choices))}
	}
	message, finish := choices[0].Message, choices[0].FinishReason
	text = message.Content
	for _, part := range message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			text += part.Text
		}
	}
	switch {
	case message.Refusal != "":
		return "", false, &ModelError{Err: errors.New("the model refused: " + o.secrets.Quote(message.Refusal))}
	case finish == openai.FinishReasonContentFilter:
		return "", false, &ModelError{Err: errors.New("the provider's content filter stopped the answer")}
	case finish == openai.FinishReasonLength:
		truncated = true
	case finish != openai.FinishReasonStop:
		return "", false, &ModelError{Temporary: true, Err: fmt.Errorf("the answer's finish reason is %q", o.secrets.Quote(string(finish)))}
	case strings.TrimSpace(text) == "":
		return "", false, &ModelError{Temporary: true, Err: errors.New("the answer is empty")}
	}
	return o.secrets.Hide(text), truncated, nil
}

// Ping asks the server for its list of models, which costs no tokens. Where
// that list is complete (OpenAI, Ollama, vLLM), it must hold model, unless
// model is empty. A server with a public list does not check the key.
func (o *OpenAI) Ping(ctx context.Context, model string) error {
	if o.invalid != nil {
		return &ModelError{Err: o.invalid}
	}
	list, err := o.api(nil).ListModels(ctx)
	if err != nil {
		return o.classify(ctx, err)
	}
	// Ollama lists a name with the tag that it assumes.
	matches := func(listed openai.Model) bool { return listed.ID == model || listed.ID == model+":latest" }
	if o.endpoint.listsModels && model != "" && !slices.ContainsFunc(list.Models, matches) {
		return &ModelError{Err: fmt.Errorf("the server does not list the model %q", model)}
	}
	return nil
}

// api returns a client for one request. The transport adds the address and the key.
func (o *OpenAI) api(bodyKeys map[string]json.RawMessage) *openai.Client {
	config := openai.DefaultConfig("")
	config.BaseURL = ""
	config.HTTPClient = &transport{endpoint: &o.endpoint, bodyKeys: bodyKeys}
	return openai.NewClientWithConfig(config)
}
