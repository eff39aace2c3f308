package promotion_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

const (
	manual  = ":{manual: {}}"
	delayed = ":{auto: {delay: 10m}}"
	checked = ":{auto: {delay: 1m, postDelayHealthChecks: [{name: smoke, featureID: Helm, kind: Job}]}}"
)

func TestRevisionPassesTheStagesInOrder(t *testing.T) {
	f := newFleet(t, "dev", "qa", "prod")
	f.step()
	f.expect("dev=1 Deploying, qa=0 Pending, prod=0 Pending")
	f.report("app-dev", healthy)
	f.expect("dev=1 Complete, qa=1 Deploying, prod=0 Pending")
	f.heal()
	f.expectReady("Succeeded", "revision 1")

	f.revise()
	f.step()
	f.expect("dev=2 Deploying, qa=1 Complete, prod=1 Complete")
	f.report("app-dev", healthy)
	f.revise()
	f.step()
	f.expect("dev=3 Deploying, qa=2 Deploying, prod=1 Complete")
	f.report("app-qa", healthy)
	f.expect("dev=3 Deploying, qa=2 Complete, prod=2 Deploying")
	f.expectHistory(libv1.RolloutComplete, libv1.RolloutProgressing, libv1.RolloutProgressing)
	f.revise()
	f.heal()
	f.expectHistory(libv1.RolloutComplete, libv1.RolloutComplete, libv1.RolloutSuperseded, libv1.RolloutComplete)
}

func TestWhenAStageIsComplete(t *testing.T) {
	skipping := func(ready, matched int32, progress libv1.Rollout) func(*libv1.RolloutStatus) {
		return func(s *libv1.RolloutStatus) {
			failing(s)
			s.ReadyClusters, s.MatchedClusters, s.Rollout = ready, matched, progress
		}
	}
	for name, test := range map[string]struct {
		report func(*libv1.RolloutStatus)
		want   configv1.StagePhase
	}{
		"ready":                   {healthy, configv1.StageComplete},
		"ready, but outdated":     {func(s *libv1.RolloutStatus) { healthy(s); s.ObservedAnnotations = "old" }, configv1.StageDeploying},
		"its cluster is unready":  {func(s *libv1.RolloutStatus) { healthy(s); s.MatchedClusters = 0 }, configv1.StageDeploying},
		"one is offline":          {skipping(1, 2, libv1.Rollout{Phase: libv1.RolloutComplete, Updated: 1, Skipped: 1}), configv1.StageComplete},
		"all are offline":         {skipping(0, 2, libv1.Rollout{Phase: libv1.RolloutComplete, Skipped: 2}), configv1.StageDeploying},
		"one offline, one broken": {skipping(1, 3, libv1.Rollout{Phase: libv1.RolloutComplete, Updated: 2, Skipped: 1}), configv1.StageDeploying},
		"one offline, one behind": {skipping(1, 3, libv1.Rollout{Phase: libv1.RolloutProgressing, Updated: 1, Waiting: 1, Skipped: 1}), configv1.StageDeploying},
		"rolled back":             {rejected, configv1.StageHalted},
		"a withdrawal is held":    {func(s *libv1.RolloutStatus) { healthy(s); s.Rollout.HeldWithdrawal = &libv1.HeldWithdrawal{} }, configv1.StageHalted},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, "dev", "prod")
			f.step()
			f.report("app-dev", test.report)
			stages := f.p.Status.Stages
			if stages[0].Phase != test.want || (stages[1].Revision == 1) != (test.want == configv1.StageComplete) {
				t.Errorf("the stages are %s, want dev %s", f, test.want)
			}
		})
	}
}

func TestDelayStartsAgainAfterAFailureButNotForANewcomer(t *testing.T) {
	f := newFleet(t, "dev"+delayed, "prod")
	f.heal()
	if want := f.Now.Add(10 * time.Minute); !f.wake.Equal(want) {
		t.Errorf("it wakes at %s, want %s", f.wake, want)
	}
	f.wait(9 * time.Minute)
	f.report("app-dev", failing)
	f.expectReady("Failed", "stage dev, revision 1: it crashes")
	f.report("app-dev", healthy)
	f.wait(9 * time.Minute)
	f.expect("dev=1 Soaking, prod=0 Pending")
	f.report("app-dev", progressing)
	f.wait(time.Minute)
	f.expect("dev=1 Deploying, prod=0 Pending")
	f.report("app-dev", healthy)
	f.expect("dev=1 Complete, prod=1 Deploying")
}

func TestChecksFollowTheDelayAndRunAfreshForEachRevision(t *testing.T) {
	f := newFleet(t, "dev"+checked, "prod")
	f.heal()
	if len(f.Profiles) != 1 {
		t.Fatalf("there are %d profiles during the delay", len(f.Profiles))
	}
	f.wait(time.Minute)
	first := f.Profiles[f.p.Status.Stages[0].ChecksProfile]
	if feature := first.Spec.ValidateHealths[0].FeatureID; feature != libv1.FeatureResources {
		t.Errorf("the check waits for the feature %s", feature)
	}
	f.report(first.Name, failing)
	f.expect("dev=1 Checking, prod=0 Pending")

	f.revise()
	f.heal()
	// An offline cluster keeps the first from going.
	first.DeletionTimestamp, f.Profiles[first.Name] = new(metav1.NewTime(f.Now)), first
	f.setStatus(first.Name, healthy)
	f.wait(time.Minute)
	second := f.p.Status.Stages[0].ChecksProfile
	if f.Profiles[second] != nil {
		t.Error("the checks began while the last ones were still deployed")
	}
	f.wait(f.wake.Sub(f.Now))
	f.expect("dev=2 Checking, prod=0 Pending")
	f.report(second, healthy)
	f.expect("dev=2 Complete, prod=2 Deploying")
	if f.Profiles[second] != nil {
		t.Error("the checks stay deployed")
	}
}

func TestWindowHoldsTheNextStage(t *testing.T) {
	f := newFleet(t, "dev:{auto: {promotionWindow: {from: '0 22 * * *', to: '0 4 * * *'}}}", "prod")
	f.heal()
	f.expectReady("Waiting", "its window opens at 2026-01-05T22:00:00Z")
	f.wait(17 * time.Hour)
	f.expect("dev=1 AwaitingWindow, prod=0 Pending")
	f.wait(f.wake.Sub(f.Now))
	f.expect("dev=1 Complete, prod=1 Deploying")
}

func TestApprovalLetsThroughOnlyTheRevisionThatWaited(t *testing.T) {
	annotate := func(value string) func(*fleet) {
		return func(f *fleet) { f.p.Annotations[promotion.ApproveAnnotation] = value }
	}
	approve, withdraw := func(f *fleet) { f.setApproved(0, true) }, func(f *fleet) { f.setApproved(0, false) }
	heal, step, revise := (*fleet).heal, (*fleet).step, (*fleet).revise
	for name, test := range map[string]struct {
		events []func(*fleet)
		// want is the revision that reaches qa.
		want int64
	}{
		"none":                              {[]func(*fleet){heal}, 0},
		"approved while it waits":           {[]func(*fleet){heal, approve}, 1},
		"approved stays true in Git":        {[]func(*fleet){heal, approve, step, revise}, 1},
		"approved is true from the start":   {[]func(*fleet){approve}, 0},
		"approved while it is deployed":     {[]func(*fleet){step, approve, step}, 0},
		"approved together with a change":   {[]func(*fleet){heal, approve, revise}, 0},
		"approved false, then true again":   {[]func(*fleet){approve, heal, withdraw, step, approve}, 1},
		"by number":                         {[]func(*fleet){heal, annotate("dev=1")}, 1},
		"by number, before it is verified":  {[]func(*fleet){step, annotate("qa=3, dev=1")}, 1},
		"the number stays in Git":           {[]func(*fleet){heal, annotate("dev=1"), step, revise}, 1},
		"the number of a superseded one":    {[]func(*fleet){heal, revise, step, annotate("dev=1")}, 0},
		"the number of one that is to come": {[]func(*fleet){heal, annotate("dev=2"), revise}, 0},
		"the number, for another stage":     {[]func(*fleet){heal, annotate("qa=1")}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, "dev"+manual, "qa")
			for _, event := range test.events {
				event(f)
			}
			if f.heal(); f.p.Status.Stages[1].Revision != test.want {
				t.Errorf("the stages are %s, want qa at %d", f, test.want)
			}
		})
	}
}

func TestApprovalKeepsThoseOfOtherStages(t *testing.T) {
	p := &metav1.ObjectMeta{Annotations: map[string]string{promotion.ApproveAnnotation: "dev=1, qa=1,junk"}}
	if got := promotion.Approval(p, "dev", 2); got != "qa=1,dev=2" {
		t.Errorf("got %q", got)
	}
}

func TestRollbackStopsThatRevisionInLaterStagesToo(t *testing.T) {
	f := newFleet(t, "dev", "qa"+delayed, "prod")
	f.heal()
	f.report("app-dev", rejected)
	f.wait(time.Hour)
	f.expect("dev=1 Halted, qa=1 Halted, prod=0 Pending")
	f.expectReady("RolledBack", "stage dev, revision 1: rolled back: it crashes")
	f.expectHistory(libv1.RolloutRolledBack)

	f.revise()
	f.step()
	f.expect("dev=2 Deploying, qa=1 Halted, prod=0 Pending")
	f.expectReady("Progressing", "stage dev, revision 2")
	f.heal()
	f.wait(time.Hour)
	f.heal()
	f.expect("dev=2 Complete, qa=2 Complete, prod=2 Complete")
	f.expectHistory(libv1.RolloutRolledBack, libv1.RolloutComplete)
}

func TestRetriedRevisionGoesOn(t *testing.T) {
	f := newFleet(t, "dev", "prod")
	f.step()
	f.report("app-dev", rejected)
	f.heal()
	f.expect("dev=1 Complete, prod=1 Complete")
	f.expectHistory(libv1.RolloutComplete)
}

func TestPromotionOwnsOnlyProfilesOfItsOwnIdentity(t *testing.T) {
	identities := map[string]*metav1.ObjectMeta{"an administrator": {}}
	for _, tenant := range []string{"a", "b"} {
		identities[tenant] = &metav1.ObjectMeta{Labels: map[string]string{names.TenantNameLabel: tenant, names.TenantNamespaceLabel: "teams"}}
	}
	for ours, p := range identities {
		for theirs, profile := range identities {
			if got := promotion.Foreign(p, profile); got != (ours != theirs) {
				t.Errorf("a profile of %s is foreign to a promotion of %s: %t", theirs, ours, got)
			}
		}
	}
}

func TestOnlyAPromotionsOwnProfilePinsItsRevision(t *testing.T) {
	for label, want := range map[string]promotion.ID{"app": {Promotion: "app", Number: 7}, "other": {}, "": {}} {
		profile := &metav1.ObjectMeta{Labels: map[string]string{promotion.NameLabel: label}, Annotations: map[string]string{promotion.RevisionAnnotation: "app/7"}}
		if got := promotion.PinnedBy(profile); got != want {
			t.Errorf("with the label %q it pins %v, want %v", label, got, want)
		}
	}
}

func TestPausedPromotionGivesNoStageARevision(t *testing.T) {
	f := newFleet(t, "dev", "prod")
	f.step()
	f.p.Annotations[names.PauseRolloutAnnotation] = "true"
	f.revise()
	f.heal()
	f.expect("dev=1 Paused, prod=0 Pending")
	f.expectReady("Paused", "revision 2")
	delete(f.p.Annotations, names.PauseRolloutAnnotation)
	f.heal()
	f.expect("dev=2 Complete, prod=2 Complete")
}

func TestStagesCanBeEdited(t *testing.T) {
	for name, test := range map[string]struct {
		edit     func(*fleet)
		want     string
		profiles int
	}{
		"appended":        {func(f *fleet) { f.p.Spec.Stages = stagesOf(t, "dev"+manual, "prod", "edge") }, "dev=2 AwaitingApproval, prod=1 Complete, edge=1 Complete", 3},
		"behind gate":     {func(f *fleet) { f.p.Spec.Stages = stagesOf(t, "dev"+manual, "prod"+manual, "edge") }, "dev=2 AwaitingApproval, prod=1 AwaitingApproval, edge=0 Pending", 2},
		"inserted":        {func(f *fleet) { f.p.Spec.Stages = stagesOf(t, "dev"+manual, "qa"+manual, "prod") }, "dev=2 AwaitingApproval, qa=1 Complete, prod=1 Complete", 3},
		"removed":         {func(f *fleet) { f.p.Spec.Stages = stagesOf(t, "dev"+manual) }, "dev=2 Complete", 1},
		"renamed":         {func(f *fleet) { f.p.Spec.Stages[1].Name = "live" }, "dev=2 AwaitingApproval, live=1 Complete", 2},
		"status lost":     {func(f *fleet) { f.p.Status = configv1.ClusterPromotionStatus{} }, "dev=2 AwaitingApproval, prod=1 Complete", 2},
		"profile deleted": {func(f *fleet) { delete(f.Profiles, "app-prod") }, "dev=2 AwaitingApproval, prod=1 Complete", 2},
		"revision lost":   {func(f *fleet) { delete(f.Revisions, 1) }, "dev=2 AwaitingApproval, prod=1 Complete", 2},
		"renamed, and its name reused": {func(f *fleet) {
			f.p.Spec.Stages[1].Name = "live"
			f.step()
			f.p.Spec.Stages = append(f.p.Spec.Stages, stagesOf(t, "prod")...)
		}, "dev=2 AwaitingApproval, live=1 Complete, prod=1 Complete", 3},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, "dev"+manual, "prod")
			f.p.Annotations[promotion.ApproveAnnotation] = "dev=1"
			f.heal()
			f.revise()
			f.heal()
			test.edit(f)
			f.heal()
			f.expect(test.want)
			if len(f.Profiles) != test.profiles {
				t.Errorf("there are %d profiles, want %d", len(f.Profiles), test.profiles)
			}
			if prod := f.Profiles["app-prod"]; name != "removed" && prod.Spec.ExtraLabels["revision"] != "1" {
				t.Errorf("app-prod deploys %v", prod.Spec.ExtraLabels)
			}
		})
	}
}

func TestEmptyStageWarnsAndKeepsItsGate(t *testing.T) {
	f := newFleet(t, "dev"+manual, "prod")
	f.Clusters = f.Clusters[1:]
	f.step()
	f.report("app-dev", func(s *libv1.RolloutStatus) { healthy(s); s.MatchedClusters = 0 })
	f.expect("dev=1 AwaitingApproval, prod=0 Pending")
	if got := strings.Join(f.p.Status.Warnings, "; "); got != "stage dev has no cluster, so it tests nothing" {
		t.Errorf("the warnings are %q", got)
	}
}

func TestAnotherProfileOfTheSameNameIsLeftAlone(t *testing.T) {
	f := newFleet(t, "dev")
	f.Taken = map[string]bool{"app-dev": true}
	f.step()
	f.expectReady("Failed", "ClusterProfile app-dev exists")
	if len(f.Profiles) > 0 {
		t.Error("a profile was written")
	}
}

func TestPolicyReachesEveryStageAndPeoplesAnnotationsStay(t *testing.T) {
	f := newFleet(t, "dev"+manual, "prod")
	f.p.Annotations[promotion.ApproveAnnotation], f.p.Annotations[names.GuardCountAnnotation] = "dev=1", "3"
	f.heal()
	f.Profiles["app-prod"].Annotations[names.UndoAnnotation] = "4"
	f.p.Labels = map[string]string{names.TenantNameLabel: "team", "unrelated": "x"}
	f.p.Annotations = map[string]string{names.RollbackAfterAnnotation: "5m", names.HelmEngineAnnotation: "flux"}
	f.revise()
	f.step()
	prod := f.Profiles["app-prod"]
	for key, want := range map[string]string{names.UndoAnnotation: "4", names.RollbackAfterAnnotation: "5m", names.GuardCountAnnotation: "", names.HelmEngineAnnotation: ""} {
		if got := prod.Annotations[key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if prod.Labels[names.TenantNameLabel] != "team" || prod.Labels["unrelated"] != "" || f.Profiles["app-dev"].Annotations[names.HelmEngineAnnotation] != "flux" {
		t.Errorf("prod has the labels %v, and dev the annotations %v", prod.Labels, f.Profiles["app-dev"].Annotations)
	}
}

func TestFaultsAreNamedByPlace(t *testing.T) {
	for want, edit := range map[string]func(*configv1.ClusterPromotion){
		"spec.stages is empty":                  func(p *configv1.ClusterPromotion) { p.Spec.Stages = nil },
		"spec.stages[1].name: an earlier stage": func(p *configv1.ClusterPromotion) { p.Spec.Stages[1].Name = "dev" },
		`spec.stages[0].name: "a=b"`:            func(p *configv1.ClusterPromotion) { p.Spec.Stages[0].Name = "a=b" },
		"spec.stages[1].clusterSelector":        func(p *configv1.ClusterPromotion) { p.Spec.Stages[1].ClusterSelector.MatchLabels["no key"] = "x" },
		"annotation pennant.dev/rollback-after": func(p *configv1.ClusterPromotion) { p.Annotations[names.RollbackAfterAnnotation] = "soon" },
		"[0].trigger.auto.promotionWindow.to: a": func(p *configv1.ClusterPromotion) {
			p.Spec.Stages = stagesOf(t, "dev:{auto: {promotionWindow: {from: '0 1 * * *', to: daily}}}")
		},
	} {
		f := newFleet(t, "dev", "prod")
		edit(f.p)
		if err := promotion.Validate(f.p, f.Now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
