package rules_test

import (
	"fmt"
	"log"

	"github.com/celgate/celgate/rules"
)

// A mistake in an expression is found when the policy loads.
func ExampleParse() {
	_, err := rules.Parse("celgate.yaml", []byte(`version: 1
guards:
  - id: ask-first
    when: call.persistnt
    action: ask
`))
	fmt.Println(err)
	// Output:
	// celgate.yaml:4:16: call has no field "persistnt"; did you mean "persistent"?
	//   |     when: call.persistnt
	//   |                ^
}

// Each command of a shell call is judged, and so is what a wrapper runs.
func ExamplePolicy_Evaluate() {
	policy, err := rules.Default()
	if err != nil {
		log.Fatal(err)
	}
	evaluation := policy.Evaluate(rules.Call{
		Tool: "bash",
		Args: map[string]any{"command": "git status && timeout 5 rm -r build"},
	})
	for _, command := range evaluation.Explain().Commands {
		fmt.Println(command.Program, command.Effect)
	}
	fmt.Println("the call is", evaluation.Effect())
	// Output:
	// git read_only
	// timeout read_only
	// rm persistent
	// the call is persistent
}
