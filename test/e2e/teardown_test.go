package e2e_test

import (
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// deployOnBothSides puts ConfigMap on-hub in the management cluster, and on-target in the World's.
func deployOnBothSides(w *harness.World) (profile string) {
	w.Source("local", harness.ConfigMap("on-hub", "x"))
	w.Source("remote", harness.ConfigMap("on-target", "x"))
	profile = w.ClusterProfile("app", `policyRefs:
- {kind: ConfigMap, namespace: $NS, name: local, deploymentType: Local}
- {kind: ConfigMap, namespace: $NS, name: remote}
`)
	w.WaitReady(profile)
	w.Hub.WaitPresent("ConfigMap/on-hub")
	return profile
}

func TestSilentClusterThatIsDeletedHoldsNothingUp(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		profile := deployOnBothSides(w)
		c.Link.Cut()
		w.Hub.Delete(c.Ref, profile)
		w.Hub.WaitAbsent(c.Ref, profile, "ConfigMap/on-hub", "Secret/"+names.Assignment(c.Key.Name), "AgentReport/"+c.Key.Name)
	}, harness.Proxied)
}

func TestDeletionWaitsForAnOfflineClusterAndSaysSo(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		profile := deployOnBothSides(w)
		remote := c.Snapshot("ConfigMap/on-target")
		c.Link.Cut()
		w.Hub.Delete(profile)
		w.Hub.WaitAbsent("ConfigMap/on-hub")
		w.WaitReason(profile, pennantv1.DeletingReason, c.Key.String())
		remote.ExpectUntouched()

		c.Link.Restore()
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent("ConfigMap/on-target")
	}, harness.Proxied)
}

func TestNewClusterUnderAnOldNameGetsEverythingAfresh(t *testing.T) {
	t.Parallel()
	// Each mode has an API server of its own, so the newcomer's is empty.
	for before, after := range map[harness.Mode]harness.Mode{harness.Push: harness.Pull, harness.Pull: harness.Push} {
		t.Run(string(before+" then "+after), func(t *testing.T) {
			w := harness.New(t)
			old := w.Cluster("prod", before)
			namesake := w.Cluster("prod", before, harness.InNamespace("$NS-b"), harness.Proxied)
			w.Source("app", harness.ConfigMap("for-{{ .Cluster.metadata.namespace }}", "x"), names.TemplateAnnotation)
			profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
			w.WaitProgress(profile, "2/2")
			deployed := namesake.Snapshot("ConfigMap/for-$NS-b")
			assigned := w.Hub.Snapshot("Secret/$NS-b/" + names.Assignment("prod"))

			namesake.Link.Cut()
			w.Hub.Delete(old.Ref)
			w.Hub.WaitAbsent(old.Ref)
			namesake.Link.Restore()

			newcomer := w.Cluster("prod", after)
			newcomer.WaitValue("for-$NS", "x")
			w.WaitProgress(profile, "2/2")
			deployed.ExpectUntouched()
			assigned.ExpectUntouched()
		})
	}
}

func TestDependentIsFullyRemovedBeforeItsPrerequisite(t *testing.T) {
	t.Parallel()
	asGadget := func(w *harness.World, source, name, _ string) string {
		w.Source(source, gadget(name, 1))
		return harness.PolicyRefs(source)
	}
	for name, test := range map[string]struct {
		deploy packaging
		object string
	}{
		"custom resource": {asGadget, gadgetRef("app")},
		"built-in kind":   {asManifest, "ConfigMap/app"},
		"release":         {asRelease, "ConfigMap/app"},
	} {
		t.Run(name, func(t *testing.T) {
			harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
				w.Source("operator", gadgetCRD+harness.ConfigMap("controller", "x"))
				operator := w.ClusterProfile("operator", harness.PolicyRefs("operator"))
				app := w.ClusterProfile("app", "dependsOn: [$NS-operator]\n"+test.deploy(w, "app", "app", "x"))
				w.WaitReady(app)
				// Only the operator could clear this finalizer, so it has to stay until then.
				c.Patch(test.object, "metadata: {finalizers: [example.com/operator]}")
				running := c.Snapshot("ConfigMap/controller")

				w.Hub.Delete(operator, app)
				c.Wait(test.object, beingDeleted)
				c.Barrier()
				running.ExpectUntouched()
				w.Must(beingDeleted(w.Hub.Get(operator)))
				w.WaitReason(operator, pennantv1.DeletingReason, "$NS-app")

				c.Patch(test.object, "metadata: {finalizers: null}")
				w.Hub.WaitAbsent(app, operator)
				c.ExpectAbsent("ConfigMap/controller")
				c.WaitAbsent(gadgetCRDRef)
			})
		})
	}
}

func TestDependencyCycleIsNamedAndCanBeDeleted(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		egg := w.ClusterProfile("egg", asManifest(w, "egg", "egg", "x"))
		hen := w.ClusterProfile("hen", "dependsOn: [$NS-egg]\n"+asManifest(w, "hen", "hen", "x"))
		w.WaitReady(hen)
		deployed := c.Snapshot("ConfigMap/egg", "ConfigMap/hen")

		w.Hub.Patch(egg, "spec: {dependsOn: [$NS-hen]}")
		for _, profile := range []string{egg, hen} {
			w.WaitNotReady(profile, "cycle", "$NS-egg", "$NS-hen")
		}
		deployed.ExpectUntouched()

		w.Hub.Delete(egg, hen)
		w.Hub.WaitAbsent(egg, hen)
		c.ExpectAbsent("ConfigMap/egg", "ConfigMap/hen")
	})
}
