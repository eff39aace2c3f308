package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/explain"
)

func webChart() map[string]string {
	return map[string]string{
		"Chart.yaml": "dependencies: [{name: db, version: 1.0.0, alias: store, condition: store.enabled}]",
		"values.yaml": `{replicas: 1, image: {repository: web, tag: "1"}, ingress: {enabled: false, host: web}, podLabels: {},
  nodeSelector: {zone: a}, config: {worker1: x}}`,
		"values.schema.json": `{"properties": {"onlyInSchema": {"type": "string"}}}`,
		"templates/all.yaml": `{{ .Values.replicas }} {{ with .Values.image }}{{ .repository }}:{{ .tag }}@{{ .digest }}{{ end }}
{{ if and .Values.ingress .Values.ingress.enabled (hasKey .Values "optional") }}{{ index .Values "by-index" }}{{ .Values.ingress.host }}{{ end }} {{ .Values.nameOverride }} {{ tpl .Values.banner . }}
{{ toYaml .Values.podLabels }} {{ toYaml .Values.nodeSelector }} {{ range $k, $v := .Values.config }}{{ $k }}{{ end }}`,
		"charts/db/Chart.yaml":         "{apiVersion: v2, name: db, version: 1.0.0}",
		"charts/db/values.yaml":        "{size: 1Gi}",
		"charts/db/templates/all.yaml": "{{ .Values.size }}",
	}
}

const fromBase = "{kind: ConfigMap, name: base}"

func TestEachValueNamesItsLayerAndThoseThatItOverrode(t *testing.T) {
	chart := map[string]string{"values.yaml": "{a: chart, b: chart, gone: chart, list: [1]}"}
	base, own := configMap("base", "{a: base, list: [2]}"), configMap("app-edge", "{a: edge, gone: null}")
	from := fromBase + `, {kind: ConfigMap, name: "app-{{ .Cluster.metadata.name }}"}`
	const rest = `gone: null (ConfigMap fleet/app-edge) > "chart" (chart's values.yaml)|list: [2] (ConfigMap fleet/base) > [1] (chart's values.yaml)`
	const inlineWins = `a: "inline" (inline values) > "edge" (ConfigMap fleet/app-edge) > "base" (ConfigMap fleet/base) > "chart" (chart's values.yaml)`
	for name, tc := range map[string]struct{ manifests, a string }{
		"helmCharts": {asEntry("a: inline", from, ""),
			`a: "edge" (ConfigMap fleet/app-edge) > "base" (ConfigMap fleet/base) > "inline" (inline values) > "chart" (chart's values.yaml)`},
		"builtin HelmRelease": {asHelmRelease("builtin", "{a: inline}", from), inlineWins},
		"Flux's HelmRelease":  {asHelmRelease("flux", "{a: inline}", from), inlineWins},
	} {
		t.Run(name, func(t *testing.T) {
			want := append([]string{tc.a, `b: "chart" (chart's values.yaml)`}, strings.Split(rest, "|")...)
			if diff := cmp.Diff(want, lines(onlyRelease(t, fleetOf(t, base+own+tc.manifests, chart)))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestSecretsAreMaskedHoweverTheyReachTheValues(t *testing.T) {
	const readsSecret = "templateResourceRefs: [{identifier: S, resource: {apiVersion: v1, kind: Secret, namespace: fleet, name: word}}], "
	const word = `(index (getResource "S").data "values.yaml" | b64dec)`
	secrets := secret("word", "hunter2") + secret("layer", "{db: {password: hunter2}, open: hunter2}")
	for name, tc := range map[string]struct {
		manifests string
		want      []string
	}{
		"a layer, also where it is overridden": {
			asEntry("", "{kind: Secret, name: layer}, "+fromBase, "") + configMap("base", "{open: shown}"),
			[]string{"db.password: Secret (Secret fleet/layer)", `open: "shown" (ConfigMap fleet/base) > Secret (Secret fleet/layer)`},
		},
		"a template, through a hash or as a key": {
			asEntry("plain: shown\nurl: db://{{ "+word+" }}@db", fromBase, readsSecret) +
				configMap("base", "sum: {{ "+word+" | sha256sum }}\nusers: { {{ "+word+" }}: admin}\nsite: {{ .Cluster.metadata.name }}", templated),
			[]string{`plain: "shown" (inline values)`, `site: "edge" (ConfigMap fleet/base)`, "sum: Secret (ConfigMap fleet/base)",
				"url: Secret (inline values)", "users.(secret): Secret (ConfigMap fleet/base)"},
		},
		"a targetPath into a list that another then amends": {
			asHelmRelease("flux", "{list: [a, b]}", `{kind: Secret, name: word, targetPath: "list[0]"}, {kind: ConfigMap, name: base, targetPath: "list[1]"}`) + configMap("base", "x"),
			[]string{`list: Secret (ConfigMap fleet/base, key values.yaml, at list[1]) > ["a","b"] (inline values) > Secret (Secret fleet/word, key values.yaml, at list[0])`},
		},
		"a generated password, which is not the hub's": {
			asEntry("password: x{{ randAlphaNum 8 }}\nplain: shown", "", ""),
			[]string{"password: Unknown (inline values)", `plain: "shown" (inline values)`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := onlyRelease(t, fleetOf(t, secrets+tc.manifests, map[string]string{"values.yaml": "{}"}))
			if diff := cmp.Diff(tc.want, lines(r)); diff != "" {
				t.Error(diff)
			}
			if strings.Contains(quoted(r), "hunter2") {
				t.Errorf("the secret is shown: %s", quoted(r))
			}
		})
	}
}

func TestNoOverrideIsSilentlyIgnored(t *testing.T) {
	const perCluster = `{kind: ConfigMap, name: "app-{{ .Cluster.metadata.name }}", optional: true}`
	entry := func(layer string, annotations ...string) string {
		return asEntry("", fromBase, "") + configMap("base", layer, annotations...)
	}
	rekeyed := func(manifests, key string) string { return strings.Replace(manifests, "data: {values.yaml:", key, 1) }
	for name, tc := range map[string]struct {
		manifests string
		// want holds each warning's reason, and a part of its message.
		want []string
	}{
		"nothing for sound values": {entry(`{replicas: 2, image: {tag: "2", digest: x}, nameOverride: x, optional: x, by-index: {any: x}, onlyInSchema: x, banner: "{{ .Values.motto }}", motto: x,
  podLabels: {any: x}, nodeSelector: {zones: b}, config: {worker2: z}, global: {any: x}, store: {enabled: true, size: 2Gi, global: {other: x}}}`), nil},
		"nothing for another cluster's layer, or another kind of ConfigMap": {
			asEntry("", perCluster, "") + cluster("lab", "env: prod") + configMap("app-edge", "{}") + configMap("app-lab", "replicas: 2") +
				configMap("app-manifests", "{apiVersion: v1, kind: Namespace, metadata: {name: x}}"), nil},
		"an absent layer": {asEntry("", perCluster, ""), []string{"AbsentLayer: the optional layer ConfigMap fleet/app-edge does not exist"}},
		"a misspelt cluster": {asEntry("", perCluster, "") + configMap("app-egde", "replicas: 2"),
			[]string{"AbsentLayer: nothing reads ConfigMap fleet/app-egde, which may be meant"}},
		"a layer in another namespace": {asEntry("", perCluster, "") + strings.Replace(configMap("app-edge", "replicas: 2"), "fleet", "default", 1),
			[]string{"AbsentLayer: nothing reads ConfigMap default/app-edge"}},
		"a layer for no cluster": {asEntry("", perCluster, "") + configMap("app-edge", "{}") + configMap("app-frankfurt", "replicas: 2"),
			[]string{"Unreferenced: ConfigMap fleet/app-frankfurt is named like the layer app-edge"}},
		"a HelmRelease's layer for no cluster": {asHelmRelease("flux", "{}", perCluster) + configMap("app-edge", "{}") + configMap("app-frankfurt", "replicas: 2"),
			[]string{"Unreferenced: ConfigMap fleet/app-frankfurt"}},
		"no template annotation": {entry(`nameOverride: "{{ .Cluster.metadata.name }}"`), []string{"NotRendered: give it the annotation projectsveltos.io/template"}},
		"a misspelt annotation": {entry(`nameOverride: "{{.Cluster.metadata.name}}"`, "projectsveltos.io/templates"),
			[]string{"NotRendered: projectsveltos.io/templates has to be projectsveltos.io/template"}},
		"a template in a HelmRelease's layer": {asHelmRelease("flux", "{}", fromBase) + configMap("base", `nameOverride: "{{ .Cluster.metadata.name }}"`, templated),
			[]string{"NotRendered: are never rendered"}},
		"the wrong key": {rekeyed(configMap("app-edge", "replicas: 2"), "data: {values.yml:") + asHelmRelease("builtin", "{}", perCluster),
			[]string{"UnreadKey: has no key values.yaml, only values.yml"}},
		"a second key": {rekeyed(configMap("base", "{}"), "data: {prod.yaml: 'replicas: 2', values.yaml:") + asHelmRelease("flux", "{}", fromBase),
			[]string{"UnreadKey: key prod.yaml is not read"}},
		"binaryData":              {rekeyed(configMap("base", "e30="), "binaryData: {values.yaml:") + asEntry("", fromBase, ""), []string{"UnreadKey: under binaryData"}},
		"a key that stands twice": {entry("image: {tag: x}\nimage: {repository: z}"), []string{"DuplicateKey: image stands on lines 1 and 2"}},
		"inline values over a HelmRelease's layer": {asHelmRelease("flux", "{replicas: 2}", fromBase) + configMap("base", "replicas: 3"),
			[]string{"Overridden: replicas loses to the inline values"}},
		"a template over a later plain layer": {
			asEntry("", fromBase+", "+perCluster, "") + configMap("base", "replicas: 2", templated) + configMap("app-edge", "replicas: 3"),
			[]string{"Overridden: replicas loses to ConfigMap fleet/base, which is listed earlier"}},
		"a scalar for a map": {asEntry("image: {tag: x}", fromBase, "") + configMap("base", "image: web:2"),
			[]string{"Overridden: image is not a map", "Overridden: image.tag is dropped"}},
		"a misspelt key":               {entry("ingress: {hots: x}"), []string{"UnknownKey: does not know ingress.hots; did you mean ingress.host?"}},
		"a misspelt key under with":    {entry("image: {Tag: x}"), []string{"UnknownKey: did you mean image.tag?"}},
		"a misspelt key of a subchart": {entry("store: {sise: x}"), []string{"UnknownKey: did you mean store.size?"}},
		"a subchart without its alias": {entry("db: {size: x}"), []string{"UnknownKey: does not know db"}},
		"a key unlike any":             {entry("ingress: {certificate: x}"), []string{"UnknownKey: does not know ingress.certificate"}},
		"a dotted key":                 {entry("image.tag: x"), []string{"UnknownKey: did you mean image.tag as nested keys?"}},
		"a key nested too deep":        {entry("values: {replicas: 2}"), []string{"UnknownKey: does not know values; did you mean replicas?"}},
		"a key not nested enough":      {entry("host: x"), []string{"UnknownKey: did you mean ingress.host?"}},
		"a subchart that is off":       {entry("store: {enabled: false, size: x}"), []string{"NotInEffect: under store are for a subchart that is off, because store.enabled is false"}},
		"a subchart's global":          {entry("{global: {a: x}, store: {global: {a: z}}}"), []string{"Overridden: store.global.a loses to global.a"}},
		"a profile that deploys once":  {asEntry("", "", "syncMode: OneTime, "), []string{"NotInEffect: OneTime"}},
		"a rival of a lower tier": {asEntry("", "", "") + strings.Replace(asEntry("", "", "tier: 5, "), "{name: app}", "{name: rival}", 1),
			[]string{"NotInEffect: ClusterProfile rival has the same release at tier 5"}},
	} {
		t.Run(name, func(t *testing.T) {
			got := onlyRelease(t, fleetOf(t, tc.manifests, webChart())).Warnings
			if !slices.EqualFunc(got, tc.want, func(w explain.Warning, want string) bool {
				reason, text, _ := strings.Cut(want, ": ")
				return string(w.Reason) == reason && strings.Contains(w.Message, text)
			}) {
				t.Errorf("want %q, got %q", tc.want, got)
			}
		})
	}
}

func TestWhatCannotBeExplainedIsSaid(t *testing.T) {
	for name, tc := range map[string]struct{ manifests, want string }{
		"no chart":                          {asEntry("a: b", "", ""), `"reason":"NoChart"`},
		"a required layer":                  {asEntry("", fromBase, ""), `"errors":["ClusterProfile app: spec.helmCharts[0] (app): ConfigMap fleet/base does not exist"]`},
		"one that Flux lacks":               {asHelmRelease("flux", "{}", fromBase), `"errors":["ClusterProfile app: spec.valuesFrom[0]: ConfigMap fleet/base does not exist"]`},
		"a layer in the cluster":            {strings.Replace(asHelmRelease("flux", "{a: b}", fromBase), ", deploymentType: Local", "", 1), `"reason":"UnseenLayer"`},
		"a template without its annotation": {asEntry("", fromBase, "") + configMap("base", "site: {{ .Cluster.metadata.name }}"), "is not rendered without the annotation"},
		"a broken source":                   {asHelmRelease("flux", "{{ nonsense }}", ""), `"errors":["ClusterProfile app: ConfigMap fleet/manifests`},
	} {
		if got := quoted(valuesOf(t, fleetOf(t, tc.manifests, nil))); !strings.Contains(got, tc.want) {
			t.Errorf("%s: want %s in %s", name, tc.want, got)
		}
	}
}
