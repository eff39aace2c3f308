//go:build unix

// Package shards_test runs the replicas of a sharded hub as processes, and stops, kills and freezes them.
package shards_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/daemon"
	"github.com/pennant-fleet/pennant/internal/harness"
)

// leaseDuration is what each failure costs the test. A replica on a busy machine must not stall for over half of it.
const leaseDuration = 12 * time.Second

func TestMain(m *testing.M) {
	if os.Getenv(harness.AsProgram) != "" {
		runReplica()
	}
	os.Exit(harness.Main(m))
}

// runReplica is pennant-hub --sharding, which saves linking that.
func runReplica() {
	options := controllers.Options{
		Sharding: controllers.ShardingOptions{Enabled: true}, Election: controllers.ElectionOptions{LeaseDuration: leaseDuration},
	}
	daemon.Program{
		Name:  "pennant-hub",
		Flags: func(flags *pflag.FlagSet) { flags.StringVar(&options.Sharding.Key, "shard-key", "", "") },
		Run: func(ctx context.Context, s daemon.Settings) error {
			options.Logger, options.MetricsAddress, options.HealthProbeAddress = s.Logger, s.MetricsAddress, s.HealthProbeAddress
			return controllers.Run(ctx, s.Config, options)
		},
	}.Main()
}
