package compile_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

const grantedOnEdge = "shop on edge: ServiceAccount/fleet--shop"

func withUID(id, uid string) string { return set(id, "metadata: {uid: "+uid+"}") }

func (w *world) remove(id string) *world { return w.apply(id + ": null") }

func TestATenantThatTakesAFreeNameGetsNothingOfItsFormerOwner(t *testing.T) {
	const id = "ClusterProfile app"
	for former, fixture := range map[string]string{
		"an administrator": "",
		"another tenant":   set(id, "metadata: {labels: {projectsveltos.io/serviceaccount-namespace: fleet, projectsveltos.io/serviceaccount-name: lab}}"),
	} {
		for _, last := range []string{"", set(id, deleting)} {
			for _, newcomer := range []string{
				profile("app"), profile("app", onProd), set(id, deleting),
				annotate(id, "pennant.dev/remove-crds", "'true'"), annotate(id, "profile.projectsveltos.io/paused", "'true'"),
			} {
				w := newWorld(t, plain("a"), roleRequest("shop", onProd), roleRequest("lab", onProd, "serviceAccountName: lab"),
					profile("app", onProd, refs("a"), "stopMatchingBehavior: LeavePolicies"), withUID(id, "first"), fixture)
				left := w.compile().apply(last).compile().remove(id).compile().bundle("app", edge)
				w.apply(newcomer).apply(ofTenant(id)).apply(withUID(id, "second")).compile().atRest()
				if diff := cmp.Diff(left, w.bundle("app", edge)); diff != "" {
					t.Errorf("what %s left is changed by %s%s", former, newcomer, diff)
				}
				w.apply(profile("app", onProd)).apply(set(id, "metadata: {deletionTimestamp: null}")).compile().says("Stalled: what an earlier owner of this name")
			}
		}
	}
}

func TestATenantsTriggerGetsNothingOfAFormerOwnerEither(t *testing.T) {
	const id = "EventTrigger react"
	w := newWorld(t, plain("a"), trigger(refs("a")), withUID(id, "first"), roleRequest("shop", onProd)).observe("services", service("a"))
	w.compile().apply(withUID(id, "second")).apply(ofTenant(id)).apply(ofTenant("EventSource services"))
	w.expect("react on edge (orphaned): a", grantedOnEdge).says("an earlier owner of this name")
}

func TestBundlesPassToARelabelledARestoredOrAnAdministratorsProfile(t *testing.T) {
	const id = "ClusterProfile app"
	w := newWorld(t, plain("a"), roleRequest("shop", onProd), profile("app", onProd, refs("a")), withUID(id, "first")).compile()
	// The administrator's is restored, and then given to the tenant.
	w.apply(withUID(id, "second")).compile().apply(ofTenant(id)).expect("app on edge: a", grantedOnEdge).silent().actsAs("app", edge, shopOnEdge)

	revision := w.bundle("app", edge).Revision
	if w.apply(withUID(id, "third")).compile().silent().bundle("app", edge).Revision != revision {
		t.Error("a restore changes the revision")
	}
	w.remove(id).compile().apply(profile("app")).apply(withUID(id, "fourth")).expect("app on edge (Delete): a", grantedOnEdge)
}

func TestATenantsReleaseDoesNotStandInWithAnAdministratorsRights(t *testing.T) {
	const id = "ClusterProfile app"
	w := newWorld(t, hubRepository, plain("a"), holding("in", stream(helmRelease("web", fromRepository, toOther))), profile("app", onProd, refs(onHub)),
		builtin, ofTenant(id), roleRequest("shop", "clusterSelector: {matchLabels: {env: test}}")).compile().actsAs("app", other, shopOnEdge)
	w.apply(set(id, "metadata: {labels: null}")).apply(profile("app", refs("absent, deploymentType: Local"))).compile()
	if f := w.bundle("app", other).Features[0]; !f.Incomplete || len(f.Units) > 0 {
		t.Errorf("as %q it is told %+v", f.Policy.User, f)
	}
}

func TestATenantsOrphanKeepsOnlyItsOwnPrerequisites(t *testing.T) {
	w := newWorld(t, roleRequest("shop", onProd), profile("app", onProd, "dependsOn: [own, legacy]"), profile("own"), profile("legacy", onProd),
		ofTenant("ClusterProfile app"), ofTenant("ClusterProfile own")).compile()
	w.remove("ClusterProfile app").apply(profile("legacy", "clusterSelector: null"))
	w.expect("app on edge (orphaned):", "own on edge:", "legacy on edge (Delete):", grantedOnEdge)
}

func TestAnOrphanKeepsItsPrerequisitesWhenATenantTakesItsName(t *testing.T) {
	const id = "ClusterProfile app"
	w := newWorld(t, profile("app", onProd, "dependsOn: [base]"), withUID(id, "first"), profile("base")).compile()
	w.remove(id).apply(profile("app")).apply(ofTenant(id)).apply(withUID(id, "second")).expect("app on edge (orphaned):", "base on edge:")
}
