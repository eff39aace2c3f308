package harness

import (
	"encoding/json"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

// SourceKey is the key under which Source stores its content.
const SourceKey = "content.yaml"

// ConfigMap returns one YAML document: a ConfigMap in $NS with the key "value".
// Name and value may hold template actions, but no single quote.
func ConfigMap(name, value string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: '%s'\n  namespace: $NS\ndata:\n  value: '%s'\n", name, value)
}

// PolicyRefs returns the line of a spec that refers to these Sources.
func PolicyRefs(sources ...string) string {
	var refs []string
	for _, name := range sources {
		refs = append(refs, "{kind: ConfigMap, namespace: $NS, name: "+name+"}")
	}
	return "policyRefs: [" + strings.Join(refs, ", ") + "]\n"
}

// Source creates or replaces a ConfigMap on the hub that holds content. Each
// annotation, such as names.TemplateAnnotation, is set to "true".
func (w *World) Source(name, content string, annotations ...string) {
	w.t.Helper()
	source := corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Data:       map[string]string{SourceKey: w.Expand(content)},
	}
	for _, annotation := range annotations {
		metav1.SetMetaDataAnnotation(&source.ObjectMeta, annotation, "true")
	}
	w.applyJSON(source)
}

// ClusterProfile creates or replaces $NS-<name> and returns its reference. The
// spec is YAML; without clusterSelector or clusterRefs it selects the World's clusters.
func (w *World) ClusterProfile(name, spec string) string {
	w.t.Helper()
	return w.applySpec("config", "ClusterProfile", "$NS-"+name, spec, "clusterSelector", "clusterRefs")
}

// Profile is ClusterProfile for the namespaced kind. Its name gets no prefix.
func (w *World) Profile(name, spec string) string {
	w.t.Helper()
	return w.applySpec("config", "Profile", name, spec, "clusterSelector", "clusterRefs")
}

// EventTrigger is ClusterProfile for a trigger, whose sourceClusterSelector has the default.
func (w *World) EventTrigger(name, spec string) string {
	w.t.Helper()
	return w.applySpec("lib", "EventTrigger", "$NS-"+name, spec, "sourceClusterSelector")
}

// EventSource creates or replaces $NS-<name> and returns its reference.
func (w *World) EventSource(name, spec string) string {
	w.t.Helper()
	return w.applySpec("lib", "EventSource", "$NS-"+name, spec)
}

// applySpec sets the first of selectors if the spec has none of them.
func (w *World) applySpec(group, kind, name, text string, selectors ...string) string {
	w.t.Helper()
	spec := map[string]any{}
	w.Must(yaml.UnmarshalStrict([]byte(w.Expand(text)), &spec))
	if spec == nil {
		spec = map[string]any{}
	}
	selects := len(selectors) == 0
	for _, field := range selectors {
		selects = selects || spec[field] != nil
	}
	if !selects {
		spec[selectors[0]] = metav1.LabelSelector{MatchLabels: map[string]string{worldLabel: w.Name}}
	}
	w.applyJSON(map[string]any{
		"apiVersion": group + ".projectsveltos.io/v1beta1", "kind": kind, "metadata": map[string]string{"name": name}, "spec": spec,
	})
	return kind + "/" + w.Expand(name)
}

func (w *World) applyJSON(object any) {
	w.t.Helper()
	text, err := json.Marshal(object)
	w.Must(err)
	w.Hub.Apply(string(text))
}

// Chart publishes the chart $NS-<name> at $CHARTS and $OCI. Files maps paths such as "values.yaml" to text.
func (w *World) Chart(name, version string, files map[string]string) {
	w.t.Helper()
	chart := chartrepo.Chart{Name: w.Name + "-" + name, Version: version, Files: map[string]string{}}
	for path, text := range files {
		chart.Files[path] = w.Expand(text)
	}
	w.Must(w.Fleet.Charts.Publish(chart))
}

// HelmChart returns an entry of helmCharts that installs a Chart into $NS, as
// a release of the same name. Further fields may follow, indented by two spaces.
func HelmChart(name, version string) string {
	return fmt.Sprintf(`- repositoryURL: $CHARTS
  repositoryName: sandbox
  chartName: sandbox/$NS-%[1]s
  chartVersion: %[2]q
  releaseName: %[1]s
  releaseNamespace: $NS
`, name, version)
}
