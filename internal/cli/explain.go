package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/explain"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/offline"
)

type explainOptions struct {
	fleet  fleetFlags
	output format
}

func newExplainCommand(g *globals) *cobra.Command {
	var o explainOptions
	cmd := &cobra.Command{
		Use:   "explain [NAMESPACE/]CLUSTER [[KIND/]PROFILE]",
		Short: "Say why a cluster does or does not get a profile, and what it waits for",
		Long: `Say of each profile and trigger whether a cluster gets it, and why. With a
profile, trigger or promotion, show each selector term and all that the cluster waits for.

It asks the hub, or with -f works from files alone.`,
		Example: `  pennant explain fleet/edge-1
  pennant explain fleet/edge-1 ingress
  pennant explain fleet/edge-1 EventTrigger/mesh -f fleet/`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: g.completeClusters,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := o.explain(cmd, g, args)
			if err != nil {
				return err
			}
			return o.output.print(cmd.OutOrStdout(), e, func() string { return explanationText(e, len(args) > 1) })
		},
	}
	o.fleet.bind(cmd)
	o.output.bind(cmd)
	cmd.AddCommand(newExplainValuesCommand(g))
	return cmd
}

func (o *explainOptions) query(args []string) explain.Query {
	query := explain.Query{ManualPrerequisites: !o.fleet.deployDependencies}
	if len(args) > 1 {
		query.Owner = args[1]
	}
	return query
}

func (o *explainOptions) explain(cmd *cobra.Command, g *globals, args []string) (*explain.Explanation, error) {
	if len(o.fleet.paths) == 0 {
		if len(o.fleet.claimedPaths()) > 0 {
			return nil, errors.New("--source, --objects and --charts need -f: without it, the answer is the hub's own")
		}
		return explainOnHub(cmd, g, args[0], o.query(args))
	}
	fleet, err := o.fleet.load(cmd, g)
	if err != nil {
		return nil, err
	}
	engine := o.fleet.engine(cmd)
	defer engine.Close()
	cluster, err := findCluster(cmd, g, engine, fleet, args[0])
	if err != nil {
		return nil, err
	}
	evaluation, err := engine.Evaluate(cmd.Context(), fleet, cluster)
	if err != nil {
		return nil, err
	}
	return explain.FromFiles(evaluation, cluster, o.query(args))
}

func explainOnHub(cmd *cobra.Command, g *globals, cluster string, query explain.Query) (*explain.Explanation, error) {
	scope, err := g.scope("", []string{cluster})
	if err != nil {
		return nil, err
	}
	config, err := g.restConfig()
	if err != nil {
		return nil, err
	}
	view, err := fleetview.Load(cmd.Context(), config, scope)
	if err != nil {
		return nil, err
	}
	agents, err := view.Agents()
	if err != nil {
		return nil, err
	}
	hub, err := g.client()
	if err != nil {
		return nil, err
	}
	return explain.OnHub(cmd.Context(), hub, agents[0], query)
}

// findCluster takes a bare name for the only cluster that has it, as status does.
func findCluster(cmd *cobra.Command, g *globals, engine *offline.Engine, fleet *offline.Fleet, argument string) (assignment.Cluster, error) {
	evaluation, err := engine.Evaluate(cmd.Context(), fleet, offline.Management())
	if err != nil {
		return "", err
	}
	named := slices.DeleteFunc(slices.Clone(evaluation.Clusters()), func(id assignment.Cluster) bool { return id.Key().Name != argument })
	switch {
	case g.namespaceFlag != "" || strings.Contains(argument, "/") || len(named) == 0:
		id, err := g.clusterInFiles(argument)
		if err != nil {
			return "", err
		}
		return id, requireCluster(evaluation, id)
	case len(named) > 1:
		return "", fmt.Errorf("%d clusters are named %q; give the namespace too, as in %s", len(named), argument, named[0])
	}
	return named[0], nil
}

type explainValuesOptions struct {
	explainOptions
	release  string
	defaults bool
}

func newExplainValuesCommand(g *globals) *cobra.Command {
	var o explainValuesOptions
	cmd := &cobra.Command{
		Use:   "values [NAMESPACE/]CLUSTER [[KIND/]PROFILE]",
		Short: "Show each Helm value with the layer that set it",
		Long: `Show each value of a cluster's Helm releases, with the layer that set it and the
layers that it overrode, and warn of overrides that have no effect. Secret values are masked.

It compiles what the hub holds now, or with -f works from files alone.`,
		Example: `  pennant explain values fleet/edge-1
  pennant explain values fleet/edge-1 cache --defaults=false
  pennant explain values fleet/edge-1 --release cache -f fleet/ --charts charts/`,
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: g.completeClusters,
		RunE: func(cmd *cobra.Command, args []string) error {
			values, err := o.values(cmd, g, args)
			if err == nil {
				err = o.output.print(cmd.OutOrStdout(), values, func() string { return valuesText(values) })
			}
			if err == nil && (len(values.Errors) > 0 || (len(values.Releases) == 0 && o.release != "")) {
				return exitStatus(1)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&o.release, "release", "", "show only this release, as [NAMESPACE/]NAME")
	cmd.Flags().BoolVar(&o.defaults, "defaults", true, "show also the values that only the chart sets")
	completeFlag(cmd, "release", cobra.NoFileCompletions)
	o.fleet.bind(cmd)
	o.output.bind(cmd)
	return cmd
}

func (o *explainValuesOptions) values(cmd *cobra.Command, g *globals, args []string) (*explain.Values, error) {
	engine := o.fleet.engine(cmd)
	defer engine.Close()
	query := explain.ValuesQuery{Owner: o.query(args).Owner, Release: o.release, NoDefaults: !o.defaults}
	if len(o.fleet.paths) > 0 {
		fleet, err := o.fleet.load(cmd, g)
		if err != nil {
			return nil, err
		}
		if query.Cluster, err = findCluster(cmd, g, engine, fleet, args[0]); err != nil {
			return nil, err
		}
		return explain.ValuesOf(cmd.Context(), engine, fleet, query)
	}
	surroundings, err := o.fleet.surroundings(cmd, g)
	if err != nil {
		return nil, err
	}
	hub, err := g.client()
	if err != nil {
		return nil, err
	}
	if query.Standing, err = explainOnHub(cmd, g, args[0], o.query(args)); err != nil {
		return nil, err
	}
	query.Cluster = assignment.Cluster(query.Standing.Cluster)
	return explain.ValuesOnHub(cmd.Context(), engine, hub, *surroundings, query)
}
