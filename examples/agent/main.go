// Agent is a small tool-calling agent whose shell stands behind a celgate gate.
//
//	go run ./examples/agent -model NAME [-base-url URL] [-policy FILE]
//
// Type a task at the prompt. Commands really run, with bash, in the current
// folder and in no sandbox. The key is read from OPENAI_API_KEY, or with
// -base-url from AGENT_API_KEY.
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"

	"github.com/sashabaranov/go-openai"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
)

type settings struct{ model, baseURL, policy string }

func main() {
	var s settings
	flag.StringVar(&s.model, "model", "", "the agent's model")
	flag.StringVar(&s.baseURL, "base-url", "", "an OpenAI-compatible address (default: OpenAI's)")
	flag.StringVar(&s.policy, "policy", "builtin:default", "the policy file")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), s, os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// run holds a conversation until the input ends.
func run(ctx context.Context, s settings, in io.Reader, out io.Writer) error {
	if s.model == "" {
		return errors.New("name a model with -model")
	}
	policy, err := rules.Load(s.policy)
	if err != nil {
		return err
	}
	person := newPerson(in, out)
	gate, err := engine.New(policy, engine.WithAsk(person.approve))
	if err != nil {
		return err
	}
	defer gate.Close()

	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	config := openai.DefaultConfig(os.Getenv("OPENAI_API_KEY"))
	if s.baseURL != "" {
		config = openai.DefaultConfig(os.Getenv("AGENT_API_KEY"))
		config.BaseURL = s.baseURL
	}
	a := &agent{client: openai.NewClientWithConfig(config), model: s.model, session: gate.Session("agent"), person: person, cwd: cwd}
	for {
		task, ok := person.ask("> ")
		if !ok {
			return person.in.Err()
		}
		if task == "" {
			continue
		}
		if err := a.turn(ctx, task); err != nil {
			return err
		}
	}
}
