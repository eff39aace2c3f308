package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/join"
)

func newDeregisterCommand(g *globals) *cobra.Command {
	var options join.DeregisterOptions
	cmd := &cobra.Command{
		Use:        "deregister [NAMESPACE/]NAME",
		Short:      "Take a cluster out of the fleet and revoke its credentials",
		SuggestFor: []string{"unregister", "leave", "remove"},
		Long: `Take a cluster out of the fleet and revoke its credentials.

By default that happens at once, and the add-ons stay in the cluster as they are.
With --withdraw they are removed first, for which the cluster has to be in reach.

Either way, what the cluster caused in other clusters is withdrawn.`,
		Example: `  pennant deregister edge -n fleet
  pennant deregister fleet/edge --withdraw`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: g.completeClusters,
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := g.clusterToChange(args[0])
			if err != nil {
				return err
			}
			cluster := join.Registration{Namespace: key.Namespace, Name: key.Name}
			if err := cluster.Validate(); err != nil {
				return err
			}
			if options.Timeout <= 0 {
				return fmt.Errorf("--timeout must be positive, not %s", options.Timeout)
			}
			hub, err := g.client()
			if err != nil {
				return err
			}
			options.Notes = printableNotes{cmd.ErrOrStderr()}
			if err := join.Deregister(cmd.Context(), hub, key, options); err != nil {
				return err
			}
			outcome := "stay in the cluster"
			if options.Withdraw {
				outcome = "were withdrawn"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Deregistered %s. Its add-ons %s.\n", key, outcome)
			return err
		},
	}
	cmd.Flags().BoolVar(&options.Withdraw, "withdraw", false, "remove the add-ons from the cluster first")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", join.DefaultDeregisterTimeout, "how long to wait for the withdrawal, and then for the hub")
	return cmd
}
