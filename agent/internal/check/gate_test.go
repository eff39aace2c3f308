package check

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/script"
)

const luaUp = `function evaluate() return {healthy = obj.data.state == "up", message = "state is " .. obj.data.state} end`

type fixture struct {
	*Runner
	t         *testing.T
	namespace string
}

// newFixture's runner has timers too slow to help a test that does not shorten them.
func newFixture(t *testing.T) *fixture {
	namespace := sandboxtest.Namespace(t, cluster)
	client, err := kube.NewClient(cluster.Config)
	sandboxtest.Must(t, err)
	sandbox := script.New()
	t.Cleanup(sandbox.Close)
	runner := New(client, kube.NewWatcher(t.Context(), client), sandbox)
	runner.recheck = time.Hour
	return &fixture{Runner: runner, t: t, namespace: namespace}
}

func (f *fixture) put(name, state string) {
	f.t.Helper()
	sandboxtest.Apply(f.t, cluster, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, labels: {app: %[2]s}}, data: {state: %s}}", f.namespace, name, state)
}

// configMaps checks the ConfigMap named app, or all for "".
func (f *fixture) configMaps(app, lua string, rules ...string) Check {
	check := libv1.Check{Name: "state", Version: "v1", Kind: "ConfigMap", Namespace: f.namespace, Script: lua}
	if app != "" {
		check.LabelFilters = []libv1.LabelFilter{{Key: "app", Operation: libv1.OperationEqual, Value: app}}
	}
	for _, rule := range rules {
		check.EvaluateCEL = append(check.EvaluateCEL, libv1.CELRule{Name: "rule", Rule: rule})
	}
	return Check{Check: check}
}

// waiter evaluates its gate at first, and after that only when told of a change.
type waiter struct {
	*Gate
	t       *testing.T
	changed atomic.Bool
	answer  error
}

func (f *fixture) wait(open func(changed func()) *Gate) *waiter {
	w := &waiter{t: f.t}
	w.Gate = open(func() { w.changed.Store(true) })
	f.t.Cleanup(w.Close)
	w.answer = w.Evaluate(f.t.Context())
	return w
}

func (f *fixture) open(phase Phase, run string, checks ...Check) *waiter {
	return f.wait(func(changed func()) *Gate { return f.Gate(checks, phase, run, changed) })
}

// fits is true if the answer contains want, is pending only if want says so, and passes only for "".
func (w *waiter) fits(want string) bool {
	if w.answer == nil || want == "" {
		return w.answer == nil && want == ""
	}
	return strings.Contains(w.answer.Error(), want) && errors.Is(w.answer, ErrPending) == strings.Contains(want, "pending")
}

func (w *waiter) expect(want string) {
	w.t.Helper()
	if !w.fits(want) {
		w.t.Errorf("got %v, want %q", w.answer, want)
	}
}

func (w *waiter) await(want string) {
	w.t.Helper()
	sandboxtest.Eventually(w.t, fmt.Sprintf("the answer %q", want), func() error {
		if !w.fits(want) && w.changed.Swap(false) {
			w.answer = w.Evaluate(w.t.Context())
		}
		if !w.fits(want) {
			return fmt.Errorf("got %w", w.answer)
		}
		return nil
	})
}

func TestFirstAnswer(t *testing.T) {
	f := newFixture(t)
	f.put("a", "up")
	f.put("b", "down")
	const celUp = `resource.data.state == "up"`
	anyVersion := f.configMaps("b", luaUp)
	anyVersion.Version = ""

	for name, tc := range map[string]struct {
		check Check
		phase Phase
		want  string
	}{
		"exists":                   {check: f.configMaps("", "")},
		"both languages pass":      {check: f.configMaps("a", luaUp, "false", celUp)},
		"one object fails Lua":     {check: f.configMaps("", luaUp, "true"), want: `check "state": ConfigMap ` + f.namespace + "/b: not healthy: state is down"},
		"CEL fails, Lua passes":    {check: f.configMaps("a", luaUp, "false"), want: "/a: no CEL rule holds"},
		"CEL cannot be evaluated":  {check: f.configMaps("a", "", "resource.spec.ok"), want: "no such key"},
		"Lua raises":               {check: f.configMaps("", `function evaluate() return {healthy = assert(obj.data.state == "up")} end`), want: "/b: script: "},
		"healthy omitted":          {check: f.configMaps("a", "function evaluate() return {health = true} end"), want: "not healthy"},
		"nothing to deploy on":     {check: f.configMaps("c", luaUp), want: "found no ConfigMap in namespace " + f.namespace + " with labels app=c"},
		"nothing left to delete":   {check: f.configMaps("c", luaUp), phase: Delete},
		"something left to delete": {check: f.configMaps("b", luaUp), phase: Delete, want: "state is down"},
		"unknown kind":             {check: Check{Check: libv1.Check{Group: "absent.example.com", Version: "v1", Kind: "Widget"}}},
		"no version":               {check: anyVersion, want: "state is down"},
		"invalid Lua":              {check: f.configMaps("c", "function ("), phase: Delete, want: "script: line 1"},
		"invalid CEL":              {check: f.configMaps("c", "", "self.x"), phase: Delete, want: `CEL rule "rule": line 1`},
		"no subject":               {want: "nothing to check"},
	} {
		if w := f.open(tc.phase, "run", tc.check); !w.fits(tc.want) {
			t.Errorf("%s: got %v, want %q", name, w.answer, tc.want)
		}
	}
}

func TestGateFollowsItsObjects(t *testing.T) {
	f := newFixture(t)
	w := f.open(Deploy, "run", f.configMaps("", luaUp))
	w.expect("found no ConfigMap")
	f.put("a", "up")
	w.await("")
	f.put("a", "down")
	w.await("state is down")
}

func TestNewGateNeverJudgesStateFromBeforeIt(t *testing.T) {
	f := newFixture(t)
	f.put("a", "up")
	check := f.configMaps("", luaUp)

	// A shared watch of the same objects, stuck at the healthy state.
	stuck := make(chan struct{})
	shared := f.watcher.Subscribe(kube.Query{GVK: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Namespace: f.namespace}, func(_, _ string) { <-stuck })
	defer shared.Close()
	defer close(stuck)
	sandboxtest.Must(t, shared.Wait(t.Context()))

	f.put("a", "down")
	f.open(Deploy, "run", check).expect("state is down")
}

func TestScriptThatReadsTheClockIsEvaluatedAgain(t *testing.T) {
	f := newFixture(t)
	f.recheck = 50 * time.Millisecond
	f.put("a", "up")
	w := f.open(Deploy, "run", f.configMaps("", "function evaluate() return {healthy = os.time() % 2 == 0} end"))
	w.await("")
	w.await("not healthy")
}
