package agent

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/agent/internal/identity"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/pause"
	"github.com/pennant-fleet/pennant/internal/script"
)

// PullOptions configures RunPull. The zero value is usable.
type PullOptions struct {
	// Namespace holds the hub's credentials and the inventory. It defaults to pennant-system.
	Namespace string
	// MetricsAddress serves /metrics, and HealthProbeAddress /healthz and /readyz. Empty or "0" disables either.
	MetricsAddress, HealthProbeAddress string
	Logger                             logr.Logger
}

// RunPull runs the agent of the cluster that config reaches, until ctx ends.
// It finds the hub's address and its credentials in that cluster, and only dials out.
func RunPull(ctx context.Context, config *rest.Config, options PullOptions) error {
	namespace := cmp.Or(options.Namespace, names.SystemNamespace)
	config = rest.CopyConfig(config)
	config.QPS = -1
	cluster, err := kube.NewClient(config)
	if err != nil {
		return err
	}
	core, err := coreClient(cluster)
	if err != nil {
		return err
	}
	keeper, err := identity.Open(ctx, core, namespace)
	if err != nil {
		return err
	}
	link, err := hublink.Dial(keeper.Config(), keeper.Cluster())
	if err != nil {
		return err
	}
	log := options.Logger.WithValues("cluster", link.Cluster())
	ctx = logr.NewContext(ctx, log)

	stopServing, err := serveEndpoints(ctx, options)
	if err != nil {
		return err
	}
	defer stopServing()
	scripts := script.New()
	defer scripts.Close()
	var background sync.WaitGroup
	defer background.Wait()
	background.Go(func() { keeper.Run(ctx) })
	select {
	case <-ctx.Done():
		return nil
	case <-keeper.Ready():
	}
	background.Go(func() { beat(ctx, cluster, link) })

	log.Info("Agent started")
	for pauses := hublink.Backoff(); ; {
		started := time.Now()
		if err = run(ctx, cluster, link, scripts, namespace); ctx.Err() != nil {
			return nil
		}
		if time.Since(started) > time.Minute {
			pauses = hublink.Backoff()
		}
		log.Error(err, "Agent restarts")
		pause.For(ctx, pauses.Step())
	}
}
