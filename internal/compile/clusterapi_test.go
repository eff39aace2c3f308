package compile_test

import (
	"errors"
	"testing"

	"github.com/pennant-fleet/pennant/internal/compile"
)

// mirrored makes fleet/edge the mirror of a Cluster whose infrastructure is of that group and kind.
func mirrored(group, kind string) string {
	record := `{"format": 1, "version": "v1beta2", "infrastructure": {"group": "` + group + `", "version": "v1", "kind": "` + kind + `", "name": "box"}}`
	return annotate("SveltosCluster fleet/edge", "pennant.dev/cluster-api", quote(record)) +
		"Cluster fleet/edge: {spec: {topology: {version: v1}}}\n" + kind + " fleet/box: {spec: {rack: one}}\n"
}

func mirroredBox() string { return mirrored("infrastructure.cluster.x-k8s.io", "Box") }

func TestReferencesOfKindCluster(t *testing.T) {
	const ref = "{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, namespace: fleet, name: edge}"
	for name, tc := range map[string]struct {
		fixture string
		matches bool
	}{
		"a mirror":                         {mirroredBox(), true},
		"a registration of its kubeconfig": {spec("SveltosCluster fleet/edge", "kubeconfigName: edge-kubeconfig"), true},
		"a namesake":                       {"{}", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.fixture, profile("app", "clusterRefs: ["+ref+"]"), trigger("destinationCluster: "+ref)).observe("services", service("a"))
			if tc.matches {
				w.expect("app on edge:", "react on edge:").silent()
			} else {
				w.expect().says("SveltosCluster fleet/edge does not register the Cluster of that name")
			}
		})
	}
	newWorld(t, mirroredBox(), profile("app", "clusterRefs: [{apiVersion: example.com/v1, kind: Cluster, namespace: fleet, name: edge}]")).
		expect().says("spec.clusterRefs[0].kind: Cluster")
}

func TestUnreadableObjectOfClusterAPIHoldsOnlyItsReaders(t *testing.T) {
	conditional := func(name, condition string) string {
		return holding(name, quote("{{ if "+condition+" }}{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}{{ end }}"), templated) +
			profile(name, onProd, refs(name))
	}
	w := newWorld(t, mirroredBox(), conditional("a", ".Cluster.spec.topology"), conditional("b", ".InfrastructureProvider"),
		conditional("c", "and .Facts.env (not .KubeadmControlPlane)"))
	all := []string{"a on edge: a", "b on edge: b", "c on edge: c"}
	w.expect(all...).silent()

	w.fail("Object", compile.ErrPending).atRest()
	w.fail("Object", errors.New("forbidden")).expect("a on edge: a !Waiting", "b on edge: b !Waiting", all[2]).says("Box fleet/box cannot be read: forbidden")
	w.fail("Object", nil).expect(all...).rendered(0)
	w.apply("Box fleet/box: null").expect(all[0], "b on edge: b !Waiting", all[2]).says("Box fleet/box does not exist")
	w.apply("Box box: {}").expect(all[0], "b on edge: b !Waiting", all[2])
	w.apply(mirrored("", "Secret")).apply("Secret fleet/box: {spec: null}").compile().says("Secret fleet/box is no object of a Cluster API provider")
}

func TestPausedClusterHoldsBeforeItsMirrorDoes(t *testing.T) {
	newWorld(t, mirroredBox(), spec("Cluster fleet/edge", "paused: true"), profile("app", onProd)).expect("app on edge (paused):")
}

func TestFactsAreInEveryContextOfACluster(t *testing.T) {
	w := newWorld(t, set("SveltosCluster fleet/edge", "status: {facts: {region: north}}"),
		holding("in-north", configMap("{{ .Facts.region }}-{{ `{{ .Facts.env }}` }}"), bothStages),
		trigger(perEvent, refs("'in-{{ `{{ .Facts.region }}` }}'")))
	w.observe("services", service("a")).expect("react#a on edge: north-prod").silent()
}
