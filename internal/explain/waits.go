package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// maxBundleWaits bounds what is said of a trigger with many matches.
const maxBundleWaits = 20

// Wait is one thing that keeps a cluster from being as its profile says.
type Wait struct {
	Cause   Cause           `json:"cause"`
	State   pennantv1.State `json:"state"`
	Message string          `json:"message"`
}

// Cause is the kind of a Wait.
type Cause string

// The causes of a Wait.
const (
	CauseSpec       Cause = "Spec"
	CauseHub        Cause = "Hub"
	CauseCluster    Cause = "Cluster"
	CauseAgent      Cause = "Agent"
	CausePause      Cause = "Pause"
	CauseEvent      Cause = "Event"
	CauseSource     Cause = "Source"
	CauseDependency Cause = "Dependency"
	CauseCheck      Cause = "Check"
	CauseConflict   Cause = "Conflict"
	CauseRollout    Cause = "Rollout"
	CauseWithdrawal Cause = "Withdrawal"
	CausePromotion  Cause = "Promotion"
	CauseDeployment Cause = "Deployment"
)

func waiting(cause Cause, format string, args ...any) Wait {
	return Wait{Cause: cause, State: pennantv1.StateWaiting, Message: fmt.Sprintf(format, args...)}
}

// waitOf sorts the message of a hub or an agent by its wording, which is all that a report has.
func waitOf(state pennantv1.State, message string) Wait {
	for _, sign := range []struct {
		cause Cause
		words []string
	}{
		{CauseConflict, []string{"conflict: "}},
		{CauseCheck, []string{"preDeployChecks: ", "validateHealths: ", "preDeleteChecks: ", "postDeleteChecks: "}},
		{CauseRollout, []string{"in the rollout", "rolled back"}},
		{CausePause, []string{" is paused"}},
		{CauseDependency, []string{"waiting for ClusterProfile ", "waiting for Profile ", "waiting for HelmRelease ", "waiting for the Local part"}},
		{CauseEvent, []string{"EventSource "}},
		{CauseSource, []string{" does not exist", " has no artifact", "fetching ", " is neither in this bundle"}},
	} {
		if slices.ContainsFunc(sign.words, func(words string) bool { return strings.Contains(message, words) }) {
			return Wait{Cause: sign.cause, State: state, Message: message}
		}
	}
	return Wait{Cause: CauseDeployment, State: state, Message: cmp.Or(message, strings.ToLower(string(state)))}
}

func statusOf(owner *compile.Owner) *libv1.RolloutStatus { return rollout.StatusOf(owner.Object) }

// waits lists the causes before their effects.
func (s *subject) waits(owner *compile.Owner) []Wait {
	waits := []Wait{}
	if !s.wanted[owner.Ref] && len(s.standings[owner.Ref]) == 0 {
		return waits
	}
	if owner.Invalid != nil {
		waits = append(waits, Wait{Cause: CauseSpec, State: pennantv1.StateStalled, Message: owner.Invalid.Error()})
	}
	promoted, pending := s.promotionWaits(owner)
	waits = slices.Concat(waits, s.clusterWaits(owner), promoted)
	if pending {
		return waits
	}
	if s.live() && !rollout.Observed(owner, statusOf(owner)) {
		waits = append(waits, Wait{Cause: CauseHub, State: pennantv1.StateProgressing, Message: "the hub has not seen the current spec yet"})
	}
	if !s.wanted[owner.Ref] {
		waits = append(waits, s.withdrawalWait(owner))
	} else if s.live() {
		waits = append(waits, s.rolloutWaits(owner)...)
	}
	for _, wait := range s.bundleWaits(owner) {
		if slices.ContainsFunc(s.unknown, func(message string) bool { return strings.HasSuffix(wait.Message, message) }) {
			wait.State = pennantv1.StateWaiting
		}
		waits = append(waits, wait)
	}
	if len(waits) == 0 && len(s.standings[owner.Ref]) == 0 {
		waits = append(waits, s.idleWaits(owner)...)
	}
	if _, updating := s.listedIn(owner); len(waits) == 0 && updating && s.live() {
		waits = append(waits, Wait{Cause: CauseHub, State: pennantv1.StateProgressing, Message: "its status does not count the cluster as ready yet"})
	}
	return distinct(waits)
}

// distinct drops the waits that only repeat an earlier one.
func distinct(waits []Wait) []Wait {
	kept := []Wait{}
	for _, wait := range waits {
		if !slices.ContainsFunc(kept, func(known Wait) bool { return strings.Contains(known.Message, wait.Message) }) {
			kept = append(kept, wait)
		}
	}
	return kept
}

func (s *subject) clusterWaits(owner *compile.Owner) (waits []Wait) {
	status := s.cluster.Status
	reason := status.FailureMessage
	if ready := meta.FindStatusCondition(status.Conditions, pennantv1.ReadyCondition); ready != nil {
		reason = cmp.Or(ready.Message, reason)
	}
	switch {
	case s.cluster.DeletionTimestamp != nil:
		waits = append(waits, waiting(CauseCluster, "the cluster's registration is being deleted"))
	case !status.Ready:
		waits = append(waits, waiting(CauseCluster, "the cluster is not ready: %s", cmp.Or(reason, "the hub has had no contact with it")))
	case s.live() && status.ConnectionStatus == libv1.ConnectionDown:
		waits = append(waits, Wait{Cause: CauseAgent, State: pennantv1.StateFailed, Message: "the cluster is out of touch: " + reason})
	case s.live():
		if stalled := meta.FindStatusCondition(s.report.Status.Conditions, pennantv1.StalledCondition); stalled != nil {
			waits = append(waits, Wait{Cause: CauseAgent, State: pennantv1.StateFailed, Message: "its agent cannot work: " + stalled.Message})
		}
	}
	if s.cluster.Spec.Paused {
		waits = append(waits, waiting(CausePause, "cluster %s is paused", s.id))
	}
	if _, paused := owner.GetAnnotations()[names.PausedAnnotation]; paused {
		waits = append(waits, waiting(CausePause, "%s is paused by its annotation %s", owner.Ref, names.PausedAnnotation))
	}
	if owner.DryRun() {
		waits = append(waits, waiting(CauseSpec, "syncMode is DryRun, so changes are only reported"))
	}
	return waits
}

func (s *subject) bundleWaits(owner *compile.Owner) (waits []Wait) {
	if outcome := s.outcomes[owner.Ref]; outcome != nil && outcome.State != pennantv1.StateReady {
		waits = append(waits, waitOf(outcome.State, outcome.Message))
	}
	for _, b := range s.standings[owner.Ref] {
		for _, wait := range b.waits {
			if b.name != owner.Ref.String() {
				wait.Message = b.name + ": " + wait.Message
			}
			waits = append(waits, wait)
		}
	}
	if hidden := len(waits) - maxBundleWaits; hidden > 0 {
		slices.SortStableFunc(waits, func(a, b Wait) int { return compareStates(a.State, b.State) })
		waits = append(waits[:maxBundleWaits], waiting(CauseDeployment, "and %d more", hidden))
	}
	// What never became a bundle is only in the owner's status.
	for _, failure := range statusOf(owner).Failures {
		if s.live() && failure.Cluster == string(s.id) && len(waits) == 0 {
			waits = append(waits, waitOf(pennantv1.StateFailed, failure.Message))
		}
	}
	return append(waits, s.dependencyWaits(owner)...)
}

func compareStates(a, b pennantv1.State) int {
	switch {
	case assignment.Worse(a, b):
		return -1
	case assignment.Worse(b, a):
		return 1
	}
	return 0
}

// dependencyWaits follows prerequisites to the first that is held up by something of its own.
func (s *subject) dependencyWaits(owner *compile.Owner) (waits []Wait) {
	held := slices.ContainsFunc(s.standings[owner.Ref], func(b standing) bool {
		return !b.withdrawn && (!s.live() || slices.ContainsFunc(b.waits, func(w Wait) bool { return w.Cause == CauseDependency }))
	})
	seen := map[assignment.Ref]bool{owner.Ref: true}
	for queue := s.catalog.PrerequisitesOn(owner, s.cluster.Labels); held && len(queue) > 0; queue = queue[1:] {
		ref := queue[0]
		if seen[ref] {
			continue
		}
		seen[ref] = true
		prerequisite := s.catalog.Owner(ref)
		switch {
		case prerequisite == nil:
			waits = append(waits, waiting(CauseDependency, "its prerequisite %s does not exist", ref))
			continue
		case !s.wanted[ref]:
			waits = append(waits, waiting(CauseDependency, "its prerequisite %s does not select the cluster", ref))
		case prerequisite.DryRun():
			waits = append(waits, waiting(CauseDependency, "its prerequisite %s is a dry run", ref))
		case prerequisite.Invalid != nil:
			waits = append(waits, waiting(CauseDependency, "its prerequisite %s is invalid: %v", ref, prerequisite.Invalid))
		}
		queue = append(queue, s.catalog.PrerequisitesOn(prerequisite, s.cluster.Labels)...)
		for _, b := range s.standings[ref] {
			if at := slices.IndexFunc(b.waits, func(w Wait) bool { return w.Cause != CauseDependency }); at >= 0 {
				waits = append(waits, waiting(CauseDependency, "its prerequisite %s is %s: %s", ref, b.waits[at].State, b.waits[at].Message))
			}
		}
	}
	return waits
}

// idleWaits says why an owner that selects the cluster has no bundle for it.
func (s *subject) idleWaits(owner *compile.Owner) []Wait {
	trigger, _ := owner.Object.(*libv1.EventTrigger)
	switch {
	case s.unlisted:
		return []Wait{{Cause: CauseAgent, State: pennantv1.StateProgressing, Message: "its result is not among those that the AgentReport lists"}}
	case trigger == nil:
		return []Wait{{Cause: CauseHub, State: pennantv1.StateProgressing, Message: "the hub has yet to assign it to the cluster"}}
	case owner.Selects(s.cluster) && !s.isDestination(owner) && (trigger.Spec.DestinationClusterSelector != nil || trigger.Spec.DestinationCluster != nil):
		return nil // a source only: what its events cause goes elsewhere
	}
	return []Wait{waiting(CauseEvent, "EventSource %s has no match for the cluster; see 'pennant events'", trigger.Spec.EventSourceName)}
}
