package cli

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/offline"
)

func newExportCommand(g *globals) *cobra.Command {
	var options compile.Options
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Print a snapshot of the hub for render and plan, without secret values",
		Long: `Print the hub's clusters, profiles and triggers, and the objects that they read.
Each value of a Secret is replaced by <withheld>, as is each value of a ConfigMap
that may have been rendered from one. The snapshot is no backup.`,
		Example: "  pennant export > hub.yaml\n  pennant render -f hub.yaml --cluster edge/north",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			hub, err := loadHub(cmd, g)
			if err != nil {
				return err
			}
			engine := offline.NewEngine(cmd.Context(), offline.Options{Compile: options})
			defer engine.Close()
			snapshot, err := engine.Export(cmd.Context(), hub)
			if err != nil {
				return err
			}
			for _, id := range snapshot.Omitted {
				_, _ = fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", printable(id.String()), "is left out, because it may have been rendered from a Secret")
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			for _, o := range snapshot.Objects {
				if err := printDocument(out, "", o.Object); err != nil {
					return err
				}
			}
			return out.Flush()
		},
	}
	cmd.Flags().StringVar(&options.LuaMethods, "lua-methods", "", luaMethodsUsage)
	return cmd
}
