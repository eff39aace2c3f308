package compile_test

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// stages returns the profiles app-canary and app-prod. Each selects its name as env, and deploys a ConfigMap of that name.
func stages(fields ...string) (fixture string) {
	var layout promotion.Layout
	for _, env := range []string{"canary", "prod"} {
		layout.Stages = append(layout.Stages, promotion.Place{Name: env, Profile: "app-" + env, Selector: metav1.LabelSelector{MatchLabels: map[string]string{"env": env}}})
	}
	for _, place := range layout.Stages {
		own := spec("ClusterProfile "+place.Profile, append([]string{"clusterSelector: {matchLabels: {env: " + place.Name + "}}", refs(place.Name)}, fields...)...)
		fixture += plain(place.Name) + own[:len(own)-len("}\n")] + ", metadata: {annotations: {" + promotion.StagesAnnotation + ": " + quote(layout.String()) + "}}}\n"
	}
	return fixture
}

func (w *world) bundleOf(owner string) *assignment.Bundle {
	w.t.Helper()
	at := slices.IndexFunc(w.result.Bundles, func(b *assignment.Bundle) bool { return b.Owner.Name == owner })
	if at < 0 {
		w.t.Fatalf("%s has no bundle", owner)
	}
	return w.result.Bundles[at]
}

func TestOldStageStaysUntilTheNewOneComesToApply(t *testing.T) {
	for name, tc := range map[string]struct {
		fixture string
		state   pennantv1.State
		stale   bool
		old     string
	}{
		"ready":       {state: pennantv1.StateReady, old: " (Delete)"},
		"in conflict": {state: pennantv1.StateFailed, old: " (Delete)"},
		"waiting":     {state: pennantv1.StateWaiting},
		"starting":    {state: pennantv1.StateProgressing},
		"old report":  {state: pennantv1.StateReady, stale: true},
		"a dry run":   {state: pennantv1.StateReady, fixture: profile("app-canary", "syncMode: DryRun")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, stages(), tc.fixture).expect("app-prod on edge: prod")
			w.apply(label(edge, "env: canary")).expect("app-prod on edge: prod", "app-canary on edge: canary").report(edge)
			report := w.reports[string(edge)+" "+w.bundleOf("app-canary").Key]
			if report.State = tc.state; tc.stale {
				report.Revision = "earlier"
			}
			w.expect("app-prod on edge"+tc.old+": prod", "app-canary on edge: canary")
		})
	}
}

func TestDeleteChecksRunOnlyWhereNoStageKeepsTheAddons(t *testing.T) {
	const check = "[{name: gone, featureID: Resources, version: v1, kind: Pod}]"
	for env, want := range map[string]int{"canary": 0, "none": 1} {
		w := newWorld(t, stages("preDeleteChecks: "+check, "postDeleteChecks: "+check)).compile()
		w.apply(label(edge, "env: "+env)).compile()
		if env == "canary" {
			w.report(edge).compile()
		}
		old := w.atRest().bundleOf("app-prod")
		if checks := old.Features[0].Checks; old.Tombstone == nil || len(checks.PreDelete) != want || len(checks.PostDelete) != want {
			t.Errorf("after a move to %s the tombstone is %v with the checks %+v, want %d of each", env, old.Tombstone, checks, want)
		}
	}
}

func TestDependingOnAStageMeansTheClustersOwn(t *testing.T) {
	routes := profile("routes", "clusterSelector: {matchLabels: {zone: north}}", "dependsOn: [app-canary]")
	w := newWorld(t, stages(), routes).expect("app-prod on edge: prod", "routes on edge:").atRest()
	if got := w.bundleOf("routes").DependsOn; len(got) != 1 || got[0].Key != w.bundleOf("app-prod").Key {
		t.Errorf("it depends on %+v, want app-prod", got)
	}
	newWorld(t, stages(), routes, label(edge, "env: none")).expect("routes on edge:")
}

func TestLocalPartIsHandedOverFirst(t *testing.T) {
	for behavior, mode := range map[string]string{"WithdrawPolicies": "Delete", "LeavePolicies": "Leave"} {
		both := []string{"stopMatchingBehavior: " + behavior, refs("record, deploymentType: Local", "addon")}
		w := newWorld(t, stages(), plain("record", "addon"), profile("app-canary", both...), profile("app-prod", both...))
		w.compile().report(mgmt).expect("app-prod on edge: addon", "app-prod on mgmt: record")

		const staying, coming, waiting = "app-prod on edge: addon", "app-canary on mgmt: record", "app-canary on edge: !Waiting"
		w.apply(label(edge, "env: canary")).expect(staying, "app-prod on mgmt: record", coming, waiting).report(mgmt)
		conflict := w.reports[string(mgmt)+" "+w.bundleOf("app-canary").Key]
		conflict.State, conflict.Features[0].State = pennantv1.StateFailed, pennantv1.StateFailed
		w.expect(staying, "app-prod on mgmt ("+mode+"): record", coming, waiting).atRest()
		w.report(mgmt).expect(staying, coming, "app-canary on edge: addon")
		w.report(edge).expect("app-prod on edge ("+mode+"): addon", coming, "app-canary on edge: addon")
	}
}
