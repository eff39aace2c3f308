package explain_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pennant-fleet/pennant/internal/explain"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/source"
)

const (
	edge      = "fleet/edge"
	templated = "projectsveltos.io/template"
)

func cluster(name, labels string) string {
	return fmt.Sprintf("---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, metadata: {namespace: fleet, name: %s, labels: {%s}}, spec: {}}\n", name, labels)
}

func profile(name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

func quoted(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// configMap has text under the key values.yaml.
func configMap(name, text string, annotations ...string) string {
	marks := map[string]string{}
	for _, annotation := range annotations {
		marks[annotation] = "true"
	}
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleet, name: %s, annotations: %s}, data: {values.yaml: %s}}\n", name, quoted(marks), quoted(text))
}

func secret(name, text string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, type: addons.projectsveltos.io/cluster-profile, metadata: {namespace: fleet, name: %s}, stringData: {values.yaml: %s}}\n", name, quoted(text))
}

const inProd = "clusterSelector: {matchLabels: {env: prod}}, "

// asEntry deploys the chart app through helmCharts. more holds further fields of the profile.
func asEntry(inline, valuesFrom, more string) string {
	return profile("app", inProd+more+`helmCharts: [{repositoryURL: "https://charts.example.com", repositoryName: example, chartName: app, chartVersion: 1.0.0,
  releaseName: app, releaseNamespace: shop, values: `+quoted(inline)+`, valuesFrom: [`+valuesFrom+`]}]`)
}

// asHelmRelease deploys it as a manifest, whose references resolve on the hub.
func asHelmRelease(engine, inline, valuesFrom string) string {
	return profile("app", inProd+"policyRefs: [{kind: ConfigMap, name: manifests, deploymentType: Local}]") + configMap("manifests", `
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: fleet, name: example}, spec: {url: "https://charts.example.com"}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: fleet, name: app, annotations: {pennant.dev/helm-engine: `+engine+`}},
 spec: {interval: 1m, chart: {spec: {chart: app, sourceRef: {kind: HelmRepository, name: example} } }, values: `+inline+`, valuesFrom: [`+valuesFrom+`]}}`, templated)
}

// fleetOf has the cluster fleet/edge, and the chart app if it is given files.
func fleetOf(t *testing.T, manifests string, chart map[string]string) *offline.Fleet {
	t.Helper()
	files := fstest.MapFS{"fleet.yaml": {Data: []byte(cluster("edge", "env: prod, region: eu") + manifests)}}
	set, err := fileset.Read(t.Context(), []string{"fleet.yaml"}, fileset.Options{FS: files})
	if err != nil {
		t.Fatal(err)
	}
	fleet := &offline.Fleet{Objects: set.Objects}
	if chart != nil {
		archive, err := chartrepo.Chart{Name: "app", Version: "1.0.0", Files: chart}.Archive()
		if err != nil {
			t.Fatal(err)
		}
		fleet.Charts = []*source.Chart{{Name: "app", Version: "1.0.0", Digest: "test", Archive: archive}}
	}
	return fleet
}

func newEngine(t *testing.T) *offline.Engine {
	engine := offline.NewEngine(t.Context(), offline.Options{})
	t.Cleanup(engine.Close)
	return engine
}

func valuesOf(t *testing.T, fleet *offline.Fleet) *explain.Values {
	t.Helper()
	values, err := explain.ValuesOf(t.Context(), newEngine(t), fleet, explain.ValuesQuery{Cluster: edge, Owner: "app"})
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func onlyRelease(t *testing.T, fleet *offline.Fleet) explain.Release {
	t.Helper()
	values := valuesOf(t, fleet)
	if len(values.Releases) != 1 || len(values.Errors) > 0 {
		t.Fatalf("want one release and no error, got %s", quoted(values))
	}
	return values.Releases[0]
}

// lines gives each value as "path: value (layer) > overridden value (layer)".
func lines(r explain.Release) (all []string) {
	for _, value := range r.Values {
		var parts []string
		for _, s := range append([]explain.Setting{value.Setting}, value.Overrides...) {
			text := quoted(s.Value)
			if s.Masked != "" {
				text = string(s.Masked)
			}
			parts = append(parts, text+" ("+strings.TrimSuffix(s.Layer, ", key values.yaml")+")")
		}
		all = append(all, value.Path+": "+strings.Join(parts, " > "))
	}
	return all
}
