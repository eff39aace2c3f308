package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/plan"
)

// workspace is a folder for one test's files. In arguments, @ stands for its path.
type workspace struct {
	t   testing.TB
	dir string
}

func newWorkspace(t testing.TB, files map[string]string) workspace {
	t.Helper()
	w := workspace{t, t.TempDir()}
	w.write(files)
	return w
}

func (w workspace) write(files map[string]string) {
	w.t.Helper()
	for name, text := range files {
		path := filepath.Join(w.dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			w.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			w.t.Fatal(err)
		}
	}
}

// run returns stdout and stderr, and fails the test for another exit status.
func (w workspace) run(status int, line string) (string, string) {
	w.t.Helper()
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "@", w.dir)
	}
	var stdout, stderr bytes.Buffer
	if got := cli.Run(w.t.Context(), append(args, "--kubeconfig", "absent"), &stdout, &stderr); got != status {
		w.t.Fatalf("%s: exit status %d, want %d\n%s%s", line, got, status, &stdout, &stderr)
	}
	return stdout.String(), stderr.String()
}

const planBothSides = "plan --detailed-exitcode -f @/clusters.yaml --base @/base --head @/head "

// twoSides has two production clusters unless the files say otherwise.
func twoSides(t testing.TB, base, head string) workspace {
	t.Helper()
	return newWorkspace(t, map[string]string{"clusters.yaml": prodClusters(2), "base/all.yaml": base, "head/all.yaml": head})
}

func (w workspace) plan(status int, line string) (p plan.Plan) {
	w.t.Helper()
	stdout, _ := w.run(status, line+" -o json")
	if err := json.Unmarshal([]byte(stdout), &p); err != nil {
		w.t.Fatalf("%v in %s", err, stdout)
	}
	return p
}

// outline has a line for each change: how many clusters, the action and the object.
func outline(p plan.Plan) string {
	var lines []string
	for _, group := range p.Groups {
		for _, c := range group.Changes {
			lines = append(lines, fmt.Sprintf("%d %s %s %s", len(group.Clusters), c.Action, c.Kind, c.Name))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

func expectText(t testing.TB, text string, present, absent []string) {
	t.Helper()
	for _, part := range present {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func libDocument(kind, metadata, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: %s, metadata: {%s}, %s}\n", kind, metadata, rest)
}

func prodClusters(n int) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(libDocument("SveltosCluster", fmt.Sprintf("namespace: fleet, name: edge-%d, labels: {env: prod, zone: z%d}", i+1, i%2), "status: {version: v1.33.0}"))
	}
	return text.String()
}

// profileDocument selects the production clusters unless spec says where it goes.
func profileDocument(name, spec string) string {
	if !strings.Contains(spec, "clusterSelector") && !strings.Contains(spec, "clusterRefs") && !strings.Contains(spec, "setRefs") {
		spec = "clusterSelector: {matchLabels: {env: prod}}, " + spec
	}
	return fmt.Sprintf("---\n{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterProfile, metadata: {name: %s}, spec: {%s}}\n", name, spec)
}

const onManagement = "clusterRefs: [{kind: SveltosCluster, namespace: mgmt, name: mgmt}], "

func policyRefsTo(names ...string) string {
	var refs []string
	for _, name := range names {
		refs = append(refs, "{kind: ConfigMap, namespace: default, name: "+name+"}")
	}
	return "policyRefs: [" + strings.Join(refs, ", ") + "]"
}

// sourceDocument is a ConfigMap that is a template if its content looks like one.
func sourceDocument(name, content string) string {
	annotations := ""
	if strings.Contains(content, "{{ .Resource") {
		annotations = "projectsveltos.io/instantiate: ok"
	} else if strings.Contains(content, "{{") {
		annotations = "projectsveltos.io/template: ok"
	}
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s, annotations: {%s}}, data: {content: %s}}\n", name, annotations, strconv.Quote(content))
}

func settingsDocument(name string, lines ...string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  namespace: apps\n  name: %s\ndata:\n  %s\n", name, strings.Join(lines, "\n  "))
}

// appDocuments is a profile and its one source, which holds the ConfigMap settings.
func appDocuments(spec string, lines ...string) string {
	return profileDocument("app", spec+policyRefsTo("app")) + sourceDocument("app", settingsDocument("settings", lines...))
}

func secretDocument(name, key, value string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, type: addons.projectsveltos.io/cluster-profile, metadata: {namespace: default, name: %s}, stringData: {%s: %s}}\n", name, key, strconv.Quote(value))
}

func withheldLogin() string {
	return strings.Replace(secretDocument("login", "password", "<withheld>"), "stringData", "data", 1)
}

func chartSpec(version, more string) string {
	return "helmCharts: [{repositoryURL: 'https://charts.example.com', repositoryName: example, chartName: web, chartVersion: " + version + ", releaseName: web, releaseNamespace: web, " + more + "}]"
}

func webChart(folder, version, content string) map[string]string {
	return map[string]string{folder + "/Chart.yaml": "{apiVersion: v2, name: web, version: " + version + "}", folder + "/templates/all.yaml": content}
}

const (
	readsLogin = "templateResourceRefs: [{identifier: login, resource: {apiVersion: v1, kind: Secret, namespace: default, name: login}}], "
	password   = `(index .MgmtResources "login").data.password`
)

func serviceTrigger(source string) string {
	return libDocument("EventSource", "name: services", "spec: {collectResources: true, resourceSelectors: [{group: '', version: v1, kind: Service}]}") +
		libDocument("EventTrigger", "name: expose", "spec: {sourceClusterSelector: {matchLabels: {env: prod}}, eventSourceName: services, oneForEvent: true, "+policyRefsTo("expose")+"}") +
		sourceDocument("expose", source)
}
