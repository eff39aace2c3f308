package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
)

// This file holds the add-ons that the tests of profiles deploy, and ways to look at them.

const (
	gadgetCRDRef = "CustomResourceDefinition/gadgets.$NS.example.com"
	gadgetCRD    = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.$NS.example.com}
spec:
  group: $NS.example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        description: A gadget.
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, maximum: 100}
              colour: {type: string, default: grey}
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

	// invalidService is refused by every API server.
	invalidService = `---
apiVersion: v1
kind: Service
metadata: {name: refused, namespace: $NS}
spec: {type: Sideways, ports: [{port: 80}]}
`

	// mirrorTemplate shows the value "value" in a ConfigMap named after the release.
	// The value "refuse" makes it fail halfway through.
	mirrorTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  value: {{ .Values.value | quote }}
  version: {{ .Chart.Version | quote }}
{{- if eq (toString .Values.value) "refuse" }}
` + invalidService + `{{- end }}
`

	imagePath = ".spec.template.spec.containers[0].image"
	uidPath   = ".metadata.uid"
	ownerPath = `.metadata.annotations.projectsveltos\.io/owner-name`
)

func gadget(name string, size int) string {
	return fmt.Sprintf("---\napiVersion: $NS.example.com/v1\nkind: Gadget\nmetadata: {name: %s, namespace: $NS}\nspec: {size: %d}\n", name, size)
}

func gadgetRef(name string) string { return "Gadget.$NS.example.com/" + name }

// webDeployment may be followed by more fields of its spec, indented by two spaces.
func webDeployment(name, image string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: $NS}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec: {containers: [{name: main, image: %[2]q}]}
`, name, image)
}

// annotated adds an annotation to a manifest from harness.ConfigMap.
func annotated(configMap, key, value string) string {
	return strings.Replace(configMap, "metadata:\n", fmt.Sprintf("metadata:\n  annotations: {%s: %q}\n", key, value), 1)
}

// publishMirror publishes a chart of mirrorTemplate and any further manifests.
func publishMirror(w *harness.World, name, version string, more ...string) {
	w.Chart(name, version, map[string]string{
		"values.yaml":           "value: default\n",
		"templates/mirror.yaml": mirrorTemplate,
		"templates/more.yaml":   strings.Join(more, ""),
	})
}

// mirrorEntry is an entry of helmCharts for version 1.0.0 of a mirror chart.
func mirrorEntry(name, value string) string {
	return harness.HelmChart(name, "1.0.0") + "  values: 'value: " + value + "'\n"
}

// packaging is a way to deploy one ConfigMap. It returns the lines of a
// profile's spec, and keeps the content in a source of the given name.
type packaging func(w *harness.World, source, name, value string) string

func asManifest(w *harness.World, source, name, value string) string {
	w.Source(source, harness.ConfigMap(name, value))
	return harness.PolicyRefs(source)
}

func asRelease(w *harness.World, _, name, value string) string {
	publishMirror(w, name, "1.0.0")
	return "helmCharts:\n" + mirrorEntry(name, value)
}

// eachPackaging runs body for manifests and for a Helm release, in both modes.
func eachPackaging(t *testing.T, body func(t *testing.T, w *harness.World, c *harness.Cluster, deploy packaging)) {
	t.Parallel()
	for name, deploy := range map[string]packaging{"manifest": asManifest, "release": asRelease} {
		t.Run(name, func(t *testing.T) {
			harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) { body(t, w, c, deploy) })
		})
	}
}

// pushAndPull registers a cluster of each mode. They are on different API servers.
func pushAndPull(w *harness.World) []*harness.Cluster {
	return []*harness.Cluster{w.Cluster("push", harness.Push), w.Cluster("pull", harness.Pull)}
}

// fieldIs checks a field as it is now.
func fieldIs(t *testing.T, api *harness.API, ref, path, want string) {
	t.Helper()
	if got := api.Field(ref, path); got != want {
		t.Errorf("%s of %s in %s is %q, want %q", path, ref, api.Server.Name, got, want)
	}
}

func beingDeleted(object *unstructured.Unstructured) error {
	if object.GetDeletionTimestamp() == nil {
		return errors.New("it is not being deleted")
	}
	return nil
}

// awaitFeature returns the report of a profile's feature once it passes check.
func awaitFeature(t *testing.T, c *harness.Cluster, profile, name string, check func(*pennantv1.FeatureReport) error) (feature *pennantv1.FeatureReport) {
	t.Helper()
	_, owner, _ := strings.Cut(profile, "/")
	c.WaitReport(func(report *pennantv1.AgentReportStatus) error {
		for _, bundle := range report.Bundles {
			at := slices.IndexFunc(bundle.Features, func(f pennantv1.FeatureReport) bool { return f.Name == name })
			if at >= 0 && strings.HasSuffix(bundle.Name, owner) {
				feature = &bundle.Features[at]
				return check(feature)
			}
		}
		return fmt.Errorf("it has no feature %s of %s", name, profile)
	})
	return feature
}

func failedAtLeast(times int32) func(*pennantv1.FeatureReport) error {
	return func(feature *pennantv1.FeatureReport) error {
		if feature.Failures < times {
			return fmt.Errorf("it has failed %d times, and is %s: %s", feature.Failures, feature.State, feature.Message)
		}
		return nil
	}
}

// appliesTo counts the server-side applies to one resource, also those that
// changed nothing or were refused. Tests that run in parallel each have their
// own API group of gadgets, so that count is exact.
func appliesTo(t *testing.T, w *harness.World, api *harness.API, group, resource string) int {
	t.Helper()
	server, err := discovery.NewDiscoveryClientForConfig(api.Server.Config)
	w.Must(err)
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(t.Context())
	w.Must(err)
	total := 0
	for line := range strings.Lines(string(metrics)) {
		sample, isRequest := strings.CutPrefix(line, "apiserver_request_total{")
		if isRequest && w.Contains(sample, `dry_run=""`, `group="`+group+`"`, `,resource="`+resource+`"`, `verb="APPLY"`) == nil {
			_, value, _ := strings.Cut(strings.TrimSpace(sample), "} ")
			count, err := strconv.Atoi(value)
			w.Must(err)
			total += count
		}
	}
	return total
}

func gadgetApplies(t *testing.T, w *harness.World, api *harness.API) int {
	t.Helper()
	return appliesTo(t, w, api, "$NS.example.com", "gadgets")
}
