package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/celgate/celgate/cmd/celgate/internal/render"
	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
	"github.com/celgate/celgate/sandboxprobe"
)

func newCheck(policy *policyFlags) *cobra.Command {
	const quoteIt = "check takes one command, in quotes: celgate check 'git push -f'"
	var (
		shell  string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "check COMMAND",
		Short: "Explain what the policy makes of one shell command",
		Long: `Splits a shell command into its simple commands and shows which of them change
anything, the rules that say so with file and line, and the outcome.

The command is judged as the first call of a new session, made in the current
folder. It is not run, and no model is asked. The exit status is 0, whatever
was decided.`,
		Example: `  celgate check 'git log --oneline | head -5'
  celgate check --policy team.yaml 'git push --force'
  celgate check --shell powershell 'Remove-Item -Recurse build'`,
		Args: wantArgs(1, 1, quoteIt),
		RunE: func(cmd *cobra.Command, args []string) error {
			tool, err := shellTool(shell)
			if err != nil {
				return usageError(cmd, err)
			}
			gate, err := policy.newGate(engine.WithReviewer(noReviewer{}), engine.WithFactRoots())
			if err != nil {
				return err
			}
			defer gate.Close()

			report, err := checkCommand(cmd.Context(), gate, tool, args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return render.JSON(cmd.OutOrStdout(), report)
			}
			return report.Print(cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&shell, "shell", "bash", "the command's `DIALECT`: bash or powershell")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError(cmd, fmt.Errorf("%w\n%s", err, quoteIt))
	})
	return cmd
}

// shellTool returns the tool whose command is in the dialect.
func shellTool(dialect string) (string, error) {
	switch strings.ToLower(dialect) {
	case "bash":
		return "bash", nil
	case "powershell", "pwsh":
		return "pwsh", nil
	default:
		return "", fmt.Errorf("--shell is %q: want bash or powershell", dialect)
	}
}

func checkCommand(ctx context.Context, gate *engine.Gate, tool, command string) (render.Check, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return render.Check{}, err
	}
	call := engine.Call{Tool: tool, Args: map[string]any{"command": command}, Cwd: cwd, Time: time.Now()}
	decision, err := gate.Session("check").Check(ctx, call)
	if err != nil {
		return render.Check{}, err
	}
	policy := gate.Policy()
	mode := sandboxprobe.Resolve("", policy.DefaultSandbox())
	evaluation := policy.Evaluate(rules.Call{
		Tool: tool, Args: call.Args, Cwd: cwd, Time: call.Time, Sandbox: string(mode), Confined: mode.Confined(),
	})
	return render.NewCheck(command, evaluation.Explain(), decision), nil
}

// noReviewer keeps check offline: a lone command has no conversation to be judged by.
type noReviewer struct{}

func (noReviewer) Review(context.Context, llm.Request) (llm.Review, error) {
	return llm.Review{}, errors.New("check asks no model")
}
