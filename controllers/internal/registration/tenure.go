package registration

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Tenure says which clusters a replica of a sharded hub serves.
type Tenure interface {
	// Enter keeps a cluster that is served from passing to another replica until leave is called.
	Enter(cluster assignment.Cluster) (leave func(), served bool)
	// OnMove has moved told of each cluster that may have begun or ceased to be served.
	OnMove(moved func(assignment.Cluster))
}

// withinTenure leaves the objects of a cluster that is not served as they are, and stops its agent.
func (r *reconciler) withinTenure() reconcile.Reconciler {
	tenure := r.options.Tenure
	if tenure == nil {
		return r
	}
	tenure.OnMove(func(cluster assignment.Cluster) { r.links.wake(cluster.Key()) })
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		if leave, served := tenure.Enter(assignment.ClusterOf(request.NamespacedName)); served {
			defer leave()
			return r.Reconcile(ctx, request)
		}
		r.links.close(request.NamespacedName)
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.memories, request.NamespacedName)
		return reconcile.Result{}, nil
	})
}
