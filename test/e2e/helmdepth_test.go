package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
)

const volumeClaim = `---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`

// leavePending adds the record that an upgrade leaves when its process is killed.
func leavePending(w *harness.World, c *harness.Cluster, release string) {
	core, err := corev1client.NewForConfig(c.Server.Config)
	w.Must(err)
	records := storage.Init(driver.NewSecrets(core.Secrets(w.Name)))
	last, err := records.Last(release)
	w.Must(err)
	record := last.(*releasev1.Release)
	record.Version++
	record.Info.Status = common.StatusPendingUpgrade
	w.Must(records.Create(record))
}

func TestReleaseLeftPendingIsUpgradedInPlace(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "db", "1.0.0", volumeClaim)
		w.WaitReady(w.ClusterProfile("db", "helmCharts:\n"+mirrorEntry("db", "one")))
		claim := c.Record("PersistentVolumeClaim/data")

		leavePending(w, c, "db")
		w.WaitReady(w.ClusterProfile("db", "helmCharts:\n"+mirrorEntry("db", "two")))
		fieldIs(t, c.API, "ConfigMap/db", ".data.value", "two")
		c.WaitRevision("db", 3)
		claim.ExpectNeverAbsent()
	})
}

func TestUpgradeInterruptedByARestartIsFinished(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	publishMirror(w, "db", "1.0.0", volumeClaim, webDeployment("db", "db:1"))
	publishMirror(w, "db", "2.0.0", volumeClaim, webDeployment("db", "db:1"), webDeployment("slow", "slow:broken"))
	deploy := func(version string) string {
		return w.ClusterProfile("db", "helmCharts:\n"+harness.HelmChart("db", version)+"  options: {wait: true}\n")
	}
	w.WaitReady(deploy("1.0.0"))
	claim, workload := c.Record("PersistentVolumeClaim/data"), c.Record("Deployment/db")

	profile := deploy("2.0.0")
	c.WaitPresent("Deployment/slow")
	c.StopAgent()
	// With no replicas to wait for, the workload becomes ready.
	c.Patch("Deployment/slow", "spec: {replicas: 0}")
	c.StartAgent()
	w.WaitReady(profile)
	c.WaitRevision("db", 3)
	fieldIs(t, c.API, "ConfigMap/db", ".data.version", "2.0.0")
	claim.ExpectNeverAbsent()
	workload.ExpectNeverAbsent()
}

func TestUpgradeThatKeepsFailingLosesNothingAndCanBeMended(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "db", "1.0.0", volumeClaim)
		publishMirror(w, "db", "2.0.0", volumeClaim)
		deploy := func(version, value string) string {
			return w.ClusterProfile("db", "helmCharts:\n"+harness.HelmChart("db", version)+
				"  values: 'value: "+value+"'\n  options: {installOptions: {recoverAfterConsecutiveFailures: 2}}\n")
		}
		w.WaitReady(deploy("1.0.0", "one"))
		claim := c.Record("PersistentVolumeClaim/data")

		awaitFeature(t, c, deploy("2.0.0", "refuse"), "Helm", failedAtLeast(3))
		// One more than maxHistory may be there while an attempt runs.
		if revisions := c.Revisions("db"); len(revisions) > 3 || revisions[0] != (harness.Revision{Number: 1, Status: "deployed"}) {
			t.Errorf("the revisions are %v", revisions)
		}

		w.WaitReady(deploy("2.0.0", "mended"))
		fieldIs(t, c.API, "ConfigMap/db", ".data.value", "mended")
		claim.ExpectNeverAbsent()
	})
}

func TestEachChangedInputOfAReleaseMakesOneRevision(t *testing.T) {
	const template = `apiVersion: v1
kind: ConfigMap
metadata: {name: shown}
data: {{ toJson .Values }}
`
	const secret = `apiVersion: v1
kind: Secret
metadata: {name: values}
type: addons.projectsveltos.io/cluster-profile
stringData: {values.yaml: 'secret: %s'}
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Chart("app", "1.0.0", map[string]string{"templates/shown.yaml": template})
		w.Hub.Apply(fmt.Sprintf(secret, "old"))
		w.Hub.Annotate(c.Ref, "zone", "old")
		spec := "helmCharts:\n" + harness.HelmChart("app", "1.0.0") + `  values: |
    inline: old
    override: old
    zone: {{ .Cluster.metadata.annotations.zone }}
    account: "123456789012"
  valuesFrom:
  - {kind: Secret, name: values}
  - {kind: ConfigMap, name: 'override-{{ .Cluster.metadata.name }}', optional: true}
`
		profile := w.ClusterProfile("app", spec)
		w.WaitReady(profile)
		fieldIs(t, c.API, "ConfigMap/shown", ".data.account", "123456789012")

		changes := []struct {
			key  string
			make func()
		}{
			{"inline", func() { w.ClusterProfile("app", strings.Replace(spec, "inline: old", "inline: new", 1)) }},
			{"secret", func() { w.Hub.Apply(fmt.Sprintf(secret, "new")) }},
			{"zone", func() { w.Hub.Annotate(c.Ref, "zone", "new") }},
			{"override", func() { w.Source("override-"+c.Key.Name, "override: new") }},
			{"patched", func() {
				w.Hub.Patch(profile, "spec: {patches: [{target: {kind: ConfigMap}, patch: '[{op: add, path: /data/patched, value: new}]'}]}")
			}},
		}
		for i, change := range changes {
			change.make()
			c.WaitData("shown", change.key, "new")
			c.WaitRevision("app", i+2)
		}

		w.WaitReady(profile)
		release := c.Snapshot("Release/app")
		w.Hub.Annotate(c.Ref, "unread", "new")
		w.Hub.Label("Secret/values", "unread", "new")
		c.Barrier()
		release.ExpectUntouched()
	})
}

func TestChangedValuesMendAFailedInstall(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		w.Source("values", "value: refuse")
		profile := w.ClusterProfile("app", "helmCharts:\n"+harness.HelmChart("app", "1.0.0")+"  valuesFrom: [{kind: ConfigMap, name: values}]\n")
		w.WaitNotReady(profile, "Sideways")

		w.Source("values", "value: mended")
		w.WaitReady(profile)
		fieldIs(t, c.API, "ConfigMap/app", ".data.value", "mended")
		release := c.Snapshot("Release/app")
		c.Barrier()
		release.ExpectUntouched()
	})
}

func TestVersionPublishedLaterIsInstalledOnRequest(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		deploy := func(version string) string {
			return w.ClusterProfile("app", "helmCharts:\n"+harness.HelmChart("http", version)+fmt.Sprintf(
				"- {repositoryURL: $OCI, chartName: $NS-oci, chartVersion: %s, releaseName: oci, releaseNamespace: $NS}\n", version))
		}
		for _, version := range []string{"1.0.0", "1.1.0"} {
			publishMirror(w, "http", version)
			publishMirror(w, "oci", version)
			w.WaitReady(deploy(version))
			fieldIs(t, c.API, "ConfigMap/http", ".data.version", version)
			fieldIs(t, c.API, "ConfigMap/oci", ".data.version", version)
		}
	})
}

func TestOversizedReleaseFailsAndLeavesThePreviousOneRunning(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		w.Chart("app", "2.0.0", map[string]string{"templates/mirror.yaml": mirrorTemplate, "ballast": incompressible(1500 << 10)})
		w.WaitReady(w.ClusterProfile("app", "helmCharts:\n"+harness.HelmChart("app", "1.0.0")))
		running := c.Snapshot("ConfigMap/app", "Release/app")

		profile := w.ClusterProfile("app", "helmCharts:\n"+harness.HelmChart("app", "2.0.0"))
		w.WaitStatus(profile, func(s *harness.Status) error {
			return w.Contains(s.Condition(pennantv1.StalledCondition).Message, "too large", "1 MiB")
		})
		running.ExpectUntouched()
	})
}

func TestUninstallActionRemovesARelease(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		spec := asRelease(w, "", "app", "x")
		w.WaitReady(w.ClusterProfile("app", spec))
		w.WaitReady(w.ClusterProfile("app", spec+"  helmChartAction: Uninstall\n"))
		c.ExpectAbsent("ConfigMap/app")
		c.WaitUninstalled("app")
	})
}
