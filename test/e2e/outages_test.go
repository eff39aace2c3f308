package e2e_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func awaitAttempt(w *harness.World, proxy *harness.Proxy) {
	w.Eventually("a call to "+proxy.URL, func() error {
		if proxy.Attempts() == 0 {
			return errors.New("none was made")
		}
		return nil
	})
}

func TestLostConnectionRemovesNothingAndIsCaughtUpOn(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		deployed := deployOneOfEach(w, c)[0]
		c.Link.Cut()
		awaitAttempt(w, c.Link)
		if c.Mode == harness.Pull {
			c.RestartAgent()
		}
		w.ClusterProfile("meanwhile", asManifest(w, "meanwhile", "meanwhile", "x"))
		c.Apply(request("b", ""))

		c.Link.Restore()
		c.WaitPresent("ConfigMap/meanwhile")
		awaitAnswers(t, w, c, "for", "a", "b")
		c.Barrier()
		deployed.ExpectUntouched()
	}, harness.Proxied)
}

func TestHubRestoredWithoutItsRecordsReportsOrphansAndRemovesNothing(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	profile := w.ClusterProfile("app", asManifest(w, "app", "app", "x")+asRelease(w, "", "chart", "x"))
	w.WaitProgress(profile, "2/2")
	deployed := snapshotEach(clusters, "ConfigMap/app", "ConfigMap/chart", "Release/chart")

	w.StopHub()
	w.Hub.Patch(profile, "metadata: {finalizers: null}")
	w.Hub.Delete(profile)
	for _, c := range clusters {
		w.Hub.Delete("Secret/"+names.Assignment(c.Key.Name), "AgentReport/"+c.Key.Name)
	}
	w.StartHub()

	for n, c := range clusters {
		c.Barrier()
		c.WaitReport(func(report *pennantv1.AgentReportStatus) error {
			return w.Contains(strings.Join(report.Orphans, "\n"), "$NS-app")
		})
		deployed[n].ExpectUntouched()
	}
}

func TestWhatAFailedApplyCreatedIsRemovedAfterARestart(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	w.Source("app", harness.ConfigMap("first", "x")+invalidService)
	profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
	w.WaitNotReady(profile, "refused")
	for _, c := range clusters {
		c.WaitPresent("ConfigMap/first")
	}

	stopAll(clusters)
	w.Hub.Delete(profile)
	startAll(clusters)
	for _, c := range clusters {
		c.WaitAbsent("ConfigMap/first")
	}
	w.Hub.WaitAbsent(profile)
}

// hangApplies makes writes of the World's ConfigMap "slow" hang, until the returned function is called.
func hangApplies(w *harness.World, c *harness.Cluster) (webhook *harness.Proxy, release func()) {
	webhook = w.Proxy(c.Server.Config.Host)
	webhook.Cut()
	c.Apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NS}
webhooks:
- name: slow.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 30
  clientConfig: {url: '` + webhook.URL + `'}
  rules: [{apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
  matchConditions: [{name: slow, expression: 'request.namespace == "$NS" && request.name == "slow"'}]`)
	w.Eventually("the webhook to be in force", func() error {
		if c.TryApply(harness.ConfigMap("slow", "probe")) != nil {
			return nil
		}
		c.Delete("ConfigMap/slow")
		return errors.New("a write went past it")
	})
	webhook.Stall()
	return webhook, func() {
		c.Delete("ValidatingWebhookConfiguration/$NS")
		webhook.Cut()
	}
}

func TestObjectDroppedDuringItsFirstApplyIsRemoved(t *testing.T) {
	drop := func(w *harness.World, c *harness.Cluster, meanwhile func()) {
		webhook, release := hangApplies(w, c)
		w.Source("app", harness.ConfigMap("dropped", "x")+harness.ConfigMap("slow", "x"))
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		c.WaitPresent("ConfigMap/dropped")
		awaitAttempt(w, webhook)

		meanwhile()
		w.Source("app", harness.ConfigMap("slow", "y"))
		release()
		c.StartAgent()
		c.WaitAbsent("ConfigMap/dropped")
		c.WaitValue("slow", "y")
		w.WaitReady(profile)
	}
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) { drop(w, c, func() {}) })
	t.Run("pull across a restart", func(t *testing.T) {
		w := harness.New(t)
		c := w.Cluster("edge", harness.Pull)
		drop(w, c, c.StopAgent)
	})
}

func TestSilentClustersAndAStalledRepositoryDelayNoOther(t *testing.T) {
	const silent = 12
	w := harness.New(t)
	healthy := pushAndPull(w)
	hole := w.Proxy(healthy[0].Server.Config.Host)
	var stalled []*harness.Cluster
	for n := range silent {
		stalled = append(stalled, w.Cluster(fmt.Sprint("silent-", n), harness.Push, harness.Proxied))
		stalled[n].Link.Stall()
	}
	// A cluster that has never answered is probed at once, which shows that probes time out.
	hole.Stall()
	w.Hub.Apply(`
apiVersion: v1
kind: Secret
metadata: {name: mute-sveltos-kubeconfig}
stringData:
  kubeconfig: |
    current-context: mute
    contexts: [{name: mute, context: {cluster: mute, user: mute}}]
    users: [{name: mute, user: {token: unused}}]
    clusters: [{name: mute, cluster: {server: '` + hole.URL + `'}}]
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: mute}
spec: {consecutiveFailureThreshold: 1}`)

	repository := w.Proxy("$CHARTS")
	repository.Stall()
	publishMirror(w, "stuck", "1.0.0")
	stuck := w.ClusterProfile("stuck", healthy[0].Only()+"helmCharts:\n"+strings.Replace(mirrorEntry("stuck", "x"), "$CHARTS", repository.URL, 1))
	awaitAttempt(w, repository)

	for _, value := range []string{"first", "second"} {
		w.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", value), names.TemplateAnnotation)
		profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
		for _, c := range healthy {
			c.WaitValue(c.Key.Name, value)
		}
		w.WaitProgress(profile, fmt.Sprintf("2/%d", 2+silent))
	}
	w.ClusterProfile("chart", healthy[0].Only()+asRelease(w, "", "chart", "x"))
	healthy[0].WaitRevision("chart", 1)
	w.WaitNotReady(stuck)
	w.WaitReason("SveltosCluster/mute", pennantv1.UnreachableReason)

	repository.Restore()
	healthy[0].WaitRevision("stuck", 1)
	stalled[0].Link.Restore()
	stalled[0].WaitValue("silent-0", "second")
}
