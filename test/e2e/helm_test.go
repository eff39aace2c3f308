package e2e_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// releasePerLabel has the management cluster make a hub-and-spoke HelmRelease for each cluster labelled app=wanted.
func releasePerLabel(w *harness.World, engine string) (trigger string) {
	w.Define("$SPOKE", "{{ .Resource.metadata.name }}")
	w.EventSource("wanting", `
collectResources: true
resourceSelectors:
- group: lib.projectsveltos.io
  version: v1beta1
  kind: SveltosCluster
  namespace: $NS
  labelFilters: [{key: app, operation: Equal, value: wanted}]`)
	w.Source("release", `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: 'charts-$SPOKE', namespace: $NS}
spec: {url: $CHARTS}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: 'app-$SPOKE', namespace: $NS, annotations: {pennant.dev/helm-engine: `+engine+`}}
spec:
  interval: 10m
  kubeConfig: {secretRef: {name: '$SPOKE-sveltos-kubeconfig'}}
  releaseName: app
  chart:
    spec: {chart: $NS-app, version: 1.0.0, sourceRef: {kind: HelmRepository, name: 'charts-$SPOKE'}}
  values: {value: 'for $SPOKE'}
`, names.InstantiateAnnotation)
	return w.EventTrigger("app", `
sourceClusterSelector: {matchLabels: {type: mgmt}}
eventSourceName: $NS-wanting
oneForEvent: true
`+harness.PolicyRefs("release"))
}

func TestLabelSendsABuiltinReleaseToTheLabelledClustersAgent(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "app", "1.0.0")
		trigger := releasePerLabel(w, "builtin")

		w.Hub.Label(c.Ref, "app", "wanted")
		c.WaitRevision("app", 1)
		c.WaitValue("app", "for "+c.Key.Name)
		w.WaitReady(trigger)
		w.Hub.ExpectAbsent("ConfigMap/app", "HelmRelease/app-"+c.Key.Name, "HelmRepository/charts-"+c.Key.Name)

		w.Hub.Label(c.Ref, "app", "")
		c.WaitUninstalled("app")
		c.WaitAbsent("ConfigMap/app")
	})
}

func TestLabelHandsAReleaseToFluxAndStatusFollowsFlux(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	w.Hub.Apply(fluxcrds.Manifest())
	trigger := releasePerLabel(w, "flux")

	w.Hub.Label(c.Ref, "app", "wanted")
	w.Hub.WaitField("HelmRelease/app-edge", ".spec.kubeConfig.secretRef.name", "edge-sveltos-kubeconfig")
	fieldIs(t, w.Hub, "HelmRelease/app-edge", ".spec.values.value", "for edge")
	w.Hub.PatchStatus("HelmRelease/app-edge",
		`status: {conditions: [{type: Ready, status: "False", reason: InstallFailed, message: no such chart, observedGeneration: 1}]}`)
	w.WaitNotReady(trigger, "app-edge", "no such chart")
	answerAsFlux(w.Management())
	w.WaitReady(trigger)
	if revisions := c.Revisions("app"); len(revisions) > 0 {
		t.Errorf("the builtin engine ran a release that is Flux's: %v", revisions)
	}

	w.Hub.Label(c.Ref, "app", "")
	w.Hub.WaitAbsent("HelmRelease/app-edge", "HelmRepository/charts-edge")
}

func TestHelmListsReleasesFromHTTPAndOCIRepositories(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		var want []listedRelease
		for _, name := range []string{"entry-http", "entry-oci", "manifest-http", "manifest-oci"} {
			publishMirror(w, name, "1.0.0")
			want = append(want, listedRelease{Name: name, Revision: "1", Status: "deployed", Chart: w.Name + "-" + name + "-1.0.0"})
		}
		w.Source("releases", httpRepository+ociRepository+
			releaseOn("builtin", "manifest-http", "http", "1.0.0")+releaseOn("builtin", "manifest-oci", "oci", "1.0.0"))
		fromRegistry := strings.NewReplacer("$CHARTS", "$OCI", "sandbox/", "").Replace(harness.HelmChart("entry-oci", "1.0.0"))
		w.WaitReady(w.ClusterProfile("app",
			harness.PolicyRefs("releases")+"helmCharts:\n"+harness.HelmChart("entry-http", "1.0.0")+fromRegistry))

		if diff := cmp.Diff(want, helmList(t, w, c)); diff != "" {
			t.Errorf("helm list (-want +got):\n%s", diff)
		}
	})
}

type listedRelease struct{ Name, Revision, Status, Chart string }

func helmList(t *testing.T, w *harness.World, c *harness.Cluster) (releases []listedRelease) {
	t.Helper()
	helm, err := servers.Tool(t.Context(), "helm")
	w.Must(err)
	cmd := exec.CommandContext(t.Context(), helm, "list", "--kubeconfig", c.Server.Kubeconfig, "--namespace", w.Name, "--output", "json")
	cmd.Env, cmd.Stderr = []string{"HOME=" + t.TempDir()}, t.Output()
	output, err := cmd.Output()
	w.Must(err)
	w.Must(json.Unmarshal(output, &releases))
	return releases
}

func TestLaterValuesReplaceScalarsAndListsAndMergeMaps(t *testing.T) {
	const (
		weak   = "{enabled: true, count: 3, list: [a, b], map: {p: 1}}"
		strong = "{enabled: false, count: 0, list: [c], map: {q: 2}, unwanted: null}"
		want   = `{"count":0,"enabled":false,"kept":"default","list":["c"],"map":{"p":1,"q":2}}`
	)
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		for _, name := range []string{"entry", "manifest"} {
			w.Chart(name, "1.0.0", map[string]string{
				"values.yaml":        "{kept: default, unwanted: default}",
				"templates/all.yaml": harness.ConfigMap(name, "{{ toJson .Values }}"),
			})
		}
		// A reference is the stronger layer of a helmCharts entry, and the weaker of a HelmRelease.
		w.Source("strong", strong)
		w.Source("release", httpRepository+
			"---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: weak, namespace: $NS}, data: {values.yaml: '"+weak+"'}}\n"+
			releaseOn("builtin", "manifest", "http", "1.0.0")+"  valuesFrom: [{kind: ConfigMap, name: weak}]\n  values: "+strong)
		w.ClusterProfile("app", harness.PolicyRefs("release")+"helmCharts:\n"+harness.HelmChart("entry", "1.0.0")+
			"  values: '"+weak+"'\n  valuesFrom: [{kind: ConfigMap, name: strong}]")

		c.WaitValue("entry", want)
		c.WaitValue("manifest", want)
	})
}

func TestChartSeesItsOwnClusterAndKeepsItsPassword(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(gadgetCRD + harness.ConfigMap("whereabouts", "managed"))
		w.Hub.Apply(harness.ConfigMap("whereabouts", "hub"))
		w.Chart("app", "1.0.0", map[string]string{"templates/all.yaml": `
{{- $earlier := lookup "v1" "ConfigMap" .Release.Namespace "app" }}
apiVersion: v1
kind: ConfigMap
metadata: {name: app}
data:
  value: {{ .Values.value | quote }}
  password: {{ dig "data" "password" (randAlphaNum 20) $earlier | quote }}
  place: {{ (lookup "v1" "ConfigMap" .Release.Namespace "whereabouts").data.value }}
  gadgets: {{ .Capabilities.APIVersions.Has "$NS.example.com/v1" | quote }}
  profiles: {{ .Capabilities.APIVersions.Has "config.projectsveltos.io/v1beta1" | quote }}
  version: {{ .Capabilities.KubeVersion.Version | quote }}
`})
		history := c.Record("ConfigMap/app")
		for revision := 1; revision <= 3; revision++ {
			w.ClusterProfile("app", "helmCharts:\n"+mirrorEntry("app", fmt.Sprint(revision)))
			c.WaitRevision("app", revision)
		}

		if passwords := history.Values(".data.password"); len(passwords) != 1 || len(passwords[0]) != 20 {
			t.Errorf("the password was %q", passwords)
		}
		for key, want := range map[string]string{
			"value": "3", "place": "managed", "gadgets": "true", "profiles": "false", "version": w.Hub.Field(c.Ref, ".status.version"),
		} {
			fieldIs(t, c.API, "ConfigMap/app", ".data."+key, want)
		}
	})
}
