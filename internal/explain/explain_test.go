package explain_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/explain"
	"github.com/pennant-fleet/pennant/internal/offline"
)

func explained(t *testing.T, manifests, owner string) (*explain.Explanation, *offline.Evaluation) {
	t.Helper()
	evaluation, err := newEngine(t).Evaluate(t.Context(), fleetOf(t, manifests, nil))
	if err != nil {
		t.Fatal(err)
	}
	e, err := explain.FromFiles(evaluation, edge, explain.Query{Owner: owner})
	if err != nil {
		t.Fatal(err)
	}
	return e, evaluation
}

func TestFilesSayWhyAClusterGetsAProfileAndWhatItWaitsFor(t *testing.T) {
	const set = "---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: ClusterSet, metadata: {name: pool}, spec: {maxReplicas: 1, " + inProd + "}}\n"
	const trigger = "---\n{apiVersion: lib.projectsveltos.io/v1beta1, kind: EventTrigger, metadata: {name: app}, spec: {eventSourceName: none, "
	const uses = "policyRefs: [{kind: ConfigMap, name: content}]"
	content := configMap("content", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")
	for name, tc := range map[string]struct {
		manifests, state string
		want             []string
	}{
		"each term": {profile("app", "clusterSelector: {matchLabels: {env: prod, regoin: eu}, matchExpressions: [{key: gpu, operator: DoesNotExist}]}"), "NotSelected", []string{
			"clusterSelector true env=prod: the cluster has env=prod", "clusterSelector true !gpu: the cluster has no label gpu",
			"clusterSelector false regoin=eu: the cluster has no label regoin, but has region"}},
		"no selector": {profile("app", ""), "NotSelected", []string{"spec false it has no selector"}},
		"a near clusterRef": {profile("app", "clusterRefs: [{kind: SveltosCluster, namespace: fleet, name: egde}]"), "NotSelected",
			[]string{"clusterRefs false it does not name the cluster; the closest is fleet/egde"}},
		"a set":      {profile("app", "setRefs: [pool]") + set, "Rendered", []string{"setRefs true ClusterSet pool has selected the cluster"}},
		"a full set": {profile("app", "setRefs: [pool]") + set + cluster("a", "env: prod"), "NotSelected", []string{"setRefs false ClusterSet pool matches the cluster, but is full"}},
		"another namespace": {strings.Replace(profile("app, namespace: other", inProd), "ClusterProfile", "Profile", 1), "NotSelected",
			[]string{"namespace false a Profile reaches only", "clusterSelector true"}},
		"an earlier stage": {"---\n{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterPromotion, metadata: {name: app}, spec: {profileSpec: {}, stages: [{name: first, " +
			inProd + "}, {name: second, " + inProd + "}]}}\n", "NotSelected", []string{"promotion false a cluster belongs to the first stage", "clusterSelector true"}},
		"another stage as a prerequisite": {"---\n{apiVersion: config.projectsveltos.io/v1beta1, kind: ClusterPromotion, metadata: {name: app}, spec: {profileSpec: {}, stages: [{name: first, " +
			inProd + "}, {name: second, " + inProd + "}]}}\n" + profile("top", inProd+"dependsOn: [app-second]"), "NotSelected",
			[]string{"promotion false", "clusterSelector true", "dependsOn false ClusterProfile top depends on it, but a stage's profile goes only"}},
		"a redirected release": {strings.NewReplacer(inProd, "clusterRefs: [{kind: SveltosCluster, namespace: mgmt, name: mgmt}], ", "name: manifests, dep", "namespace: fleet, name: manifests, dep",
			"interval: 1m,", "interval: 1m, kubeConfig: {secretRef: {name: edge-sveltos-kubeconfig} },").Replace(asHelmRelease("builtin", "{}", "")), "Rendered",
			[]string{"clusterRefs false", "kubeConfig true ClusterProfile app has a HelmRelease with the cluster's kubeconfig"}},
		"a prerequisite":   {profile("app", "") + profile("top", inProd+"dependsOn: [app]"), "Rendered", []string{"dependsOn true ClusterProfile top depends on it"}},
		"a pause":          {profile("app, annotations: {profile.projectsveltos.io/paused: 'true'}", inProd), "Waiting", []string{"clusterSelector true", "Pause ClusterProfile app is paused"}},
		"a missing source": {profile("app", inProd+uses), "Stalled", []string{"clusterSelector true", "Source ConfigMap fleet/content does not exist"}},
		"the root of a chain": {profile("app", inProd+"dependsOn: [middle]") + profile("middle", "dependsOn: [root]") + profile("root", uses), "Waiting",
			[]string{"clusterSelector true", "Dependency its prerequisite ClusterProfile root is Stalled: ConfigMap fleet/content does not exist"}},
		"a cycle": {profile("app", inProd+"dependsOn: [app]"), "Stalled", []string{"clusterSelector true", "dependsOn true", "Spec spec.dependsOn forms a cycle"}},
		"a lower tier": {content + profile("app", inProd+uses) + profile("rival", inProd+"tier: 5, "+uses), "Failed",
			[]string{"clusterSelector true", "Conflict conflict: Namespace shop belongs to ClusterProfile rival, whose tier 5 is lower"}},
		"a trigger's source": {trigger + "sourceClusterSelector: {matchLabels: {env: prod}}}}\n", "Waiting",
			[]string{"sourceClusterSelector true", "Event EventSource none does not exist"}},
		"a trigger's destination": {trigger + "sourceClusterSelector: {matchLabels: {env: lab}}, destinationClusterSelector: {matchLabels: {region: eu}}}}\n", "Waiting",
			[]string{"sourceClusterSelector false", "destinationClusterSelector true", "Event EventSource none has no match"}},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := explained(t, tc.manifests, "app")
			owner := e.Owners[len(e.Owners)-1]
			var got []string
			for _, c := range owner.Criteria {
				got = append(got, fmt.Sprint(c.Field, " ", c.Holds, " ", c.Message))
			}
			for _, wait := range owner.Waits {
				got = append(got, string(wait.Cause)+" "+wait.Message)
			}
			if owner.State != tc.state || !slices.EqualFunc(got, tc.want, strings.HasPrefix) {
				t.Errorf("want %s %q, got %s %q", tc.state, tc.want, owner.State, got)
			}
		})
	}
}

func TestTheVerdictIsTheCompilers(t *testing.T) {
	parts := []string{
		"", "", "", inProd, "clusterSelector: {matchLabels: {env: prod, region: us}}, ", "syncMode: DryRun, " + inProd, "syncMode: DryRun, ",
		"clusterSelector: {matchExpressions: [{key: region, operator: NotIn, values: [eu]}]}, ",
		"clusterRefs: [{kind: SveltosCluster, namespace: fleet, name: edge}], ",
	}
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 4))
		var manifests string
		for n := range 8 {
			manifests += profile(fmt.Sprint("p", n), parts[r.IntN(len(parts))]+fmt.Sprintf("dependsOn: [p%d]", r.IntN(14)))
		}
		e, evaluation := explained(t, manifests, "")
		for _, owner := range e.Owners {
			if compiled := evaluation.Result(edge).Outcomes[owner.Ref] != nil; compiled != owner.Selected || owner.Summary == "" {
				t.Errorf("seed %d: the compiler selects it: %t; explained as %s", seed, compiled, quoted(owner))
			}
		}
	}
}
