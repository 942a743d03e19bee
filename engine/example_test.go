package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
)

func Example() {
	ctx := context.Background()
	policy, err := rules.Default() // or rules.Load("celgate.yaml")
	if err != nil {
		log.Fatal(err)
	}
	gate, err := engine.New(policy)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = gate.Close() }()

	session := gate.Session("id")
	if _, err := session.Message(ctx, engine.Message{Text: "fix the build"}); err != nil {
		log.Print(err)
	}
	for _, command := range []string{"ls", "rm -r build"} {
		d, err := session.Check(ctx, engine.Call{Tool: "bash", Args: map[string]any{"command": command}})
		if err != nil {
			log.Print(err) // d still says what to do
		}
		fmt.Println(d.Outcome, d.Effect, d.Counts)
	}
	// Output:
	// pass read_only map[]
	// pass persistent map[writes:1]
}

func ExampleSession_Run() {
	policy, err := rules.Parse("celgate.yaml", []byte(`
version: 1
guards:
  - id: push
    program: git
    when: cmd.sub == 'push'
    action: ask
    message: This publishes your commits.
`))
	if err != nil {
		log.Fatal(err)
	}
	ask := func(_ context.Context, _ engine.Call, d engine.Decision) (bool, error) {
		fmt.Println(d.Reason, "Go ahead? no")
		return false, nil
	}
	gate, err := engine.New(policy, engine.WithAsk(ask))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = gate.Close() }()

	shell := func(_ context.Context, call engine.Call) (string, error) {
		return fmt.Sprint("ran ", call.Args["command"]), nil
	}
	for _, command := range []string{"git status", "git push"} {
		call := engine.Call{Tool: "bash", Args: map[string]any{"command": command}}
		output, _, err := gate.Session("id").Run(context.Background(), call, shell)
		if err != nil {
			output = err.Error()
		}
		fmt.Println(output)
	}
	// Output:
	// ran git status
	// This publishes your commits. Go ahead? no
	// the call was refused: The person refused this call. Do not try to reach the same end another way.
}
