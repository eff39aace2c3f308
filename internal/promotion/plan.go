package promotion

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// checksCleanup is how long new checks wait for the last ones to be withdrawn. An offline cluster would make that for ever.
const checksCleanup = 2 * time.Minute

// wanted returns the profile of a stage, or nil if nothing tells what it deploys.
func (m *machine) wanted(i int) *configv1.ClusterProfile {
	stage := m.Status.Stages[i]
	id := ID{m.promotion.Name, stage.Revision}
	content, stored := m.Revisions[stage.Revision]
	if !stored {
		profile := m.Profiles[stage.Profile]
		if profile == nil || RevisionOf(profile) != id {
			return nil
		}
		content = contentIn(profile)
	}
	profile := stageProfile(m.promotion, m.layout, m.layout.Stages[i], content)
	profile.Annotations[RevisionAnnotation] = id.String()
	return profile
}

// keep plans what it takes for a profile to be as wanted. It reports whether it is so already, with a status to match.
func (m *machine) keep(wanted *configv1.ClusterProfile) bool {
	stored := m.Profiles[wanted.Name]
	if stored == nil {
		m.Create = append(m.Create, wanted)
		return false
	}
	if stored.DeletionTimestamp != nil {
		return false
	}
	if amended := amend(stored, wanted); !equality.Semantic.DeepEqual(amended, stored) {
		m.Update = append(m.Update, amended)
		return false
	}
	return observed(stored)
}

// keepChecks is keep for the profile of a stage's checks, if it has one.
func (m *machine) keepChecks(i int) bool {
	stage := m.Status.Stages[i]
	if stage.ChecksProfile == "" || (m.Profiles[stage.ChecksProfile] == nil && m.awaitsCleanup(stage.Profile)) {
		return false
	}
	return m.keep(checksProfile(m.promotion, stage.ChecksProfile, m.layout, i, m.Revisions[stage.Revision]))
}

// awaitsCleanup reports whether earlier checks are still deployed. New ones would inherit their finished Jobs.
func (m *machine) awaitsCleanup(stageProfile string) (waits bool) {
	for _, profile := range m.Profiles {
		switch {
		case LayoutOf(profile).Checks != stageProfile:
		case profile.DeletionTimestamp == nil:
			waits = true
		case m.Now.Before(profile.DeletionTimestamp.Add(checksCleanup)):
			m.wakeAt(profile.DeletionTimestamp.Add(checksCleanup))
			waits = true
		}
	}
	return waits
}

// retire takes away the profiles that no stage has. It returns how the first of a removed stage stands, if there is one.
func (m *machine) retire() (first *verdict) {
	for _, name := range slices.Sorted(maps.Keys(m.Profiles)) {
		profile := m.Profiles[name]
		if slices.ContainsFunc(m.Status.Stages, func(s configv1.StageStatus) bool { return s.Profile == name || s.ChecksProfile == name }) {
			continue
		}
		// A stage's profile first lets go of its clusters. Those that another stage selects are then handed over, where a deletion would empty them.
		checks := LayoutOf(profile).Checks != ""
		if profile.DeletionTimestamp == nil && (checks || m.release(profile)) {
			m.Delete = append(m.Delete, profile)
		}
		if !checks && first == nil {
			first = &verdict{reason: pennantv1.ProgressingReason, message: "withdrawing ClusterProfile " + name + ", whose stage was removed"}
			if profile.Status.Rollout.HeldWithdrawal != nil {
				first = new(heldWithdrawal(profile))
			}
		}
	}
	return first
}

// release has a profile select nothing, and reports whether it can be deleted.
func (m *machine) release(profile *configv1.ClusterProfile) bool {
	wanted := stageProfile(m.promotion, m.layout, Place{Profile: profile.Name}, contentIn(profile))
	mirror(wanted.Annotations, profile.Annotations, []string{RevisionAnnotation})
	// A profile with a rejected revision is never ready. The clusters that wait for a handover count as matched.
	status := profile.Status
	drained := status.Rollout.Rejected != nil && status.Rollout.HeldWithdrawal == nil && status.MatchedClusters == 0
	return m.keep(wanted) && (drained || meta.IsStatusConditionTrue(status.Conditions, pennantv1.ReadyCondition))
}

// members are the registered clusters of one stage, ready or not.
type members struct {
	count int
	first string
	// paused counts those that are paused, and not offline as well.
	paused int32
}

func (s *members) add(cluster *libv1.SveltosCluster) {
	if id := cluster.GetNamespace() + "/" + cluster.GetName(); s.count == 0 || id < s.first {
		s.first = id
	}
	s.count++
	if cluster.Spec.Paused && cluster.Status.Ready && cluster.Status.ConnectionStatus != libv1.ConnectionDown {
		s.paused++
	}
}

func (m *machine) countMembers() {
	stages := m.promotion.Spec.Stages
	selectors := make([]labels.Selector, len(stages))
	for i, stage := range stages {
		selectors[i] = selectorOf(stage.ClusterSelector)
	}
	m.members = make([]members, len(stages))
	shadowed := make([]members, len(stages))
	for _, cluster := range m.Clusters {
		if cluster.DeletionTimestamp != nil || cluster.Annotations[names.WithdrawAnnotation] == "true" {
			continue
		}
		counts := m.members
		for i, selector := range selectors {
			if selector.Matches(labels.Set(cluster.Labels)) {
				counts[i].add(cluster)
				counts = shadowed
			}
		}
	}
	for i, stage := range stages {
		if m.members[i].count == 0 && !selectsNothing(stage.ClusterSelector) {
			m.Status.Warnings = append(m.Status.Warnings, fmt.Sprintf("stage %s has no cluster, so it tests nothing", stage.Name))
		}
		if shadowed[i].count > 0 {
			m.Status.Warnings = append(m.Status.Warnings, fmt.Sprintf(
				"stage %s leaves out the clusters that an earlier stage selects too (%d, such as %s)", stage.Name, shadowed[i].count, shadowed[i].first))
		}
	}
}
