package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

// switchCheck returns a list with one check, named after it, that passes while
// the ConfigMap of the same name in the cluster has the value "open".
func switchCheck(c *harness.Cluster, list, feature string) string {
	name := strings.ToLower(list)
	c.Apply(harness.ConfigMap(name, "shut"))
	c.Label("ConfigMap/"+name, "switch", name)
	return fmt.Sprintf(`%s:
- name: %[2]s
  featureID: %[3]s
  version: v1
  kind: ConfigMap
  namespace: $NS
  labelFilters: [{key: switch, operation: Equal, value: %[2]s}]
  evaluateCEL: [{name: open, rule: 'resource.data.value == "open"'}]
`, list, name, feature)
}

func openSwitch(c *harness.Cluster, name string) { c.Patch("ConfigMap/"+name, "data: {value: open}") }

func TestEachKindOfCheckHoldsItsOwnStep(t *testing.T) {
	t.Parallel()
	for feature, deploy := range map[string]packaging{"Resources": asManifest, "Helm": asRelease} {
		t.Run(feature, func(t *testing.T) {
			harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
				spec := deploy(w, "app", "app", "x")
				for _, list := range []string{"preDeployChecks", "validateHealths", "preDeleteChecks", "postDeleteChecks"} {
					spec += switchCheck(c, list, feature)
				}
				profile := w.ClusterProfile("app", spec)
				w.WaitNotReady(profile, "predeploychecks")
				c.ExpectAbsent("ConfigMap/app")

				openSwitch(c, "predeploychecks")
				w.WaitNotReady(profile, "validatehealths")
				fieldIs(t, c.API, "ConfigMap/app", ".data.value", "x")
				app := c.Snapshot("ConfigMap/app")
				openSwitch(c, "validatehealths")
				w.WaitReady(profile)

				w.Hub.Delete(profile)
				w.WaitNotReady(profile, "predeletechecks")
				app.ExpectUntouched()
				openSwitch(c, "predeletechecks")
				w.WaitNotReady(profile, "postdeletechecks")
				c.ExpectAbsent("ConfigMap/app")
				openSwitch(c, "postdeletechecks")
				w.Hub.WaitAbsent(profile)
			})
		})
	}
}

func TestCheckHoldsOnlyItsOwnFeature(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		profile := w.ClusterProfile("app", asManifest(w, "app", "object", "x")+asRelease(w, "", "release", "x")+
			switchCheck(c, "preDeployChecks", "Resources"))
		c.WaitRevision("release", 1)
		w.WaitNotReady(profile, "predeploychecks")
		c.ExpectAbsent("ConfigMap/object")
	})
}

func TestUnhealthyRevisionIsReportedAndHoldsItsDependents(t *testing.T) {
	const health = `validateHealths:
- name: rolled-out
  featureID: Resources
  group: apps
  version: v1
  kind: Deployment
  namespace: $NS
  script: |
    function evaluate()
      local ready = obj.status.readyReplicas or 0
      return {healthy = obj.status.observedGeneration == obj.metadata.generation and ready > 0, message = ready .. " replicas serve"}
    end
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("web", webDeployment("web", "web:1"))
		web := w.ClusterProfile("web", harness.PolicyRefs("web")+health)
		w.WaitReady(web)

		w.Source("web", webDeployment("web", "web:broken"))
		w.WaitNotReady(web, "rolled-out", "0 replicas serve")
		client := w.ClusterProfile("client", "dependsOn: [$NS-web]\n"+asManifest(w, "client", "client", "x"))
		w.WaitNotReady(client, "$NS-web")
		c.ExpectAbsent("ConfigMap/client")
		fieldIs(t, c.API, "Deployment/web", imagePath, "web:broken")

		w.Source("web", webDeployment("web", "web:2"))
		w.WaitReady(client)
	})
}

func TestJobCheckFollowsTheResultOfItsJob(t *testing.T) {
	const job = `apiVersion: batch/v1
kind: Job
metadata: {name: smoke, namespace: $NS}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}
`
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("smoke", fmt.Sprintf(job, "smoke:broken"))
		profile := w.ClusterProfile("app", asManifest(w, "app", "app", "x")+
			"validateHealths: [{name: smoke-test, featureID: Resources, jobCheck: {jobRef: {kind: ConfigMap, namespace: $NS, name: smoke}}}]\n")
		w.WaitNotReady(profile, "smoke-test", "backoff limit")
		if jobs := c.List("Job"); len(jobs) != 1 {
			t.Errorf("the cluster has %d Jobs, want the one that failed", len(jobs))
		}

		w.Source("smoke", fmt.Sprintf(job, "smoke:1"))
		w.WaitReady(profile)
		w.Eventually("the Jobs to be cleaned up", func() error {
			if jobs := c.List("Job"); len(jobs) > 0 {
				return fmt.Errorf("%s is left", jobs[0].GetName())
			}
			return nil
		})
	})
}

func TestMetricCheckJudgesEachRevision(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, _ *harness.Cluster) {
		var failures atomic.Int32
		failures.Store(7)
		prometheus := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(answer, `{"status":"success","data":{"resultType":"scalar","result":[0,"%d"]}}`, failures.Load())
		}))
		t.Cleanup(prometheus.Close)
		w.Define("$PROMETHEUS", prometheus.URL)
		profile := w.ClusterProfile("app", asManifest(w, "app", "app", "faulty")+`validateHealths:
- name: few-errors
  featureID: Resources
  metricSource: {url: $PROMETHEUS}
  metricQueries: [{name: failures, query: failures_total}]
  script: 'function evaluate() return {healthy = metrics.failures == 0, message = metrics.failures .. " requests failed"} end'
`)
		w.WaitNotReady(profile, "few-errors", "7 requests failed")
		failures.Store(0)
		w.Source("app", harness.ConfigMap("app", "mended"))
		w.WaitReady(profile)
	})
}
