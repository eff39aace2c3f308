package issuer

import (
	"context"
	"sync/atomic"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Tenure says which clusters a replica of a sharded hub serves.
type Tenure interface {
	// Enter keeps a cluster that is served from passing to another replica until leave is called.
	Enter(cluster assignment.Cluster) (leave func(), served bool)
	// OnMove has moved told of each cluster that may have begun or ceased to be served.
	OnMove(moved func(assignment.Cluster))
}

// gained has a cluster reconciled when it comes to this replica. Before the controller starts, every cluster is about to be.
func gained(tenure Tenure) source.Source {
	var started atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
	if tenure != nil {
		tenure.OnMove(func(cluster assignment.Cluster) {
			if queue := started.Load(); queue != nil {
				(*queue).Add(reconcile.Request{NamespacedName: cluster.Key()})
			}
		})
	}
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		started.Store(&queue)
		return nil
	})
}
