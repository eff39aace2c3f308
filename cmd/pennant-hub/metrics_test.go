//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	// Nothing listens on port 1 of the loopback address.
	lostCluster = `
---
apiVersion: v1
kind: Secret
metadata: {name: lost-sveltos-kubeconfig}
stringData:
  kubeconfig: |
    current-context: c
    contexts: [{name: c, context: {cluster: c}}]
    clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: lost}
spec: {consecutiveFailureThreshold: 1}
`
	configMapProfile = `
---
apiVersion: v1
kind: ConfigMap
metadata: {name: %[1]s}
data: {all: '{apiVersion: v1, kind: ConfigMap, metadata: {name: %[2]s, namespace: kube-public}}'}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %[1]s, annotations: {%[3]s}}
spec:
  syncMode: ContinuousWithDriftDetection
  clusterRefs: [{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, namespace: mgmt, name: mgmt}]
  policyRefs: [{kind: ConfigMap, namespace: default, name: %[1]s}]
`
)

// waitMetrics returns the first scrape in which a line starts with each of lines.
func waitMetrics(t *testing.T, hub *harness.Program, lines ...string) (scraped string) {
	t.Helper()
	sandboxtest.Eventually(t, "the metrics", func() error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, hub.MetricsURL, http.NoBody)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		must(t, err)
		scraped = string(body)
		for _, line := range lines {
			if !strings.Contains(scraped, "\n"+line) {
				return fmt.Errorf("no %q among %q", line, regexp.MustCompile(`(?m)^pennant_.*`).FindAllString(scraped, -1))
			}
		}
		return nil
	})
	return scraped
}

func TestMetricsDescribeTheFleet(t *testing.T) {
	t.Parallel()
	cluster := sandboxtest.Cluster(t)
	must(t, cluster.Apply(t.Context(), crd.Manifest()+lostCluster))
	api, err := kubernetes.NewForConfig(cluster.Config)
	must(t, err)
	hub := harness.StartProgram(t, "--kubeconfig", cluster.Kubeconfig)
	waitMetrics(t, hub, `pennant_clusters{mode="push",state="connected"} 1`, `pennant_bundles{state="failed"} 0`)

	must(t, cluster.Apply(t.Context(), fmt.Sprintf(configMapProfile, "good", "kept", "")+fmt.Sprintf(configMapProfile, "bad", "not_a_name", "")))
	waitMetrics(t, hub,
		`pennant_clusters{mode="push",state="disconnected"} 1`,
		`pennant_bundles{state="ready"} 1`, `pennant_bundles{state="failed"} 1`,
		`pennant_owner_clusters{kind="ClusterProfile",owner="good",state="ready"} 1`,
		`pennant_owner_clusters{kind="ClusterProfile",owner="bad",state="failed"} 1`,
		`pennant_convergence_seconds_count{kind="ClusterProfile"} 1`, "pennant_drift_corrections_total 0",
		`workqueue_depth{controller="delivery",name="delivery"`)

	// Under another name, the same server is a managed cluster.
	kubeconfig, err := os.ReadFile(cluster.Kubeconfig)
	must(t, err)
	direct, err := client.New(cluster.Config, client.Options{Scheme: scheme.New()})
	must(t, err)
	must(t, join.Push(t.Context(), direct, join.Registration{Namespace: "default", Name: "twin"}, bytes.ReplaceAll(kubeconfig, []byte("127.0.0.1"), []byte("localhost"))))

	must(t, api.CoreV1().ConfigMaps("kube-public").Delete(t.Context(), "kept", metav1.DeleteOptions{}))
	waitMetrics(t, hub, "pennant_drift_corrections_total 1")
	must(t, cluster.Apply(t.Context(), fmt.Sprintf(configMapProfile, "good", "not_one_either", "pennant.dev/rollback-after: 1s")))
	scraped := waitMetrics(t, hub,
		`pennant_rollout_held{kind="ClusterProfile",owner="good",reason="rolled_back"} 1`, `rest_client_requests_total{code="200",host="managed"`)
	for _, cluster := range []string{"mgmt", "lost", "twin", "localhost"} {
		if line := regexp.MustCompile(`(?m)^\w+\{.*` + regexp.QuoteMeta(cluster) + `.*`).FindString(scraped); line != "" {
			t.Errorf("a series names a cluster: %s", line)
		}
	}
	hub.Terminate()

	hub = harness.StartProgram(t, "--kubeconfig", cluster.Kubeconfig, "--per-cluster-metrics")
	scraped = waitMetrics(t, hub, "pennant_drift_corrections_total 0", `pennant_convergence_seconds_count{kind="ClusterProfile"} 0`, "pennant_rollout_held",
		`pennant_cluster_connected{fleet_cluster="default/lost"} 0`, `pennant_cluster_failed_bundles{fleet_cluster="mgmt/mgmt"} 1`)
	expectKnownMetrics(t, scraped)
	hub.Terminate()
}

// expectKnownMetrics holds the manual, the alerts and the dashboard to what a hub serves.
func expectKnownMetrics(t *testing.T, scraped string) {
	t.Helper()
	named := regexp.MustCompile(`\b(pennant|workqueue|rest_client)_[a-z_]+`)
	var manual []string
	for _, path := range []string{chartFolder + "/monitoring/alerts.yaml", chartFolder + "/monitoring/dashboard.json", "../../docs/metrics.md"} {
		text, err := os.ReadFile(path)
		must(t, err)
		manual = named.FindAllString(string(text), -1)
		for _, name := range manual {
			if !regexp.MustCompile(`(?m)^(# TYPE )?` + name + `[ {]`).MatchString(scraped) {
				t.Errorf("%s names %s, which the hub does not serve", path, name)
			}
		}
	}
	for _, served := range regexp.MustCompile(`(?m)^# TYPE (pennant_\w+)`).FindAllStringSubmatch(scraped, -1) {
		if !slices.Contains(manual, served[1]) {
			t.Errorf("docs/metrics.md lacks %s", served[1])
		}
	}
}

func TestChartInstallsMonitoringOnRequest(t *testing.T) {
	t.Parallel()
	text, err := tool(t, "helm", "template", chartFolder, "--show-only=templates/monitoring.yaml", "--set=crds.install=false,"+
		"monitoring.podMonitor.enabled=true,monitoring.alerts.enabled=true,monitoring.alerts.labels.release=mine,monitoring.dashboard.enabled=true")
	must(t, err)
	type document struct {
		corev1.ConfigMap
		Spec struct {
			Groups []struct{ Rules []struct{ Alert string } }
		}
	}
	byKind := map[string]document{}
	for part := range strings.SplitSeq(text, "\n---\n") {
		var d document
		must(t, yaml.Unmarshal([]byte(part), &d))
		byKind[d.Kind] = d
	}
	var dashboard struct{ Panels []struct{ Title string } }
	must(t, json.Unmarshal([]byte(byKind["ConfigMap"].Data["pennant.json"]), &dashboard))
	rules := byKind["PrometheusRule"]
	if len(dashboard.Panels) == 0 || len(rules.Spec.Groups) != 1 || rules.Labels["release"] != "mine" ||
		byKind["PodMonitor"].Name == "" || byKind["PodMonitor"].Labels["release"] != "" {
		t.Fatalf("the chart rendered:\n%s", text)
	}
	manual, err := os.ReadFile("../../docs/metrics.md")
	must(t, err)
	for _, rule := range rules.Spec.Groups[0].Rules {
		if !strings.Contains(string(manual), rule.Alert) {
			t.Errorf("docs/metrics.md lacks %s", rule.Alert)
		}
	}
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	if _, found := servers.InstalledTool("promtool"); !found && os.Getenv("CI") == "" {
		t.Skip("promtool is not installed")
	}
	_, err := tool(t, "promtool", "test", "rules", "testdata/alerts_test.yaml")
	must(t, err)
}
