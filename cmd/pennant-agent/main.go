// Command pennant-agent runs in a pull-mode cluster and makes it run what the hub assigns.
package main

import (
	"context"

	"github.com/pennant-fleet/pennant/agent"
	"github.com/pennant-fleet/pennant/internal/daemon"
)

func main() { program().Main() }

func program() daemon.Program {
	return daemon.Program{
		Name:    "pennant-agent",
		Summary: "Make a pull-mode cluster run what the hub assigns to it.",
		Run: func(ctx context.Context, s daemon.Settings) error {
			go daemon.TrimWhenIdle(ctx)
			return agent.RunPull(ctx, s.Config, agent.PullOptions{
				Namespace: s.Namespace, MetricsAddress: s.MetricsAddress, HealthProbeAddress: s.HealthProbeAddress, Logger: s.Logger,
			})
		},
	}
}
