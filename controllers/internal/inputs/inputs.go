// Package inputs gives the compiler the hub's view of the world. It notes what
// each cluster's compilation reads, and says which ones a change makes stale.
package inputs

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/source"
)

// tidyPeriod is how long a source, render or watch that nothing reads is kept.
const tidyPeriod = time.Minute

// Listener hears of changes. Its functions must not block.
type Listener struct {
	// Stale is told that a cluster has to be compiled again.
	Stale func(assignment.Cluster)
	// Observed is told instead if only an observation that it read has changed.
	Observed func(assignment.Cluster)
	// Reported is told that an agent's result for a bundle has changed.
	Reported func(executor assignment.Cluster, key string)
}

// Inputs is shared by all compilations. It is safe for concurrent use.
type Inputs struct {
	ctx     context.Context
	cache   cache.Cache
	chunks  *chunks.Store
	sources *source.Cache
	// revisions is set by UseRevisions.
	revisions *revisions.Store

	readers  readers
	clusters clusters
	data     preparedData
	kinds    kinds
	jobs     jobs
	agents   agents
	// inherited holds the time of a source.Cache.Refresh for each cluster that was taken over from another replica.
	inherited sync.Map
}

// New returns Inputs that work until ctx ends. hub reaches the management cluster.
func New(ctx context.Context, handlers *informer.Set, hub *kube.Client, store *chunks.Store, listener Listener) (*Inputs, error) {
	in := &Inputs{ctx: ctx, cache: handlers.Cache, chunks: store}
	in.readers.stale, in.readers.observed, in.agents.reported = listener.Stale, listener.Observed, listener.Reported
	in.kinds.watcher = kube.NewWatcher(ctx, hub)
	in.sources = source.NewCache(ctx, func(key string) { in.readers.changed(sourceKey(key)) })
	go in.tidy()
	return in, errors.Join(
		informer.On(ctx, handlers, in.clusterChanged),
		informer.On(ctx, handlers, func(before, after *corev1.ConfigMap) { in.dataChanged(libv1.ConfigMapKind, cmp.Or(after, before)) }),
		informer.On(ctx, handlers, func(before, after *corev1.Secret) { in.dataChanged(libv1.SecretKind, cmp.Or(after, before)) }),
	)
}

func (in *Inputs) tidy() {
	ticker := time.NewTicker(tidyPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-in.ctx.Done():
			return
		case <-ticker.C:
		}
		in.sources.Retain(func(key string) bool { return in.readers.any(sourceKey(key)) })
		in.tidyJobs()
		in.tidyKinds()
		in.tidySelections()
	}
}

// Forget drops all that is kept for a cluster.
func (in *Inputs) Forget(cluster assignment.Cluster) {
	in.readers.keep(cluster, nil)
	in.revisions.SetUses(cluster, nil)
	in.agents.byCluster.Delete(cluster)
	in.inherited.Delete(cluster)
}
