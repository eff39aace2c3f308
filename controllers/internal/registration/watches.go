package registration

import (
	"context"
	"maps"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

const kubeconfigIndex = "registration.kubeconfigName"

func kubeconfigName(object client.Object) []string {
	cluster, ok := object.(*libv1.SveltosCluster)
	if !ok || cluster.Spec.PullMode {
		return nil
	}
	return []string{cluster.GetKubeconfigName()}
}

// marksChanged ignores updates to the content of an object, which is the agent's business.
func marksChanged() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels()) || frozen(e.ObjectNew) ||
			!equality.Semantic.DeepEqual(e.ObjectOld.GetOwnerReferences(), e.ObjectNew.GetOwnerReferences())
	}}
}

// notJustAHeartbeat passes a change of a Lease only if the cluster's heartbeat cannot absorb it.
func (r *reconciler) notJustAHeartbeat() predicate.Predicate {
	return predicate.Or(marksChanged(), predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		lease, isLease := e.ObjectNew.(*coordinationv1.Lease)
		if !isLease || !maps.Equal(e.ObjectOld.GetAnnotations(), lease.Annotations) {
			return true
		}
		cluster := assignment.Cluster(lease.Annotations[names.ClusterAnnotation]).Key()
		r.mu.Lock()
		known := r.memories[cluster]
		r.mu.Unlock()
		// An agent can annotate its own Lease, and must not keep another cluster alive by that.
		own := lease.Namespace == cluster.Namespace && lease.Name == names.Agent(cluster.Name)
		return known == nil || !own || !known.heartbeat.absorb(lease, time.Now())
	}})
}

// reportChanged ignores the results of bundles, which change all through a rollout.
func reportChanged() predicate.Predicate {
	return predicate.Or(marksChanged(), predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		before, wasReport := e.ObjectOld.(*pennantv1.AgentReport)
		after, isReport := e.ObjectNew.(*pennantv1.AgentReport)
		return wasReport && isReport && (before.Status.PagesWanted != after.Status.PagesWanted ||
			before.Status.KubernetesVersion != after.Status.KubernetesVersion ||
			!equality.Semantic.DeepEqual(before.Status.Facts, after.Status.Facts))
	}})
}

func (r *reconciler) clustersOfKubeconfig(ctx context.Context, secret client.Object) []reconcile.Request {
	if typed, ok := secret.(*corev1.Secret); ok && typed.Type == tokenSecretType {
		return r.clustersOfAccess(ctx, secret)
	}
	return r.clusters(ctx, client.InNamespace(secret.GetNamespace()), client.MatchingFields{kubeconfigIndex: secret.GetName()})
}

// clustersOfAccess does not go by owner reference, which cannot cross into the chunk namespace.
func (r *reconciler) clustersOfAccess(ctx context.Context, object client.Object) []reconcile.Request {
	if client.ObjectKeyFromObject(object) == client.ObjectKeyFromObject(chunkReaderRole(r.options.Namespace)) {
		return r.clusters(ctx)
	}
	cluster, err := cache.ParseObjectName(object.GetAnnotations()[names.ClusterAnnotation])
	if err != nil || cluster.Namespace == "" {
		return nil
	}
	return []reconcile.Request{{NamespacedName: cluster.AsNamespacedName()}}
}

func (r *reconciler) clusters(ctx context.Context, filters ...client.ListOption) []reconcile.Request {
	var list libv1.SveltosClusterList
	if err := r.client.List(ctx, &list, append(filters, client.UnsafeDisableDeepCopy)...); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list clusters")
		return nil
	}
	requests := make([]reconcile.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}
