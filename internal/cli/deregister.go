package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/join"
)

func newDeregisterCommand(g *globals) *cobra.Command {
	var options join.DeregisterOptions
	cmd := &cobra.Command{
		Use:   "deregister [NAMESPACE/]NAME",
		Short: "Take a cluster out of the fleet and revoke its credentials",
		Long: `Take a cluster out of the fleet and revoke its credentials.

By default that happens at once, and the add-ons stay in the cluster as they are.
With --withdraw they are removed first, for which the cluster has to be in reach.

Either way, what the cluster caused in other clusters is withdrawn.`,
		Example: `  pennant deregister edge -n fleet
  pennant deregister fleet/edge --withdraw`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: g.completeClusters,
		RunE: func(cmd *cobra.Command, args []string) error {
			cluster := join.Registration{Namespace: g.namespace(), Name: args[0]}
			if namespace, name, qualified := strings.Cut(args[0], "/"); qualified {
				if g.namespaceFlag != "" && g.namespaceFlag != namespace {
					return fmt.Errorf("%q is not in namespace %q", args[0], g.namespaceFlag)
				}
				cluster.Namespace, cluster.Name = namespace, name
			}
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
			key := types.NamespacedName{Namespace: cluster.Namespace, Name: cluster.Name}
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

// printableNotes keeps what a cluster answered from steering the terminal.
type printableNotes struct{ out io.Writer }

func (p printableNotes) Write(text []byte) (int, error) {
	_, err := io.WriteString(p.out, printableLines(string(text)))
	return len(text), err
}
