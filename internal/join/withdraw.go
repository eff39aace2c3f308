package join

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// shownBundles is how many bundles a message names.
const shownBundles = 5

// remainder is what a cluster still runs.
type remainder struct {
	// pending describes the bundles whose removal has yet to be confirmed.
	pending []string
	// orphans counts those that no owner asks for or withdraws.
	orphans int
}

// withdraw returns once the cluster's agent has confirmed the removal of all that the hub can withdraw.
func withdraw(ctx context.Context, hub client.Client, cluster *libv1.SveltosCluster, options DeregisterOptions) error {
	key := client.ObjectKeyFromObject(cluster)
	if !cluster.DeletionTimestamp.IsZero() {
		return fmt.Errorf("SveltosCluster %s is already being deleted, so its add-ons stay; leave out --withdraw", key)
	}
	left, err := remaining(ctx, hub, key)
	if err != nil {
		return err
	}
	if obstacle := obstacleTo(cluster); obstacle != "" && len(left.pending) > 0 {
		return fmt.Errorf("nothing can be withdrawn from %s, because %s; mend that, or leave out --withdraw to revoke now and keep the add-ons", key, obstacle)
	}
	leaving := cluster.DeepCopy()
	metav1.SetMetaDataAnnotation(&leaving.ObjectMeta, names.WithdrawAnnotation, "true")
	if err := hub.Patch(ctx, leaving, client.MergeFrom(cluster)); err != nil {
		return fmt.Errorf("annotating SveltosCluster %s: %w", key, err)
	}
	note(options.Notes, "Withdrawing the add-ons of %s.", key)
	done, err := await(ctx, options.Timeout, func(ctx context.Context) (bool, error) {
		now, err := remaining(ctx, hub, key)
		if err == nil {
			left = now
		}
		return len(left.pending) == 0, err
	})
	if err != nil {
		return err
	}
	if !done {
		return fmt.Errorf("%s is still registered, and goes on withdrawing; after %s these are left:\n  %s\n"+
			"Run the command again to wait longer, leave out --withdraw to keep them, or remove the annotation %s to call it off",
			key, options.Timeout, strings.Join(abridge(left.pending), "\n  "), names.WithdrawAnnotation)
	}
	if left.orphans > 0 {
		note(options.Notes, "Warning: orphaned bundles stay in the cluster (%d), because their profiles or triggers vanished without a withdrawal.", left.orphans)
	}
	return nil
}

// obstacleTo says why the cluster's agent would not act on a withdrawal.
func obstacleTo(cluster *libv1.SveltosCluster) string {
	if cluster.Spec.Paused {
		return "it is paused"
	}
	ready := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.ReadyCondition)
	if ready != nil && (ready.Reason == pennantv1.UnreachableReason || ready.Reason == pennantv1.InvalidKubeconfigReason) {
		return "it is out of reach (" + ready.Message + ")"
	}
	return ""
}

// remaining goes by the Assignment, in which a tombstone stays until the agent confirms it.
func remaining(ctx context.Context, hub client.Client, cluster types.NamespacedName) (left remainder, err error) {
	var report pennantv1.AgentReport
	if err := hub.Get(ctx, cluster, &report); client.IgnoreNotFound(err) != nil {
		return left, fmt.Errorf("reading AgentReport %s: %w", cluster, err)
	}
	assignment.ListResults(&report.Status)
	left.orphans = int(report.Status.OrphanCount)

	key, secret := types.NamespacedName{Namespace: cluster.Namespace, Name: names.Assignment(cluster.Name)}, &corev1.Secret{}
	if err := hub.Get(ctx, key, secret); client.IgnoreNotFound(err) != nil {
		return left, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	// Pages are in the hub's namespace, which the caller need not be able to read. That there are any says enough.
	var paged bool
	assigned, err := assignment.Format().Open(ctx, secret.Data, nil, func(context.Context, string) ([]byte, error) {
		paged = true
		return nil, nil
	})
	if paged {
		left.pending = []string{fmt.Sprintf("about %d bundles", report.Status.Total)}
		return left, nil
	}
	if err != nil {
		return left, fmt.Errorf("reading Secret %s: %w", key, err)
	}
	for _, bundle := range assigned.Entries().All() {
		if bundle.Orphaned {
			left.orphans++
		} else {
			left.pending = append(left.pending, describe(bundle, report.Status.Bundles))
		}
	}
	slices.Sort(left.pending)
	return left, nil
}

func describe(bundle *assignment.Bundle, results []pennantv1.BundleReport) string {
	if bundle.Tombstone == nil {
		return bundle.Name + ": the hub has not withdrawn it; see the status of " + bundle.Owner.String()
	}
	for _, result := range results {
		if result.Key == bundle.Key && result.Revision == bundle.Revision {
			return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", bundle.Name, result.State, result.Message), ": ")
		}
	}
	return bundle.Name + ": the agent has not answered"
}

func abridge(lines []string) []string {
	if len(lines) <= shownBundles {
		return lines
	}
	return append(lines[:shownBundles:shownBundles], fmt.Sprintf("and %d more", len(lines)-shownBundles))
}
