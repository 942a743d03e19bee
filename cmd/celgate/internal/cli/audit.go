package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/celgate/celgate/cmd/celgate/internal/folders"
)

func newAudit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Check and read the audit log",
		Long: `The audit log has a record of every message, decision, review, answer and
result. Without a DIR, these commands read your own: audit/ in $CELGATE_HOME,
or in the folder celgate of your state folder.`,
		// Left to itself, cobra answers a misspelt command with help and status 0.
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return usageError(cmd, fmt.Errorf("audit has no command %q", args[0]))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newAuditVerify(), newAuditReport(), newAuditTail())
	return cmd
}

// auditDirs returns the folders that were named, or else the user's own log.
func auditDirs(args []string) ([]string, error) {
	if len(args) > 0 {
		return args, nil
	}
	dir, err := folders.Audit()
	return []string{dir}, err
}
