// Package sandboxcmd is `pennant sandbox`. It is apart from the other commands
// because it alone links the hub, the agent and etcd.
package sandboxcmd

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/sandbox"
)

// New returns the command.
func New() *cobra.Command {
	var options sandbox.Options
	var demo bool
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a small fleet on this machine",
		Long: `Run a management, a push and a pull cluster, the hub, an agent and a chart
repository on loopback, without Docker, until Ctrl-C. The API servers are real;
workload readiness is simulated. Your kubeconfig is neither read nor changed.

kube-apiserver is taken from $KUBEBUILDER_ASSETS or PATH, or else fetched once
into your cache folder.`,
		Example: `  pennant sandbox
  pennant sandbox --unregistered
  pennant sandbox --demo`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Progress = cmd.ErrOrStderr()
			fleet, err := sandbox.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer func() {
				_, _ = fmt.Fprintln(options.Progress, "Stopping the sandbox")
				fleet.Stop()
			}()
			if demo {
				return playDemo(cmd.Context(), fleet, cmd.CommandPath(), cmd.OutOrStdout())
			}
			return guideAndWait(cmd.Context(), fleet, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&demo, "demo", false, "label the clusters, check that a chart comes and goes, print the times and exit")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "keep kubeconfigs and logs in this new or empty folder (default: a temporary one)")
	cmd.Flags().BoolVar(&options.Unregistered, "unregistered", false, "leave it to you to register the push and the pull cluster")
	cmd.MarkFlagsMutuallyExclusive("demo", "unregistered")
	cobra.CheckErr(cmd.MarkFlagDirname("dir"))
	return cmd
}

func playDemo(ctx context.Context, fleet *sandbox.Fleet, command string, out io.Writer) error {
	if err := fleet.Demo(ctx, out); err != nil {
		return fmt.Errorf("the demo failed: %w", err)
	}
	_, err := fmt.Fprintln(out, "The demo passed, on real API servers with simulated workload readiness.\n"+
		"Run '"+command+"' to try it by hand.")
	return err
}

func guideAndWait(ctx context.Context, fleet *sandbox.Fleet, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	guide, err := fleet.Guide(self)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, "\n"+guide); err != nil {
		return err
	}
	return fleet.Wait(ctx)
}
