package main

import (
	"github.com/spf13/pflag"

	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

func tenantFlags(flags *pflag.FlagSet, options *controllers.TenantOptions) {
	options.ArtifactHosts = netguard.HostsOf("source-controller.flux-system.svc.cluster.local,source-watcher.flux-system.svc.cluster.local")
	flags.Var(&options.InternalHosts, "allow-internal-hosts",
		"names, *.domains, addresses and CIDR ranges that Profiles, tenants and the NATS settings of push clusters may reach beside public addresses; * allows all")
	flags.Var(&options.ArtifactHosts, "flux-artifact-hosts",
		"hosts that serve Flux's artifacts, where Profiles and tenants may read those of their own sources")
}
