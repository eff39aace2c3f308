package chaos_test

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

const (
	fleetNamespace = "fleet"
	addonNamespace = "addons"
	eventNamespace = "events"
	triggerName    = "answer"
	// padding makes a plain source large enough to be stored in a chunk.
	padding = 3000
)

func charts() (charts []chartrepo.Chart) {
	const template = `apiVersion: v1
kind: ConfigMap
metadata: {name: '{{ .Release.Name }}-chart', namespace: '{{ .Release.Namespace }}'}
data: {value: '{{ .Values.value }}'}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: '{{ .Release.Name }}-only-in-%d', namespace: '{{ .Release.Namespace }}'}
data: {value: '{{ .Values.value }}'}
`
	for version := 1; version <= 2; version++ {
		charts = append(charts, chartrepo.Chart{
			Name: "app", Version: fmt.Sprintf("%d.0.0", version), Files: map[string]string{"templates/all.yaml": fmt.Sprintf(template, version)},
		})
	}
	return charts
}

func clusterManifest(c int, r registration) string {
	var labels []string
	for i, on := range r.labels {
		labels = append(labels, fmt.Sprintf("l%d: '%t'", i, on))
	}
	return fmt.Sprintf(`---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {namespace: %s, name: %s, labels: {fleet: chaos, %s}}
spec: {pullMode: %t}
`, fleetNamespace, clusterName(c), strings.Join(labels, ", "), c == pull)
}

func profileManifest(index int, p profile, chartURL string) string {
	name, selector := profileName(index), "fleet: chaos"
	if p.selects != everywhere {
		selector = fmt.Sprintf("l%d: 'true'", p.selects)
	}
	text := fmt.Sprintf(`---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %[1]s}
spec:
  clusterSelector: {matchLabels: {%[2]s}}
  policyRefs: [{kind: ConfigMap, namespace: %[3]s, name: %[1]s}]
`, name, selector, fleetNamespace)
	if p.dependsOn != 0 {
		text += "  dependsOn: [" + profileName(p.dependsOn) + "]\n"
	}
	if p.paced {
		text += "  maxUpdate: 1\n"
	}
	if p.driftWatched {
		text += "  syncMode: ContinuousWithDriftDetection\n"
	}
	if p.chartVersion != 0 {
		text += fmt.Sprintf(`  helmCharts:
  - {repositoryURL: '%s', repositoryName: charts, chartName: charts/app, chartVersion: %d.0.0,
     releaseName: %s, releaseNamespace: %s, values: 'value: %d'}
`, chartURL, p.chartVersion, name, addonNamespace, p.chartValue)
	}
	return text
}

func sourceManifest(index int, s source) string {
	var content strings.Builder
	add := func(o object, number int) {
		kind, name, _ := strings.Cut(string(o), "/")
		value := strconv.Itoa(number)
		switch {
		case kind == "Secret":
			value = base64.StdEncoding.EncodeToString([]byte(value))
		case s.templated:
			value += " on {{ .Cluster.metadata.name }} with {{ .Cluster.metadata.labels.l0 }}"
		default:
			value += strings.Repeat(".", padding)
		}
		fmt.Fprintf(&content, "---\n{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: %s}, data: {value: '%s'}}\n", kind, addonNamespace, name, value)
	}
	for _, o := range beatObjects(s.beat) {
		add(o, s.beat)
	}
	for i, value := range s.items {
		if value != 0 {
			add(itemObject(i), value)
		}
	}
	annotations := ""
	if s.templated {
		annotations = "projectsveltos.io/template: 'true'"
	}
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: %s, annotations: {%s}}\ndata: {content.yaml: %q}\n",
		fleetNamespace, profileName(index), annotations, content.String())
}

// triggerManifest starts with the trigger, so that a hub which is being filled again has it without its inputs.
func triggerManifest(value int) string {
	return fmt.Sprintf(`---
apiVersion: lib.projectsveltos.io/v1beta1
kind: EventTrigger
metadata: {name: %[1]s}
spec:
  sourceClusterSelector: {matchLabels: {fleet: chaos}}
  eventSourceName: %[1]s
  oneForEvent: true
  policyRefs: [{kind: ConfigMap, namespace: %[2]s, name: %[1]s}]
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: EventSource
metadata: {name: %[1]s}
spec:
  resourceSelectors: [{group: '', version: v1, kind: ConfigMap, namespace: %[3]s}]
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: %[2]s, name: %[1]s, annotations: {projectsveltos.io/instantiate: 'true'}}
data:
  content.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {namespace: %[4]s, name: 'for-{{ .MatchingResource.Name }}'}
    data: {value: '%[5]d'}
`, triggerName, fleetNamespace, eventNamespace, addonNamespace, value)
}

func eventManifest(e int) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: %s, name: %s}\n", eventNamespace, eventName(e))
}

func namespaceManifest(name string) string {
	return "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: " + name + "}\n"
}

// files returns what Git holds for the hub.
func (s *state) files(chartURL string) string {
	text := triggerManifest(s.trigger)
	for c, r := range s.clusters {
		text += clusterManifest(c, r)
	}
	for i, p := range s.profiles {
		if text += sourceManifest(i, s.sources[i]); p.exists {
			text += profileManifest(i, p, chartURL)
		}
	}
	return text
}
