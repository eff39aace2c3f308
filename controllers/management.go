package controllers

import (
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// agentConfig returns the connection that a push cluster's agent gets. RBAC could not make that of
// the management cluster read-only, because it shares the hub's identity, which writes Secrets and roles.
func (h *hub) agentConfig(cluster types.NamespacedName, config *rest.Config) *rest.Config {
	if h.ReadOnlyManagement && cluster == names.Management() {
		return kube.ReadOnly(config, "nothing is deployed to the management cluster, because the hub runs with --read-only-management")
	}
	return config
}
