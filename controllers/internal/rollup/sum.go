package rollup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// The lists in a status are capped, so that its size does not grow with the fleet.
const (
	maxListed   = 50
	maxFailures = 10
	maxWarnings = 10
)

// sum is one owner over the whole fleet.
type sum struct {
	owner *compile.Owner
	rows  []cell // sorted by origin

	matched, ready, failed, bundles int
	// unready counts the rows that are not ready, selected or not. worst is the one to show.
	unready int
	worst   *cell
	// absent lists the clusters in clusterRefs that are not ready or do not exist.
	absent  []assignment.Cluster
	rollout libv1.Rollout
}

func sumUp(owner *compile.Owner, rows []cell) *sum {
	s := &sum{owner: owner, rows: rows}
	for i := range rows {
		row := &rows[i]
		s.bundles += row.Bundles
		if row.Selected {
			s.matched++
		}
		if assignment.Failing(row.State) {
			s.failed++
		}
		if row.State != pennantv1.StateReady {
			s.unready++
		} else if row.Selected {
			s.ready++
		}
		if s.worst == nil || assignment.Worse(row.State, s.worst.State) || (row.State == s.worst.State && s.worst.Message == "") {
			s.worst = row
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(owner.Named))) {
		if row := find(rows, id); (row.Row == nil || !row.Selected) && !owner.Deleting() {
			s.absent = append(s.absent, id)
			s.matched++
		}
	}
	return s
}

func (s *sum) verdict() verdict {
	if v, stopped := s.stopped(); stopped {
		return v
	}
	switch {
	case s.owner.Deleting():
		return verdict{reason: pennantv1.DeletingReason, message: fmt.Sprintf("withdrawing from %s%s", clusters(len(s.rows)), s.cause())}
	case s.owner.Invalid != nil:
		return verdict{reason: pennantv1.InvalidSpecReason, message: s.owner.Invalid.Error(), stalled: true}
	case s.failed > 0:
		return verdict{
			reason: pennantv1.FailedReason, stalled: s.worst.State == pennantv1.StateStalled,
			message: fmt.Sprintf("%d of %s failed%s", s.failed, clusters(len(s.rows)), s.cause()),
		}
	case len(s.owner.Unsupported) > 0:
		return unsupported(s.owner.Unsupported)
	case s.unready > 0:
		if v, paced := s.paced(); paced {
			return v
		}
		v := verdict{reason: assignment.Reason(s.worst.State), message: fmt.Sprintf("%d of %s not ready%s", s.unready, clusters(len(s.rows)), s.cause())}
		if s.worst.Paused {
			v.reason = pennantv1.PausedReason
		}
		return v
	case s.rollout.Phase == libv1.RolloutProgressing || s.rollout.Waiting+s.rollout.Updating > 0:
		// The gate hears of a change before any row shows it.
		return s.underWay()
	case s.owner.Undecided != "":
		return verdict{reason: pennantv1.WaitingReason, message: s.owner.Undecided}
	case len(s.absent) > 0:
		return verdict{reason: pennantv1.WaitingReason, message: fmt.Sprintf("cluster %s, named in spec.clusterRefs, is not registered or not ready", s.absent[0])}
	case s.matched == 0:
		return verdict{ready: true, reason: pennantv1.NoClustersReason, message: strings.Join(append([]string{"no cluster is selected"}, s.owner.Warnings...), ": ")}
	case s.owner.DryRun():
		return verdict{ready: true, reason: pennantv1.SucceededReason, message: "dry run made for " + clusters(s.matched)}
	case s.worst.Message != "":
		return verdict{ready: true, reason: pennantv1.SucceededReason, message: "ready on " + clusters(s.matched) + s.cause()}
	}
	return verdict{ready: true, reason: pennantv1.SucceededReason, message: "ready on " + clusters(s.matched)}
}

func (s *sum) cause() string {
	if s.worst == nil || s.worst.Message == "" {
		return ""
	}
	return fmt.Sprintf(": cluster %s: %s", s.worst.cluster(), s.worst.Message)
}

func clusters(count int) string {
	if count == 1 {
		return "1 cluster"
	}
	return fmt.Sprintf("%d clusters", count)
}

func (s *sum) describe(status *libv1.RolloutStatus, generation int64) {
	*status = libv1.RolloutStatus{
		ObservedGeneration: generation, Conditions: status.Conditions,
		MatchedClusters: int32(s.matched), ReadyClusters: int32(s.ready), FailedClusterCount: int32(s.failed),
		Progress:         fmt.Sprintf("%d/%d", s.ready, s.matched),
		MatchingClusters: s.list(func(r *Row) bool { return r.Selected }),
		Warnings:         slices.Clone(s.owner.Warnings),
		Rollout:          *s.rollout.DeepCopy(),
	}
	s.verdict().write(&status.Conditions, s.owner.Unsupported, generation)
	for _, row := range s.rows {
		if assignment.Failing(row.State) && len(status.Failures) < maxFailures {
			status.Failures = append(status.Failures, libv1.ClusterFailure{Cluster: string(row.cluster()), Message: row.Message})
		}
		for _, warning := range row.Warnings {
			if len(status.Warnings) < maxWarnings && !slices.Contains(status.Warnings, warning) {
				status.Warnings = append(status.Warnings, warning)
			}
		}
	}
}

func (s *sum) list(include func(*Row) bool) []corev1.ObjectReference {
	var refs []corev1.ObjectReference
	for _, row := range s.rows {
		if len(refs) == maxListed {
			break
		}
		if include(row.Row) {
			refs = append(refs, *clusterRef(row.origin))
		}
	}
	return refs
}

func clusterRef(id assignment.Cluster) *corev1.ObjectReference {
	key := id.Key()
	return &corev1.ObjectReference{APIVersion: libv1.GroupVersion.String(), Kind: libv1.SveltosClusterKind, Namespace: key.Namespace, Name: key.Name}
}

// describeProfile fills in what only a profile has, and returns the rest.
func (s *sum) describeProfile(status *configv1.ProfileStatus) *libv1.RolloutStatus {
	status.UpdatedClusters.Clusters = s.list(func(r *Row) bool { return r.Selected && r.State == pennantv1.StateReady })
	status.UpdatingClusters.Clusters = s.list(func(r *Row) bool { return r.Selected && r.State != pennantv1.StateReady })
	status.FailedClusters = nil
	for _, row := range s.rows {
		if message := row.Undelivered; message != "" && len(status.FailedClusters) < maxFailures {
			status.FailedClusters = append(status.FailedClusters, configv1.FailedCluster{ClusterRef: *clusterRef(row.origin), FailureMessage: message})
		}
	}
	return &status.RolloutStatus
}

// describeTrigger fills in what only a trigger has, and returns the rest.
func (s *sum) describeTrigger(status *libv1.EventTriggerStatus, selectsDestinations bool) *libv1.RolloutStatus {
	status.ClusterInfo, status.DestinationMatchingClusterRefs = nil, nil
	targets := map[assignment.Cluster]bool{}
	for _, row := range s.rows {
		for _, id := range row.Targets {
			targets[cmp.Or(id, row.origin)] = true
		}
		if !row.Selected || len(status.ClusterInfo) >= maxListed {
			continue
		}
		info := libv1.ClusterInfo{Cluster: *clusterRef(row.origin), Status: libv1.FeatureStatusProvisioning}
		if row.Observation.State == pennantv1.StateReady {
			info.Status = libv1.FeatureStatusProvisioned
		} else if assignment.Failing(row.Observation.State) {
			info.Status, info.FailureMessage = libv1.FeatureStatusFailed, assignment.Brief(row.Observation.Message)
		}
		status.ClusterInfo = append(status.ClusterInfo, info)
	}
	for _, id := range slices.Sorted(maps.Keys(targets)) {
		if selectsDestinations && len(status.DestinationMatchingClusterRefs) < maxListed {
			status.DestinationMatchingClusterRefs = append(status.DestinationMatchingClusterRefs, *clusterRef(id))
		}
	}
	return &status.RolloutStatus
}
