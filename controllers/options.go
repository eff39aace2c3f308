package controllers

import (
	"time"

	"github.com/go-logr/logr"
)

// Options configures Run. The zero value is usable.
type Options struct {
	// Namespace is the hub's own, which it creates. It defaults to pennant-system.
	Namespace string
	// MetricsAddress serves /metrics, and HealthProbeAddress /healthz and /readyz. Empty or "0" disables either.
	MetricsAddress, HealthProbeAddress string
	// PerClusterMetrics adds metrics that have a series for each cluster.
	PerClusterMetrics bool
	// ClusterSummaries is on, off, or auto (the default), which stops them above 20,000.
	ClusterSummaries string
	// LuaMethods names a ConfigMap in namespace projectsveltos whose values precede every Lua source.
	LuaMethods string
	// ManualPrerequisites stops a profile from gaining the clusters of those that depend on it.
	ManualPrerequisites bool
	// AllowKubeconfigExec accepts cluster kubeconfigs that run a program or
	// read a file. Whoever can register a cluster can then act as the hub.
	AllowKubeconfigExec bool
	// HeartbeatPeriod is how often pull agents are asked to renew their Leases. It defaults to 30 seconds.
	HeartbeatPeriod time.Duration
	// ReadOnlyManagement keeps profiles and triggers from changing the hub's own cluster.
	ReadOnlyManagement bool
	Guard              GuardOptions
	Election           ElectionOptions
	Sharding           ShardingOptions
	Join               JoinOptions
	Tenants            TenantOptions
	Logger             logr.Logger
}

// GuardOptions says which withdrawals wait for approval. The zero value means 10, 50 and five minutes.
type GuardOptions struct {
	// A withdrawal waits if it takes at least Count clusters or matches, and over Percent of the owner's.
	Count, Percent int
	// Window is the time within which separate withdrawals count as one.
	Window time.Duration
}
