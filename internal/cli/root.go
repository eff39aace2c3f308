// Package cli is the pennant command. Results go to stdout; progress and errors go to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// Run executes the command line args, with any further subcommands, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, further ...*cobra.Command) int {
	return execute(ctx, NewCommand(further...), args, stdout, stderr)
}

func execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if status, silent := errors.AsType[exitStatus](err); silent {
		return int(status)
	} else if err != nil {
		_, _ = fmt.Fprintln(stderr, root.DisplayName()+":", printableLines(err.Error()))
		return 1
	}
	return 0
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// NewCommand returns the pennant command, with any further subcommands.
func NewCommand(further ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:           "pennant",
		Short:         "Keep add-ons on a fleet of Kubernetes clusters",
		Long:          "Keep add-ons on a fleet of Kubernetes clusters.\n\nTo try it without a cluster, run 'pennant sandbox'.",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	g := &globals{}
	g.bind(root)
	addGroup(root, "Clusters", newRegisterCommand(g), newDeregisterCommand(g))
	addGroup(root, "Looking at the fleet", newStatusCommand(g), newDashboardCommand(g), newExplainCommand(g), newEventsCommand(g), newAuditCommand(g))
	addGroup(root, "Preparing a change", newValidateCommand(g), newRenderCommand(g), newPlanCommand(g), newExportCommand(g), newImportCommand(g))
	addGroup(root, "Steering a rollout", newRolloutCommand(g), newApproveCommand(g))
	root.AddCommand(newVersionCommand())
	root.AddCommand(further...)
	explainArguments(root)
	return root
}
