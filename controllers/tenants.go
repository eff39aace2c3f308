package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/agent"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/netguard"
)

// TenantOptions says where the hub may connect on the word of a Profile, a tenant or a managed cluster.
type TenantOptions struct {
	// InternalHosts may be reached although they are not public.
	InternalHosts netguard.Hosts
	// ArtifactHosts serve Flux's artifacts. Each source is allowed its own folder there.
	ArtifactHosts netguard.Hosts
}

func (h *hub) setUpTenants(context.Context) error { return nil }

// runPushAgent runs the agent of one cluster inside the hub.
func (h *hub) runPushAgent(ctx context.Context, connection *kube.Client, link *hublink.Link) error {
	return agent.RunPush(ctx, connection, link, h.scripts, &netguard.Guard{Allowed: h.Tenants.InternalHosts})
}
