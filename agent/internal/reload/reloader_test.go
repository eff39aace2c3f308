package reload_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/agent/internal/reload"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const (
	container = "containers: [{name: web, image: web}]"
	mountsA   = container + ", volumes: [{name: a, configMap: {name: a}}]"
)

type fixture struct {
	t         *testing.T
	client    *kube.Client
	namespace string
}

func newFixture(t *testing.T) *fixture {
	namespace := sandboxtest.Namespace(t, cluster)
	client, err := kube.NewClient(cluster.Config)
	sandboxtest.Must(t, err)
	return &fixture{t: t, client: client, namespace: namespace}
}

func (f *fixture) start(workloads ...*unstructured.Unstructured) (*reload.Reloader, context.CancelFunc) {
	ctx, stop := context.WithCancel(f.t.Context())
	reloader := reload.New(ctx, f.client, kube.NewWatcher(ctx, f.client))
	reloader.Track("profile", workloads)
	return reloader, stop
}

func (f *fixture) put(kind, name, value string) {
	f.t.Helper()
	field := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[kind]
	sandboxtest.Apply(f.t, cluster, "{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: %s}, %s: {key: %s}}", kind, f.namespace, name, field, value)
}

func (f *fixture) deploy(kind, name, pod string) *unstructured.Unstructured {
	f.t.Helper()
	sandboxtest.Apply(f.t, cluster, `{apiVersion: apps/v1, kind: %s, metadata: {namespace: %s, name: %s},
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {%s}}}}`, kind, f.namespace, name, pod)
	return f.get(kind, name)
}

func (f *fixture) get(kind, name string) *unstructured.Unstructured {
	f.t.Helper()
	resource := appsv1.SchemeGroupVersion.WithResource(strings.ToLower(kind) + "s")
	object, err := f.client.Dynamic.Resource(resource).Namespace(f.namespace).Get(f.t.Context(), name, metav1.GetOptions{})
	sandboxtest.Must(f.t, err)
	return object
}

// state is what the reloader has written on a workload.
type state struct{ record, restart string }

func (f *fixture) state(workload *unstructured.Unstructured) state {
	f.t.Helper()
	live := f.get(workload.GetKind(), workload.GetName())
	restart, _, _ := unstructured.NestedString(live.Object, "spec", "template", "metadata", "annotations", "pennant.dev/reloaded-for")
	return state{record: live.GetAnnotations()["pennant.dev/mounted-data"], restart: restart}
}

// awaitRecord waits for a new record, and checks whether a restart came with it.
func (f *fixture) awaitRecord(workload *unstructured.Unstructured, before state, wantRestart bool) (after state) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "a new record", func() error {
		if after = f.state(workload); after.record == before.record {
			return fmt.Errorf("it is still %q", after.record)
		}
		return nil
	})
	if restarted := after.restart != before.restart; restarted != wantRestart {
		f.t.Errorf("restarted = %t when %s became %s", restarted, before.record, after.record)
	}
	return after
}

func TestEveryWayOfReadingDataRestartsOnAChange(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ kind, source, pod string }{
		"volume":           {"Deployment", "ConfigMap", mountsA},
		"secret volume":    {"StatefulSet", "Secret", container + ", volumes: [{name: a, secret: {secretName: a}}]"},
		"projected":        {"DaemonSet", "ConfigMap", container + ", volumes: [{name: a, projected: {sources: [{configMap: {name: a}}]}}]"},
		"projected secret": {"Deployment", "Secret", container + ", volumes: [{name: a, projected: {sources: [{secret: {name: a}}]}}]"},
		"envFrom":          {"Deployment", "ConfigMap", "containers: [{name: web, image: web, envFrom: [{configMapRef: {name: a}}]}]"},
		"envFrom secret":   {"Deployment", "Secret", container + ", initContainers: [{name: init, image: init, envFrom: [{secretRef: {name: a}}]}]"},
		"env":              {"Deployment", "ConfigMap", "containers: [{name: web, image: web, env: [{name: A, valueFrom: {configMapKeyRef: {name: a, key: key}}}]}]"},
		"env secret":       {"Deployment", "Secret", "containers: [{name: web, image: web, env: [{name: A, valueFrom: {secretKeyRef: {name: a, key: key}}}]}]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.put(tc.source, "a", "one")
			workload := f.deploy(tc.kind, "web", tc.pod)
			f.start(workload)
			last := f.awaitRecord(workload, state{}, false)
			for _, value := range []string{"two", "one"} {
				f.put(tc.source, "a", value)
				last = f.awaitRecord(workload, last, true)
			}
			if f.deploy(tc.kind, "web", tc.pod); f.state(workload) != last {
				t.Error("applying the manifest again changed the annotations")
			}
		})
	}
}

func TestRestartedAgentRestartsOnlyWhatChangedMeanwhile(t *testing.T) {
	f := newFixture(t)
	f.put("ConfigMap", "a", "one")
	f.put("ConfigMap", "b", "one")
	// The late ConfigMap's arrival shows when the reloader has looked at the workload.
	same := f.deploy("Deployment", "same", container+", volumes: [{name: a, configMap: {name: a}}, {name: late, configMap: {name: late}}]")
	changed := f.deploy("Deployment", "changed", container+", volumes: [{name: b, configMap: {name: b}}]")
	_, stop := f.start(same, changed)
	sameBefore, changedBefore := f.awaitRecord(same, state{}, false), f.awaitRecord(changed, state{}, false)
	stop()

	f.put("ConfigMap", "b", "two")
	f.start(same, changed)
	f.awaitRecord(changed, changedBefore, true)
	f.put("ConfigMap", "late", "one")
	f.awaitRecord(same, sameBefore, false)
}

func TestOnlyChangedDataRestarts(t *testing.T) {
	f := newFixture(t)
	f.put("ConfigMap", "a", "one")
	f.put("ConfigMap", "b", "one")
	workload := f.deploy("Deployment", "web", mountsA)
	reloader, _ := f.start(workload)
	last := f.awaitRecord(workload, state{}, false)

	configMaps := f.client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace(f.namespace)
	sandboxtest.Must(t, configMaps.Delete(t.Context(), "a", metav1.DeleteOptions{}))
	sandboxtest.Apply(t, cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: a, labels: {new: label}}, data: {key: one}}", f.namespace)
	f.put("Secret", "a", "namesake")
	workload = f.deploy("Deployment", "web", container+`, volumes: [
  {name: a, configMap: {name: a}}, {name: b, configMap: {name: b}}, {name: c, configMap: {name: c, optional: true}}]`)
	reloader.Track("profile", []*unstructured.Unstructured{workload})
	last = f.awaitRecord(workload, last, false)

	f.put("ConfigMap", "c", "one")
	f.awaitRecord(workload, last, true)
}

func TestReleasedWorkloadIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.put("ConfigMap", "a", "one")
	released, witness := f.deploy("Deployment", "released", mountsA), f.deploy("Deployment", "witness", mountsA)
	reloader, _ := f.start(released)
	reloader.Track("other", []*unstructured.Unstructured{witness})
	before, last := f.awaitRecord(released, state{}, false), f.awaitRecord(witness, state{}, false)

	reloader.Release("profile")
	for _, value := range []string{"two", "three"} {
		f.put("ConfigMap", "a", value)
		last = f.awaitRecord(witness, last, true)
	}
	if after := f.state(released); after != before {
		t.Errorf("%v became %v", before, after)
	}
}
