package e2e_test

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
)

const (
	httpRepository = `---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: http, namespace: $NS}
spec: {url: $CHARTS}
`
	ociRepository = `---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: oci, namespace: $NS}
spec: {url: $OCI, type: oci, insecure: true}
`
)

// releaseOn returns a HelmRelease of the chart of that name, which is looked up
// every second. More fields of its spec may follow, indented by two spaces.
func releaseOn(engine, name, repository, version string) string {
	return fmt.Sprintf(`---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[2]s, namespace: $NS, annotations: {pennant.dev/helm-engine: %[1]s}}
spec:
  interval: 10m
  chart:
    spec: {chart: $NS-%[2]s, version: %[4]q, interval: 1s, sourceRef: {kind: HelmRepository, name: %[3]s}}
`, engine, name, repository, version)
}

func builtinRelease(name, value string) string {
	return releaseOn("builtin", name, "http", "1.0.0") + "  values: {value: " + value + "}\n"
}

// answerAsFlux marks the Flux objects of the World as ready.
func answerAsFlux(c *harness.Cluster) {
	for _, kind := range []string{"HelmRepository", "HelmRelease"} {
		for _, object := range c.List(kind) {
			c.PatchStatus(kind+"/"+object.GetName(), fmt.Sprintf(
				`status: {conditions: [{type: Ready, status: "True", reason: Succeeded, observedGeneration: %d}]}`, object.GetGeneration()))
		}
	}
}

func TestVersionRangeFollowsNewVersionsWithinIt(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		repositories := []string{"http", "oci"}
		content := httpRepository + ociRepository
		for _, name := range repositories {
			publishMirror(w, name, "1.0.0")
			content += releaseOn("builtin", name, name, "~1")
		}
		w.Source("app", content)
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("app")))
		for _, name := range repositories {
			publishMirror(w, name, "2.0.0")
			publishMirror(w, name, "1.1.0")
		}
		for _, name := range repositories {
			c.WaitData(name, "version", "1.1.0")
			c.WaitRevision(name, 2)
		}
	})
}

func TestLiteralValueFromASecretInTheClusterArrivesUnaltered(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		w.Source("app", httpRepository+releaseOn("builtin", "app", "http", "1.0.0")+
			"  valuesFrom: [{kind: Secret, name: peers, valuesKey: list, targetPath: value, literal: true}]\n")
		w.WaitNotReady(w.ClusterProfile("app", harness.PolicyRefs("app")), "peers")
		for _, value := range []string{"a:1,b:2", "123456789012"} {
			c.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: peers}, stringData: {list: %q}}", value))
			c.WaitValue("app", value)
		}
	})
}

func TestBuiltinReleaseWaitsForTheReleasesItDependsOn(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		for _, name := range []string{"app", "cache", "db"} {
			publishMirror(w, name, "1.0.0")
		}
		// One prerequisite is listed after its dependent, and the other is another profile's.
		w.Source("app", httpRepository+builtinRelease("app", "x")+"  dependsOn: [{name: cache}, {name: db}]\n"+builtinRelease("cache", "x"))
		w.Source("db", httpRepository+builtinRelease("db", "refuse"))
		w.WaitNotReady(w.ClusterProfile("db", harness.PolicyRefs("db")), "Sideways")
		app := w.ClusterProfile("app", harness.PolicyRefs("app"))
		c.WaitRevision("cache", 1)
		w.WaitNotReady(app, "$NS/db")
		c.ExpectAbsent("ConfigMap/app")

		w.Source("db", httpRepository+builtinRelease("db", "mended"))
		w.WaitReady(app)
		fieldIs(t, c.API, "ConfigMap/app", ".data.value", "x")
	})
}

func TestSuspendedBuiltinReleaseIsLeftAsItIs(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		w.Source("app", httpRepository+builtinRelease("app", "one"))
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("app")))
		release := c.Snapshot("ConfigMap/app", "Release/app")

		w.Source("app", httpRepository+builtinRelease("app", "two")+"  suspend: true\n"+harness.ConfigMap("after", "x"))
		c.WaitPresent("ConfigMap/after")
		c.Barrier()
		release.ExpectUntouched()

		w.Source("app", httpRepository+builtinRelease("app", "two"))
		c.WaitValue("app", "two")
	})
}

func TestChangingTheEngineDoesNotUninstall(t *testing.T) {
	t.Parallel()
	forms := map[string]func(w *harness.World, engine string) (profile string){
		"HelmRelease": func(w *harness.World, engine string) string {
			w.Source("app", httpRepository+releaseOn(engine, "app", "http", "1.0.0"))
			return w.ClusterProfile("app", harness.PolicyRefs("app"))
		},
		"helmCharts": func(w *harness.World, engine string) string {
			profile := w.ClusterProfile("app", "helmCharts:\n"+harness.HelmChart("app", "1.0.0"))
			w.Hub.Annotate(profile, names.HelmEngineAnnotation, engine)
			return profile
		},
	}
	for form, runOn := range forms {
		t.Run(form, func(t *testing.T) {
			harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
				c.Apply(fluxcrds.Manifest())
				publishMirror(w, "app", "1.0.0")
				w.WaitReady(runOn(w, "builtin"))
				release, object := c.Snapshot("ConfigMap/app", "Release/app"), c.Record("HelmRelease/app")

				profile := runOn(w, "flux")
				w.WaitNotReady(profile, "Flux")
				c.WaitPresent("HelmRelease/app")
				answerAsFlux(c)
				w.WaitReady(profile)
				release.ExpectUntouched()

				runOn(w, "builtin")
				c.WaitAbsent("HelmRelease/app")
				w.WaitReady(profile)
				release.ExpectUntouched()
				states := slices.DeleteFunc(object.States(), func(state *unstructured.Unstructured) bool { return state == nil })
				if suspended, _, _ := unstructured.NestedBool(states[len(states)-1].Object, "spec", "suspend"); !suspended {
					t.Error("the HelmRelease was deleted without being suspended, so Flux would have uninstalled it")
				}

				w.Hub.Delete(profile)
				c.WaitUninstalled("app")
			})
		})
	}
}

func TestClusterWithoutFluxIsToldOfTheOtherEngineAndRecovers(t *testing.T) {
	w := harness.Exclusive(t)
	clusters := pushAndPull(w)
	const helmReleases, helmRepositories = "CustomResourceDefinition/helmreleases.helm.toolkit.fluxcd.io",
		"CustomResourceDefinition/helmrepositories.source.toolkit.fluxcd.io"
	for _, c := range clusters {
		c.Delete(helmReleases, helmRepositories)
		c.WaitAbsent(helmReleases, helmRepositories)
	}
	w.Source("app", httpRepository+releaseOn("flux", "app", "http", "1.0.0"))
	profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
	w.WaitNotReady(profile, "Flux", names.HelmEngineAnnotation, "builtin")

	for _, c := range clusters {
		c.Apply(fluxcrds.Manifest())
	}
	for _, c := range clusters {
		c.WaitPresent("HelmRelease/app")
		answerAsFlux(c)
	}
	w.WaitProgress(profile, "2/2")
}
