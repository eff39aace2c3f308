package main

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

func guardFlags(flags *pflag.FlagSet, options *controllers.GuardOptions) {
	defaults := rollout.DefaultGuard()
	flags.IntVar(&options.Count, "guard-count", defaults.Count, "fewest clusters or matches whose withdrawal can wait for approval")
	flags.IntVar(&options.Percent, "guard-percent", defaults.Percent, "share of an owner's clusters or matches above which a withdrawal waits; 100 holds none")
	flags.DurationVar(&options.Window, "guard-window", defaults.Window, "time within which separate withdrawals count as one")
}

func checkGuard(options controllers.GuardOptions) error {
	switch {
	case options.Count < 1:
		return fmt.Errorf("--guard-count is %d, and must be at least 1", options.Count)
	case options.Percent < 0 || options.Percent > 100:
		return fmt.Errorf("--guard-percent is %d, and must be from 0 to 100", options.Percent)
	case options.Window < 0:
		return fmt.Errorf("--guard-window is %s, and must not be negative", options.Window)
	}
	return nil
}
