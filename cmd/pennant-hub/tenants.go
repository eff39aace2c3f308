package main

import (
	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
)

func tenantFlags(*pflag.FlagSet, *controllers.TenantOptions) {}
