package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/celgate/celgate/engine"
)

const (
	maxSteps  = 50
	maxOutput = 16 << 10
)

type agent struct {
	client     *openai.Client
	model, cwd string
	session    *engine.Session
	person     *person
	history    []openai.ChatCompletionMessage
}

// turn lets the model work on a task until it calls no more tools.
func (a *agent) turn(ctx context.Context, task string) error {
	// The person's words start the gate's turn, and are all that can authorize a call.
	if _, err := a.session.Message(ctx, engine.Message{Text: task}); err != nil {
		return err
	}
	a.history = append(a.history, openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: task})
	for range maxSteps {
		reply, err := a.think(ctx)
		if err != nil {
			return err
		}
		a.history = append(a.history, reply)
		if reply.Content != "" {
			a.person.tell(reply.Content)
			// A reviewer needs the agent's question to make sense of the person's "yes".
			if _, err := a.session.Message(ctx, engine.Message{From: engine.FromAssistant, Text: reply.Content}); err != nil {
				return err
			}
		}
		if len(reply.ToolCalls) == 0 {
			return nil
		}
		for _, call := range reply.ToolCalls {
			a.history = append(a.history, openai.ChatCompletionMessage{
				Role: openai.ChatMessageRoleTool, ToolCallID: call.ID, Content: a.act(ctx, call),
			})
		}
	}
	a.person.tell(fmt.Sprintf("Stopped after %d steps.", maxSteps))
	return nil
}

func (a *agent) think(ctx context.Context) (openai.ChatCompletionMessage, error) {
	response, err := a.client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{
		Model:    a.model,
		Messages: a.history,
		Tools: []openai.Tool{{Type: openai.ToolTypeFunction, Function: &openai.FunctionDefinition{
			Name:        "bash",
			Description: "Runs a bash command in the user's project and returns its output.",
			Parameters:  json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`),
		}}},
	})
	if err != nil {
		return openai.ChatCompletionMessage{}, err
	}
	if len(response.Choices) == 0 {
		return openai.ChatCompletionMessage{}, errors.New("the model gave no reply")
	}
	return response.Choices[0].Message, nil
}

// act carries out a tool call if the gate lets it, and returns what to tell the model.
func (a *agent) act(ctx context.Context, request openai.ToolCall) string {
	var args struct{ Command string }
	if request.Function.Name != "bash" || json.Unmarshal([]byte(request.Function.Arguments), &args) != nil || args.Command == "" {
		return `Error: the only tool is bash, and it takes {"command": "..."}.`
	}
	a.person.tell(fmt.Sprintf("$ %q", args.Command))
	call := engine.Call{ID: request.ID, Tool: "bash", Args: map[string]any{"command": args.Command}, Cwd: a.cwd, Model: a.model}

	output, decision, err := a.session.Run(ctx, call, bash)

	if err != nil { // a refusal, or the command's own failure
		a.person.tell(err.Error())
		output += "\nError: " + err.Error()
	}
	if decision.Notice != "" {
		output += "\n" + decision.Notice
	}
	if output = strings.TrimSpace(output); output == "" {
		return "Done, with no output."
	}
	return output
}

// bash takes its command from the call, so that what runs is what was checked.
func bash(ctx context.Context, call engine.Call) (string, error) {
	cmd := exec.CommandContext(ctx, "bash", "-c", call.Args["command"].(string))
	cmd.Dir = call.Cwd
	output, err := cmd.CombinedOutput()
	if len(output) > maxOutput {
		return string(output[:maxOutput]) + "\n[the rest is cut]", err
	}
	return string(output), err
}
