package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/celgate/celgate/cmd/celgate/internal/install"
)

func newUninstall() *cobra.Command {
	var flags installFlags
	cmd := &cobra.Command{
		Use:   "uninstall HOST",
		Short: "Take the gate out of a host",
		Long: `Removes celgate's hook from the settings of HOST: claude, codex, gemini or dsh.
A file that nobody has edited since the install is restored byte for byte; in any
other, the later edits are kept. Your policy, state and audit log stay.`,
		Example: `  celgate uninstall claude
  celgate uninstall codex --project --dry-run`,
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := flags.target(cmd, args[0])
			if err != nil {
				return err
			}
			plan, err := install.Uninstall(target)
			if err != nil {
				return fmt.Errorf("%w\nNothing was changed", err)
			}
			return flags.carryOut(cmd, plan, "Uninstalled.", "Not installed there.")
		},
	}
	flags.addTo(cmd)
	return cmd
}
