package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

// selectRequests selects what request makes. More fields of the selector may follow, indented by two spaces.
const selectRequests = `resourceSelectors:
- group: ''
  version: v1
  kind: Secret
  namespace: $NS
  selector: {matchLabels: {role: request}}
`

// request returns a Secret for an EventSource to find. Labels are the inside of a YAML flow mapping.
func request(name, labels string) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Secret
metadata: {name: %[1]s, labels: {role: request, %[2]s}}
stringData: {wish: wish-of-%[1]s}
`, name, labels)
}

// answerEach makes an EventSource and a trigger of that name, which deploys ConfigMap <name>-<match> for each match.
func answerEach(w *harness.World, name, source, value string) (trigger string) {
	w.EventSource(name, source)
	w.Source(name, harness.ConfigMap(name+"-{{ .MatchingResource.Name }}", value), names.InstantiateAnnotation)
	return w.EventTrigger(name, "eventSourceName: $NS-"+name+"\noneForEvent: true\n"+harness.PolicyRefs(name))
}

// awaitAnswers waits until answerEach has deployed for these matches and no others.
func awaitAnswers(t *testing.T, w *harness.World, c *harness.Cluster, name string, want ...string) {
	t.Helper()
	w.Eventually("the answers of "+name, func() error {
		var got []string
		for _, object := range c.List("ConfigMap") {
			if match, ok := strings.CutPrefix(object.GetName(), name+"-"); ok {
				got = append(got, match)
			}
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("they are for %q, not %q", got, want)
		}
		return nil
	})
}

func eventReportRef(c *harness.Cluster, source string) string {
	return "EventReport/sveltos--$NS-" + source + "--" + c.Key.Name
}

func TestSelectorsFollowObjectsAsTheyChange(t *testing.T) {
	cases := []struct {
		name, source  string
		before, after []string
	}{
		{"equal", "  labelFilters: [{key: size, operation: Equal, value: big}]", []string{"a"}, []string{"b"}},
		{"different", "  labelFilters: [{key: size, operation: Different, value: big}]", []string{"b", "c"}, []string{"c"}},
		{"has", "  labelFilters: [{key: size, operation: Has}]", []string{"a", "b"}, []string{"b", "c"}},
		{"lacks", "  labelFilters: [{key: size, operation: DoesNotHave}]", []string{"c"}, nil},
		{"lua", `  evaluate: 'function evaluate() return {matching = getLabel(obj, "size") == "small"} end'`, []string{"b"}, []string{"c"}},
		{"cel", `  evaluateCEL: [{name: big, rule: 'resource.metadata.labels.size == "big"'}]`, []string{"a"}, []string{"b"}},
		{"first", `aggregatedSelection: |
  function evaluate()
    table.sort(resources, function(x, y) return x.metadata.name < y.metadata.name end)
    return {resources = {resources[1]}}
  end`, []string{"a"}, []string{"b"}},
	}
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(request("a", "size: big") + request("b", "size: small") + request("c", ""))
		for _, selector := range cases {
			answerEach(w, selector.name, selectRequests+selector.source, "x")
		}
		for _, selector := range cases {
			awaitAnswers(t, w, c, selector.name, selector.before...)
		}

		c.Delete("Secret/a")
		c.Label("Secret/b", "size", "big")
		c.Label("Secret/c", "size", "small")
		for _, selector := range cases {
			awaitAnswers(t, w, c, selector.name, selector.after...)
		}
	})
}

func TestKindThatAppearsLaterIsWatched(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		trigger := answerEach(w, "for", "resourceSelectors: [{group: $NS.example.com, version: v1, kind: Gadget}]", "x")
		w.WaitWarning(trigger, "Gadget")

		c.Apply(gadgetCRD + gadget("late", 1))
		awaitAnswers(t, w, c, "for", "late")
		awaitNoWarnings(w, trigger)
	})
}

func TestCollectedObjectsReachTemplatesButNotTheEventReport(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(request("a", ""))
		answerEach(w, "whole", "collectResources: true\n"+selectRequests, "{{ .Resource.data.wish | b64dec }}")
		answerEach(w, "bare", selectRequests, "{{ .MatchingResource.Kind }} {{ empty .Resource }}")
		c.WaitValue("whole-a", "wish-of-a")
		c.WaitValue("bare-a", "Secret true")
		c.Patch("Secret/a", "stringData: {wish: another}")
		c.WaitValue("whole-a", "another")

		ref := eventReportRef(c, "whole")
		w.Hub.WaitField(ref, ".status.matchCount", "1")
		report := harness.Read[libv1.EventReport](w.Hub, ref)
		want := libv1.EventReportSpec{
			ClusterNamespace: w.Name, ClusterName: c.Key.Name, ClusterType: libv1.ClusterTypeSveltos, EventSourceName: w.Name + "-whole",
			MatchingResources: []corev1.ObjectReference{{APIVersion: "v1", Kind: "Secret", Namespace: w.Name, Name: "a"}},
		}
		if diff := cmp.Diff(want, report.Spec); diff != "" {
			t.Errorf("the EventReport (-want +got):\n%s", diff)
		}
		if got := report.Labels["projectsveltos.io/eventsource-name"]; got != want.EventSourceName {
			t.Errorf("the EventReport is labelled for EventSource %q", got)
		}

		w.Hub.Delete("EventTrigger/$NS-whole")
		w.Hub.WaitAbsent(ref)
	})
}

func TestOneBundleServesAllMatchesUntilTheLastGoes(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, c *harness.Cluster) {
		w.EventSource("all", "collectResources: true\n"+selectRequests)
		w.Source("all", harness.ConfigMap("all", "{{ range .MatchingResources }}{{ .Name }} {{ end }}of {{ len .Resources }}"),
			names.InstantiateAnnotation)
		w.EventTrigger("all", "eventSourceName: $NS-all\n"+harness.PolicyRefs("all"))

		c.Apply(request("b", "") + request("a", ""))
		c.WaitValue("all", "a b of 2")
		history := c.Record("ConfigMap/all")
		c.Delete("Secret/a")
		c.WaitValue("all", "b of 1")
		history.ExpectNeverAbsent()

		c.Delete("Secret/b")
		c.WaitAbsent("ConfigMap/all")
	})
}

func TestEventInOneClusterDeploysToOthers(t *testing.T) {
	harness.BothModes(t, func(_ *testing.T, w *harness.World, source *harness.Cluster) {
		selected := w.Cluster("selected", harness.Pull, harness.Labelled("receives", "$NS"))
		named := w.Cluster("named", harness.Push)
		w.EventSource("requests", selectRequests)
		w.Source("note", harness.ConfigMap("to-{{ `{{ .Cluster.metadata.name }}` }}", "from {{ .Cluster.metadata.name }}"),
			names.InstantiateAnnotation, names.TemplateAnnotation)
		trigger := w.EventTrigger("notes", `
sourceClusterSelector: {matchLabels: {world: $NS, name: `+source.Key.Name+`}}
destinationClusterSelector: {matchLabels: {receives: $NS}}
destinationCluster:
  apiVersion: lib.projectsveltos.io/v1beta1
  kind: SveltosCluster
  namespace: $NS
  name: '{{ .MatchingResource.Name }}'
eventSourceName: $NS-requests
oneForEvent: true
`+harness.PolicyRefs("note"))
		atSource := source.Record("ConfigMap/to-" + source.Key.Name)

		source.Apply(request("named", ""))
		selected.WaitValue("to-selected", "from "+source.Key.Name)
		named.WaitValue("to-named", "from "+source.Key.Name)
		w.WaitReady(trigger)

		w.Hub.Label(selected.Ref, "receives", "")
		selected.WaitAbsent("ConfigMap/to-selected")
		source.Delete("Secret/named")
		named.WaitAbsent("ConfigMap/to-named")
		atSource.ExpectNeverPresent()
	})
}

func TestBrokenOrMissingEventSourceWithdrawsNothing(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(request("a", ""))
		trigger := answerEach(w, "for", selectRequests, "x")
		deployed := c.Snapshot("ConfigMap/for-a")

		w.EventSource("for", selectRequests+`  evaluate: 'function evaluate() error("out of order") end'`)
		w.WaitNotReady(trigger, c.Key.String(), "out of order")
		c.Barrier()
		source := w.EventSource("for", selectRequests+"  evaluateCEL: [{name: unfinished, rule: 'resource.'}]")
		w.WaitNotReady(source, "unfinished")
		w.WaitNotReady(trigger, "unfinished")
		w.Hub.Delete(source)
		w.WaitNotReady(trigger, "EventSource $NS-for does not exist")
		c.Barrier()

		c.Apply(request("b", ""))
		w.EventSource("for", selectRequests)
		awaitAnswers(t, w, c, "for", "a", "b")
		w.WaitReady(trigger)
		deployed.ExpectUntouched()
	})
}

func TestMatchesOutliveALostObservationAndARestart(t *testing.T) {
	harness.BothModesExclusive(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		c.Apply(request("a", "") + request("b", "") + request("c", ""))
		// A random value shows whether a bundle was made anew.
		answerEach(w, "for", selectRequests, "{{ randAlphaNum 12 }}")
		staying, leaving := c.Snapshot("ConfigMap/for-a", "ConfigMap/for-b"), c.Snapshot("ConfigMap/for-c")

		w.Hub.WaitPresent(eventReportRef(c, "for"))
		w.Hub.Delete(eventReportRef(c, "for"), "Secret/"+names.Observation(c.Key.Name))
		w.Hub.WaitField(eventReportRef(c, "for"), ".status.matchCount", "3")
		c.RestartAgent()
		c.Barrier()
		awaitAnswers(t, w, c, "for", "a", "b", "c")
		leaving.ExpectUntouched()

		c.StopAgent()
		c.Delete("Secret/c")
		c.StartAgent()
		awaitAnswers(t, w, c, "for", "a", "b")
		staying.ExpectUntouched()
	})
}
