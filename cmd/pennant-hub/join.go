package main

import (
	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
)

func joinFlags(*pflag.FlagSet, *controllers.JoinOptions) {}
