package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
)

// shortestLease leaves a renewal a second to be answered.
const shortestLease = 5 * time.Second

func electionFlags(flags *pflag.FlagSet, options *controllers.Options) {
	flags.BoolVar(&options.Election.Enabled, "leader-elect", false,
		"stand by until this hub holds the Lease pennant-hub in its namespace; needed when several run without --sharding")
	flags.DurationVar(&options.Election.LeaseDuration, "lease-duration", controllers.DefaultLeaseDuration,
		"how long a replica may be silent before others take its work")
	flags.BoolVar(&options.Sharding.Enabled, "sharding", false,
		"share the clusters with the other replicas that have this flag, and elect one to lead them")
	flags.StringVar(&options.Sharding.Key, "shard-key", "",
		"with --sharding, serve the clusters whose annotation sharding.projectsveltos.io/key has this value")
}

func checkElection(options controllers.Options) error {
	switch lease := options.Election.LeaseDuration; {
	case lease < shortestLease || lease%time.Second != 0:
		return fmt.Errorf("--lease-duration is %s, and must be whole seconds, at least %s", lease, shortestLease)
	case options.Sharding.Key != "" && !options.Sharding.Enabled:
		return errors.New("--shard-key needs --sharding")
	}
	return nil
}
