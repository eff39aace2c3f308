package registration

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/facts"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// Versions and causes come from outside, at any length.
const (
	maxVersionLength = 64
	maxCauseLength   = 1024
)

// deriveStatus returns the status that the cluster should have. It is the
// stored one unless something has changed.
func deriveStatus(cluster *libv1.SveltosCluster, known *memory, found contact, w window) libv1.SveltosClusterStatus {
	status := *cluster.Status.DeepCopy()
	found.cause = wording.Clip(found.cause, maxCauseLength)
	status.ObservedGeneration = cluster.Generation
	status.NextPause, status.NextUnpause = timeOrNil(w.nextPause), timeOrNil(w.nextUnpause)
	setConnection(&status, found)
	status.Facts = facts.Learn(status.Facts, facts.OfVersion(status.Version), known.reported)
	if cluster.Spec.PullMode && status.ConnectionStatus != cluster.Status.ConnectionStatus {
		status.AgentLastReportTime = cmp.Or(timeOrNil(found.last), status.AgentLastReportTime)
	}

	ready := readyCondition(&status, found, w)
	if cluster.Spec.Paused {
		ready.Message += "; paused"
	}
	if failure := setRenewal(&status, cluster, known.renewal, found); failure != "" {
		ready.Message += "; token renewal fails: " + failure
	}
	unsupported := strings.Join(unsupportedFields(&cluster.Spec), ", ")
	if unsupported != "" {
		ready.Message += "; not supported: " + unsupported
	}
	set := func(present bool, condition metav1.Condition) {
		if !present {
			meta.RemoveStatusCondition(&status.Conditions, condition.Type)
			return
		}
		condition.ObservedGeneration = cluster.Generation
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	set(true, ready)
	set(ready.Reason == pennantv1.InvalidSpecReason || ready.Reason == pennantv1.UnsupportedFieldReason, metav1.Condition{
		Type: pennantv1.StalledCondition, Status: metav1.ConditionTrue, Reason: ready.Reason, Message: ready.Message,
	})
	set(unsupported != "", metav1.Condition{
		Type: pennantv1.UnsupportedCondition, Status: metav1.ConditionTrue, Reason: pennantv1.UnsupportedFieldReason,
		Message: "not supported: " + unsupported,
	})
	return status
}

func setConnection(status *libv1.SveltosClusterStatus, found contact) {
	unreachable := status.ConnectionStatus == libv1.ConnectionDown && !downForCheck(status)
	switch {
	case found.state == reached:
		status.Version, status.LastContactTime = serverVersion(status, found), nil
		setHealth(status, found.checks)
	case found.state == lost, found.state == refused && (status.Version != "" || status.Ready || found.reason == pennantv1.InvalidKubeconfigReason):
		if !unreachable {
			status.LastContactTime = timeOrNil(found.last)
		}
		status.ConnectionStatus, status.FailureMessage = libv1.ConnectionDown, found.cause
	case found.state == doubtful && unreachable:
		status.FailureMessage = found.cause
	}
}

// setHealth is for a cluster that answers. A check with no verdict neither takes it Down nor back.
func setHealth(status *libv1.SveltosClusterStatus, checks checkup) {
	switch {
	case status.Ready && checks.state == failing:
		status.ConnectionStatus, status.FailureMessage = libv1.ConnectionDown, checks.message
	case checks.state == passing || !downForCheck(status):
		status.Ready = status.Ready || checks.state == passing
		status.ConnectionStatus, status.FailureMessage = libv1.ConnectionHealthy, ""
	}
}

// serverVersion is the latest version that is known.
func serverVersion(status *libv1.SveltosClusterStatus, found contact) string {
	return cmp.Or(wording.Clip(found.version, maxVersionLength), status.Version)
}

func readyCondition(status *libv1.SveltosClusterStatus, found contact, w window) metav1.Condition {
	ready := metav1.Condition{Type: pennantv1.ReadyCondition, Status: metav1.ConditionFalse}
	healthy := status.ConnectionStatus == libv1.ConnectionHealthy
	switch {
	case w.fault != nil:
		ready.Reason, ready.Message = pennantv1.InvalidSpecReason, wording.Clip(w.fault.Error(), maxCauseLength)
	case found.state == refused, found.state == obstructed:
		ready.Reason, ready.Message = found.reason, found.cause
	case downForCheck(status):
		ready.Reason, ready.Message = checkFailedReason, status.FailureMessage
		if found.checks.state == broken {
			ready.Message += "; since then, " + found.checks.message
		}
	case healthy && found.checks.state == broken:
		ready.Reason, ready.Message = checkErrorReason, found.checks.message
	case healthy && !status.Ready && found.checks.state == failing:
		ready.Reason, ready.Message = checkFailedReason, found.checks.message
	case healthy && !status.Ready:
		ready.Reason, ready.Message = pennantv1.WaitingReason, cmp.Or(found.checks.message, found.cause)
	case healthy:
		ready.Status, ready.Reason, ready.Message = metav1.ConditionTrue, pennantv1.ConnectedReason, "connected"
	case status.ConnectionStatus == libv1.ConnectionDown:
		ready.Reason, ready.Message = pennantv1.UnreachableReason, "unreachable: "+status.FailureMessage+"; "+lastContact(status)
	default:
		ready.Reason, ready.Message = pennantv1.ConnectingReason, "no contact yet: "+found.cause
	}
	return ready
}

func lastContact(status *libv1.SveltosClusterStatus) string {
	switch {
	case status.LastContactTime != nil:
		return "last contact " + status.LastContactTime.UTC().Format(time.RFC3339)
	case status.Ready, status.Version != "":
		return "last contact unknown"
	default:
		return "never reached"
	}
}

func unsupportedFields(spec *libv1.SveltosClusterSpec) []string {
	if spec.WorkloadIdentity != nil {
		return []string{"spec.workloadIdentity"}
	}
	return nil
}

// timeOrNil rounds to the seconds that are stored, so that equal times compare equal.
func timeOrNil(t time.Time) *metav1.Time {
	if t.IsZero() {
		return nil
	}
	return new(metav1.NewTime(t.Truncate(time.Second)))
}
