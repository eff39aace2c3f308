package main

import (
	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
)

func electionFlags(flags *pflag.FlagSet, options *controllers.ElectionOptions) {
	flags.BoolVar(&options.Enabled, "leader-elect", false,
		"stand by until this hub holds the Lease pennant-hub in its namespace; needed when several run")
}
