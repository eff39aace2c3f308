package rollup

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/summary"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// maxNote is the most that the API server accepts in an Event.
const maxNote = 1024

func (b *Board) reconcile(ctx context.Context, ref assignment.Ref) error {
	entry, exists := b.Catalog.Get(ref)
	switch {
	case !exists:
		b.forget(ref)
		b.Gates.Forget(ref)
		return nil
	case entry.Source != nil:
		return b.reconcileSource(ctx, entry)
	case entry.Owner.Held && !entry.Owner.Deleting():
		return catalog.SetFinalizer(ctx, b.Client, entry.Object, true)
	}
	rows, settled := b.rows(ref, entry.Since)
	// Rows may be newer than the entry. A change of the object brings us back.
	if now, _ := b.Catalog.Get(ref); !settled || now.Since != entry.Since {
		return nil
	}
	sum := sumUp(entry.Owner, rows)
	if entry.Owner.Deleting() && sum.bundles == 0 {
		return b.release(ctx, entry)
	}
	if summarized(ref) {
		b.Summaries.Set(entry.Object, len(rows), sum.pairs)
	}
	var again time.Time
	if sum.rollout, again = b.Gates.Step(entry.Owner); !again.IsZero() {
		b.queue.AddAfter(ref, time.Until(again))
	}
	if err := b.writeStatus(ctx, entry, sum); err != nil {
		return err
	}
	b.Gates.Stored(entry.Owner)
	return nil
}

// summarized is true of the kinds that have ClusterSummaries.
func summarized(ref assignment.Ref) bool {
	return ref.Kind == configv1.ClusterProfileKind || ref.Kind == configv1.ProfileKind
}

func (b *Board) release(ctx context.Context, entry catalog.Entry) error {
	if summarized(entry.Owner.Ref) {
		if err := b.Summaries.Delete(ctx, entry.Object); err != nil {
			return err
		}
	}
	return catalog.SetFinalizer(ctx, b.Client, entry.Object, false)
}

func (b *Board) writeStatus(ctx context.Context, entry catalog.Entry, sum *sum) error {
	updated, _ := entry.Object.DeepCopyObject().(client.Object)
	var status *libv1.RolloutStatus
	switch typed := updated.(type) {
	case *configv1.ClusterProfile:
		status = sum.describeProfile(&typed.Status)
	case *configv1.Profile:
		status = sum.describeProfile(&typed.Status)
	case *libv1.EventTrigger:
		status = sum.describeTrigger(&typed.Status, typed.Spec.DestinationClusterSelector != nil)
	case *libv1.RoleRequest:
		status = &typed.Status.RolloutStatus
	default:
		return fmt.Errorf("%T has no status", updated)
	}
	known := *status
	status.Conditions = slices.Clone(status.Conditions)
	sum.describe(status, entry.Object.GetGeneration())
	status.ObservedAnnotations = rollout.AnnotationsDigest(entry.Object)
	if (onlyProgress(known, *status) && b.postponeProgress(entry.Owner.Ref, len(sum.rows))) || equality.Semantic.DeepEqual(updated, entry.Object) {
		return nil
	}
	failures, ready := status.Failures, *meta.FindStatusCondition(status.Conditions, pennantv1.ReadyCondition)
	if err := b.Client.Status().Update(ctx, updated); err != nil {
		return err
	}
	b.wrote(entry.Owner.Ref)
	b.announce(updated, sum, known.Rollout)
	if ready.Reason == pennantv1.InvalidSpecReason || hasNewCause(failures, known.Failures) {
		b.Recorder.Eventf(updated, nil, corev1.EventTypeWarning, ready.Reason, "Deploy", "%s", note(ready.Message))
	}
	return nil
}

// hasNewCause keeps a failure that spreads over the fleet, or is retried, from causing a stream of Events.
func hasNewCause(failures, known []libv1.ClusterFailure) bool {
	causes := map[string]bool{}
	for _, failure := range known {
		causes[failure.Message] = true
	}
	for _, failure := range failures {
		if !causes[failure.Message] {
			return true
		}
	}
	return false
}

func note(message string) string {
	return strings.ToValidUTF8(message[:min(len(message), maxNote)], "")
}

// Kept tells what a withdrawal left in a cluster. An Event says it, since the owner may be about to go.
func (b *Board) Kept(owner *compile.Owner, cluster assignment.Cluster, message string) {
	if object, ok := owner.Object.(client.Object); ok {
		b.Recorder.Eventf(object, clusterRef(cluster), corev1.EventTypeNormal, "Kept", "Withdraw", "%s", note("cluster "+string(cluster)+": "+message))
	}
}

func (b *Board) reconcileSource(ctx context.Context, entry catalog.Entry) error {
	stored, _ := entry.Object.(*libv1.EventSource)
	v := verdict{reason: pennantv1.SucceededReason, message: "valid", ready: true}
	switch source := entry.Source; {
	case source.Invalid != nil:
		v = verdict{reason: pennantv1.InvalidSpecReason, message: source.Invalid.Error(), stalled: true}
	case len(stored.Spec.ResourceSelectors)+len(stored.Spec.MessagingMatchCriteria) == 0:
		v.message = "spec.resourceSelectors is empty and matches nothing"
	}
	updated := stored.DeepCopy()
	updated.Status.ObservedGeneration = stored.Generation
	v.write(&updated.Status.Conditions, nil, stored.Generation)
	if equality.Semantic.DeepEqual(updated.Status, stored.Status) {
		return nil
	}
	return b.Client.Status().Update(ctx, updated)
}

func (s *sum) pairs() []summary.Pair {
	pairs := make([]summary.Pair, 0, len(s.rows))
	for _, row := range s.rows {
		pair := summary.Pair{Cluster: row.origin.Key(), Features: row.features(), Dependencies: row.Dependencies, Paused: row.Paused, Message: row.Undelivered}
		if len(row.Features) == 0 && assignment.Failing(row.State) {
			pair.Message = row.Message
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// verdict is the Ready condition, and the kstatus condition that goes with it.
type verdict struct {
	ready, stalled  bool
	reason, message string
}

func unsupported(fields []string) verdict {
	return verdict{stalled: true, reason: pennantv1.UnsupportedFieldReason, message: "not supported: " + strings.Join(fields, ", ")}
}

func (v verdict) write(conditions *[]metav1.Condition, unsupportedFields []string, generation int64) {
	set := func(kind string, status metav1.ConditionStatus, v verdict) {
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: kind, Status: status, Reason: v.reason, Message: assignment.Brief(v.message), ObservedGeneration: generation,
		})
	}
	setIf := func(present bool, kind string, v verdict) {
		if present {
			set(kind, metav1.ConditionTrue, v)
		} else {
			meta.RemoveStatusCondition(conditions, kind)
		}
	}
	if v.ready {
		set(pennantv1.ReadyCondition, metav1.ConditionTrue, v)
	} else {
		set(pennantv1.ReadyCondition, metav1.ConditionFalse, v)
	}
	setIf(!v.ready && !v.stalled, pennantv1.ReconcilingCondition, v)
	setIf(v.stalled, pennantv1.StalledCondition, v)
	setIf(len(unsupportedFields) > 0, pennantv1.UnsupportedCondition, unsupported(unsupportedFields))
}
