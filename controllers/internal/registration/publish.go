package registration

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// publish writes what has changed about a cluster. Label and pause go before
// status, so that a cluster never turns ready without them.
func (r *reconciler) publish(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, found contact, w window) error {
	want := cluster.DeepCopy()
	want.Spec.Paused = w.paused(cluster)
	if parsed, err := version.ParseGeneric(serverVersion(&cluster.Status, found)); err == nil {
		label := fmt.Sprintf("v%d.%d.%d", parsed.Major(), parsed.Minor(), parsed.Patch())
		metav1.SetMetaDataLabel(&want.ObjectMeta, names.VersionLabel, label)
	}
	if want.Spec.Paused != cluster.Spec.Paused || want.Labels[names.VersionLabel] != cluster.Labels[names.VersionLabel] {
		spec := want.Spec.DeepCopy()
		if err := r.client.Patch(ctx, want, client.MergeFrom(cluster)); err != nil {
			return client.IgnoreNotFound(fmt.Errorf("updating the cluster: %w", err))
		}
		known.written = want.ResourceVersion
		if want.UID != cluster.UID || !equality.Semantic.DeepEqual(&want.Spec, spec) {
			// The verdict is about an older spec. The newer one is on its way to the cache.
			return nil
		}
	}
	if found.state == undecided || (found.checks.state == unheard && (found.state == reached || found.state == doubtful)) {
		return nil
	}
	return r.writeStatus(ctx, want, known, deriveStatus(want, known, found, w))
}

// writeStatus checks the UID instead of the resourceVersion. Nobody else writes
// this status, so a new label or finalizer is no reason to write twice.
func (r *reconciler) writeStatus(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, status libv1.SveltosClusterStatus) error {
	if equality.Semantic.DeepEqual(cluster.Status, status) {
		return nil
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	patch, err := json.Marshal([]operation{{"test", "/metadata/uid", cluster.UID}, {"add", "/status", status}})
	if err != nil {
		return fmt.Errorf("encoding the status: %w", err)
	}
	before := cluster.Status.ConnectionStatus
	if err := r.client.Status().Patch(ctx, cluster, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("updating the status: %w", err))
	}
	known.written = cluster.ResourceVersion
	if status.ConnectionStatus != before {
		log.FromContext(ctx).Info("Connection changed", "connection", status.ConnectionStatus, "cause", status.FailureMessage)
	}
	return nil
}
