package drift

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const (
	settings = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: NAMESPACE, name: settings}, data: {colour: red}}"
	repaint  = `{"data": {"colour": "blue"}}`
)

func deployment(image, moreSpec string) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: NAMESPACE, name: web}
spec:
  %s
  minReadySeconds: 5
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: %q, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}]}`, moreSpec, image)
}

func webhooks(caBundle string) string {
	return fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAMESPACE}
webhooks:
- name: check.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: NAMESPACE, name: check}, %s}`, caBundle)
}

func certificate(body string) string {
	return base64.StdEncoding.EncodeToString([]byte("-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n"))
}

func injection(body string) string {
	return fmt.Sprintf(`[{"op": "add", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]`, certificate(body))
}

func TestEditsAndDeletionsAreUndone(t *testing.T) {
	t.Parallel()
	for name, labels := range map[string]string{
		"manifest": names.FeatureLabel + ": Resources", "Helm": managedByLabel + ": Helm", "no mark": "app: web",
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			target := f.deploy(strings.Replace(settings, "name: settings", "name: settings, labels: {"+labels+"}", 1))
			f.edit(target, repaint)
			f.Protect(owner, []Target{target})
			f.awaitField(target, "red", "data", "colour")

			for _, patch := range []string{repaint, `{"data": null}`, `{"metadata": {"labels": null}}`} {
				f.awaitQuiet(target)
				f.edit(target, patch)
				f.awaitField(target, "red", "data", "colour")
				f.awaitField(target, fmt.Sprint(target.Object.GetLabels()), "metadata", "labels")
			}
			f.delete(target)
			f.awaitField(target, "red", "data", "colour")
		})
	}
}

func TestStatusDefaultsAndAddedFieldsCostNoRequest(t *testing.T) {
	f := newFixture(t)
	web, hooks := f.deploy(deployment("web:1", "")), f.deploy(webhooks(""))
	f.protect(web, hooks)
	f.expectNoWrites()

	for i := range 20 {
		f.edit(web, fmt.Sprintf(`{"status": {"replicas": %d}}`, i), "status")
	}
	f.edit(web, `{"spec": {"replicas": 4}}`, "scale")
	f.edit(web, `{"metadata": {"annotations": {"revision": "2"}}, "spec": {"paused": true}}`)
	f.edit(hooks, injection("injected"))
	f.awaitQuiet(web, hooks)
	if requests := f.takeRequests(); len(requests) > 0 {
		t.Errorf("requests: %v", requests)
	}
}

func TestAutoscaledReplicasSurviveANewImageAndACorrection(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ replicas, recreated string }{
		"excluded": {"replicas: 2", "2"}, "omitted": {"", "1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			web := f.deploy(deployment("web:1", tc.replicas), "/spec/replicas", "/spec/absent/path")
			f.protect(web)
			f.edit(web, `{"spec": {"replicas": 4}}`, "scale")
			f.awaitQuiet(web)
			f.expectNoWrites()

			web.Object = f.parse(deployment("web:2", tc.replicas))
			f.protect(web)
			f.edit(web, `{"spec": {"minReadySeconds": 9}}`)
			f.awaitField(web, "5", "spec", "minReadySeconds")
			if got := f.field(web, "spec"); !strings.Contains(got, "web:2") || !strings.Contains(got, "replicas:4") {
				t.Errorf("spec = %s, want the new image and 4 replicas", got)
			}

			f.delete(web)
			f.awaitField(web, tc.recreated, "spec", "replicas")
		})
	}
}

func TestWhatTheClusterFillsInIsNotDrift(t *testing.T) {
	t.Parallel()
	const aggregated = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAMESPACE},
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}, rules: []}`
	askingForInjection := strings.Replace(webhooks("caBundle: "+certificate("own")), "{name: NAMESPACE}",
		"{name: NAMESPACE, annotations: {cert-manager.io/inject-ca-from: a/b}}", 1)
	for name, tc := range map[string]struct{ manifest, filling string }{
		"empty caBundle":       {webhooks(`caBundle: ""`), injection("injected")},
		"placeholder caBundle": {webhooks("caBundle: Cg=="), injection("injected")},
		"requested caBundle":   {askingForInjection, injection("injected")},
		"aggregated rules":     {aggregated, `{"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			target := f.deploy(tc.manifest)
			f.protect(target)
			f.edit(target, tc.filling)
			f.awaitQuiet(target)
			f.expectNoWrites()

			filled := f.field(target, "webhooks") + f.field(target, "rules")
			f.edit(target, `{"metadata": {"labels": null}}`)
			f.awaitField(target, "Resources", "metadata", "labels", names.FeatureLabel)
			if got := f.field(target, "webhooks") + f.field(target, "rules"); got != filled {
				t.Errorf("a correction changed %s to %s", filled, got)
			}
			f.awaitReport("")
		})
	}
}

func TestCertificateInTheManifestIsEnforced(t *testing.T) {
	f := newFixture(t)
	hooks := f.deploy(webhooks("caBundle: " + certificate("own")))
	want := f.field(hooks, "webhooks")
	f.protect(hooks)
	f.edit(hooks, injection("other"))
	f.awaitField(hooks, want, "webhooks")
}

func TestStringDataIsNotDriftButItsValuesAreGuarded(t *testing.T) {
	f := newFixture(t)
	secret := f.deploy("{apiVersion: v1, kind: Secret, metadata: {namespace: NAMESPACE, name: login}, stringData: {user: a, password: a}}", "/stringData/password")
	f.protect(secret)
	f.expectNoWrites()
	f.edit(secret, `{"stringData": {"user": "b", "password": "b"}}`)
	f.awaitField(secret, "map[password:Yg== user:YQ==]", "data")
}

func TestFieldsThatWeDoNotOwnAreGuardedWithoutAWrite(t *testing.T) {
	f := newFixture(t)
	adopted := Target{Object: f.parse(deployment("web:1", "")), FieldManager: names.FieldManager}
	_, err := f.api(adopted.Object).Create(t.Context(), adopted.Object, metav1.CreateOptions{FieldManager: "predecessor"})
	sandboxtest.Must(t, err)
	taken := f.deploy(settings)
	f.edit(taken, repaint)
	f.edit(taken, `{"data": {"colour": "red"}}`)
	f.protect(adopted, taken)
	f.expectNoWrites()

	f.edit(adopted, `{"spec": {"minReadySeconds": 9}}`)
	f.edit(taken, repaint)
	f.awaitField(adopted, "5", "spec", "minReadySeconds")
	f.awaitField(taken, "red", "data", "colour")
}

func TestAnnotatedObjectIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	annotation := func(value string) string {
		return fmt.Sprintf(`{"metadata": {"annotations": {%q: %s}}}`, names.IgnoreDriftAnnotation, value)
	}
	inManifest := f.deploy(strings.Replace(settings, "name: settings", "name: free, annotations: {"+names.IgnoreDriftAnnotation+": ok}", 1))
	inCluster := f.deploy(settings)
	f.delete(inManifest)
	f.Protect(owner, []Target{inManifest, inCluster})
	f.edit(inCluster, annotation(`"ok"`))
	f.edit(inCluster, repaint)
	f.awaitQuiet(inCluster)
	f.expectNoWrites()

	f.edit(inCluster, annotation("null"))
	f.awaitField(inCluster, "red", "data", "colour")
}

func TestJobThatRemovesItselfIsNotRunAgain(t *testing.T) {
	f := newFixture(t)
	job := f.deploy(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: NAMESPACE, name: once},
  spec: {ttlSecondsAfterFinished: 0, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	f.protect(job)
	f.delete(job)
	f.awaitQuiet(job)
	f.expectNoWrites()
}

func TestFailureAndRecoveryAreReported(t *testing.T) {
	f := newFixture(t)
	target := f.deploy(settings)
	f.edit(target, `{"immutable": true, "data": {"colour": "blue"}}`)
	f.Protect(owner, []Target{target})
	f.awaitReport("ConfigMap " + f.namespace + "/settings")
	f.delete(target)
	f.awaitField(target, "red", "data", "colour")
	f.awaitReport("")
}

func TestContestSlowsCorrectionsAndIsReportedUntilItEnds(t *testing.T) {
	f := newFixture(t)
	f.contestPause = time.Second
	target := f.deploy(settings)
	f.protect(target)
	sandboxtest.Eventually(t, "the contest is reported", func() error {
		for range promptCorrections {
			f.edit(target, repaint)
			f.awaitQuiet(target)
		}
		if f.field(target, "data", "colour") == "red" {
			return errors.New("every edit is still corrected at once")
		}
		return nil
	})
	f.awaitReport("keeps changing it")
	f.awaitField(target, "red", "data", "colour")
	f.awaitReport("")
}

func TestNoCorrectionOutlivesItsRelease(t *testing.T) {
	f := newFixture(t)
	target := f.deploy(settings)
	writing, proceed := make(chan struct{}), make(chan struct{})
	f.beforeWrite = func() { close(writing); <-proceed }
	f.delete(target)
	f.Protect(owner, []Target{target})
	<-writing

	var returned atomic.Bool
	go func() { f.Release(owner); returned.Store(true) }()
	sandboxtest.Eventually(t, "the watch is given up", func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if len(f.watches) > 0 {
			return errors.New("not yet")
		}
		return nil
	})
	if f.live(target) != nil || returned.Load() {
		t.Error("it returned during a write")
	}
	close(proceed)
	sandboxtest.Eventually(t, "it returns", func() error {
		if !returned.Load() {
			return errors.New("not yet")
		}
		return nil
	})
	f.delete(target) // fails unless the write has landed
}

func TestObjectHandedOverStaysProtectedWhenItsFormerOwnerLeaves(t *testing.T) {
	f := newFixture(t)
	f.protect(f.deploy(settings))
	green := Target{Object: f.parse(strings.Replace(settings, "red", "green", 1)), FieldManager: names.FieldManager}
	f.Protect("successor", []Target{green})
	f.Release(owner)
	f.edit(green, repaint)
	f.awaitField(green, "green", "data", "colour")
}
