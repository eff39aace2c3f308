package compile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

const (
	shopOnEdge = "system:serviceaccount:projectsveltos:fleet--shop"
	shopOnHub  = "system:serviceaccount:fleet:shop"
	roles      = "roleRefs: [{kind: ConfigMap, namespace: fleet, name: roles}]"
)

func ofTenant(id string) string {
	return set(id, "metadata: {labels: {projectsveltos.io/serviceaccount-namespace: fleet, projectsveltos.io/serviceaccount-name: shop}}")
}

// roleRequest is for the tenant of ofTenant, unless fields say otherwise.
func roleRequest(name string, fields ...string) string {
	return spec("RoleRequest "+name, append([]string{"serviceAccountNamespace: fleet", "serviceAccountName: shop"}, fields...)...)
}

func (w *world) bundle(owner string, executor assignment.Cluster) *assignment.Bundle {
	w.t.Helper()
	at := slices.IndexFunc(w.result.Bundles, func(b *assignment.Bundle) bool { return b.Owner.Name == owner && b.Executor == executor })
	if at < 0 {
		w.t.Fatalf("%s has no bundle on %s; messages:\n%s", owner, executor, w.messages())
	}
	return w.result.Bundles[at]
}

func (w *world) actsAs(owner string, executor assignment.Cluster, user string) *world {
	w.t.Helper()
	for _, f := range w.bundle(owner, executor).Features {
		if f.Policy.User != user {
			w.t.Errorf("%s acts on %s as %q, want %q", owner, executor, f.Policy.User, user)
		}
	}
	return w
}

func (w *world) kinds(owner string, want string) {
	w.t.Helper()
	var kinds []string
	for _, u := range w.bundle(owner, w.origin).Features[0].Units {
		for _, item := range w.itemsOf(u) {
			kinds = append(kinds, item.Kind)
		}
	}
	if got := strings.Join(kinds, " "); got != want {
		w.t.Errorf("%s deploys %q, want %q", owner, got, want)
	}
}

func TestRoleRequestsShareAnAccountAndRoles(t *testing.T) {
	const rbac = "{apiVersion: rbac.authorization.k8s.io/v1, "
	w := newWorld(t, holding("roles", stream(rbac+"kind: Role, metadata: {namespace: apps, name: edit}}", rbac+"kind: ClusterRole, metadata: {name: view}}")),
		roleRequest("a", onProd, roles), roleRequest("b", onProd, roles), roleRequest("c", onProd, roles, "serviceAccountName: lab"))
	w.compile().silent().atRest().actsAs("a", edge, "")
	w.kinds("a", "ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding")
	w.kinds("b", "RoleBinding ClusterRoleBinding")
	w.kinds("c", "ServiceAccount RoleBinding ClusterRoleBinding")
	if b := w.bundle("b", edge); b.Grants != shopOnEdge || len(b.DependsOn) > 0 {
		t.Errorf("b grants %q and depends on %v", b.Grants, b.DependsOn)
	}

	w.apply(set("RoleRequest a", deleting)).compile().kinds("b", "ServiceAccount Role RoleBinding ClusterRole ClusterRoleBinding")
	w.apply(holding("roles", configMap("x"))).compile().says("ConfigMap fleet/roles, key main.yaml: ConfigMap x is neither a Role nor a ClusterRole")
}

func role(name string) string {
	return stream("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " + name + "}}")
}

func TestAFaultySourceHoldsUpNoOtherRights(t *testing.T) {
	const extraFirst = "roleRefs: [{kind: ConfigMap, namespace: fleet, name: extra}, {kind: ConfigMap, namespace: fleet, name: roles}]"
	for _, fault := range []string{"ConfigMap fleet/extra: null", holding("extra", quote("[")), holding("extra", configMap("x"))} {
		w := newWorld(t, holding("roles", role("wide")), holding("extra", role("extra")),
			roleRequest("a", onProd, extraFirst), roleRequest("b", onProd, roles, "serviceAccountName: lab")).compile().silent()
		w.apply(fault).apply(holding("roles", role("narrow"))).compile().says("ConfigMap fleet/extra").atRest()
		a, b := w.describe(w.bundle("a", edge)), w.describe(w.bundle("b", edge))
		if !strings.Contains(a, "ServiceAccount/fleet--shop ClusterRole/narrow") || !strings.HasSuffix(a, " ?extra") || !w.bundle("a", edge).Features[0].Incomplete {
			t.Errorf("with %s the provider is %q", fault, a)
		}
		if !strings.Contains(b, "narrow") || len(w.bundle("b", edge).DependsOn) > 0 {
			t.Errorf("with %s the other is %q, after %v", fault, b, w.bundle("b", edge).DependsOn)
		}
	}
}

func TestOnTheManagementClusterRolesAreBoundToTheTenantItself(t *testing.T) {
	w := newWorld(t, holding("roles", role("view")), roleRequest("shop", "clusterSelector: {matchLabels: {type: mgmt}}", roles))
	w.origin = mgmt
	w.compile().silent().atRest().actsAs("shop", mgmt, "").kinds("shop", "ClusterRole ClusterRoleBinding")
	w.has(mgmt, nameOf(w.itemsOf(w.units(mgmt)[0])[1]), "subjects: [{kind: ServiceAccount, namespace: fleet, name: shop}]")
	if grants := w.bundle("shop", mgmt).Grants; grants != shopOnHub {
		t.Errorf("it grants %q", grants)
	}
}

func TestFaultyTenantSpecsAreRefused(t *testing.T) {
	for says, fixture := range map[string]string{
		"stands for no tenant":           roleRequest("a", onProd, "serviceAccountName: kubernetes-admin"),
		"is not the name of a namespace": roleRequest("a", onProd, "serviceAccountNamespace: ''"),
		"cannot be a tenant's own":       roleRequest("a", onProd) + "---\n" + ofTenant("RoleRequest a"),
		"cannot have generators":         trigger("configMapGenerator: [{name: a, nameFormat: b}]") + "---\n" + ofTenant("EventTrigger react"),
		"cannot have messagingMatchCriteria": trigger() + "---\n" + spec("EventSource services", "messagingMatchCriteria: [{}]") +
			"---\n" + ofTenant("EventSource services"),
	} {
		if w := newWorld(t, strings.Split(fixture, "---\n")...).expect().says(says); len(w.result.Watches) > 0 {
			t.Errorf("%s: it watches %v", says, w.result.Watches)
		}
	}
}

func TestATenantStandsStillWithoutARoleRequest(t *testing.T) {
	const ungranted = "no RoleRequest gives tenant fleet/shop rights in cluster fleet/edge"
	w := newWorld(t, plain("a", "b"), profile("app", onProd, refs("a")), ofTenant("ClusterProfile app"),
		roleRequest("elsewhere", "clusterSelector: {matchLabels: {env: test}}"))
	w.expect().says("Stalled: " + ungranted)
	w.apply(roleRequest("shop", onProd)).expect("app on edge: a", "shop on edge: ServiceAccount/fleet--shop").silent().actsAs("app", edge, shopOnEdge)

	w.apply(set("RoleRequest shop", deleting)).apply(profile("app", "policyRefs: []"))
	w.expect("app on edge: a !Stalled", "shop on edge (Delete): ServiceAccount/fleet--shop").says(ungranted).atRest()
}

func TestHeldContentKeepsTheRightsOfItsAuthor(t *testing.T) {
	const checks = "preDeleteChecks: [{name: c, featureID: Resources, version: v1, kind: Pod}]"
	w := newWorld(t, plain("a"), holding("broken", quote("[")), roleRequest("shop", onProd), profile("app", onProd, refs("a")), ofTenant("ClusterProfile app"))
	w.compile().apply(profile("app", refs("broken"))).apply(set("ClusterProfile app", "metadata: {labels: null}")).compile().actsAs("app", edge, shopOnEdge)

	w.apply(profile("app", refs("a"))).compile().actsAs("app", edge, "")
	w.apply(ofTenant("ClusterProfile app")).apply(profile("app", checks)).apply(set("ClusterProfile app", deleting)).compile()
	if check := w.bundle("app", edge).Features[0].Checks.PreDelete[0]; check.User != shopOnEdge || !check.Guarded {
		t.Errorf("the tenant's check of an administrator's content is %+v", check)
	}
}

func TestMalformedLabelsGiveNoAdministratorsRights(t *testing.T) {
	w := newWorld(t, plain("a"), roleRequest("shop", onProd), profile("admins"), profile("app", onProd, refs("a")), ofTenant("ClusterProfile app")).compile()
	w.apply(set("ClusterProfile app", "metadata: {labels: {projectsveltos.io/serviceaccount-name: SHOP}}"))
	w.apply(profile("app", "dependsOn: [admins]", "preDeleteChecks: [{name: c, featureID: Resources, version: v1, kind: Pod}]"))
	w.expect("app on edge: a", "shop on edge: ServiceAccount/fleet--shop").says("name no tenant")
	if checks := w.apply(set("ClusterProfile app", deleting)).compile().bundle("app", edge).Features[0].Checks; !checks.Empty() {
		t.Errorf("its withdrawal runs %+v", checks)
	}
}

func TestATenantsLocalWorkAndRedirectedReleases(t *testing.T) {
	w := newWorld(t, hubRepository, holding("in", stream(helmRelease("web", fromRepository, toOther))),
		profile("app", onProd, refs(onHub)), builtin, ofTenant("ClusterProfile app"))
	w.expect("app on edge: !Stalled").says("no RoleRequest gives tenant fleet/shop rights in cluster fleet/other")
	w.apply(roleRequest("shop", "clusterSelector: {matchLabels: {env: test}}")).compile().actsAs("app", mgmt, shopOnHub).actsAs("app", other, shopOnEdge)
}

func TestATenantsLocalTemplatesSeeNoForeignCluster(t *testing.T) {
	w := newWorld(t, plain("in"), profile("app", onProd, refs(onHub+", namespace: fleet")), ofTenant("ClusterProfile app"),
		set("SveltosCluster team/edge", "metadata: {labels: {env: prod}}", "status: {ready: true}"))
	w.origin = "team/edge"
	w.expect().says("no RoleRequest gives tenant fleet/shop rights in cluster team/edge")
}

func TestATenantDoesNotBringAnothersProfile(t *testing.T) {
	w := newWorld(t, roleRequest("shop", onProd), profile("app", onProd, "dependsOn: [own, admins]"), profile("own"), profile("admins"),
		ofTenant("ClusterProfile app"), ofTenant("ClusterProfile own"))
	w.expect("app on edge:", "own on edge:", "shop on edge: ServiceAccount/fleet--shop")
}

func TestATenantsTriggerSeesOnlyWhatTheTenantObserved(t *testing.T) {
	w := newWorld(t, plain("a"), trigger(perEvent, refs("a")), roleRequest("shop", onProd), ofTenant("EventTrigger react"))
	const granted = "shop on edge: ServiceAccount/fleet--shop"
	w.observe("services", service("seen-by-the-agent")).expect(granted).says("only an EventSource with the same tenant labels")
	w.apply(ofTenant("EventSource services")).expect(granted).says("waiting for cluster fleet/edge to report")
	if user := w.result.Watches["services"].User; user != shopOnEdge {
		t.Errorf("it is observed as %q", user)
	}
	if w.apply(set("RoleRequest shop", deleting)).compile().says("no RoleRequest"); len(w.result.Watches) > 0 {
		t.Errorf("it still watches %v", w.result.Watches)
	}
}

func TestALeavingClusterIsNoDestination(t *testing.T) {
	for _, destination := range []string{"destinationCluster: {name: other}", "destinationClusterSelector: {matchLabels: {env: test}}"} {
		w := newWorld(t, plain("a"), trigger(refs("a"), destination)).observe("services", service("a"), service("b")).expect("react on other: a")
		if matches := w.result.Outcomes[refOf("EventTrigger react")].Matches; matches != 2 {
			t.Errorf("%d matches are counted", matches)
		}
		w.apply(annotate("SveltosCluster fleet/other", "pennant.dev/withdraw", "'true'")).expect("react on other (Delete): a").silent()
	}
}
