package clusterapi_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/clusterapi"
)

func cluster(t *testing.T, fields string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, "+fields+"}"), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func served(version string) clusterapi.VersionFunc {
	return func(schema.GroupKind) string { return version }
}

func TestInitialized(t *testing.T) {
	for status, want := range map[string]bool{
		``: false,
		`initialization: {controlPlaneInitialized: true}`:                                               true,
		`initialization: {infrastructureProvisioned: true}`:                                             false,
		`controlPlaneReady: true`:                                                                       true,
		`conditions: [{type: Ready, status: "False"}, {type: ControlPlaneInitialized, status: "True"}]`: true,
		`conditions: [7, {type: ControlPlaneInitialized, status: "False"}]`:                             false,
	} {
		if got := clusterapi.Initialized(cluster(t, "status: {"+status+"}")); got != want {
			t.Errorf("%s: got %t", status, got)
		}
	}
}

func TestUpdateChangesOnlyWhatCameFromTheCluster(t *testing.T) {
	const spec = "spec: {infrastructureRef: {apiGroup: example.com, kind: Box, name: a}}"
	mirror := clusterapi.Mirror(cluster(t, spec+`, metadata: {annotations: {pennant.dev/helm-engine: flux, other: a},
labels: {dropped: a, changed: a, classified: a, projectsveltos.io/k8s-version: v1.0.0}}`), served("v1"))
	if len(mirror.Annotations) != 2 || mirror.Annotations["pennant.dev/helm-engine"] != "flux" {
		t.Errorf("annotations are %v", mirror.Annotations)
	}
	mirror.Labels["own"] = "a"

	clusterapi.Update(mirror, cluster(t, spec+", metadata: {labels: {changed: b}}"), served(""), []string{"classified"})
	if diff := cmp.Diff(map[string]string{"changed": "b", "classified": "a", "own": "a"}, mirror.Labels); diff != "" {
		t.Errorf("labels (-want +got):\n%s", diff)
	}
	const want = `{"format":1,"version":"v1beta2","infrastructure":{"group":"example.com","version":"v1","kind":"Box","name":"a"},"labels":["changed"]}`
	if diff := cmp.Diff(map[string]string{clusterapi.Annotation: want}, mirror.Annotations); diff != "" {
		t.Errorf("annotations (-want +got):\n%s", diff)
	}
}

func TestResumingAClusterLiftsNoOtherPause(t *testing.T) {
	running, paused := cluster(t, "spec: {}"), cluster(t, "metadata: {annotations: {cluster.x-k8s.io/paused: ''}}")
	earlier, later := metav1.NewTime(time.Unix(1, 0)), metav1.NewTime(time.Unix(2, 0))
	for name, tc := range map[string]struct {
		byHand, want           bool
		nextPause, nextUnpause *metav1.Time
	}{
		"none":          {},
		"by hand":       {byHand: true, want: true},
		"open window":   {nextPause: &earlier, nextUnpause: &later},
		"closed window": {nextPause: &later, nextUnpause: &earlier, want: true},
	} {
		mirror := clusterapi.Mirror(running, served(""))
		mirror.Spec.Paused, mirror.Status.NextPause, mirror.Status.NextUnpause = tc.byHand, tc.nextPause, tc.nextUnpause
		for range 2 {
			if clusterapi.Update(mirror, paused, served(""), nil); !mirror.Spec.Paused {
				t.Errorf("%s: the mirror of a paused Cluster is not paused", name)
			}
		}
		if clusterapi.Update(mirror, running, served(""), nil); mirror.Spec.Paused != tc.want {
			t.Errorf("%s: paused is %t", name, mirror.Spec.Paused)
		}
	}
}
