package events_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// marked returns a ConfigMap with the label mark.
func marked(name, mark string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: '%s', namespace: $NS, labels: {mark: %s}}}\n", name, mark)
}

func watchMark(w *harness.World, mark string) {
	w.EventSource(mark, "collectResources: true\nresourceSelectors: [{group: '', version: v1, kind: ConfigMap, namespace: $NS, selector: {matchLabels: {mark: "+mark+"}}}]")
}

// generating creates a trigger that generates a ConfigMap for each match, and deploys one that is rendered from it.
func generating(w *harness.World, name, mark, more string) string {
	w.Hub.Apply(harness.ConfigMap("seed", "from {{ .MatchingResource.Name }}"))
	w.Source(name, harness.ConfigMap(name+`-{{ (getResource "Seed").metadata.name }}`, `{{ (getResource "Seed").data.value }}`), names.TemplateAnnotation)
	generated := "'$NS-" + name + "-{{ .MatchingResource.Name }}'"
	return w.EventTrigger(name, harness.PolicyRefs(name)+"eventSourceName: $NS-"+mark+`
oneForEvent: true
configMapGenerator: [{namespace: $NS, name: seed, nameFormat: `+generated+`}]
templateResourceRefs: [{identifier: Seed, resource: {apiVersion: v1, kind: ConfigMap, namespace: projectsveltos, name: `+generated+`}}]
`+more)
}

func generatedFor(trigger, match string) string {
	return "ConfigMap/projectsveltos/$NS-" + trigger + "-" + match
}

func deployedFor(trigger, match string) string {
	return "ConfigMap/" + trigger + "-$NS-" + trigger + "-" + match
}

func TestRepointedTriggerWithdrawsItsBundlesAndThenTheirGeneratorOutput(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(marked("one", "old") + marked("two", "new") + marked("lock", "lock"))
		watchMark(w, "old")
		watchMark(w, "new")
		const gated = `preDeleteChecks:
- {name: unlocked, featureID: Resources, version: v1, kind: ConfigMap, namespace: $NS,
   labelFilters: [{key: mark, operation: Equal, value: lock}], evaluateCEL: [{name: never, rule: "false"}]}
`
		moving := generating(w, "moving", "old", gated)
		generating(w, "staying", "old", "")
		c.WaitValue("moving-$NS-moving-one", "from one")
		bystanders := []*harness.Snapshot{c.Snapshot(deployedFor("staying", "one")), w.Hub.Snapshot(generatedFor("staying", "one"))}
		generated := w.Hub.Snapshot(generatedFor("moving", "one"))

		generating(w, "moving", "new", gated)
		c.WaitValue("moving-$NS-moving-two", "from two")
		w.WaitNotReady(moving, "preDeleteChecks")
		w.Management().Barrier()
		generated.ExpectUntouched()

		c.Delete("ConfigMap/lock")
		w.Hub.WaitAbsent(generatedFor("moving", "one"))
		c.ExpectAbsent(deployedFor("moving", "one"))
		w.WaitReady(moving)
		for _, bystander := range bystanders {
			bystander.ExpectUntouched()
		}
	})
}

func TestSourceClusterDeletedWhileTheHubIsDownLeavesNothingBehind(t *testing.T) {
	w := harness.Exclusive(t)
	source, destination := w.Cluster("source", harness.Push), w.Cluster("destination", harness.Pull)
	source.Apply(marked("one", "here"))
	destination.Apply(marked("two", "here"))
	watchMark(w, "here")
	generating(w, "across", "here", `sourceClusterSelector: {matchLabels: {world: $NS, name: source}}
destinationCluster: {namespace: "{{ .Cluster.metadata.namespace }}", name: destination}
`)
	generating(w, "within", "here", "sourceClusterSelector: {matchLabels: {world: $NS, name: destination}}\n")
	destination.WaitPresent(deployedFor("across", "one"))
	bystanders := []*harness.Snapshot{destination.Snapshot(deployedFor("within", "two")), w.Hub.Snapshot(generatedFor("within", "two"))}

	w.StopHub()
	w.Hub.Delete(source.Ref)
	w.StartHub()
	w.Hub.WaitAbsent(generatedFor("across", "one"))
	destination.ExpectAbsent(deployedFor("across", "one"))
	w.Hub.WaitAbsent(source.Ref)
	for _, bystander := range bystanders {
		bystander.ExpectUntouched()
	}
}

func TestSecretTravelsToTheClusterThatItNames(t *testing.T) {
	w := harness.New(t)
	source, destination := w.Cluster("source", harness.Pull), w.Cluster("destination", harness.Push)
	w.EventSource("login", "collectResources: true\nresourceSelectors: [{group: '', version: v1, kind: Secret, namespace: $NS, name: login}]")
	w.Hub.Apply(`{apiVersion: v1, kind: Secret, type: addons.projectsveltos.io/cluster-profile, metadata: {name: seed},
  stringData: {word: "{{ .Resource.data.word | b64dec }}"}}`)
	w.Source("copy", `{apiVersion: v1, kind: Secret, metadata: {name: copy, namespace: $NS}, data: {word: {{ (getResource "Login").data.word }} }}`, names.TemplateAnnotation)
	w.EventTrigger("copy", harness.PolicyRefs("copy")+`eventSourceName: $NS-login
sourceClusterSelector: {matchLabels: {world: $NS, name: source}}
oneForEvent: true
destinationCluster: {name: "{{ .Resource.metadata.labels.to }}"}
secretGenerator: [{namespace: $NS, name: seed, nameFormat: $NS-login}]
templateResourceRefs: [{identifier: Login, resource: {apiVersion: v1, kind: Secret, namespace: projectsveltos, name: $NS-login}}]
`)
	for _, word := range []string{"Zmlyc3Q=", "c2Vjb25k"} {
		source.Apply("{apiVersion: v1, kind: Secret, metadata: {name: login, labels: {to: destination}}, data: {word: " + word + "}}")
		destination.WaitField("Secret/copy", ".data.word", word)
	}
	source.ExpectAbsent("Secret/copy")
	source.Delete("Secret/login")
	w.Hub.WaitAbsent("Secret/projectsveltos/$NS-login")
	destination.ExpectAbsent("Secret/copy")
}

func chained(w *harness.World, from, to string) string {
	watchMark(w, from)
	w.Source(from, marked("{{ .MatchingResource.Name }}-"+to, to), names.InstantiateAnnotation)
	return w.EventTrigger(from, harness.PolicyRefs(from)+"oneForEvent: true\neventSourceName: $NS-"+from)
}

func expectConfigMaps(t *testing.T, c *harness.Cluster, want ...string) {
	t.Helper()
	var got []string
	for _, object := range c.List("ConfigMap") {
		if object.GetLabels()["mark"] != "" {
			got = append(got, object.GetName())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the cluster has %v, want %v", got, want)
	}
}

func TestTriggerThatMatchesItsOwnOutputIsStopped(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(marked("seed", "a"))
		w.WaitNotReady(chained(w, "a", "a"), "ConfigMap $NS/seed-a", "feeds itself")
		expectConfigMaps(t, c, "seed", "seed-a")
	})
}

func TestTriggersThatFeedEachOtherAreStopped(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	c.Apply(marked("seed", "a"))
	first, second := chained(w, "a", "b"), chained(w, "b", "a")
	w.WaitNotReady(first, "feeds itself", "$NS-a, $NS-b")
	w.WaitReady(second)
	expectConfigMaps(t, c, "seed", "seed-b", "seed-b-a")
}

func TestTriggerMayAmendTheObjectThatItMatches(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	c.Apply(marked("seed", "a"))
	watchMark(w, "a")
	w.Source("amend", harness.ConfigMap("{{ .Resource.metadata.name }}", `{{ dig "data" "value" "" .Resource | trunc 1 }}x`), names.InstantiateAnnotation)
	trigger := w.EventTrigger("amend", harness.PolicyRefs("amend")+"oneForEvent: true\neventSourceName: $NS-a")
	c.WaitValue("seed", "xx")
	c.Barrier()
	w.WaitReady(trigger)

	seed := c.Record("ConfigMap/seed")
	c.Label("ConfigMap/seed", "mark", "")
	c.WaitField("ConfigMap/seed", `.metadata.annotations.pennant\.dev/cluster`, "")
	seed.ExpectNeverAbsent()
}

func TestTriggerThatKeepsChangingItsOwnMatchIsStopped(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	c.Apply(marked("seed", "a"))
	watchMark(w, "a")
	w.Source("count", harness.ConfigMap("{{ .Resource.metadata.name }}", `{{ dig "data" "value" "" .Resource }}x`), names.InstantiateAnnotation)
	w.WaitNotReady(w.EventTrigger("count", harness.PolicyRefs("count")+"oneForEvent: true\neventSourceName: $NS-a"), "seems to feed itself")
	c.Barrier()
	stopped := c.Snapshot("ConfigMap/seed")
	c.Barrier()
	stopped.ExpectUntouched()
}

func TestTriggerWhoseOutputEndsItsMatchIsStopped(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("push", harness.Push)
	c.Apply(marked("seed", "a"))
	w.EventSource("alone", `resourceSelectors: [{group: '', version: v1, kind: ConfigMap, namespace: $NS, selector: {matchLabels: {mark: a}}}]
aggregatedSelection: "function evaluate() if #resources == 1 then return {resources = resources} end return {} end"`)
	w.Source("company", marked("company", "a"))
	trigger := w.EventTrigger("company", harness.PolicyRefs("company")+"oneForEvent: true\neventSourceName: $NS-alone")
	w.WaitReason(trigger, pennantv1.FailedReason, "seems to feed itself")
	stopped := c.Snapshot("ConfigMap/company")
	c.Barrier()
	stopped.ExpectUntouched()
}

func TestPennantEventsJoinsMatchesWithWhatTheyDeployed(t *testing.T) {
	w := harness.New(t)
	source, destination := w.Cluster("source", harness.Push), w.Cluster("destination", harness.Pull)
	source.Apply(marked("one", "here"))
	watchMark(w, "here")
	generating(w, "across", "here", "sourceClusterSelector: {matchLabels: {world: $NS, name: source}}\ndestinationCluster: {name: destination}\n")
	destination.WaitPresent(deployedFor("across", "one"))

	w.Eventually("both bundles of the match are shown as ready", func() error {
		var out strings.Builder
		cli.Run(t.Context(), []string{"--kubeconfig", w.Hub.Server.Kubeconfig, "events", w.Expand("$NS-here")}, &out, &out)
		return w.Contains(strings.Join(strings.Fields(out.String()), " "), "ConfigMap $NS/one", "$NS/destination Ready", "mgmt/mgmt Ready")
	})
}
