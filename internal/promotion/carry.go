package promotion

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// carry returns what is known of each stage of the spec, from the stored status and the promotion's profiles.
func carry(p *configv1.ClusterPromotion, profiles map[string]*configv1.ClusterProfile) []configv1.StageStatus {
	left := remembered(p, profiles)
	stages := make([]configv1.StageStatus, len(p.Spec.Stages))
	match := func(same func(configv1.Stage, configv1.StageStatus) bool) {
		for i, stage := range p.Spec.Stages {
			at := slices.IndexFunc(left, func(known configv1.StageStatus) bool { return same(stage, known) })
			if at >= 0 && stages[i].Profile == "" {
				stages[i] = *left[at].DeepCopy()
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	match(func(stage configv1.Stage, known configv1.StageStatus) bool { return stage.Name == known.Name })
	// A renamed stage keeps its profile, so that its clusters notice nothing.
	match(func(stage configv1.Stage, known configv1.StageStatus) bool {
		profile := profiles[known.Profile]
		return profile != nil && equality.Semantic.DeepEqual(profile.Spec.ClusterSelector, stage.ClusterSelector)
	})

	for i, stage := range p.Spec.Stages {
		if stages[i].Name = stage.Name; stages[i].Profile != "" {
			continue
		}
		name := names.Object(p.Name + "-" + stage.Name)
		if slices.ContainsFunc(stages, func(other configv1.StageStatus) bool { return other.Profile == name }) {
			name = names.Joined(p.Name, stage.Name)
		}
		stages[i].Profile = name
	}
	for i := range stages {
		// Status is stored before it is acted on, so it is behind a profile only if it was lost.
		if profile := profiles[stages[i].Profile]; profile != nil && RevisionOf(profile).Number > stages[i].Revision {
			enter(&stages[i], RevisionOf(profile).Number)
		}
	}
	return stages
}

// enter gives a stage a revision.
func enter(stage *configv1.StageStatus, revision int64) {
	stage.Revision, stage.DeployedAt, stage.ChecksProfile = revision, nil, ""
}

// remembered returns the stored stages, or what the profiles tell of them after a restore that left status out.
func remembered(p *configv1.ClusterPromotion, profiles map[string]*configv1.ClusterProfile) []configv1.StageStatus {
	known := slices.Clone(p.Status.Stages)
	if len(known) > 0 {
		return known
	}
	for _, name := range slices.Sorted(maps.Keys(profiles)) {
		if stage := LayoutOf(profiles[name]).StageOf(name); stage != "" {
			known = append(known, configv1.StageStatus{Name: stage, Profile: name})
		}
	}
	return known
}
