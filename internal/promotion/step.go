package promotion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/window"
)

// World is what a decision depends on, beside the promotion itself. Nothing in it is changed.
type World struct {
	Now time.Time
	// Latest is the number of the latest revision, and Causes what made it.
	Latest int64
	Causes []string
	// Revisions holds those that are stored and can be read.
	Revisions map[int64]Content
	// Profiles holds the promotion's own by name, and Taken the names of all others.
	Profiles map[string]*configv1.ClusterProfile
	Taken    map[string]bool
	Clusters []*libv1.SveltosCluster
}

// Decision is the outcome of a Step.
type Decision struct {
	// Status has to be stored before the profiles are changed. It is all that the next Step remembers.
	Status configv1.ClusterPromotionStatus
	// Create, Update and Delete are the changes to the promotion's profiles.
	Create, Update, Delete []*configv1.ClusterProfile
	// Wake, if set, is when the decision changes although nothing else does.
	Wake time.Time
}

// machine is one Step.
type machine struct {
	World
	Decision
	promotion *configv1.ClusterPromotion
	layout    Layout
	members   []members
	paused    bool
	// rejections and holds say, by revision, which stage has rolled it back or holds a withdrawal.
	rejections, holds map[int64]string
	// standings has an entry for each stage that has been looked at.
	standings []standing
}

// standing is where a stage stands, and what that means for the promotion's conditions.
type standing struct {
	phase configv1.StagePhase
	verdict
}

func stands(phase configv1.StagePhase, reason, format string, args ...any) standing {
	return standing{phase, verdict{reason: reason, message: fmt.Sprintf(format, args...)}}
}

// Step decides how a valid promotion goes on.
func Step(p *configv1.ClusterPromotion, w World) Decision {
	m := &machine{World: w, promotion: p, rejections: map[int64]string{}, holds: map[int64]string{}}
	m.paused = p.Annotations[names.PauseRolloutAnnotation] == "true"
	m.Status = *p.Status.DeepCopy()
	m.Status.Revision, m.Status.Stages, m.Status.Warnings = w.Latest, carry(p, w.Profiles), Doubts(p)
	m.layout = newLayout(p, m.Status.Stages)
	m.countMembers()
	for _, entry := range p.Status.History {
		// Once the stage that rolled it back has moved on, only the history tells.
		if entry.Phase == libv1.RolloutRollingBack || entry.Phase == libv1.RolloutRolledBack {
			m.rejections[entry.Number] = entry.Message
		}
	}

	// passed is the newest revision that all stages so far have let go. Only an edit of the stages puts one ahead of it.
	offered, passed := w.Latest, w.Latest
	for i := range m.Status.Stages {
		stage := &m.Status.Stages[i]
		m.noteApproval(i)
		if _, stored := w.Revisions[offered]; stored && offered > stage.Revision && offered <= passed && !m.paused && m.halt(offered) == "" {
			enter(stage, offered)
		}
		at := m.advance(i)
		stage.Phase, stage.Message = at.phase, assignment.Brief(at.message)
		m.standings = append(m.standings, at)
		offered, passed = stage.PromotedRevision, min(passed, stage.PromotedRevision)
	}
	retiring := m.retire()
	m.recordHistory()
	m.conclude(retiring)
	return m.Decision
}

func (m *machine) last(i int) bool { return i == len(m.Status.Stages)-1 }

// halt says why a revision goes no further, if it does not.
func (m *machine) halt(revision int64) string {
	return cmp.Or(m.rejections[revision], m.holds[revision])
}

func (m *machine) wakeAt(moment time.Time) {
	if m.Wake.IsZero() || moment.Before(m.Wake) {
		m.Wake = moment
	}
}

// noteApproval ties approved to the revision that was waiting when it became
// true. A value that stays true, as one kept in Git does, approves nothing more.
func (m *machine) noteApproval(i int) {
	stage, manual := &m.Status.Stages[i], manualOf(m.promotion.Spec.Stages[i])
	approved := manual != nil && manual.Approved != nil && *manual.Approved
	if approved && !stage.ApprovedSeen && stage.VerifiedRevision == stage.Revision && !m.last(i) {
		stage.ApprovedRevision = stage.Revision
	}
	stage.ApprovedSeen = approved
}

// advance takes a stage as far as it can go with the revision that it has.
func (m *machine) advance(i int) standing {
	stage := &m.Status.Stages[i]
	if at, healthy := m.deploy(i); !healthy {
		m.keepChecks(i)
		return at
	}
	if stage.DeployedAt == nil {
		// Status keeps whole seconds, and rounding down would shorten the delay.
		stage.DeployedAt = new(metav1.NewTime(m.Now.Add(time.Second - 1).Truncate(time.Second)))
	}
	// A stage that was put in ahead of those that all have the revision already has nothing to hold back.
	holdsBack := stage.PromotedRevision < stage.Revision &&
		slices.ContainsFunc(m.Status.Stages[i+1:], func(later configv1.StageStatus) bool { return later.Revision < stage.Revision })
	if holdsBack || (m.last(i) && !m.through(i)) {
		if at, verified := m.verify(i); !verified {
			return at
		}
	}
	if holdsBack {
		if at, open := m.gate(i); !open {
			m.keepChecks(i)
			return at
		}
	}
	if !m.last(i) {
		stage.PromotedRevision = stage.Revision
	}
	stage.ChecksProfile = ""
	return stands(configv1.StageComplete, pennantv1.SucceededReason, "%s", readyOf(m.Profiles[stage.Profile]).Message)
}

// through reports whether a stage's delay and checks are behind its revision for good.
func (m *machine) through(i int) bool {
	stage := m.Status.Stages[i]
	if m.last(i) {
		return stage.VerifiedRevision == stage.Revision && stage.ChecksProfile == ""
	}
	return stage.PromotedRevision >= stage.Revision
}

// deploy keeps the stage's profile, and reports whether the revision is healthy there.
func (m *machine) deploy(i int) (_ standing, healthy bool) {
	stage := &m.Status.Stages[i]
	profile, wanted := m.Profiles[stage.Profile], m.wanted(i)
	switch {
	case m.Taken[stage.Profile]:
		return standing{configv1.StageHalted, stalled(pennantv1.FailedReason,
			"ClusterProfile "+stage.Profile+" exists and is not this promotion's: delete it, or rename the stage")}, false
	case stage.Revision == 0:
		return stands(configv1.StagePending, pennantv1.WaitingReason, "no revision has reached it"), false
	case wanted == nil:
		return standing{configv1.StageHalted, stalled(pennantv1.FailedReason, "its revision and its profile are both missing; it takes the next revision")}, false
	case !m.keep(wanted):
		return stands(configv1.StageDeploying, pennantv1.ProgressingReason, "waiting for ClusterProfile %s", stage.Profile), false
	}

	stage.Progress = profile.Status.Progress
	at, healthy := m.judge(i, profile)
	place := "stage " + stage.Name + ": "
	if strings.HasPrefix(m.rejections[stage.Revision], place) {
		// It may have been retried.
		delete(m.rejections, stage.Revision)
	}
	if profile.Status.Rollout.Rejected != nil {
		m.rejections[stage.Revision] = assignment.Brief(place + at.message)
	} else if at.phase == configv1.StageHalted {
		m.holds[stage.Revision] = place + at.message
	}
	// A cluster that is merely on its way, as one that has just joined is, says nothing against the revision.
	failing := profile.Status.FailedClusterCount > 0 || profile.Status.Rollout.Rejected != nil
	if !healthy && failing && !m.through(i) {
		stage.DeployedAt, stage.VerifiedRevision, stage.ChecksProfile = nil, 0, ""
	}
	return at, healthy
}

func (m *machine) judge(i int, profile *configv1.ClusterProfile) (_ standing, healthy bool) {
	progress := profile.Status.Rollout
	switch {
	case progress.Rejected != nil:
		return standing{configv1.StageHalted, stalled(pennantv1.RolledBackReason, "rolled back: "+progress.Rejected.Message)}, false
	case progress.HeldWithdrawal != nil:
		return standing{configv1.StageHalted, heldWithdrawal(profile)}, false
	case !m.complete(i, profile):
		return standing{configv1.StageDeploying, verdictOf(profile)}, false
	case profile.Status.MatchedClusters == 0 && m.members[i].count > 0:
		return stands(configv1.StageDeploying, pennantv1.WaitingReason, "cluster %s is not ready", m.members[i].first), false
	}
	return standing{}, true
}

// complete reports whether a profile of a stage is ready, or is so on some clusters and has skipped the rest.
func (m *machine) complete(i int, profile *configv1.ClusterProfile) bool {
	status, progress, ready := profile.Status, profile.Status.Rollout, readyOf(profile)
	if ready.Status == metav1.ConditionTrue {
		return true
	}
	// A paused cluster can count as both ready and skipped, and must not stand in for an unhealthy one.
	excused := status.FailedClusterCount+m.members[i].paused <= progress.Skipped && ready.Reason != pennantv1.ProgressingReason
	return excused && progress.Phase == libv1.RolloutComplete && progress.Updated > 0 && progress.Skipped > 0 &&
		progress.Updating+progress.Waiting == 0 && status.ReadyClusters+progress.Skipped >= status.MatchedClusters
}

// verify reports whether the delay has passed, and the checks after it.
func (m *machine) verify(i int) (_ standing, verified bool) {
	stage, checks := &m.Status.Stages[i], checksOf(m.promotion.Spec.Stages[i])
	if checks.Delay != nil && checks.Delay.Duration > 0 {
		if end := stage.DeployedAt.Add(checks.Delay.Duration); m.Now.Before(end) {
			m.wakeAt(end)
			stage.VerifiedRevision, stage.ChecksProfile = 0, ""
			return stands(configv1.StageSoaking, pennantv1.WaitingReason, "its delay ends at %s", end.UTC().Format(time.RFC3339)), false
		}
	}
	if len(checks.PreHealthCheckDeployment)+len(checks.PostDelayHealthChecks) == 0 {
		stage.ChecksProfile = ""
	} else if v, passed := m.check(i); !passed {
		stage.VerifiedRevision = 0
		return standing{configv1.StageChecking, v}, false
	}
	stage.VerifiedRevision = stage.Revision
	return standing{}, true
}

// check runs the stage's checks in a profile that serves one attempt, so that no old result can stand for it.
func (m *machine) check(i int) (_ verdict, passed bool) {
	stage := &m.Status.Stages[i]
	attempt := digest.Of(stage.Revision, stage.DeployedAt.Unix())[:8]
	stage.ChecksProfile = names.Object(stage.Profile + "-checks-" + attempt)
	if !m.keepChecks(i) {
		return verdict{reason: pennantv1.ProgressingReason, message: "starting its checks"}, false
	}
	profile := m.Profiles[stage.ChecksProfile]
	v := verdictOf(profile)
	v.message = "its checks have not passed: " + v.message
	return v, m.complete(i, profile) && (profile.Status.MatchedClusters > 0 || m.members[i].count == 0)
}

// gate reports whether a verified revision may go on to the next stage.
func (m *machine) gate(i int) (_ standing, open bool) {
	stage, spec := &m.Status.Stages[i], m.promotion.Spec.Stages[i]
	if why := m.halt(stage.Revision); why != "" {
		return stands(configv1.StageHalted, pennantv1.WaitingReason, "stopped by %s", why), false
	}
	if manualOf(spec) != nil {
		if all, _ := approvals(m.promotion); slices.Contains(all, approval{stage.Name, stage.Revision}) {
			stage.ApprovedRevision = stage.Revision
		}
		if stage.ApprovedRevision != stage.Revision {
			return m.awaitApproval(stage), false
		}
	}
	if m.paused {
		return stands(configv1.StagePaused, pennantv1.PausedReason, "the promotion is paused"), false
	}
	if hours := windowOf(spec); hours != nil {
		// Validate has seen that it can be evaluated.
		if state, _ := window.At(*hours, m.Now); !state.Open {
			m.wakeAt(state.Opens)
			return stands(configv1.StageAwaitingWindow, pennantv1.WaitingReason, "its window opens at %s", state.Opens.Format(time.RFC3339)), false
		}
	}
	return standing{}, true
}

func (m *machine) awaitApproval(stage *configv1.StageStatus) standing {
	at := stands(configv1.StageAwaitingApproval, pennantv1.ApprovalNeededReason,
		"waiting for approval: run pennant approve clusterpromotion/%s, or set the annotation %s to %s",
		m.promotion.Name, ApproveAnnotation, Approval(m.promotion, stage.Name, stage.Revision))
	if stage.ApprovedSeen {
		at.message += " (approved: true was set before this revision was waiting, and does not count for it)"
	}
	return at
}

// observed reports whether a profile's status describes it as it is.
func observed(profile *configv1.ClusterProfile) bool {
	return rollout.Observed(profile, &profile.Status.RolloutStatus)
}
