package health

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	maxListed = 50
	// listBudget bounds clusterCondition in bytes as well, since checks and findings multiply.
	listBudget = 256 << 10

	notificationFailedReason = "NotificationFailed"
)

// describe returns the status for a complete view. stored is not changed.
func describe(v view, standings map[string]*standing, stored *libv1.ClusterHealthCheckStatus) libv1.ClusterHealthCheckStatus {
	object := v.plan.object
	status := libv1.ClusterHealthCheckStatus{
		ObservedGeneration: object.Generation, Conditions: slices.Clone(stored.Conditions),
		MatchedClusters: int32(len(v.rows)), Warnings: slices.Clone(v.plan.warnings),
	}
	slices.SortFunc(v.rows, func(a, b *row) int { return cmp.Compare(a.id, b.id) })
	byStatus := map[corev1.ConditionStatus][]*row{}
	for i, r := range v.rows {
		_, t := r.worst(v.plan)
		byStatus[t.state.status()] = append(byStatus[t.state.status()], r)
		if i < maxListed {
			status.MatchingClusters = append(status.MatchingClusters, clusterRef(r.id))
		}
	}
	failing, waiting, passing := byStatus[corev1.ConditionFalse], byStatus[corev1.ConditionUnknown], byStatus[corev1.ConditionTrue]
	status.ReadyClusters, status.FailedClusterCount = int32(len(passing)), int32(len(failing))
	status.Progress = fmt.Sprintf("%d/%d", len(passing), len(v.rows))

	room := listBudget
	for _, r := range slices.Concat(failing, waiting, passing)[:min(len(v.rows), maxListed)] {
		entry := r.describe(v.plan, standings, stored)
		encoded, _ := json.Marshal(entry) // It has a JSON form.
		if room -= len(encoded); room < 0 {
			break
		}
		status.ClusterConditions = append(status.ClusterConditions, entry)
	}
	for _, n := range object.Spec.Notifications {
		if s := standings[n.Name]; s != nil && s.failure != "" {
			status.NotificationFailures = append(status.NotificationFailures, s.failed(n.Name))
		}
	}
	v.readiness(failing, waiting, status.NotificationFailures).write(&status.Conditions, object.Generation)
	return status
}

func (v view) readiness(failing, waiting []*row, unsent []libv1.NotificationSummary) readiness {
	cause := func(rows []*row, what string) string {
		check, t := rows[0].worst(v.plan)
		return fmt.Sprintf("%d of %s %s: %s", len(rows), wording.Count(len(v.rows), "cluster"), what, change{row: rows[0], check: check, state: t.state}.describe())
	}
	switch {
	case v.plan.invalid != nil:
		return invalid(v.plan.object, v.plan.invalid)
	case len(failing) > 0:
		return readiness{reason: pennantv1.FailedReason, message: cause(failing, "failed")}
	case len(unsent) > 0:
		return readiness{reason: notificationFailedReason, message: fmt.Sprintf("notification %s: %s", unsent[0].Name, unsent[0].FailureMessage)}
	case len(waiting) > 0:
		return readiness{reason: pennantv1.ProgressingReason, message: cause(waiting, "undecided")}
	case len(v.rows) == 0:
		return readiness{ready: true, reason: pennantv1.NoClustersReason, message: "no cluster is selected"}
	}
	return readiness{ready: true, reason: pennantv1.SucceededReason, message: "passing on " + wording.Count(len(v.rows), "cluster")}
}

// worst returns the first check that fails, or else the first that waits.
func (r *row) worst(p *plan) (name string, worst track) {
	worst.state = healthy
	for _, c := range p.checks {
		switch t := r.tracks[c.Name]; {
		case t.state.status() == corev1.ConditionFalse:
			return c.Name, t
		case t.state != healthy && name == "":
			name, worst = c.Name, t
		}
	}
	return name, worst
}

func (r *row) describe(p *plan, standings map[string]*standing, stored *libv1.ClusterHealthCheckStatus) libv1.ClusterCondition {
	entry := libv1.ClusterCondition{ClusterInfo: libv1.ClusterInfo{Cluster: clusterRef(r.id), Status: libv1.FeatureStatusProvisioned}}
	info := &entry.ClusterInfo
	var known []libv1.LivenessCondition
	for _, other := range stored.ClusterConditions {
		if other.ClusterInfo.Cluster == info.Cluster {
			known = other.Conditions
		}
	}
	for _, c := range p.checks {
		t := r.tracks[c.Name]
		condition := libv1.LivenessCondition{
			Name: c.Name, Type: string(c.Type) + ":" + c.Name, Status: t.state.status(), Reason: string(t.state), Message: t.message,
			LastTransitionTime: metav1.NewTime(t.transition.Truncate(time.Second)), Findings: slices.Clone(t.findings), FindingCount: t.findingCount,
		}
		// A hub that has just started takes every state for new.
		for _, old := range known {
			if old.Type == condition.Type && old.Status == condition.Status {
				condition.LastTransitionTime = old.LastTransitionTime
			}
		}
		switch {
		case t.state == unhealthy:
			condition.Severity = "Warning"
		case condition.Status == corev1.ConditionFalse:
			condition.Severity = "Error"
			info.Status, info.FailureMessage = libv1.FeatureStatusFailed, cmp.Or(info.FailureMessage, t.message)
		case (t.state == noReply || t.state == clusterNotReady) && info.Status != libv1.FeatureStatusFailed:
			info.Status = libv1.FeatureStatusProvisioning
		}
		entry.Conditions = append(entry.Conditions, condition)
	}
	for _, n := range p.object.Spec.Notifications {
		if s := standings[n.Name]; !r.untold(s.told) {
			entry.NotificationSummaries = append(entry.NotificationSummaries, libv1.NotificationSummary{Name: n.Name, Status: libv1.NotificationStatusDelivered})
		} else if s.failure != "" {
			entry.NotificationSummaries = append(entry.NotificationSummaries, s.failed(n.Name))
		}
	}
	return entry
}

func (s *standing) failed(name string) libv1.NotificationSummary {
	return libv1.NotificationSummary{Name: name, Status: libv1.NotificationStatusFailedToDeliver, FailureMessage: assignment.Brief(s.failure)}
}

func clusterRef(id assignment.Cluster) corev1.ObjectReference {
	key := id.Key()
	return corev1.ObjectReference{APIVersion: libv1.GroupVersion.String(), Kind: libv1.SveltosClusterKind, Namespace: key.Namespace, Name: key.Name}
}
