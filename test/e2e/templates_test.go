package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

func TestBrokenSourceHoldsTheWholeSetUntilItIsMended(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		for _, name := range []string{"a", "b", "c"} {
			w.Source(name, harness.ConfigMap(name, "old"))
		}
		profile := w.ClusterProfile("app", harness.PolicyRefs("a", "b", "c"))
		deployed := c.Snapshot("ConfigMap/a", "ConfigMap/b", "ConfigMap/c")

		w.Source("b", "apiVersion: v1\nkind: ConfigMap\nmetadata: name: b\n")
		w.WaitNotReady(profile, c.Key.String(), "ConfigMap $NS/b", harness.SourceKey, "line 3")
		w.Source("a", harness.ConfigMap("a", "new"))
		w.Source("b", harness.ConfigMap("b", "{{ noSuchFunction }}"), names.TemplateAnnotation)
		w.WaitNotReady(profile, c.Key.String(), "ConfigMap $NS/b", harness.SourceKey, "line 8", "noSuchFunction")
		c.Barrier()
		deployed.ExpectUntouched()

		w.Source("b", harness.ConfigMap("b", "new"))
		c.WaitValue("a", "new")
		c.WaitValue("b", "new")
		w.WaitReady(profile)
	})
}

func TestEmbeddedTextArrivesByteForByte(t *testing.T) {
	const text = "-----BEGIN CERTIFICATE-----\nbm90IGEgY2VydGlmaWNhdGU=\n-----END CERTIFICATE-----\n---\nkind: Secret\n  ---\n# kept\n\nend \n"
	holder := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: holder, namespace: $NS}\ndata:\n  value: |\n    " +
		strings.ReplaceAll(text, "\n", "\n    ")
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		w.Source("stream", "---\n---\n# only a comment\n---\n"+holder+"\n---\n\n"+harness.ConfigMap("last", "x")+"---\n")
		w.WaitReady(w.ClusterProfile("app", harness.PolicyRefs("stream")))
		fieldIs(t, c.API, "ConfigMap/holder", ".data.value", text)
		if got := c.List("ConfigMap"); len(got) != 2 {
			t.Errorf("two documents became %d objects", len(got))
		}

		w.EventSource("holder", "collectResources: true\nresourceSelectors: [{group: '', version: v1, kind: ConfigMap, namespace: $NS, name: holder}]")
		w.Source("copy", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: copy, namespace: $NS}\ndata:{{ toYaml .Resource.data | nindent 2 }}\n",
			names.InstantiateAnnotation)
		w.EventTrigger("copy", "eventSourceName: $NS-holder\noneForEvent: true\n"+harness.PolicyRefs("copy"))
		c.WaitValue("copy", text)
	})
}

func TestOnlyAnnotatedSourcesAreRendered(t *testing.T) {
	const alert, clusterName = "{{ $labels.pod }} is down", "{{ .Cluster.metadata.name }}"
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "chart", "1.0.0")
		w.Source("values", "value: '"+alert+"'")
		w.Source("alert", harness.ConfigMap("alert", alert))
		w.Source("forgotten", harness.ConfigMap("forgotten", clusterName))
		profile := w.ClusterProfile("app", harness.PolicyRefs("alert", "forgotten")+
			"helmCharts:\n"+harness.HelmChart("chart", "1.0.0")+"  valuesFrom: [{kind: ConfigMap, name: values}]")
		c.WaitValue("alert", alert)
		c.WaitValue("chart", alert)
		c.WaitValue("forgotten", clusterName)
		w.WaitReady(profile)
		w.WaitWarning(profile, "ConfigMap $NS/forgotten", "line 8", names.TemplateAnnotation)

		w.Hub.Annotate("ConfigMap/forgotten", names.TemplateAnnotation, "true")
		c.WaitValue("forgotten", c.Key.Name)
		awaitNoWarnings(w, profile)
	})
}

func awaitNoWarnings(w *harness.World, owner string) {
	w.WaitStatus(owner, func(s *harness.Status) error {
		if len(s.Warnings) > 0 {
			return fmt.Errorf("it still warns: %q", s.Warnings)
		}
		return nil
	})
}

func TestInputsThatAppearOrChangeLaterAreDeployed(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		publishMirror(w, "chart", "1.0.0")
		w.Source("template", harness.ConfigMap("rendered", `{{ (getResource "Settings").data.value }}`), names.TemplateAnnotation)
		w.Source("script", `
function evaluate()
  local object = {apiVersion = "v1", kind = "ConfigMap", metadata = {name = "scripted", namespace = "$NS"}}
  object.data = getResource(resources, "Settings").data
  return {resources = require("json").encode(object)}
end`, names.LuaAnnotation)
		profile := w.ClusterProfile("app", harness.PolicyRefs("template", "script")+`
templateResourceRefs:
- identifier: Settings
  resource: {apiVersion: v1, kind: ConfigMap, name: '{{ .ClusterName }}-settings'}
helmCharts:
`+mirrorEntry("chart", "inline")+"  valuesFrom: [{kind: ConfigMap, name: overlay, optional: true}]")
		settings := c.Key.Name + "-settings"
		w.WaitNotReady(profile, "$NS/"+settings)

		for _, value := range []string{"first", "second"} {
			w.Hub.Apply(harness.ConfigMap(settings, value))
			c.WaitValue("rendered", value)
			c.WaitValue("scripted", value)
		}
		c.WaitValue("chart", "inline")
		w.WaitReady(profile)
		w.Source("overlay", "value: overlay")
		c.WaitValue("chart", "overlay")
	})
}

func TestTemplateThatFailsForOneClusterServesTheOthers(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, lacking *harness.Cluster) {
		north := w.Cluster("north", harness.Push, harness.Labelled("zone", "n"))
		south := w.Cluster("south", harness.Pull, harness.Labelled("zone", "s"))
		w.Source("zone", harness.ConfigMap("{{ .Cluster.metadata.name }}", "{{ .Cluster.metadata.labels.zone }}"), names.TemplateAnnotation)
		profile := w.ClusterProfile("app", harness.PolicyRefs("zone"))
		north.WaitValue("north", "n")
		south.WaitValue("south", "s")
		w.WaitProgress(profile, "2/3")
		status := w.WaitNotReady(profile, lacking.Key.String(), "ConfigMap $NS/zone", harness.SourceKey, "line 8", `"zone"`)
		if len(status.Failures) != 1 || status.Failures[0].Cluster != lacking.Key.String() {
			t.Errorf("the failures are %+v", status.Failures)
		}

		w.Hub.Label(lacking.Ref, "zone", "w")
		lacking.WaitValue(lacking.Key.Name, "w")
		w.WaitReady(profile)
	})
}

func TestSecretIsASourceOnlyWithTheRightTypeAndStaysOutOfStatus(t *testing.T) {
	const password = "correct-horse-battery"
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		store := func(secretType, content string) {
			w.Hub.Apply(fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: source}\ntype: %s\nstringData: {all.yaml: %q}", secretType, content))
		}
		store("Opaque", harness.ConfigMap("app", password))
		profile := w.ClusterProfile("app", "policyRefs: [{kind: Secret, namespace: $NS, name: source}]")
		w.WaitNotReady(profile, "Secret $NS/source", string(names.SourceSecret))
		c.ExpectAbsent("ConfigMap/app")

		w.Hub.Delete("Secret/source")
		store(string(names.SourceSecret), harness.ConfigMap("app", password))
		c.WaitValue("app", password)
		w.WaitReady(profile)

		store(string(names.SourceSecret), "apiVersion: v1\nkind: ConfigMap\ndata: value: "+password)
		status := w.WaitNotReady(profile, "Secret $NS/source", "all.yaml", "line 3")
		if shown := fmt.Sprint(status, c.Report()); strings.Contains(shown, password) {
			t.Errorf("status shows the Secret's content: %s", shown)
		}
	})
}

func TestRunawayScriptIsStoppedByNameWhileOtherClustersGoOn(t *testing.T) {
	t.Parallel()
	for name, runaway := range map[string]struct{ annotation, content, limit string }{
		"endless Lua":      {names.LuaAnnotation, "function evaluate() while true do end end", "time limit"},
		"greedy Lua":       {names.LuaAnnotation, `function evaluate() local s = "x" while true do s = s .. s end end`, "memory limit"},
		"endless template": {names.TemplateAnnotation, "{{ range until 100000 }}{{ range 100000 }}{{ end }}{{ end }}", "iteration limit"},
	} {
		t.Run(name, func(t *testing.T) {
			w := harness.New(t)
			struck, other := w.Cluster("struck", harness.Push), w.Cluster("other", harness.Pull)
			w.Source("app", harness.ConfigMap("app", "x"))
			profile := w.ClusterProfile("app", struck.Only()+harness.PolicyRefs("app"))
			deployed := struck.Snapshot("ConfigMap/app")

			w.Source("app", runaway.content, runaway.annotation)
			other.Barrier()
			w.WaitNotReady(profile, struck.Key.String(), "ConfigMap $NS/app", runaway.limit)
			deployed.ExpectUntouched()

			w.Source("app", harness.ConfigMap("app", "mended"))
			struck.WaitValue("app", "mended")
		})
	}
}
