package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/fleetview"
)

const defaultEventLimit = 10

type eventsOptions struct {
	selector string
	trigger  string
	limit    int
	output   format
}

func newEventsCommand(g *globals) *cobra.Command {
	var o eventsOptions
	cmd := &cobra.Command{
		Use:   "events [EVENTSOURCE]",
		Short: "Show what EventSources match, and what triggers deployed for it",
		Long: `Show, for each EventSource and cluster, the objects that match and the state of
the bundles that triggers made of them. Whatever is failing comes first.

-n and -l choose the clusters in which events occur. All namespaces are shown
unless -n is given.`,
		Example: `  pennant events
  pennant events team-namespaces -l env=prod
  pennant events --trigger team-quotas --limit 0 -o json`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return g.completeNamesOf("EventSource")(cmd, args, word)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, g, args) },
	}
	cmd.Flags().StringVarP(&o.selector, "selector", "l", "", "show only events in clusters with these labels, such as env=prod")
	cmd.Flags().StringVar(&o.trigger, "trigger", "", "show only this EventTrigger and its EventSource")
	cmd.Flags().IntVar(&o.limit, "limit", defaultEventLimit, "most clusters per EventSource, matches per cluster and bundles per match; 0 for all")
	completeFlag(cmd, "selector", cobra.NoFileCompletions)
	completeFlag(cmd, "trigger", g.completeNamesOf("EventTrigger"))
	completeFlag(cmd, "limit", cobra.NoFileCompletions)
	o.output.bind(cmd)
	cmd.AddCommand(newEventTestCommand(g))
	return cmd
}

func (o *eventsOptions) run(cmd *cobra.Command, g *globals, args []string) error {
	selector, err := labels.Parse(o.selector)
	if err != nil {
		return fmt.Errorf("--selector: %w", err)
	}
	if o.limit < 0 {
		return errors.New("--limit must be 0, for all, or more")
	}
	scope := fleetview.EventScope{Namespace: g.namespaceFlag, Selector: selector, Trigger: o.trigger, Limit: o.limit}
	if len(args) > 0 {
		scope.Source = args[0]
	}
	config, err := g.restConfig()
	if err != nil {
		return err
	}
	events, err := fleetview.LoadEvents(cmd.Context(), config, scope)
	if err != nil {
		return err
	}
	return o.output.print(cmd.OutOrStdout(), events, func() string { return eventsText(events) })
}
