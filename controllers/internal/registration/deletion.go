package registration

import (
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// briefDeletion is how long a deletion may take before it is worth a write.
const briefDeletion = 3 * time.Second

// explainDeletion says what holds a cluster that is being deleted.
func (r *reconciler) explainDeletion(ctx context.Context, cluster *libv1.SveltosCluster) (reconcile.Result, error) {
	if wait := briefDeletion - time.Since(cluster.DeletionTimestamp.Time); wait > 0 {
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	message := "waiting for what it caused in other clusters to be withdrawn"
	if !slices.Contains(cluster.Finalizers, names.Finalizer) {
		message = wording.Clip("waiting for finalizers: "+strings.Join(cluster.Finalizers, ", "), maxCauseLength)
	}

	status := *cluster.Status.DeepCopy()
	status.ObservedGeneration = cluster.Generation
	meta.RemoveStatusCondition(&status.Conditions, pennantv1.StalledCondition)
	meta.SetStatusCondition(&status.Conditions, metav1.Condition{
		Type: pennantv1.ReadyCondition, Status: metav1.ConditionFalse, ObservedGeneration: cluster.Generation,
		Reason: pennantv1.DeletingReason, Message: message,
	})
	return reconcile.Result{}, r.writeStatus(ctx, cluster, &memory{}, status)
}
