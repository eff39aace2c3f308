package controllers

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
)

func (h *hub) setUpRegistration(ctx context.Context) error {
	links, err := hublink.NewLocal(ctx, h.manager.GetCache(), h.live)
	if err != nil {
		return err
	}
	var pacers kube.Pacers
	return registration.Setup(h.manager, registration.Options{
		Namespace: h.Namespace, AllowKubeconfigExec: h.AllowKubeconfigExec, AddSurvey: h.delivery.AddSurvey, Tenure: h.tenure(),
		HeartbeatPeriod: h.HeartbeatPeriod,
		RunAgent: func(ctx context.Context, cluster types.NamespacedName, config *rest.Config) error {
			if h.shard != nil {
				// The next replica's agent starts only when this one has ended.
				leave, served := h.shard.Tenure.Enter(assignment.ClusterOf(cluster))
				if !served {
					return errors.New("the cluster is passing to another replica")
				}
				defer leave()
				config = h.member.Guard(config)
			}
			connection, err := kube.NewClient(h.agentConfig(cluster, config))
			if err != nil {
				return err
			}
			pacer, done := pacers.For(config.Host)
			defer done()
			connection.Pacer = pacer
			return h.runPushAgent(ctx, connection, links.Link(cluster))
		},
	})
}
