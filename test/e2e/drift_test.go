package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const detectDrift = "syncMode: ContinuousWithDriftDetection\n"

func TestDriftIsRevertedOnlyWhileDetectionIsOn(t *testing.T) {
	eachPackaging(t, func(t *testing.T, w *harness.World, c *harness.Cluster, deploy packaging) {
		profile := w.ClusterProfile("app", detectDrift+deploy(w, "app", "settings", "wanted"))
		w.WaitReady(profile)
		c.Patch("ConfigMap/settings", "data: {value: edited}")
		c.WaitValue("settings", "wanted")
		c.Delete("ConfigMap/settings")
		c.WaitValue("settings", "wanted")
		w.Hub.WaitField("AgentReport/"+c.Key.String(), ".status.driftCorrections", "2")

		w.Hub.Patch(profile, "spec: {syncMode: Continuous}")
		w.WaitReady(profile)
		c.Patch("ConfigMap/settings", "data: {value: edited}")
		c.Barrier()
		fieldIs(t, c.API, "ConfigMap/settings", ".data.value", "edited")

		w.Hub.Patch(profile, "spec: {syncMode: ContinuousWithDriftDetection}")
		c.WaitValue("settings", "wanted")
		w.Hub.Delete(profile)
		w.Hub.WaitAbsent(profile)
		c.ExpectAbsent("ConfigMap/settings")
	})
}

func TestDriftOfLocalObjectsIsReverted(t *testing.T) {
	w := harness.New(t)
	w.Cluster("edge", harness.Pull)
	w.Source("app", harness.ConfigMap("on-hub", "wanted"))
	w.WaitReady(w.ClusterProfile("app", detectDrift+"policyRefs: [{kind: ConfigMap, name: app, deploymentType: Local}]"))
	w.Hub.Patch("ConfigMap/on-hub", "data: {value: edited}")
	w.Hub.WaitValue("on-hub", "wanted")
}

func TestDriftWhileTheAgentWasDownIsRevertedAndWatchedAgain(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	w.WaitReady(w.ClusterProfile("app", detectDrift+asManifest(w, "app", "object", "wanted")+asRelease(w, "", "release", "wanted")))
	c.StopAgent()
	c.Delete("ConfigMap/object", "ConfigMap/release")
	c.StartAgent()
	for _, name := range []string{"object", "release"} {
		c.WaitValue(name, "wanted")
		c.Patch("ConfigMap/"+name, "data: {value: edited}")
		c.WaitValue(name, "wanted")
	}
}

func TestObjectThatOptsOutOfDriftDetectionIsLeftAlone(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		ignored := func(name string) string {
			return annotated(harness.ConfigMap(name, "wanted"), names.IgnoreDriftAnnotation, "ok")
		}
		w.Source("app", ignored("free-object")+harness.ConfigMap("object", "wanted"))
		publishMirror(w, "release", "1.0.0", ignored("free-in-release"))
		w.WaitReady(w.ClusterProfile("app", detectDrift+harness.PolicyRefs("app")+"helmCharts:\n"+mirrorEntry("release", "wanted")))

		for _, name := range []string{"free-object", "free-in-release", "object", "release"} {
			c.Patch("ConfigMap/"+name, "data: {value: edited}")
		}
		c.WaitValue("object", "wanted")
		c.WaitValue("release", "wanted")
		c.Barrier()
		fieldIs(t, c.API, "ConfigMap/free-object", ".data.value", "edited")
		fieldIs(t, c.API, "ConfigMap/free-in-release", ".data.value", "edited")
	})
}

func TestAutoscaledReplicasSurviveNewImagesAndCorrections(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		const one = "  replicas: 1\n"
		publishMirror(w, "release", "1.0.0", webDeployment("charted", "web:{{ .Values.value }}")+one)
		deploy := func(tag string) string {
			w.Source("app", webDeployment("counted", "web:"+tag)+one+webDeployment("uncounted", "web:"+tag))
			return w.ClusterProfile("app", detectDrift+harness.PolicyRefs("app")+"helmCharts:\n"+mirrorEntry("release", tag)+
				"driftExclusions: [{target: {kind: Deployment}, paths: [/spec/replicas, /spec/no/such/path]}]\n")
		}
		workloads := []string{"Deployment/counted", "Deployment/uncounted", "Deployment/charted"}
		w.WaitReady(deploy("old"))
		var recordings []*harness.Recording
		for _, ref := range workloads {
			c.Patch(ref, "spec: {replicas: 4}")
			recordings = append(recordings, c.Record(ref))
		}

		profile := deploy("new")
		for _, ref := range workloads {
			c.WaitField(ref, imagePath, "web:new")
		}
		w.WaitReady(profile)
		for i, ref := range workloads {
			c.Patch(ref, "spec: {template: {spec: {containers: [{name: main, image: 'web:edited'}]}}}")
			c.WaitField(ref, imagePath, "web:new")
			if replicas := recordings[i].Values(".spec.replicas"); !slices.Equal(replicas, []string{"4"}) {
				t.Errorf("the replicas of %s were %q in turn", ref, replicas)
			}
		}
	})
}

func TestWhatControllersFillInCausesNoWrites(t *testing.T) {
	// Without rules, the webhook is never called.
	const webhook = `---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS-guard}
webhooks:
- name: guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {caBundle: "", service: {namespace: $NS, name: guard}}
`
	const webhookRef = "ValidatingWebhookConfiguration/$NS-guard"
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("app", gadgetCRD+gadget("first", 1)+webhook+webDeployment("web", "web:1")+harness.ConfigMap("canary", "wanted"))
		profile := w.ClusterProfile("app", detectDrift+harness.PolicyRefs("app"))
		w.WaitReady(profile)
		fieldIs(t, c.API, gadgetRef("first"), ".spec.colour", "grey")
		applies := gadgetApplies(t, w, c.API)

		c.Patch(webhookRef, `webhooks: [{name: guard.example.com, admissionReviewVersions: [v1], sideEffects: None,
  clientConfig: {caBundle: aW5qZWN0ZWQ=, service: {namespace: $NS, name: guard}}}]`)
		c.PatchStatus(gadgetRef("first"), "status: {phase: Running}")
		c.Annotate(gadgetRef("first"), "example.com/seen", "true")
		c.Annotate("Deployment/web", "deployment.kubernetes.io/revision", "1")
		settled := c.Snapshot(webhookRef, gadgetRef("first"), "Deployment/web")

		c.Patch("ConfigMap/canary", "data: {value: edited}")
		c.WaitValue("canary", "wanted")
		c.Barrier()
		settled.ExpectUntouched()
		fieldIs(t, c.API, webhookRef, ".webhooks[0].clientConfig.caBundle", "aW5qZWN0ZWQ=")
		if more := gadgetApplies(t, w, c.API) - applies; more > 0 {
			t.Errorf("the unchanged object was applied %d more times", more)
		}
		w.WaitReady(profile)
	})
}

func TestReloaderRestartsWorkloadsWhoseMountedDataChanges(t *testing.T) {
	mounting := func(name string) string {
		return strings.Replace(webDeployment(name, "web:1"), "spec: {containers", "spec: {volumes: [{name: data, configMap: {name: mounted}}], containers", 1)
	}
	const restartPath = `.spec.template.metadata.annotations`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(harness.ConfigMap("mounted", "one"))
		w.Source("plain", mounting("not-reloaded"))
		w.Source("app", mounting("object")+webDeployment("unrelated", "web:1"))
		publishMirror(w, "release", "1.0.0", mounting("charted"))
		w.WaitReady(w.ClusterProfile("plain", harness.PolicyRefs("plain")))
		w.WaitReady(w.ClusterProfile("app", "reloader: true\n"+harness.PolicyRefs("app")+"helmCharts:\n"+mirrorEntry("release", "x")))
		reloaded := []string{"Deployment/object", "Deployment/charted"}
		for _, ref := range reloaded {
			w.Eventually("the data of "+ref+" to be noted", func() error {
				return w.Contains(c.Field(ref, ".metadata.annotations"), "pennant.dev/mounted-data")
			})
			fieldIs(t, c.API, ref, restartPath, "")
		}
		others := c.Snapshot("Deployment/not-reloaded", "Deployment/unrelated")

		c.Apply(harness.ConfigMap("mounted", "two"))
		for _, ref := range reloaded {
			w.Eventually(ref+" to restart", func() error { return w.Contains(c.Field(ref, restartPath), "pennant.dev/reloaded-for") })
		}
		others.ExpectUntouched()
	})
}
