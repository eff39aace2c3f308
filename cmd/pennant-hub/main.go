// Command pennant-hub runs in the management cluster and decides what each cluster of the fleet runs.
package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/daemon"
	"github.com/pennant-fleet/pennant/internal/hublink"
)

func main() { program().Main() }

func program() daemon.Program {
	var (
		options            controllers.Options
		deployDependencies bool
	)
	return daemon.Program{
		Name:    "pennant-hub",
		Summary: "Decide, in the management cluster, what each cluster of the fleet runs.",
		Flags: func(flags *pflag.FlagSet) {
			flags.Var(daemon.Choice(&options.ClusterSummaries, "auto", "on", "off"), "cluster-summaries",
				"whether to write ClusterSummaries; auto stops above 20,000 of them")
			flags.StringVar(&options.LuaMethods, "lua-methods", "",
				"ConfigMap in namespace projectsveltos whose values run before each Lua source")
			flags.BoolVar(&deployDependencies, "auto-deploy-dependencies", true,
				"deploy what dependsOn names, also to clusters that it does not select itself")
			flags.BoolVar(&options.AllowKubeconfigExec, "allow-kubeconfig-exec", false,
				"accept cluster kubeconfigs that run a program or read a file in the hub")
			flags.BoolVar(&options.ReadOnlyManagement, "read-only-management", false,
				"let profiles and triggers read the management cluster, but deploy nothing to it")
			flags.BoolVar(&options.PerClusterMetrics, "per-cluster-metrics", false,
				"add two metrics that have a series for each cluster")
			flags.DurationVar(&options.HeartbeatPeriod, "heartbeat-period", hublink.DefaultPeriod,
				"time between a pull agent's heartbeats, from 10s to 1h; a longer one spares the API server, and finds an outage later")
			guardFlags(flags, &options.Guard)
			electionFlags(flags, &options)
			joinFlags(flags, &options.Join)
			tenantFlags(flags, &options.Tenants)
		},
		Run: func(ctx context.Context, s daemon.Settings) error {
			if err := errors.Join(checkGuard(options.Guard), checkHeartbeat(options.HeartbeatPeriod), checkElection(options), foldManagedHosts(s.Config)); err != nil {
				return err
			}
			options.Namespace, options.Logger = s.Namespace, s.Logger
			options.MetricsAddress, options.HealthProbeAddress = s.MetricsAddress, s.HealthProbeAddress
			options.ManualPrerequisites = !deployDependencies
			return controllers.Run(ctx, s.Config, options)
		},
	}
}

func checkHeartbeat(period time.Duration) error {
	if period < hublink.ShortestPeriod || period > hublink.LongestPeriod {
		return fmt.Errorf("--heartbeat-period must be from 10s to 1h, not %s", period)
	}
	return nil
}
