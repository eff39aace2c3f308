package promotion

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Content is what a revision takes from its promotion. The rest of it is its sources.
type Content struct {
	Spec configv1.PromotedSpec `json:"spec"`
	// HelmEngine is the annotation, which changes what is deployed as much as any field does.
	HelmEngine string `json:"helmEngine,omitempty"`
}

// ContentOf returns what the promotion asks for now.
func ContentOf(p *configv1.ClusterPromotion) Content {
	return Content{Spec: p.Spec.ProfileSpec, HelmEngine: p.Annotations[names.HelmEngineAnnotation]}
}

// policyAnnotations reach all stages at once.
func policyAnnotations() []string {
	return []string{
		names.RollbackAfterAnnotation, names.PauseRolloutAnnotation, names.GuardCountAnnotation, names.GuardPercentAnnotation,
		names.RemoveCRDsAnnotation, names.PausedAnnotation,
	}
}

func tenantLabels() []string { return []string{names.TenantNameLabel, names.TenantNamespaceLabel} }

// StageProfiles returns each stage's profile as it is once the promotion's
// present spec has reached it. They name no revision, so they read their sources as they are.
func StageProfiles(p *configv1.ClusterPromotion) []*configv1.ClusterProfile {
	layout := newLayout(p, carry(p, nil))
	profiles := make([]*configv1.ClusterProfile, len(layout.Stages))
	for i, place := range layout.Stages {
		profiles[i] = stageProfile(p, layout, place, ContentOf(p))
	}
	return profiles
}

func newProfile(p *configv1.ClusterPromotion, name string, layout Layout, content Content) *configv1.ClusterProfile {
	profile := &configv1.ClusterProfile{
		TypeMeta: metav1.TypeMeta{APIVersion: configv1.GroupVersion.String(), Kind: configv1.ClusterProfileKind},
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Labels:      map[string]string{NameLabel: names.LabelValue(p.Name)},
			Annotations: map[string]string{StagesAnnotation: layout.String()},
		},
	}
	mirror(profile.Labels, p.Labels, tenantLabels())
	if content.HelmEngine != "" {
		profile.Annotations[names.HelmEngineAnnotation] = content.HelmEngine
	}
	spec := content.Spec.DeepCopy()
	profile.Spec = configv1.ProfileSpec{ContinueOnError: spec.ContinueOnError, MaxConsecutiveFailures: spec.MaxConsecutiveFailures, AddonSpec: spec.AddonSpec}
	return profile
}

func stageProfile(p *configv1.ClusterPromotion, layout Layout, place Place, content Content) *configv1.ClusterProfile {
	profile := newProfile(p, place.Profile, layout, content)
	profile.Spec.ClusterSelector = *place.Selector.DeepCopy()
	mirror(profile.Annotations, p.Annotations, policyAnnotations())
	return profile
}

// checksProfile deploys a stage's preHealthCheckDeployment, and is ready once its postDelayHealthChecks pass.
func checksProfile(p *configv1.ClusterPromotion, name string, layout Layout, stage int, deployed Content) *configv1.ClusterProfile {
	checks := checksOf(p.Spec.Stages[stage])
	addons := libv1.AddonSpec{
		PolicyRefs: checks.PreHealthCheckDeployment, ValidateHealths: slices.Clone(checks.PostDelayHealthChecks),
		// The API server's defaults, so that the stored profile equals this one.
		SyncMode: libv1.SyncModeContinuous, StopMatchingBehavior: libv1.WithdrawPolicies, Tier: new(libv1.DefaultTier),
	}
	for i := range addons.ValidateHealths {
		// Features progress independently, and every check has to wait for the manifests.
		addons.ValidateHealths[i].FeatureID = libv1.FeatureResources
	}
	if deployed.Spec.GetSyncMode() == libv1.SyncModeDryRun {
		addons.SyncMode = libv1.SyncModeDryRun
	}
	layout.Checks = layout.Stages[stage].Profile
	profile := newProfile(p, name, layout, Content{Spec: configv1.PromotedSpec{AddonSpec: addons}, HelmEngine: deployed.HelmEngine})
	profile.Spec.ClusterSelector = *layout.Stages[stage].Selector.DeepCopy()
	// It is meant to leave all its clusters at once.
	profile.Annotations[names.GuardPercentAnnotation] = "100"
	return profile
}

func checksOf(stage configv1.Stage) configv1.StageChecks {
	switch trigger := stage.Trigger; {
	case trigger != nil && trigger.Auto != nil:
		return trigger.Auto.StageChecks
	case trigger != nil && trigger.Manual != nil:
		return trigger.Manual.StageChecks
	}
	return configv1.StageChecks{}
}

// contentIn returns what a profile deploys.
func contentIn(profile *configv1.ClusterProfile) Content {
	spec := profile.Spec
	return Content{
		Spec:       configv1.PromotedSpec{ContinueOnError: spec.ContinueOnError, MaxConsecutiveFailures: spec.MaxConsecutiveFailures, AddonSpec: spec.AddonSpec},
		HelmEngine: profile.Annotations[names.HelmEngineAnnotation],
	}
}

// amend returns stored with what wanted says. Labels and annotations that are not the promotion's stay.
func amend(stored, wanted *configv1.ClusterProfile) *configv1.ClusterProfile {
	amended := stored.DeepCopy()
	amended.Spec, amended.Labels, amended.Annotations = wanted.Spec, map[string]string{}, map[string]string{}
	maps.Copy(amended.Labels, stored.Labels)
	maps.Copy(amended.Annotations, stored.Annotations)
	mirror(amended.Labels, wanted.Labels, tenantLabels())
	mirror(amended.Annotations, wanted.Annotations, append(policyAnnotations(), names.HelmEngineAnnotation, RevisionAnnotation, StagesAnnotation))
	return amended
}

// mirror makes two maps agree on some keys.
func mirror(to, from map[string]string, keys []string) {
	for _, key := range keys {
		if value, set := from[key]; set {
			to[key] = value
		} else {
			delete(to, key)
		}
	}
}
