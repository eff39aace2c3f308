package compile_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/isolate"
)

const (
	settings    = "ConfigMap fleet/edge-settings: {data: {size: large, colour: red}, apiVersion: v1}\n"
	useSettings = "templateResourceRefs: [{identifier: Settings, resource: {apiVersion: v1, kind: ConfigMap, name: '{{ .ClusterName }}-settings'}}]"
	repository  = "GitRepository fleet/repo: {status: {artifact: {url: 'http://flux.test/1', digest: 'sha256:1'}}}\n"
)

func TestAMistakenAnnotationIsNamed(t *testing.T) {
	newWorld(t, holding("in", configMap("out", "a", "'{{ .Resource.kind }}'"), templated), profile("app", onProd, refs("in"))).
		compile().says("event data needs a trigger, and the annotation projectsveltos.io/instantiate")
	newWorld(t, holding("in", configMap("out"), "metadata: {annotations: {projectsveltos.io/subressources: status}}"), profile("app", onProd, refs("in"))).
		compile().says("has no effect; write projectsveltos.io/subresources")
}

func TestOnlyAnnotatedSourcesAreRendered(t *testing.T) {
	text := configMap("out", "zone", "'{{ .Cluster.metadata.labels.zone }}'")
	w := newWorld(t, holding("in", text), profile("app", onProd, refs("in"))).compile()
	w.has(edge, "out", "data: {zone: '{{ .Cluster.metadata.labels.zone }}'}")
	const warning = "ConfigMap fleet/in, key main.yaml, line 6 holds {{ .Cluster but is not rendered without the annotation projectsveltos.io/template"
	w.says(warning).compile().rendered(0).says(warning)

	w.apply(holding("in", text, instantiated)).compile().says(warning)
	w.apply(holding("in", text, templated)).compile().has(edge, "out", "data: {zone: north}").silent()
	newWorld(t, holding("in", configMap("out", "rule", "'{{ $labels.pod }}'")), profile("app", onProd, refs("in"))).compile().silent()
	shipped := "{apiVersion: v1, kind: ConfigMap, metadata: {name: out, annotations: {projectsveltos.io/template: ok}}, data: {a: '{{ .Cluster.kind }}'}}"
	newWorld(t, holding("in", strconv.Quote(shipped)), profile("app", onProd, refs("in"))).compile().silent()
}

func TestNamesForClusterAPIAndCloudEventsAreEmpty(t *testing.T) {
	text := configMap("{{ if .CloudEvent }}a{{ end }}{{ `{{ if or .InfrastructureProvider .KubeadmControlPlane }}b{{ end }}` }}empty")
	newWorld(t, holding("in", text, bothStages), trigger(perEvent, refs("in"))).observe("services", service("a")).expect("react#a on edge: empty")
}

func TestARenderIsReusedUntilWhatItReadChanges(t *testing.T) {
	for name, tc := range map[string]struct {
		change  string
		renders int
	}{
		"nothing":            {"{}", 0},
		"another label":      {label(edge, "team: blue"), 0},
		"cluster status":     {set("SveltosCluster fleet/edge", "status: {version: v1.34.0}", "metadata: {resourceVersion: '9'}"), 0},
		"source metadata":    {annotate("ConfigMap fleet/in", "note", "x"), 0},
		"place in the list":  {profile("app", refs("b", "in")), 0},
		"tier and sync mode": {profile("app", "tier: 5", "syncMode: ContinuousWithDriftDetection"), 0},
		"an unread key":      {set("ConfigMap fleet/edge-settings", "data: {colour: blue}"), 0},
		"the label":          {label(edge, "zone: west"), 1},
		"the key":            {set("ConfigMap fleet/edge-settings", "data: {size: small}"), 1},
	} {
		for size, padding := range map[string]string{"inline": "x", "in chunks": strings.Repeat("x", 40<<10)} {
			t.Run(name+"/"+size, func(t *testing.T) {
				text := configMap("out", "password", "p{{ randAlphaNum 20 }}", "zone", "{{ .Cluster.metadata.labels.zone }}",
					"size", "{{ .MgmtResources.Settings.data.size }}", "padding", padding)
				w := newWorld(t, settings, plain("b"), holding("in", text, templated), profile("app", onProd, refs("in", "b"), useSettings))
				before := w.compile().rendered(2).item(edge, "out")
				after := w.apply(tc.change).compile().rendered(tc.renders).atRest().item(edge, "out")
				if cmp.Equal(before, after) != (tc.renders == 0) {
					t.Errorf("after %d renders: %s", tc.renders, cmp.Diff(before, after))
				}
			})
		}
	}
}

func TestAPasswordOutlivesAnInterruption(t *testing.T) {
	source := holding("in", configMap("out", "password", "p{{ randAlphaNum 20 }}"), templated)
	owner := profile("app", onProd, refs("in"))
	for name, interruption := range map[string]string{
		"missing source": "ConfigMap fleet/in: null",
		"broken source":  holding("in", quote("{{ end }}")),
		"vanished owner": "ClusterProfile app: null",
		"deselection":    profile("app", "clusterSelector: null"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, source, owner).compile()
			before := w.item(edge, "out")
			w.apply(interruption).compile().compile().apply(source + owner).expect("app on edge: out").rendered(0)
			if diff := cmp.Diff(before, w.item(edge, "out")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLostChunksAreRenderedAgain(t *testing.T) {
	w := newWorld(t, holding("in", configMap("out", "padding", strings.Repeat("x", 4<<10))), profile("app", onProd, refs("in"))).compile()
	clear(w.chunks)
	w.expect("app on edge: out").rendered(1)
}

func TestWhichChangesOfATemplateResourceCount(t *testing.T) {
	const status, size, replicas = "status: {phase: up}", "spec: {size: 2}", "spec: {replicas: 2}"
	for option, renders := range map[string]map[string]int{
		"":                          {status: 1, size: 1, "metadata: {resourceVersion: '2'}": 0},
		"ignoreStatusChanges: true": {status: 0, size: 1},
		"watchFields: [spec.size]":  {status: 0, size: 1, replicas: 0},
	} {
		for change, want := range renders {
			t.Run(option+"/"+change, func(t *testing.T) {
				w := newWorld(t, set("Widget fleet/w", "spec: {size: 1, replicas: 1}", "status: {phase: down}"),
					holding("in", configMap("out", "all", `{{ getResource "W" | toJson | quote }}`, "phase", "{{ .MgmtResources.W.status.phase }}"), templated),
					profile("app", onProd, refs("in"), "templateResourceRefs: [{identifier: W, resource: {kind: Widget, name: w}, "+option+"}]"))
				w.compile().has(edge, "out", "data: {phase: down}").apply(set("Widget fleet/w", change)).compile().rendered(want)
			})
		}
	}
}

func TestATemplateResourceIsRequiredUnlessOptional(t *testing.T) {
	source := holding("in", configMap(`{{ if getResource "Settings" }}with{{ else }}without{{ end }}`), templated)
	w := newWorld(t, source, profile("app", onProd, refs("in"), useSettings))
	w.expect("app on edge: !Stalled").says("templateResourceRefs Settings: ConfigMap fleet/edge-settings does not exist")
	w.apply(profile("app", strings.Replace(useSettings, "resource:", "optional: true, resource:", 1))).expect("app on edge: without")
	w.apply(settings).expect("app on edge: with")
}

func TestAFaultHoldsItsFeatureAndNamesThePlace(t *testing.T) {
	const secret = "hunter2"
	inSecret := func(text string, fields ...string) string {
		return set("Secret fleet/in", append(fields, "stringData: {main.yaml: "+quote(text)+"}")...)
	}
	patchesFrom := func(text string) string {
		return set("Secret fleet/p", sourceSecret, "stringData: {p: "+quote(text)+"}") + profile("app", "patchesFrom: [{kind: Secret, name: p}]")
	}
	for name, tc := range map[string]struct{ change, says string }{
		"YAML":           {inSecret("a: 1\nb: [" + secret + "\n"), "Secret fleet/in, key main.yaml: line "},
		"no object":      {inSecret("\n\n" + secret), "Secret fleet/in, key main.yaml: line 3"},
		"missing key":    {inSecret("a: "+secret+"\nb: {{ .Cluster.metadata.labels.rack }}", templated), `Secret fleet/in, key main.yaml: line 2: at <.Cluster.metadata.labels.rack>`},
		"rendered YAML":  {inSecret("{{ .MgmtResources.Login.stringData.password }}", templated), "key main.yaml, after rendering: line 1"},
		"function":       {inSecret("{{ semver .MgmtResources.Login.stringData.password }}", templated), "key main.yaml: line 1"},
		"no annotation":  {inSecret("a: {{ .Cluster.metadata.name }}-x"), "is not rendered without"},
		"Lua":            {inSecret("function evaluate()\n return nothing.here\nend", luaSource), "Secret fleet/in, key main.yaml: line 2"},
		"Secret type":    {set("Secret fleet/in", "type: Opaque"), "Secret fleet/in has type Opaque"},
		"reference name": {profile("app", refs("'{{ .Nothing }}'")), "the name of ConfigMap {{ .Nothing }}"},
		"patch template": {profile("app", "patches: [{patch: '{{ .Nothing }}'}]"), "spec.patches[0]: line 1"},
		"no patch":       {patchesFrom(secret), "Secret fleet/p, key p: must be a mapping"},
		"bad patch":      {patchesFrom("patch: " + secret), "patching "},
		"failing patch":  {patchesFrom("{target: {kind: ConfigMap}, patch: '[{op: test, path: /kind, value: " + secret + "}]'}"), "patching "},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain("a"), set("Secret fleet/in", sourceSecret, "stringData: {main.yaml: "+configMap("out")+"}"),
				set("Secret fleet/login", "stringData: {password: "+secret+"}"),
				profile("app", onProd, webChart(), "policyRefs: [{kind: ConfigMap, name: a}, {kind: Secret, name: in}]",
					"templateResourceRefs: [{identifier: Login, resource: {kind: Secret, name: login}}]"))
			before := w.expect("app on edge: a out release/web").result.Bundles[0].Features[0]

			w.apply(holding("a", configMap("a2"))).apply(tc.change).compile().says(tc.says).atRest()
			if after := w.result.Bundles[0].Features[0]; after.Hold == nil || after.Revision != before.Revision || !cmp.Equal(after.Units, before.Units) {
				t.Errorf("the feature is not held: %s", cmp.Diff(before, after))
			}
			if strings.Contains(w.messages(), secret) {
				t.Errorf("a message gives the secret away: %s", w.messages())
			}
		})
	}
}

func TestFeaturesProgressIndependently(t *testing.T) {
	w := newWorld(t, plain("a"), profile("app", onProd, refs("a"), webChart())).compile()
	w.apply(holding("a", quote("[")) + profile("app", webChart("values: 'size: 2'"))).expect("app on edge: a !Stalled release/web")
	w.has(edge, "release/web", "spec: {values: {size: 2}}")
	w.apply(holding("a", quote("# nothing"))).expect("app on edge: release/web").silent()
}

func TestAMissingSourceIsAPlaceholder(t *testing.T) {
	w := newWorld(t, plain("a", "z"), profile("app", onProd, "policyRefs: [{kind: ConfigMap, name: a}, {kind: GitRepository, name: repo, path: apps}, {kind: ConfigMap, name: z}]"))
	incomplete := func(says string) {
		t.Helper()
		if !w.expect("app on edge: a ?repo z").says(says).atRest().result.Bundles[0].Features[0].Incomplete {
			t.Fatal("the feature may be pruned")
		}
	}
	incomplete("GitRepository fleet/repo does not exist")
	w.apply(set("GitRepository fleet/repo"))
	incomplete("has no artifact yet")
	w.apply(repository)
	incomplete("404")
	w.serve("http://flux.test/1", "other/x: ''")
	incomplete(`path "apps" does not exist`)

	w.serve("http://flux.test/1", "{apps/b/deep.txt: "+configMap("deep")+", apps/a.yaml: "+configMap("top")+", README: text}")
	w.expect("app on edge: a top deep z").silent()
	w.fail("Artifact", errors.New("refused")).expect("app on edge: a top deep z")
	w.apply("GitRepository fleet/repo: null")
	incomplete("does not exist")
}

func TestNotKnowingYetCausesNoWrite(t *testing.T) {
	for method, err := range map[string]error{
		"Remote": compile.ErrPending,
		"Run":    fmt.Errorf("building: %w", isolate.ErrUnavailable),
		"Object": compile.ErrPending,
	} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t, settings, profile("app", onProd, useSettings, "kustomizationRefs: [{remoteURL: {url: 'https://files.test/a'}}]"))
			w.serve("https://files.test/a", "{kustomization.yaml: 'resources: [a.yaml]', a.yaml: "+configMap("a")+"}").expect("app on edge: a")
			w.fail(method, err).atRest().compile()
			for _, outcome := range w.result.Outcomes {
				if outcome.Presumed != (method == "Remote") {
					t.Errorf("Presumed is %t", outcome.Presumed)
				}
			}

			w.apply(profile("app", "extraLabels: {new: label}")).atRest().compile().says("Progressing: ")
			if w.result.Recheck != (method == "Run") {
				t.Errorf("Recheck is %t", w.result.Recheck)
			}
			w.fail(method, nil).compile().has(edge, "a", "metadata: {labels: {new: label}}").silent()
		})
	}
}

func TestARemoteURLIsFetchedWithItsCredentials(t *testing.T) {
	const url = "https://files.test/a?key=hunter2"
	w := newWorld(t, set("Secret fleet/edge", sourceSecret, "stringData: {token: t}"),
		profile("app", onProd, "policyRefs: [{remoteURL: {url: '"+url+"', template: true, secretRef: {name: '{{ .ClusterName }}'}}}]"))
	w.expect("app on edge: ?https://files.test/a")
	w.serve(url, "{README: text, a.yaml: "+configMap("{{ .Cluster.metadata.name }}")+"}").expect("app on edge: edge")
	if got := fmt.Sprintf("%+v", w.fetches); !strings.Contains(got, "Token:t ") {
		t.Errorf("fetched %s", got)
	}
	w.serve(url, "a.yaml: "+configMap("newer")).expect("app on edge: newer")
}

func TestLuaSources(t *testing.T) {
	script := func(name string) string {
		return holding("in", quote(`function evaluate() return {resources = require("json").encode({apiVersion = "v1", kind = "ConfigMap", metadata = {name = `+name+`}})} end`), luaSource)
	}
	w := newWorld(t, settings, script("resources.Settings.data.size"), profile("app", onProd, refs("in"), useSettings))
	w.expect("app on edge: large").apply(label(edge, "zone: west")).compile().rendered(0)
	w.apply(set("ConfigMap fleet/edge-settings", "data: {size: small}")).expect("app on edge: small")

	w.apply(script(`os.time() > 0 and "late"`)).expect("app on edge: late").compile().rendered(1).atRest()
	if !w.result.Recheck {
		t.Error("a script that reads the clock is not run again")
	}

	w.compiler = compile.New(scripts, compile.Options{LuaMethods: "methods"})
	defer w.compiler.Close()
	w.apply(script("shared()")).expect("app on edge: ?in").says("--lua-methods: ConfigMap projectsveltos/methods does not exist")
	w.apply(set("ConfigMap projectsveltos/methods", `data: {a: 'function shared() return "common" end'}`)).expect("app on edge: common")
}

func TestPatchesApplyInlineThenTemplatedThenPlain(t *testing.T) {
	patch := func(value string) string {
		return "{target: {kind: Widget}, patch: '[{op: add, path: /order/-, value: " + value + "}]'}"
	}
	w := newWorld(t, holding("in", quote("{apiVersion: test/v1, kind: Widget, metadata: {name: w, labels: {a: b, kept: here}}, order: []}")),
		holding("plain", quote(patch("plain"))), holding("templated", quote(patch("{{ .Cluster.metadata.labels.zone }}")), templated),
		profile("app", onProd, refs("in"), "patches: ["+patch("{{ .Cluster.metadata.name }}")+"]", "extraLabels: {a: c}", "extraAnnotations: {d: e}",
			"patchesFrom: [{kind: ConfigMap, name: plain}, {kind: ConfigMap, name: templated}]"))
	w.compile().has(edge, "Widget/w", "{order: [edge, north, plain], metadata: {labels: {a: c, kept: here}, annotations: {d: e}}}")
	w.apply(label(edge, "zone: west")).compile().has(edge, "Widget/w", "order: [edge, west, plain]").atRest()
}

func kustomizeSource(name, files string) string {
	return set("ConfigMap fleet/"+name, "binaryData: {kustomize.tar.gz: "+base64.StdEncoding.EncodeToString(tarball(files))+"}")
}

func TestKustomize(t *testing.T) {
	tree := kustomizeSource("tree", `{north/kustomization.yaml: 'resources: [a.yaml]', north/a.yaml: `+
		configMap("a", "first", "'{{ .First }}'", "second", "'{{ .Second }}'", "third", "'{{ .Third }}'")+
		`, part/kustomization.yaml: '{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, namePrefix: p-}'}`)
	ref := func(fields ...string) string {
		return profile("app", onProd, "kustomizationRefs: [{kind: ConfigMap, name: tree, path: '{{ .Cluster.metadata.labels.zone }}', "+strings.Join(fields, ", ")+"}]")
	}
	w := newWorld(t, tree, ref(), set("ConfigMap fleet/plain", "data: {Third: plain}"),
		set("ConfigMap fleet/templated", templated, "data: {Second: '{{ .Cluster.metadata.labels.env }}', Third: templated}"))
	w.compile().has(edge, "a", "data: {first: '{{ .First }}'}").compile().rendered(0)

	w.apply(ref("components: [../part]", "targetNamespace: apps", "values: {First: '{{ .Cluster.metadata.name }}', Second: inline}",
		"valuesFrom: [{kind: ConfigMap, name: plain}, {kind: ConfigMap, name: templated}]"))
	w.apply(profile("app", "patches: [{target: {name: p-a}, patch: '[{op: add, path: /data/patched, value: too}]'}]")).compile()
	w.has(edge, "p-a", "{metadata: {namespace: apps}, data: {first: edge, second: prod, third: plain, patched: too}}").atRest()

	w.apply(label(edge, "zone: west")).expect("app on edge: p-a !Stalled").says(`ConfigMap fleet/tree, path "west"`)
	w.apply("ConfigMap fleet/tree: null").expect("app on edge: ?tree")
	w.apply(ref("optional: true")).expect("app on edge:")
}

func TestChecksGoToTheirFeatureWithTheirJob(t *testing.T) {
	w := newWorld(t, plain("a"), holding("edge", quote("{apiVersion: batch/v1, kind: Job, metadata: {name: probe}, spec: {note: a<b}}")),
		profile("app", onProd, refs("a"), "validateHealths: [{name: probe, featureID: Helm, jobCheck: {jobRef: {kind: ConfigMap, name: '{{ .ClusterName }}'}}}]"))
	features := w.compile().atRest().result.Bundles[0].Features
	if len(features) != 2 || !features[0].Checks.Empty() || !strings.Contains(string(features[1].Checks.Health[0].Job), "probe") {
		t.Errorf("features are %+v", features)
	}
	w.apply(plain("edge")).expect("app on edge: a !Stalled").says("check probe: ConfigMap fleet/edge must hold one Job")
}
