package fleetview

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// verdict is the hub's word on one owner. An agent's report does not say whether it
// is about the latest revision, so only this can make a cell Ready. The status names
// few clusters: of the others, it has to be inferred from the counts.
type verdict struct {
	// owner is nil if the user cannot see it.
	owner  *compile.Owner
	layout promotion.Layout
	// needed is true if something depends on the owner, which may bring it to clusters that it does not select.
	needed bool

	observed, held bool
	failures       map[string]string
	// updated and updating are the clusters that the status lists. A list is whole if it leaves none out.
	updated, updating           map[string]bool
	updatedWhole, updatingWhole bool
	// unready is how many clusters the hub counts as not ready, and found how many of those the grid has met.
	unready, found int32
	// early is true if the rollout knows of a change that the counts do not show yet.
	early bool
}

func newVerdict(owner *compile.Owner, summary *Rollout) *verdict {
	status := rollout.StatusOf(owner.Object)
	v := &verdict{
		owner: owner, layout: promotion.LayoutOf(owner), observed: summary.Ready != metav1.ConditionUnknown,
		held: status.Rollout.HeldWithdrawal != nil, failures: map[string]string{}, unready: status.MatchedClusters - status.ReadyClusters,
	}
	v.early = v.unready == 0 && status.Rollout.Waiting+status.Rollout.Updating > 0
	for _, failure := range summary.failures {
		v.failures[failure.Cluster] = failure.Message
	}
	var lists *configv1.ProfileStatus
	switch profile := owner.Object.(type) {
	case *configv1.ClusterProfile:
		lists = &profile.Status
	case *configv1.Profile:
		lists = &profile.Status
	default:
		return v
	}
	v.updated, v.updating = keysOf(lists.UpdatedClusters.Clusters), keysOf(lists.UpdatingClusters.Clusters)
	// All lists have the same cap, so one that is shorter than another has not reached it.
	v.updatedWhole, v.updatingWhole = len(v.updated) < len(status.MatchingClusters), len(v.updating) < len(status.MatchingClusters)
	return v
}

func keysOf(refs []corev1.ObjectReference) map[string]bool {
	keys := make(map[string]bool, len(refs))
	for _, ref := range refs {
		keys[ref.Namespace+"/"+ref.Name] = true
	}
	return keys
}

func (v *verdict) selects(cluster *libv1.SveltosCluster) bool {
	if v.owner.Deleting() || !v.owner.Selects(cluster) {
		return false
	}
	// A cluster belongs to the first stage that selects it.
	home := v.layout.Home(cluster.Labels)
	return home == "" || home == cmp.Or(v.layout.Checks, v.owner.Ref.Name)
}

func (v *verdict) ofTrigger() bool { return v.owner.Ref.Kind == libv1.EventTriggerKind }

// accounted reports whether every cluster that is not ready has been found, so that all others are.
func (v *verdict) accounted() bool {
	return v.owner != nil && v.observed && !v.early && v.owner.Invalid == nil && (v.unready == 0 || v.updatingWhole || v.found == v.unready)
}

// evidence is what is known of one cell before the verdict.
type evidence struct {
	selected bool
	// own is true if a reported bundle originates in the cluster, and is not only sent there.
	own bool
	// reported is the worst of the reported bundles, or Absent.
	reported Standing
	message  string
}

// wants reports whether the cluster is to have the owner, by selection or as a prerequisite.
func (v *verdict) wants(e evidence) bool {
	return v.owner != nil && (e.selected || (e.own && !v.owner.Deleting() && (v.needed || v.owner.Undecided != "")))
}

// judge returns Unconfirmed for a cell that stands or falls with accounted.
// partial is true if the cell's bundles may be missing from the reports that were seen.
func (v *verdict) judge(r *Row, key string, e evidence, partial bool) (Standing, string) {
	wanted := v.wants(e)
	failure, fails := v.failures[key]
	status := &r.registration.Status
	if wanted && (v.updating[key] || (status.Ready && (fails || e.reported > Ready || status.ConnectionStatus == libv1.ConnectionDown))) {
		v.found++
	}
	switch {
	case !r.inTouch:
		return Unknown, ""
	case r.Fault != "":
		return Failed, r.Fault
	case fails && e.reported != Failed:
		return Failed, failure
	case e.reported > Ready:
		return e.reported, e.message
	case v.owner == nil:
		return Unconfirmed, ""
	case !v.observed:
		return Pending, "the hub has not seen the current spec yet"
	case v.owner.Invalid != nil:
		return Failed, v.owner.Invalid.Error()
	case e.own && !wanted && v.held:
		return Held, "its withdrawal waits for approval"
	case e.own && !wanted:
		return Pending, "it is no longer selected, and has yet to be withdrawn"
	}
	return v.confirm(key, e, partial, wanted)
}

func (v *verdict) confirm(key string, e evidence, partial, wanted bool) (Standing, string) {
	unseen := e.reported == Absent && !partial
	switch {
	case v.updated[key] && !v.early:
		return Ready, ""
	case v.updating[key] || (wanted && v.updatedWhole):
		return Pending, "it has yet to take or to report the latest revision"
	case unseen && v.ofTrigger():
		return Idle, ""
	case unseen:
		return Pending, "its agent has yet to report it"
	}
	return Unconfirmed, ""
}
