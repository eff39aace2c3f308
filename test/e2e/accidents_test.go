package e2e_test

import (
	"strings"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// untilGone is a delete check that passes once ConfigMap lock, in the World's namespace, no longer exists.
const untilGone = `:
- name: unlocked
  featureID: Resources
  version: v1
  kind: ConfigMap
  namespace: $NS
  evaluateCEL: [{name: other, rule: "resource.metadata.name != 'lock'"}]
`

func TestProfileThatReturnsDuringItsWithdrawalIsDeployedAgain(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(harness.ConfigMap("lock", "x"))
		spec := asManifest(w, "app", "settings", "blue") + "postDeleteChecks" + untilGone
		profile := w.ClusterProfile("app", spec)
		w.WaitReady(profile)

		w.ClusterProfile("app", spec+"clusterSelector: {matchLabels: {name: nobody}}\n")
		w.WaitNotReady(profile, "postDeleteChecks")
		c.ExpectAbsent("ConfigMap/settings")

		w.ClusterProfile("app", spec)
		c.WaitValue("settings", "blue")
		c.Delete("ConfigMap/lock")
	})
}

func TestNamespaceOutlastsTheGatedWithdrawalOfItsContents(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	c.Apply(harness.ConfigMap("lock", "x"))
	w.Source("space", "{apiVersion: v1, kind: Namespace, metadata: {name: $NS-db}}")
	w.Source("db", "{apiVersion: v1, kind: ConfigMap, metadata: {name: data, namespace: $NS-db}}")
	space := w.ClusterProfile("space", harness.PolicyRefs("space"))
	db := w.ClusterProfile("db", harness.PolicyRefs("db")+"preDeleteChecks"+untilGone)
	w.WaitReady(space)
	w.WaitReady(db)
	deployed := c.Snapshot("Namespace/$NS-db", "ConfigMap/$NS-db/data")

	w.Hub.Delete(db, space)
	w.WaitReason(space, pennantv1.DeletingReason, "waiting for ClusterProfile $NS-db to be removed first")
	deployed.ExpectUntouched()

	c.Delete("ConfigMap/lock")
	w.Hub.WaitAbsent(db, space)
	c.WaitAbsent("Namespace/$NS-db")
}

func TestNothingIsPrunedWhileAnotherFeatureIsUnknown(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	profile := w.ClusterProfile("app", asRelease(w, "", "web", "blue"))
	w.WaitReady(profile)
	installed := c.Snapshot("Release/web", "ConfigMap/web")

	w.ClusterProfile("app", harness.PolicyRefs("moved"))
	w.WaitNotReady(profile, "ConfigMap $NS/moved does not exist")
	c.Barrier()
	installed.ExpectUntouched()

	w.Source("moved", harness.ConfigMap("other", "x"))
	c.WaitUninstalled("web")
}

func TestReleaseThatWasNeverReachedIsNotUninstalled(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	earlier := w.ClusterProfile("earlier", asRelease(w, "", "db", "theirs")+"stopMatchingBehavior: LeavePolicies\n")
	w.WaitReady(earlier)
	w.Hub.Delete(earlier)
	w.Hub.WaitAbsent(earlier)
	installed := c.Snapshot("Release/db", "ConfigMap/db")

	profile := w.ClusterProfile("app", asRelease(w, "", "broken", "refuse")+mirrorEntry("db", "ours"))
	w.WaitNotReady(profile, "Sideways")
	w.Hub.Delete(profile)
	w.Hub.WaitAbsent(profile)
	installed.ExpectUntouched()
	c.WaitUninstalled("broken")
}

func TestProfileNeverInheritsWhatIsOutsideItsNamespace(t *testing.T) {
	w := harness.New(t)
	w.Cluster("push", harness.Push)
	w.Source("role", "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS-role, namespace: $NS}}")
	const local = "policyRefs: [{kind: ConfigMap, namespace: $NS, name: role, deploymentType: Local}]\n"
	owner := w.ClusterProfile("owner", local)
	w.WaitReady(owner)
	w.WaitNotReady(w.Profile("tenant", local), "only in its own namespace")

	w.Hub.Delete(owner)
	w.Hub.WaitAbsent(owner, "ClusterRole/$NS-role")
}

func TestErrorsDoNotQuoteASecretThatATemplateRead(t *testing.T) {
	w := harness.New(t)
	w.Cluster("push", harness.Push)
	w.Hub.Apply("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: open-sesame}}")
	w.Source("app", strings.Replace(invalidService, "Sideways", `'{{ (getResource "Login").data.word | b64dec }}'`, 1), names.TemplateAnnotation)
	status := w.WaitNotReady(w.ClusterProfile("app", harness.PolicyRefs("app")+
		"templateResourceRefs: [{identifier: Login, resource: {apiVersion: v1, kind: Secret, namespace: $NS, name: login}}]\n"), "spec.type")
	if message := status.Ready().Message; strings.Contains(message, "sesame") {
		t.Errorf("the status says %q", message)
	}
}
