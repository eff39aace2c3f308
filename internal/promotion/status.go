package promotion

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const (
	maxHistory  = 10
	maxWarnings = 10
	// namedInHold is how many clusters and objects the message on a held withdrawal names.
	namedInHold = 3
)

// verdict is the Ready condition, and the kstatus condition that goes with it.
type verdict struct {
	ready, stalled  bool
	reason, message string
}

func stalled(reason, message string) verdict {
	return verdict{stalled: true, reason: reason, message: message}
}

func readyOf(profile *configv1.ClusterProfile) *metav1.Condition {
	return cmp.Or(meta.FindStatusCondition(profile.Status.Conditions, pennantv1.ReadyCondition), &metav1.Condition{Reason: pennantv1.ProgressingReason})
}

// verdictOf repeats why a profile is not ready.
func verdictOf(profile *configv1.ClusterProfile) verdict {
	ready := readyOf(profile)
	return verdict{stalled: meta.IsStatusConditionTrue(profile.Status.Conditions, pennantv1.StalledCondition), reason: ready.Reason, message: ready.Message}
}

func heldWithdrawal(profile *configv1.ClusterProfile) verdict {
	return stalled(pennantv1.ApprovalNeededReason, fmt.Sprintf("a withdrawal is held; undo the change, or run pennant approve clusterprofile/%s: %s",
		profile.Name, rollout.DescribeHold(configv1.ClusterProfileKind, profile.Status.Rollout.HeldWithdrawal, namedInHold)))
}

func (v verdict) write(status *configv1.ClusterPromotionStatus, p *configv1.ClusterPromotion) {
	status.ObservedGeneration, status.ObservedAnnotations = p.Generation, rollout.AnnotationsDigest(p)
	for _, c := range []struct {
		kind  string
		holds bool
	}{{pennantv1.ReadyCondition, v.ready}, {pennantv1.ReconcilingCondition, !v.ready && !v.stalled}, {pennantv1.StalledCondition, v.stalled}} {
		condition := metav1.Condition{Type: c.kind, Status: metav1.ConditionTrue, Reason: v.reason, Message: assignment.Brief(v.message), ObservedGeneration: p.Generation}
		if !c.holds {
			condition.Status = metav1.ConditionFalse
		}
		if c.holds || c.kind == pennantv1.ReadyCondition {
			meta.SetStatusCondition(&status.Conditions, condition)
		} else {
			meta.RemoveStatusCondition(&status.Conditions, c.kind)
		}
	}
}

// Standstill returns the status of a promotion that takes no Step, for the given reason. It forgets nothing.
func Standstill(p *configv1.ClusterPromotion, reason, message string) configv1.ClusterPromotionStatus {
	status := *p.Status.DeepCopy()
	verdict{stalled: reason == pennantv1.InvalidSpecReason, reason: reason, message: message}.write(&status, p)
	return status
}

// Deleting returns the status of a promotion whose deletion waits for a profile.
func Deleting(p *configv1.ClusterPromotion, profile *configv1.ClusterProfile) configv1.ClusterPromotionStatus {
	if profile.Status.Rollout.HeldWithdrawal != nil {
		return Standstill(p, pennantv1.ApprovalNeededReason, heldWithdrawal(profile).message)
	}
	return Standstill(p, pennantv1.DeletingReason, "withdrawing ClusterProfile "+profile.Name)
}

// conclude sums up the stages. retiring is how the profile of a removed stage stands, if there is one.
func (m *machine) conclude(retiring *verdict) {
	stages := m.Status.Stages
	m.Status.Warnings = m.Status.Warnings[:min(len(m.Status.Warnings), maxWarnings)]
	m.Status.CurrentStageName = ""
	for _, stage := range stages {
		if stage.Revision == m.Latest {
			m.Status.CurrentStageName = stage.Name
		}
	}

	at := m.telling()
	v := verdict{ready: true, reason: pennantv1.SucceededReason, message: fmt.Sprintf("revision %d is complete in every stage", m.Latest)}
	switch {
	case at >= 0 && m.paused && stages[at].Revision < m.Latest && stages[at].Phase != configv1.StageHalted:
		v = verdict{reason: pennantv1.PausedReason, message: fmt.Sprintf("paused: revision %d has yet to reach stage %s", m.Latest, stages[at].Name)}
	case at >= 0 && stages[at].Phase == configv1.StageComplete:
		v = verdict{reason: pennantv1.WaitingReason, message: fmt.Sprintf("revision %d has yet to reach stage %s", m.Latest, stages[at].Name)}
	case at >= 0:
		v = m.standings[at].verdict
		v.message = fmt.Sprintf("stage %s, revision %d: %s", stages[at].Name, cmp.Or(stages[at].Revision, m.Latest), v.message)
	case retiring != nil:
		v = *retiring
	}
	v.write(&m.Status, m.promotion)
}

// telling returns the stage that the conditions speak of, or -1 if all are complete with the latest revision.
func (m *machine) telling() int {
	for i, stage := range m.Status.Stages {
		// The rollback of an older revision needs nobody's attention: its successor is on its way.
		if stage.Phase == configv1.StageHalted && (stage.Revision == m.Latest || m.standings[i].reason == pennantv1.ApprovalNeededReason) {
			return i
		}
	}
	return slices.IndexFunc(m.Status.Stages, func(s configv1.StageStatus) bool { return s.Phase != configv1.StageComplete || s.Revision != m.Latest })
}

func (m *machine) recordHistory() {
	history := m.Status.History
	if len(history) == 0 || history[len(history)-1].Number != m.Latest {
		history = append(history, libv1.Revision{Number: m.Latest, Phase: libv1.RolloutProgressing, StartedAt: metav1.NewTime(m.Now), Causes: m.Causes})
	}
	history = history[max(0, len(history)-maxHistory):]
	for i := range history {
		entry := &history[i]
		entry.Phase, entry.Message = m.fate(entry)
		switch entry.Phase {
		case libv1.RolloutComplete, libv1.RolloutSuperseded, libv1.RolloutRolledBack:
			entry.FinishedAt = cmp.Or(entry.FinishedAt, new(metav1.NewTime(m.Now)))
		default:
			entry.FinishedAt = nil
		}
	}
	m.Status.History = history
}

// fate says where a revision stands, or how it ended. It counts the clusters that it has reached.
func (m *machine) fate(entry *libv1.Revision) (libv1.RolloutPhase, string) {
	complete, underWay, returning, clusters := entry.Phase == libv1.RolloutComplete, entry.Number == m.Latest, false, 0
	for i, stage := range m.Status.Stages {
		if stage.Revision != entry.Number {
			continue
		}
		clusters += m.members[i].count
		complete = complete || (m.last(i) && stage.Phase == configv1.StageComplete)
		underWay = underWay || stage.PromotedRevision < stage.Revision
		returning = returning || (m.standings[i].reason == pennantv1.RolledBackReason && m.Profiles[stage.Profile].Status.Rollout.Phase == libv1.RolloutRollingBack)
	}
	entry.Clusters = max(entry.Clusters, int32(clusters))
	switch why := m.rejections[entry.Number]; {
	case returning:
		return libv1.RolloutRollingBack, why
	case why != "":
		return libv1.RolloutRolledBack, why
	case complete:
		return libv1.RolloutComplete, ""
	case underWay && m.paused:
		return libv1.RolloutPaused, ""
	case underWay:
		return libv1.RolloutProgressing, ""
	}
	return libv1.RolloutSuperseded, ""
}
