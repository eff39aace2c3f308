package dashboard_test

import (
	"fmt"
	"strings"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

// The clusters of a mode share an API server, so each names its objects after itself.
const clusterName = "{{ .Cluster.metadata.name }}"

const apiToken = "correct-horse-battery"

// deploy publishes a source of one ConfigMap for each cluster, and returns the line of a spec that refers to it.
func deploy(w *harness.World, name, value string) string {
	w.Source(name, harness.ConfigMap(name+"-"+clusterName, value), names.TemplateAnnotation)
	return harness.PolicyRefs(name)
}

func clusterProfile(w *harness.World, name, envs, spec string) string {
	w.Hub.Apply(fmt.Sprintf("apiVersion: config.projectsveltos.io/v1beta1\nkind: ClusterProfile\nmetadata: {name: %s}\nspec:\n  clusterSelector: %s\n  %s",
		name, inEnvs(envs), strings.ReplaceAll(spec, "\n", "\n  ")))
	return "ClusterProfile/" + name
}

func inEnvs(envs string) string {
	return "{matchExpressions: [{key: env, operator: In, values: [" + envs + "]}]}"
}

// release publishes a chart, and returns the lines of a spec that installs it.
func release(w *harness.World, chart, version, values string) string {
	w.Must(w.Fleet.Charts.Publish(chartrepo.Chart{Name: chart, Version: version, Files: map[string]string{
		"values.yaml": values,
		"templates/pod.yaml": `{apiVersion: apps/v1, kind: Deployment, metadata: {name: {{ .Release.Name }} }, spec: {selector: {matchLabels: {app: a}},
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: "example.com/app:{{ .Values.image.tag }}"}]}}}}`,
	}}))
	return fmt.Sprintf("helmCharts:\n- repositoryURL: $CHARTS\n  chartName: %[1]s\n  chartVersion: %[2]s\n  releaseName: '%[1]s-%[3]s'\n  releaseNamespace: $NS\n", chart, version, clusterName)
}

// buildRetailer makes a fleet on a bad day: a policy fails, a rollout is stuck, a
// withdrawal and a promotion wait for approval, and a store is out of touch.
func buildRetailer(w *harness.World) {
	join := func(env, name, region string, mode harness.Mode, options ...harness.Option) *harness.Cluster {
		w.Hub.Namespace(env)
		return w.Cluster(name, mode, append(options, harness.InNamespace(env), harness.Labelled("env", env), harness.Labelled("region", region))...)
	}
	for _, name := range []string{"eu-west-1", "eu-north-1", "us-east-1", "us-west-2", "ap-south-1"} {
		join("prod", name, name[:2], harness.Push)
	}
	join("staging", "stage-eu", "eu", harness.Push)
	join("staging", "stage-us", "us", harness.Pull)
	join("edge", "store-014", "eu", harness.Push)
	store := join("edge", "store-031", "us", harness.Push, harness.Proxied)

	const everywhere = "prod, staging, edge"
	w.Source("cert-manager-prod", "{replicaCount: 3, resources: {limits: {memory: 512Mi}}}")
	w.Hub.Apply(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: dns-credentials}, type: %s, stringData: {values.yaml: 'dns: {apiToken: %s}'}}", names.SourceSecret, apiToken))
	const policy = `{{ if eq .Cluster.metadata.labels.region "ap" }}{{ fail "no registry mirror is listed for region ap" }}{{ end }}`
	monitoring := func(version, tag string) string {
		return clusterProfile(w, "monitoring", "prod", "maxUpdate: 2\ndependsOn: [cilium]\n"+release(w, "monitoring", version, "image: {tag: "+tag+"}")+"  options: {wait: true, timeout: 20m}")
	}
	logging := deploy(w, "legacy-logging", "on")
	profiles := []string{
		clusterProfile(w, "cilium", everywhere, deploy(w, "cilium", "on")),
		clusterProfile(w, "cert-manager", "prod", "dependsOn: [cilium]\n"+
			release(w, "cert-manager", "1.18.2", "{replicaCount: 1, image: {tag: v1.18.2}, dns: {apiToken: ''}, resources: {limits: {memory: 128Mi}}}")+`  values: "replicaCount: 2"
  valuesFrom: [{kind: ConfigMap, namespace: $NS, name: cert-manager-prod}, {kind: Secret, namespace: $NS, name: dns-credentials}]`),
		clusterProfile(w, "ingress-nginx", "prod", "dependsOn: [cert-manager, cilium]\n"+deploy(w, "ingress-nginx", "on")),
		clusterProfile(w, "kyverno", everywhere, "dependsOn: [cilium]\n"+deploy(w, "kyverno", "on")),
		clusterProfile(w, "image-policy", everywhere, "dependsOn: [kyverno]\n"+deploy(w, "image-policy", "on")),
		clusterProfile(w, "legacy-logging", "staging", logging),
		monitoring("4.1.0", "stable"),
	}
	w.Hub.Annotate("ClusterProfile/legacy-logging", names.GuardCountAnnotation, "2")
	w.Hub.Apply(`
{apiVersion: config.projectsveltos.io/v1beta1, kind: Profile, metadata: {namespace: edge, name: checkout},
 spec: {clusterSelector: {matchLabels: {env: edge}}, policyRefs: [{kind: ConfigMap, name: checkout}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {namespace: edge, name: checkout}, data: {all: "# nothing yet"}}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterPromotion
metadata: {name: payments}
spec:
  profileSpec: {` + deploy(w, "payments", "on") + `  }
  stages: [{name: staging, clusterSelector: ` + inEnvs("staging") + `, trigger: {manual: {}}}, {name: prod, clusterSelector: ` + inEnvs("prod") + `}]`)
	watchTeams(w, store)
	for _, profile := range append(profiles, "Profile/edge/checkout", "EventTrigger/team-quota") {
		w.WaitReady(profile)
	}

	deploy(w, "image-policy", policy+"on")
	monitoring("4.2.0", "broken")
	clusterProfile(w, "legacy-logging", "stagin", logging)
	store.CutOff()
	w.WaitReason("ClusterProfile/legacy-logging", pennantv1.ApprovalNeededReason)
}

func watchTeams(w *harness.World, c *harness.Cluster) {
	for _, team := range []string{"search", "loyalty"} {
		c.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: team-" + team + ", labels: {team: " + team + "}}}")
	}
	w.Source("team-quota", harness.ConfigMap("{{ .MatchingResource.Name }}-"+clusterName, "on"), names.InstantiateAnnotation)
	w.Hub.Apply(`
{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventSource, metadata: {name: team-namespaces},
 spec: {resourceSelectors: [{group: '', version: v1, kind: Namespace, selector: {matchExpressions: [{key: team, operator: Exists}]}}]}}
---
{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventTrigger, metadata: {name: team-quota},
 spec: {sourceClusterSelector: ` + inEnvs("staging, edge") + `, eventSourceName: team-namespaces, oneForEvent: true, ` + harness.PolicyRefs("team-quota") + ` }}`)
}
