// Package sandboxcmd is `pennant sandbox`. It is apart from the other commands
// because it alone links the hub, the agent and etcd.
package sandboxcmd

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/web"
)

// New returns the command.
func New() *cobra.Command {
	var options sandbox.Options
	var demo, noBrowser bool
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a small fleet on this machine",
		Long: `Run a management, a push and a pull cluster, the hub, an agent, a chart repository
and the dashboard on loopback, without Docker, until Ctrl-C. The API servers are
real; workload readiness is simulated. Your kubeconfig is neither read nor changed.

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
			return guideAndWait(cmd.Context(), fleet, cmd.OutOrStdout(), !noBrowser && atDesktop(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().BoolVar(&demo, "demo", false, "label the clusters, check that a chart comes and goes, print the times and exit")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "keep kubeconfigs and logs in this new or empty folder (default: a temporary one)")
	cmd.Flags().BoolVar(&options.Unregistered, "unregistered", false, "leave it to you to register the push and the pull cluster")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the dashboard's address, also in a terminal on a desktop")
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

func guideAndWait(ctx context.Context, fleet *sandbox.Fleet, out io.Writer, browse bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	guide, err := fleet.Guide(self)
	if err != nil {
		return err
	}
	dashboard, err := web.New(ctx, fleet.Management.Config, web.Options{Hub: "sandbox"})
	if err != nil {
		return err
	}
	// A free port lets several sandboxes run at once.
	listener, err := web.Listen(ctx, "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	if _, err := fmt.Fprintf(out, "\n%s\nThe dashboard is at %s\n", guide, web.URL(listener)); err != nil {
		return err
	}
	if browse {
		openBrowser(ctx, web.URL(listener))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return dashboard.Serve(ctx, listener) })
	group.Go(func() error { return fleet.Wait(ctx) })
	return group.Wait()
}
