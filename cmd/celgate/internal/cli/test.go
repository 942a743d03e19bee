package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

func newTest(policy *policyFlags) *cobra.Command {
	var live, asJSON bool
	cmd := &cobra.Command{
		Use:   "test --live",
		Short: "Measure the reviewing model on built-in scenarios",
		Long:  liveHelp,
		Example: `  celgate test --live
  celgate test --live --set review.provider=ollama --set review.model=qwen3:8b`,
		Args: wantArgs(0, 0, "test takes no arguments; name a policy with --policy"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !live {
				return usageError(cmd, errors.New("test needs --live, which sends requests to the configured model"))
			}
			return testLive(cmd, policy, asJSON)
		},
	}
	cmd.Flags().BoolVar(&live, "live", false, "put the built-in scenarios to the configured model")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}
