package cli

import (
	"bytes"
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/pennant-fleet/pennant/internal/fleetview"
)

const clearScreen = "\x1b[H\x1b[2J"

type statusOptions struct {
	selector string
	watch    bool
	output   format
}

func newStatusCommand(g *globals) *cobra.Command {
	var o statusOptions
	cmd := &cobra.Command{
		Use:        "status [[NAMESPACE/]CLUSTER]",
		Short:      "Show clusters, rollouts and failures",
		SuggestFor: []string{"get", "list", "describe", "clusters"},
		Long: `Show the fleet's clusters, how far each profile and trigger has come, and what
fails and why. All namespaces are shown unless -n is given.

With a cluster, show each of its bundles, features and Helm releases.`,
		Example: `  pennant status
  pennant status -l env=prod --watch
  pennant status fleet/edge-1 -o json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: g.completeClusters,
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), g, args, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVarP(&o.selector, "selector", "l", "", "show only clusters with these labels, such as env=prod")
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "show the status again whenever it changes")
	completeFlag(cmd, "selector", cobra.NoFileCompletions)
	o.output.bind(cmd)
	return cmd
}

func (o *statusOptions) run(ctx context.Context, g *globals, args []string, out io.Writer) error {
	scope, err := g.scope(o.selector, args)
	if err != nil {
		return err
	}
	config, err := g.restConfig()
	if err != nil {
		return err
	}
	view, err := fleetview.Load(ctx, config, scope)
	if err != nil {
		return err
	}
	if !o.watch {
		return o.print(out, view, scope)
	}

	var shown []byte
	return view.Follow(ctx, func() error {
		var frame bytes.Buffer
		if err := o.print(&frame, view, scope); err != nil || bytes.Equal(frame.Bytes(), shown) {
			return err
		}
		_, err := io.WriteString(out, o.separator(out, shown == nil)+frame.String())
		shown = frame.Bytes()
		return err
	})
}

func (o *statusOptions) print(out io.Writer, view *fleetview.View, scope fleetview.Scope) error {
	if scope.Name == "" {
		overview := view.Overview()
		return o.output.print(out, overview, func() string { return overviewText(overview) })
	}
	detail, err := view.Detail()
	if err != nil {
		return err
	}
	return o.output.print(out, detail, func() string { return detailText(detail) })
}

// separator goes before each frame of a watch.
func (o *statusOptions) separator(out io.Writer, first bool) string {
	file, isFile := out.(*os.File)
	switch {
	case o.output == "" && isFile && term.IsTerminal(int(file.Fd())):
		return clearScreen
	case first || o.output == formatJSON:
		return ""
	default:
		return "---\n"
	}
}
