package engine_test

import (
	"context"
	"testing"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
)

func TestWhichKeyIsSent(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "for-openai")
	t.Setenv("OUR_KEY", "ours")
	for yaml, want := range map[string]string{
		"":                              "",
		"  provider: openai":            "",
		"  api_key_env: OUR_KEY":        "Bearer ours",
		"  api_key_env: OPENAI_API_KEY": "Bearer for-openai",
	} {
		a, server := newReviewed(t, yaml, allow)
		a.check(leaving("", "npm ci"), engine.Allow)
		equal(t, "Authorization", server.Requests()[0].Header.Get("Authorization"), want)
	}
}

func TestSettingsReachTheRequest(t *testing.T) {
	t.Setenv("OUR_TEAM", "blue")
	a, server := newReviewed(t, `  reasoning_effort: high
  max_tokens: 777
  response_format: object
  extra_body: {seed: 42}
  headers: {X-App: gate}
  headers_env: {X-Team: OUR_TEAM}
  extra_policy: Staging is ours.
  allowed_hosts: [registry.example.com]
escalations: [{id: npm, program: npm, when: "true", guidance: Mind the scripts.}]`, allow)
	a.check(leaving("", "npm ci"), engine.Allow)
	request := server.Requests()[0]
	equal(t, "headers", request.Header.Get("X-App")+" "+request.Header.Get("X-Team"), "gate blue")
	contains(t, request.Body, `"reasoning_effort":"high"`, `tokens":777`, `"json_object"`, `"seed":42`)
	contains(t, request.System+request.User, "Staging is ours.", "registry.example.com", "Mind the scripts.")
}

type modelFunc func(llm.Prompt) string

func (f modelFunc) Complete(_ context.Context, prompt llm.Prompt) (llm.Completion, error) {
	return llm.Completion{Text: f(prompt)}, nil
}

func TestWithModel(t *testing.T) {
	var asked string
	a := newAgent(t, enforcing, engine.WithModel(modelFunc(func(prompt llm.Prompt) string {
		asked = prompt.Model
		return allow.Content
	})))
	a.check(leaving("", "npm ci"), engine.Allow)
	equal(t, "model", asked, "m")
}
