package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// namedInHold is how many clusters and objects of a held withdrawal are named.
const namedInHold = 3

// withdrawalWait says why a cluster still has what it is no longer to get.
func (s *subject) withdrawalWait(owner *compile.Owner) Wait {
	switch held := statusOf(owner).Rollout.HeldWithdrawal; {
	case held != nil && s.hasBundle(owner):
		return holdWait(owner, held)
	case owner.Undecided != "" && s.hasBundle(owner):
		return waiting(CauseWithdrawal, "%s", owner.Undecided)
	}
	return Wait{Cause: CauseWithdrawal, State: pennantv1.StateRemoving, Message: "it is no longer selected, and has yet to be withdrawn"}
}

func holdWait(owner *compile.Owner, held *libv1.HeldWithdrawal) Wait {
	argument := owner.Ref.Kind + "/" + owner.Ref.Name
	if owner.Ref.Namespace != "" {
		argument += " -n " + owner.Ref.Namespace
	}
	return waiting(CauseWithdrawal, "a withdrawal waits for 'pennant approve %s': %s", argument, rollout.DescribeHold(owner.Ref.Kind, held, namedInHold))
}

// rolloutWaits says why the gate keeps a change from the cluster, whose Assignment shows nothing of that.
func (s *subject) rolloutWaits(owner *compile.Owner) (waits []Wait) {
	status := statusOf(owner).Rollout
	if rejected := status.Rejected; rejected != nil {
		return []Wait{{Cause: CauseRollout, State: pennantv1.StateStalled,
			Message: fmt.Sprintf("revision %d is rejected, and no change goes out until an input changes: %s", rejected.Revision, rejected.Message)}}
	}
	updated, updating := s.listedIn(owner)
	if updated {
		return nil
	}
	if held := status.HeldWithdrawal; held != nil && (updating || slices.Contains(held.Clusters, string(s.id))) {
		waits = append(waits, holdWait(owner, held))
	}
	if status.Waiting == 0 || s.hasTaken(owner) {
		return waits
	}
	// The status lists only the first clusters. Of the others, it is not known whether the revision changes anything.
	change := fmt.Sprintf("revision %d", status.Revision)
	if !updating {
		change = "whatever " + change + " changes for the cluster"
	}
	switch {
	case owner.Rollout.Paused:
		return append(waits, waiting(CauseRollout, "%s waits, since the annotation %s pauses the rollout", change, names.PauseRolloutAnnotation))
	case status.Limit > 0:
		waits = append(waits, waiting(CauseRollout, "%s waits for a slot: maxUpdate allows %d, with %d updating and %d waiting",
			change, status.Limit, status.Updating, status.Waiting))
	}
	for _, holder := range status.Blocking {
		waits = append(waits, waiting(CauseRollout, "cluster %s holds a slot: %s", holder.Cluster, holder.Message))
	}
	return waits
}

// hasTaken reports whether the cluster has been given the latest revision.
func (s *subject) hasTaken(owner *compile.Owner) bool {
	status := statusOf(owner).Rollout
	return slices.ContainsFunc(s.standings[owner.Ref], func(b standing) bool { return b.revision == status.Revision }) ||
		slices.ContainsFunc(status.Blocking, func(holder libv1.ClusterFailure) bool { return holder.Cluster == string(s.id) })
}

// listedIn says which of a profile's lists of clusters has this one.
func (s *subject) listedIn(owner *compile.Owner) (updated, updating bool) {
	var status configv1.ProfileStatus
	switch profile := owner.Object.(type) {
	case *configv1.ClusterProfile:
		status = profile.Status
	case *configv1.Profile:
		status = profile.Status
	}
	this := func(ref corev1.ObjectReference) bool {
		return ref.Namespace == s.cluster.Namespace && ref.Name == s.cluster.Name
	}
	return slices.ContainsFunc(status.UpdatedClusters.Clusters, this), slices.ContainsFunc(status.UpdatingClusters.Clusters, this)
}

// promotionWaits says where the latest revision is, if it has not reached the owner's stage. pending is true if none has.
func (s *subject) promotionWaits(owner *compile.Owner) (waits []Wait, pending bool) {
	name := promotion.LayoutOf(owner).Promotion
	at := slices.IndexFunc(s.promotions, func(p *configv1.ClusterPromotion) bool { return p.Name == name })
	if at < 0 {
		return nil, false
	}
	status, pending := s.promotions[at].Status, owner.GetUID() == ""
	own := slices.IndexFunc(status.Stages, func(stage configv1.StageStatus) bool { return stage.Profile == owner.Ref.Name })
	if !pending && (own < 0 || status.Stages[own].Revision == status.Revision) {
		return nil, false
	}
	for _, stage := range status.Stages {
		if stage.Name == status.CurrentStageName && own >= 0 {
			message := fmt.Sprintf("revision %d of ClusterPromotion %s has not reached stage %s; stage %s is %s",
				status.Revision, name, status.Stages[own].Name, stage.Name, stage.Phase)
			return []Wait{waiting(CausePromotion, "%s", strings.TrimSuffix(message+": "+stage.Message, ": "))}, pending
		}
	}
	return []Wait{waiting(CausePromotion, "ClusterPromotion %s has not begun its stages", name)}, pending
}
