package observe

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/script"
)

const luaRed = `function evaluate() return {matching = obj.data.colour == "red"} end`

type specs = map[string]libv1.EventSourceSpec

// fixture reads the observer's results only when it is told of a change.
type fixture struct {
	*Observer
	t         *testing.T
	client    *kube.Client
	namespace string

	mu      sync.Mutex
	history []map[string]Result
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, namespace: sandboxtest.Namespace(t, cluster)}
	var err error
	f.client, err = kube.NewClient(cluster.Config)
	sandboxtest.Must(t, err)
	sandbox := script.New()
	t.Cleanup(sandbox.Close)
	f.Observer = New(t.Context(), kube.NewWatcher(t.Context(), f.client), sandbox, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.history = append(f.history, f.Results())
	})
	f.recheck = 50 * time.Millisecond
	return f
}

func (f *fixture) configMaps(lua string) libv1.EventSourceSpec {
	return libv1.EventSourceSpec{ResourceSelectors: []libv1.ResourceSelector{{Version: "v1", Kind: "ConfigMap", Namespace: f.namespace, Evaluate: lua}}}
}

func (f *fixture) put(name, data string) {
	f.t.Helper()
	sandboxtest.Apply(f.t, cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}, data: {%s}}", f.namespace, name, data)
}

// await waits for those matches, and for an error and a warning that contain those texts or are empty like them.
func (f *fixture) await(id, matches, failure, warning string) (result Result, changes int) {
	f.t.Helper()
	fits := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
	sandboxtest.Eventually(f.t, fmt.Sprintf("matches %q, error %q, warning %q", matches, failure, warning), func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		found := false
		if changes = len(f.history); changes > 0 {
			result, found = f.history[changes-1][id]
		}
		var names []string
		for _, match := range result.Matches {
			names = append(names, match.Name)
		}
		message := ""
		if result.Err != nil {
			message = result.Err.Error()
		}
		if !found || strings.Join(names, " ") != matches || !fits(message, failure) || !fits(result.Warning, warning) {
			return fmt.Errorf("found %t, matches %v, error %q, warning %q", found, names, message, result.Warning)
		}
		return nil
	})
	return result, changes
}

func TestFirstResultIsCompleteAndOnlyDifferencesAreAnnounced(t *testing.T) {
	f := newFixture(t)
	f.put("a", "colour: red")
	sandboxtest.Apply(t, cluster, "{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: s}}", f.namespace)
	spec := f.configMaps(luaRed)
	spec.ResourceSelectors = append(spec.ResourceSelectors, libv1.ResourceSelector{Version: "v1", Kind: "Secret", Namespace: f.namespace})
	f.watch(specs{"id": spec})
	first, _ := f.await("id", "a s", "", "")

	f.watch(specs{"id": *spec.DeepCopy()})
	for i := range 20 {
		f.put("a", fmt.Sprintf("colour: red, count: n%d", i))
		f.put("other", fmt.Sprintf("colour: blue%d", i))
	}
	f.put("b", "colour: red")
	second, changes := f.await("id", "a b s", "", "")
	if changes != 2 {
		t.Errorf("changed was called %d times, want twice", changes)
	}
	if second.Matches[0] != first.Matches[0] {
		t.Error("an unchanged match has a new pointer")
	}
}

func TestMatchEndsWhenDeletionStarts(t *testing.T) {
	f := newFixture(t)
	sandboxtest.Apply(t, cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: a, finalizers: [example.com/hold]}}", f.namespace)
	f.watch(specs{"id": f.configMaps("")})
	f.await("id", "a", "", "")

	configMaps := f.client.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps"))
	sandboxtest.Must(t, configMaps.Namespace(f.namespace).Delete(t.Context(), "a", metav1.DeleteOptions{}))
	f.await("id", "", "", "")
}

func TestScriptErrorKeepsThePreviousMatches(t *testing.T) {
	f := newFixture(t)
	f.put("a", "colour: red")
	f.watch(specs{"id": f.configMaps(luaRed)})
	f.await("id", "a", "", "")

	f.put("plain", "")
	f.put("a", "colour: blue")
	f.await("id", "a", "ConfigMap "+f.namespace+"/plain", "")
	f.put("plain", "colour: red")
	f.await("id", "plain", "", "")
}

func TestResultOfAnOldSpecNeverStandsForANewOne(t *testing.T) {
	f := newFixture(t)
	f.put("a", "colour: red")
	f.watch(specs{"id": f.configMaps("")})
	f.await("id", "a", "", "")

	f.watch(specs{"id": f.configMaps("function (")})
	if result, found := f.Results()["id"]; found && result.Err == nil {
		t.Errorf("the old result is still there: %+v", result)
	}
	if result, _ := f.await("id", "", "resourceSelectors[0]: evaluate: line 1", ""); result.Spec.ResourceSelectors[0].Evaluate == "" {
		t.Error("the result carries the old spec")
	}
	f.watch(nil)
	if results := f.Results(); len(results) > 0 {
		t.Errorf("results of no source: %v", results)
	}
}

func TestAbsentKindIsEmptyButAnUnservedVersionIsAnError(t *testing.T) {
	f := newFixture(t)
	group := f.namespace + ".example.com"
	serveV1 := func(served bool) {
		sandboxtest.Apply(t, cluster, `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: %[2]t, storage: false, schema: {openAPIV3Schema: {type: object}}}
  - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}`, group, served)
	}
	f.watch(specs{"id": {ResourceSelectors: []libv1.ResourceSelector{{Group: group, Version: "v1", Kind: "Widget"}}}})
	f.await("id", "", "", "does not serve this kind")

	serveV1(true)
	sandboxtest.Apply(t, cluster, "{apiVersion: %s/v1, kind: Widget, metadata: {name: a}}", group)
	f.await("id", "a", "", "")
	serveV1(false)
	f.await("id", "a", "is not served", "")
	serveV1(true)
	f.await("id", "a", "", "")
}

func TestScriptThatReadsTheClockRunsAgainUnprompted(t *testing.T) {
	f := newFixture(t)
	f.put("a", "colour: red")
	f.watch(specs{"id": f.configMaps("function evaluate() return {matching = os.time() % 2 == 0} end")})
	f.await("id", "a", "", "")
	f.await("id", "", "", "")
}

func TestEndlessScriptDelaysNoOtherSource(t *testing.T) {
	f := newFixture(t)
	f.put("a", "colour: red")
	f.watch(specs{"endless": f.configMaps("function evaluate() while true do end end"), "sound": f.configMaps(""), "empty": {}})
	f.await("sound", "a", "", "")
	f.await("empty", "", "", "nothing matches")
	f.await("endless", "", "limit", "")

	f.mu.Lock()
	defer f.mu.Unlock()
	for _, results := range f.history {
		if _, stopped := results["endless"]; stopped {
			t.Fatal("the sound source answered only when the endless one had been stopped")
		} else if _, answered := results["sound"]; answered {
			return
		}
	}
}

func (f *fixture) watch(wanted specs) {
	watches := assignment.Watches{}
	for id, spec := range wanted {
		watches[id] = assignment.Watch{EventSourceSpec: spec}
	}
	f.Set(watches)
}
