package registration

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
)

// conflictPause gives the cache time to catch up with somebody else's write.
const conflictPause = 100 * time.Millisecond

// What status says of a mirror whose Cluster has gone.
const (
	clusterMissingReason = "ClusterMissing"
	clusterMissing       = "its Cluster was moved or has vanished, so its agent is stopped; delete this SveltosCluster unless the Cluster comes back"
)

type reconciler struct {
	client    client.Client
	live      client.Reader
	hubConfig *rest.Config
	options   Options
	links     *links
	checks    *checks

	mu       sync.Mutex
	memories map[types.NamespacedName]*memory
}

// memory is what this process knows about one registration beyond its stored
// objects. Only the reconcile of that registration touches it, and heartbeat.absorb.
type memory struct {
	uid types.UID
	// written is the cluster's resourceVersion after our last write to it.
	written   string
	heartbeat heartbeat
	attempts  attempts
	shared    sharedToken
	// renewal and reported are what the current reconcile has found, beside the contact.
	renewal  renewal
	reported libv1.ClusterFacts
}

// Reconcile never talks to a managed cluster, so a silent one cannot hold up a worker.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	cluster := &libv1.SveltosCluster{}
	err := r.client.Get(ctx, request.NamespacedName, cluster)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if err != nil || !cluster.DeletionTimestamp.IsZero() {
		if releaseErr := r.release(ctx, request.NamespacedName); releaseErr != nil || err != nil {
			return reconcile.Result{}, releaseErr
		}
		return r.explainDeletion(ctx, cluster)
	}
	known := r.recall(cluster)
	if order, err := resourceversion.CompareResourceVersion(cluster.ResourceVersion, known.written); err == nil && order < 0 {
		// Our own write has yet to reach the cache, and will bring us back.
		return reconcile.Result{}, nil
	}

	now := time.Now()
	known.renewal = renewal{}
	found, contactErr := r.contact(ctx, cluster, known, now)
	if apierrors.IsConflict(contactErr) {
		return reconcile.Result{RequeueAfter: conflictPause}, nil
	}
	if contactErr != nil {
		found = contact{state: obstructed, reason: pennantv1.FailedReason, cause: contactErr.Error()}
	}
	var toleratedUntil time.Time
	found.checks, toleratedUntil = r.checks.of(cluster, now)
	window := evaluateWindow(cluster.Spec.ActiveWindow, now)
	if err := errors.Join(contactErr, r.publish(ctx, cluster, known, found, window)); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: untilFirst(found.validUntil, toleratedUntil, known.renewal.next, window.nextPause, window.nextUnpause)}, nil
}

// contact makes sure that the cluster's agent has all it needs, and says whether the cluster answers.
func (r *reconciler) contact(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, now time.Time) (contact, error) {
	report, err := r.provision(ctx, cluster)
	if err != nil {
		return contact{}, err
	}
	known.reported = report.Status.Facts
	if record, _ := clusterapi.RecordOf(cluster); record.Missing {
		// Another hub may have taken the cluster over.
		r.links.close(client.ObjectKeyFromObject(cluster))
		return contact{state: obstructed, reason: clusterMissingReason, cause: clusterMissing}, nil
	}
	if cluster.Spec.WorkloadIdentity != nil {
		r.links.close(client.ObjectKeyFromObject(cluster))
		return contact{state: refused, reason: pennantv1.UnsupportedFieldReason, cause: "the cluster cannot be used while spec.workloadIdentity is set"}, nil
	}
	if cluster.Spec.PullMode {
		return r.pullContact(ctx, cluster, report, &known.heartbeat, now)
	}
	return r.pushContact(ctx, cluster, known, now)
}

// recall returns the memory of this registration, never that of an earlier one of the same name.
func (r *reconciler) recall(cluster *libv1.SveltosCluster) *memory {
	key := client.ObjectKeyFromObject(cluster)
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.memories[key]; known != nil && known.uid == cluster.UID {
		return known
	}
	r.links.close(key)
	known := &memory{uid: cluster.UID}
	r.memories[key] = known
	return known
}

// release stops the agent and deletes the cluster's objects. Whoever holds the
// finalizer calls Cleanup too, but may do so while a reconcile that began
// before the deletion is still creating. This sweep always comes after that.
func (r *reconciler) release(ctx context.Context, cluster types.NamespacedName) error {
	r.links.close(cluster)
	r.mu.Lock()
	_, provisioned := r.memories[cluster]
	r.mu.Unlock()
	if !provisioned {
		return nil
	}
	if err := errors.Join(cleanup(ctx, r.live, r.client, r.options.Namespace, cluster), r.discardToken(ctx, cluster)); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.memories, cluster)
	return nil
}

// untilFirst returns the wait for the earliest moment that is set, or zero if none is.
func untilFirst(moments ...time.Time) time.Duration {
	var shortest time.Duration
	for _, moment := range moments {
		if wait := max(time.Until(moment), time.Millisecond); !moment.IsZero() && (shortest == 0 || wait < shortest) {
			shortest = wait
		}
	}
	return shortest
}
