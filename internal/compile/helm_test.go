package compile_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/source"
)

const (
	engine         = "pennant.dev/helm-engine"
	fromRepository = "chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}"
	toOther        = "kubeConfig: {secretRef: {name: other-sveltos-kubeconfig}}"
	helmRepository = "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {namespace: fleet, name: charts}, spec: {url: 'https://charts.test'}}"
	hubRepository  = "HelmRepository fleet/charts: " + helmRepository + "\n"
)

var builtin = annotate("ClusterProfile app", engine, "builtin")

// webChart returns helmCharts with one entry. Fields replace the usual ones.
func webChart(fields ...string) string {
	return "helmCharts: [{repositoryURL: 'https://charts.test', chartName: web, chartVersion: 1.0.0, releaseName: web, releaseNamespace: apps, " + strings.Join(fields, ", ") + "}]"
}

func helmRelease(name string, fields ...string) string {
	return "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: fleet, name: " + name + "}, spec: {interval: 7m, " + strings.Join(fields, ", ") + "}}"
}

func stream(documents ...string) string { return quote("---\n" + strings.Join(documents, "\n---\n")) }

func (w *world) chartRequest() source.ChartRequest {
	w.t.Helper()
	for _, fetch := range w.fetches {
		if request, ok := fetch.(source.ChartRequest); ok {
			return request
		}
	}
	w.t.Fatalf("no chart was asked for; messages:\n%s", w.messages())
	return source.ChartRequest{}
}

func (w *world) handedOver(executor assignment.Cluster, want ...string) *world {
	w.t.Helper()
	var got []string
	for _, u := range w.units(executor) {
		got = append(got, u.HandedOver...)
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("%s is told to hand over %v, want %v", executor, got, want)
	}
	return w
}

func TestChartValuesAreLayered(t *testing.T) {
	w := newWorld(t, holding("templated", quote("last: {{ .Cluster.metadata.name }}"), templated),
		set("ConfigMap fleet/plain", `data: {a: '{enabled: false, count: 1, list: [c], map: {q: 2}, last: plain}', b: '{count: 0, rule: "{{ $labels.pod }}"}'}`),
		profile("app", onProd, webChart(`values: '{enabled: true, count: 3, list: [a, b], map: {p: 1}, id: "123456789012"}'`,
			"valuesFrom: [{kind: ConfigMap, name: templated}, {kind: ConfigMap, name: plain}, {kind: ConfigMap, name: '{{ .ClusterName }}', optional: true}]")))
	w.compile().silent().atRest()
	w.has(edge, "release/web", "spec: {values: {enabled: false, count: 0, list: [c], map: {p: 1, q: 2}, last: edge, id: '123456789012', rule: '{{ $labels.pod }}'}}")
	w.apply(holding("edge", "'count: 9'")).compile().has(edge, "release/web", "spec: {values: {count: 9}}")
	w.apply(holding("edge", "'[list]'")).expect("app on edge: release/web !Stalled").says("spec.helmCharts[0] (web): ConfigMap fleet/edge, key main.yaml: line 1")
	w.apply("ConfigMap fleet/plain: null").expect("app on edge: ?web").says("ConfigMap fleet/plain does not exist")
}

func TestInlineValuesAreRenderedAsSveltosDoes(t *testing.T) {
	for values, want := range map[string]string{
		"a: {{ `{{ .Cluster.metadata.name }}` }}":                                     "a: edge",
		"a: '{{ `{{ \"{{\" }} .Release.Name }}` }}'":                                  "a: '{{ .Release.Name }}'",
		"a:\n  b:{{ .Cluster.metadata.labels | toYaml | nindent 6 }}\n  c: 1\n":       "a: {b: {env: prod, zone: north}, c: 1}",
		"a:\n  b: 1{{ .Cluster.metadata.labels | toYaml | nindent 4 }}\n":             "a: {b: 1, env: prod, zone: north}",
		"a: 1\n{{ .Cluster.metadata.labels | toYaml }}\n":                             "{a: 1, env: prod, zone: north}",
		"a:\n{{- range $k, $v := .Cluster.metadata.labels }}\n- {{ $v }}\n{{- end }}": "a: [prod, north]",
	} {
		w := newWorld(t, profile("app", onProd, webChart("values: "+quote(values)))).compile()
		if diff := cmp.Diff(any(parse(want)), w.item(edge, "release/web")["spec"].(compile.Object)["values"]); diff != "" {
			t.Errorf("%s\n%s", values, diff)
		}
	}
}

func TestAChartUpgradeKeepsGeneratedValues(t *testing.T) {
	const values = "values: 'password: p{{ randAlphaNum 20 }}'"
	w := newWorld(t, profile("app", onProd, webChart(values))).compile()
	before := w.item(edge, "release/web")["spec"]
	w.apply(profile("app", webChart(values, "chartVersion: 2.0.0"))).compile().has(edge, "release/web", "chart: {version: 2.0.0}")
	if diff := cmp.Diff(before, w.item(edge, "release/web")["spec"]); diff != "" {
		t.Error(diff)
	}
}

func TestAPendingFeatureIsHeldOnceAnotherChanges(t *testing.T) {
	w := newWorld(t, plain("a", "b"), profile("app", onProd, refs("a", "b"), webChart())).expect("app on edge: a b release/web")
	w.fail("Chart", compile.ErrPending).apply(profile("app", webChart("chartVersion: 2.0.0"))).atRest()
	w.apply(profile("app", refs("a"))).expect("app on edge: a release/web !Progressing")
	w.fail("Chart", nil).expect("app on edge: a release/web")
}

func TestASilentRepositoryLeavesTheReleaseAlone(t *testing.T) {
	w := newWorld(t, profile("app", onProd, webChart()))
	w.fail("Chart", compile.ErrPending).expect("app on edge: !Progressing").says("fetching chart web")
	w.fail("Chart", nil).expect("app on edge: release/web")
	w.fail("Chart", compile.ErrPending).atRest().compile().silent()
	w.fail("Chart", nil).fail("Refresh", errors.New("timed out")).atRest().compile().says("staying on version 1.0.0: chart web: timed out").fail("Refresh", nil)
	w.fail("Chart", errors.New("refused")).atRest().compile().says("staying on version 1.0.0: chart web: refused")
	w.apply(profile("app", webChart("chartVersion: 2.0.0"))).expect("app on edge: ?web").has(edge, "release/web", "chart: {version: 1.0.0}")
}

func TestChartCredentialsStayOnTheHub(t *testing.T) {
	w := newWorld(t, set("Secret fleet/login", "stringData: {username: me, password: hunter2, ca.crt: authority, cosign.pub: key}"),
		profile("app", onProd, webChart("repositoryURL: 'oci://charts.test'", "chartName: 'org/{{ .Cluster.metadata.name }}'",
			"registryCredentialsConfig: {credentials: {name: login}, ca: {name: login}}", "signatureVerification: {provider: PublicKey, secretRef: {name: login}}")))
	want := source.ChartRequest{
		RepositoryURL: "oci://charts.test/org", Name: "edge", Version: "1.0.0", CosignKeys: [][]byte{[]byte("key")},
		Access: source.Access{Username: "me", Password: "hunter2", CA: []byte("authority")},
	}
	if diff := cmp.Diff(want, w.compile().chartRequest()); diff != "" {
		t.Error(diff)
	}
	if u := w.units(edge)[0]; strings.Contains(string(u.Content.Inline)+string(u.Memo.Output.Inline), "hunter2") {
		t.Error("the password is in the bundle")
	}
	w.apply(profile("app", webChart("signatureVerification: {provider: Keyless}"))).expect("app on edge: release/web !Stalled").says("provider: Keyless")
}

func TestAChartInAFluxArtifact(t *testing.T) {
	w := newWorld(t, repository, profile("app", onProd, webChart("repositoryURL: 'gitrepository://fleet/repo/charts/web'")))
	w.serve("http://flux.test/1", "charts/web/Chart.yaml: '{apiVersion: v2, name: web, version: 3.0.0}'").compile()
	w.has(edge, "release/web", "chart: {version: 3.0.0}").fail("Artifact", compile.ErrPending).atRest()
}

func TestTheMostSpecificEngineAnnotationWins(t *testing.T) {
	const byFlux, byAgent = "app on edge: HelmRepository/charts HelmRelease/web", "app on edge: release/web"
	release := helmRelease("web", fromRepository)
	w := newWorld(t, holding("in", stream(helmRepository, release)), profile("app", onProd, refs("in"))).expect(byFlux).handedOver(edge)
	w.apply(annotate("SveltosCluster fleet/edge", engine, "builtin")).expect(byAgent).rendered(0).handedOver(edge, "fleet/web").atRest()
	w.apply(annotate("ClusterProfile app", engine, "flux")).expect(byFlux).rendered(0).handedOver(edge, "fleet/web").atRest()
	w.apply(holding("in", stream(helmRepository, strings.Replace(release, "metadata: {", "metadata: {annotations: {"+engine+": builtin}, ", 1)))).expect(byAgent)
	w.apply(holding("in", stream(release)) + annotate("ClusterProfile app", engine, "helm")).expect(byAgent + " !Stalled").says(`is "helm", and must be flux or builtin`)
}

func TestHelmChartsUnderFlux(t *testing.T) {
	w := newWorld(t, profile("app", onProd, webChart(), "driftExclusions: [{paths: [/spec/replicas]}]")).expect("app on edge: release/web")
	w.apply(annotate("ClusterProfile app", engine, "flux")).expect("app on edge: HelmRepository/" + names.Joined("web", "charts") + " HelmRelease/web")
	w.handedOver(edge, "apps/web").atRest().has(edge, "HelmRelease/web", "spec: {driftDetection: {mode: null}}")
	if len(w.fetches) > 0 {
		t.Errorf("the hub fetched %v", w.fetches)
	}
	w.apply(profile("app", "syncMode: ContinuousWithDriftDetection")).compile()
	w.has(edge, "HelmRelease/web", "spec: {driftDetection: {mode: enabled, ignore: [{paths: [/spec/replicas]}]}}")
}

func TestOnlyTheBuiltinEngineRefusesUnknownFields(t *testing.T) {
	w := newWorld(t, holding("in", stream(helmRelease("web", fromRepository, "novelty: 1"))), profile("app", onProd, refs("in")))
	w.compile().has(edge, "HelmRelease/web", "spec: {novelty: 1}")
	w.apply(builtin).expect("app on edge: HelmRelease/web !Stalled").says("ConfigMap fleet/in, key main.yaml: HelmRelease fleet/web", "spec.novelty")
}

func TestAReleaseFindsItsReferencesInTheBundle(t *testing.T) {
	const login = "{apiVersion: v1, kind: Secret, metadata: {namespace: fleet, name: login}, stringData: {username: me}}"
	const values = "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: fleet, name: values}, data: {values.yaml: '{a: 1, b: 1}'}}"
	release := helmRelease("web", fromRepository, "values: {b: 2}", "valuesFrom: [{kind: ConfigMap, name: values}]")
	w := newWorld(t, builtin, profile("app", onProd, refs("in", "later")), holding("in", stream(release)),
		holding("later", stream(login, values, strings.Replace(helmRepository, "spec: {", "spec: {secretRef: {name: login}, ", 1))))
	w.expect("app on edge: release/web Secret/login values").has(edge, "release/web", "spec: {values: {a: 1, b: 2}}").atRest()
	if got := w.chartRequest().Access.Username; got != "me" {
		t.Errorf("signed in as %q", got)
	}

	// The cluster may have no CRD for the repository.
	w.apply("ConfigMap fleet/in: null").expect("app on edge: ?in Secret/login values").atRest()

	// Flux needs the repository too.
	byFlux := strings.Replace(helmRelease("db", fromRepository), "metadata: {", "metadata: {annotations: {"+engine+": flux}, ", 1)
	w.apply(holding("in", stream(release, byFlux))).expect("app on edge: release/web HelmRelease/db Secret/login values HelmRepository/charts")
}

func TestAReleaseLooksUpItsReferencesInItsCluster(t *testing.T) {
	const watch = "lookup/HelmRepository/fleet/charts"
	w := newWorld(t, builtin, hubRepository, plain("a"), profile("app", onProd, refs("a", "in")), holding("in", stream(helmRelease("web", fromRepository))))
	w.expect("app on edge: !Progressing").says("waiting for cluster fleet/edge to report on HelmRepository fleet/charts")
	lookup := w.result.Bundles[0].Lookups[watch].EventSourceSpec

	w.answer(edge, watch, lookup).expect("app on edge: a ?in").says("HelmRepository fleet/charts is neither in this bundle nor in cluster fleet/edge")
	w.answer(edge, watch, lookup, helmRepository).expect("app on edge: a release/web").atRest()
	clear(w.observations)
	w.atRest().apply(holding("a", quote("["))).compile()
	if len(w.result.Bundles[0].Lookups) != 1 {
		t.Error("a fault elsewhere ended the lookup")
	}
}

func TestWhatABuiltinReleaseAsksOfItsSource(t *testing.T) {
	const oci = "OCIRepository fleet/charts"
	const byRef = "chartRef: {kind: OCIRepository, name: charts}"
	https := source.ChartRequest{RepositoryURL: "https://charts.test", Name: "web", Version: "1.0.0"}
	for name, tc := range map[string]struct {
		source, chart string
		want          source.ChartRequest
		interval      time.Duration
	}{
		"the release's interval": {"{}", fromRepository, https, 7 * time.Minute},
		"the index's interval":   {spec("HelmRepository fleet/charts", "interval: 1h"), fromRepository, https, time.Hour},
		"a registry has no index": {
			spec("HelmRepository fleet/charts", "type: oci", "url: 'oci://charts.test'", "interval: 1h"), strings.Replace(fromRepository, "chart: web", "chart: web, interval: 2m", 1),
			source.ChartRequest{RepositoryURL: "oci://charts.test", Name: "web", Version: "1.0.0"}, 2 * time.Minute,
		},
		"OCI tag": {
			spec(oci, "url: 'oci://charts.test/org/web'", "interval: 3m"), byRef,
			source.ChartRequest{RepositoryURL: "oci://charts.test/org", Name: "web", Tag: "latest"}, 3 * time.Minute,
		},
		"OCI range": {
			spec(oci, "url: 'oci://charts.test/web'", "interval: 3m", "ref: {tag: old, semver: '~1'}"), byRef,
			source.ChartRequest{RepositoryURL: "oci://charts.test", Name: "web", Version: "~1"}, 3 * time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, builtin, hubRepository, tc.source, profile("app", onProd, refs("in, deploymentType: Local")), holding("in", stream(helmRelease("web", tc.chart))))
			tc.want.Interval = tc.interval
			if diff := cmp.Diff(tc.want, w.compile().chartRequest()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAHelmChartObjectBringsItsValuesFiles(t *testing.T) {
	w := newWorld(t, builtin, repository, hubRepository, profile("app", onProd, refs("in, deploymentType: Local")),
		holding("in", stream(helmRelease("web", "chartRef: {kind: HelmChart, name: web}"))),
		spec("HelmChart fleet/web", "chart: web", "sourceRef: {kind: HelmRepository, name: charts}", "valuesFiles: [./prod.yaml]", "suspend: true"))
	w.compile().has(mgmt, "release/web", "{options: {valuesFiles: [prod.yaml]}, spec: {chart: null}}").says("HelmChart fleet/web: the builtin engine disregards spec.suspend")

	w.serve("http://flux.test/1", "web/Chart.yaml: '{apiVersion: v2, name: web, version: 3.0.0}'")
	w.apply(spec("HelmChart fleet/web", "sourceRef: {kind: GitRepository, name: repo}", "valuesFiles: [web/test.yaml]", "ignoreMissingValuesFiles: true"))
	w.compile().has(mgmt, "release/web", "options: {valuesFiles: [test.yaml], ignoreMissingValuesFiles: true}")
}

func TestAReleaseWithAClustersKubeconfigGoesToThatCluster(t *testing.T) {
	start := func(t *testing.T) *world {
		w := newWorld(t, builtin, hubRepository, holding("in", stream(helmRelease("web", fromRepository, toOther))), holding("in2", stream(helmRelease("db", fromRepository, toOther))),
			profile("app", "clusterSelector: {matchLabels: {type: mgmt}}", refs("in, namespace: fleet", "in2, namespace: fleet")))
		w.origin = mgmt
		return w.expect("app on mgmt:", "app on other: release/web release/db").has(other, "release/web", "spec: {kubeConfig: null}").atRest()
	}
	for name, tc := range map[string]struct {
		change string
		want   []string
	}{
		"source missing":     {"ConfigMap fleet/in: null", []string{"app on mgmt: ?in", "app on other: release/db release/web"}},
		"repository missing": {"HelmRepository fleet/charts: null", []string{"app on mgmt: ?in ?in2", "app on other: release/web release/db"}},
		"not ready":          {set("SveltosCluster fleet/other", "status: null"), []string{"app on mgmt: ?in ?in2", "app on other: release/web release/db"}},
		"dropped":            {profile("app", "policyRefs: []"), []string{"app on mgmt:", "app on other (Delete): release/web release/db"}},
		"another's Secret": {
			spec("SveltosCluster fleet/other", "kubeconfigName: own") + spec("SveltosCluster fleet/edge", "kubeconfigName: other-sveltos-kubeconfig"),
			[]string{"app on mgmt:", "app on edge: release/web release/db", "app on other (Delete): release/web release/db"},
		},
	} {
		t.Run(name, func(t *testing.T) { start(t).apply(tc.change).expect(tc.want...).atRest() })
	}

	t.Run("handed to Flux", func(t *testing.T) {
		w := start(t).apply(annotate("ClusterProfile app", engine, "flux")).expect("app on mgmt: HelmRelease/web HelmRelease/db", "app on other:")
		w.handedOver(other, "fleet/web", "fleet/db").atRest()
	})
}

func TestWhereABuiltinReleaseMayNotGo(t *testing.T) {
	const local = "in, deploymentType: Local"
	for name, tc := range map[string]struct{ owner, ref, release, says string }{
		"kubeconfig on a managed cluster": {"ClusterProfile app", "in", helmRelease("web", fromRepository, toOther), "in a release addressed to the management cluster"},
		"a Profile's chart on the hub":    {"Profile fleet/app", local, helmRelease("web", fromRepository), "a Profile cannot run a chart on the management cluster"},
		"a Profile and foreign clusters": {
			"Profile fleet/app", local, strings.Replace(helmRelease("web", fromRepository, "kubeConfig: {secretRef: {name: mgmt-sveltos-kubeconfig}}"), "fleet", "mgmt", 1),
			"Secret mgmt/mgmt-sveltos-kubeconfig is outside namespace fleet",
		},
		"a Profile and foreign sources": {
			"Profile fleet/app", local, helmRelease("web", toOther, strings.Replace(fromRepository, "name: charts", "name: charts, namespace: team", 1)),
			"HelmRepository team/charts is outside namespace fleet",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, hubRepository, holding("in", stream(tc.release)), spec(tc.owner, onProd, refs(tc.ref)), annotate(tc.owner, engine, "builtin"))
			w.expect("app on edge: !Stalled").says(tc.says)
		})
	}
}
