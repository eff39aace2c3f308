package drift

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

const owner = "profile"

// fixture is a Guard whose requests and reports are recorded.
type fixture struct {
	*Guard
	t         *testing.T
	admin     *kube.Client
	namespace string
	next      http.RoundTripper

	log         sync.Mutex
	requests    []string // such as "write web"
	reported    error
	beforeWrite func()
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, namespace: sandboxtest.Namespace(t, cluster)}
	var err error
	f.admin, err = kube.NewClient(cluster.Config)
	sandboxtest.Must(t, err)
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { f.next = next; return f })
	client, err := kube.NewClient(config)
	sandboxtest.Must(t, err)
	f.Guard = New(t.Context(), client, kube.NewWatcher(t.Context(), f.admin), func(_ string, err error) {
		f.log.Lock()
		defer f.log.Unlock()
		f.reported = err
	})
	return f
}

func (f *fixture) RoundTrip(request *http.Request) (*http.Response, error) {
	verb := "write"
	if request.Method == http.MethodGet || request.URL.Query().Has("dryRun") {
		verb = "read"
	}
	f.log.Lock()
	f.requests = append(f.requests, verb+" "+path.Base(request.URL.Path))
	hook := f.beforeWrite
	f.log.Unlock()
	if verb == "write" && hook != nil {
		hook()
	}
	return f.next.RoundTrip(request)
}

// takeRequests returns the requests since its last call.
func (f *fixture) takeRequests() []string {
	f.log.Lock()
	defer f.log.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

func (f *fixture) expectNoWrites() {
	f.t.Helper()
	if requests := f.takeRequests(); slices.ContainsFunc(requests, func(r string) bool { return strings.HasPrefix(r, "write") }) {
		f.t.Errorf("the guard wrote: %v", requests)
	}
}

func (f *fixture) api(object *unstructured.Unstructured) dynamic.ResourceInterface {
	f.t.Helper()
	resource, err := f.admin.Resource(f.t.Context(), object.GroupVersionKind())
	sandboxtest.Must(f.t, err)
	return f.admin.Dynamic.Resource(resource.GroupVersionResource).Namespace(object.GetNamespace())
}

// parse reads a manifest, in which NAMESPACE stands for the test's.
func (f *fixture) parse(manifest string) *unstructured.Unstructured {
	f.t.Helper()
	object := &unstructured.Unstructured{}
	sandboxtest.Must(f.t, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "NAMESPACE", f.namespace)), object))
	if object.GetLabels() == nil {
		object.SetLabels(map[string]string{names.FeatureLabel: "Resources"})
	}
	return object
}

func (f *fixture) deploy(manifest string, ignore ...string) Target {
	f.t.Helper()
	object := f.parse(manifest)
	_, err := f.api(object).Apply(f.t.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: names.FieldManager, Force: true})
	sandboxtest.Must(f.t, err)
	return Target{Object: object, FieldManager: names.FieldManager, Ignore: ignore}
}

func (f *fixture) edit(target Target, patch string, subresource ...string) {
	f.t.Helper()
	patchType := types.MergePatchType
	if strings.HasPrefix(patch, "[") {
		patchType = types.JSONPatchType
	}
	options := metav1.PatchOptions{FieldManager: "someone-else"}
	_, err := f.api(target.Object).Patch(f.t.Context(), target.Object.GetName(), patchType, []byte(patch), options, subresource...)
	sandboxtest.Must(f.t, err)
}

func (f *fixture) delete(target Target) {
	f.t.Helper()
	propagation := metav1.DeletePropagationBackground
	sandboxtest.Must(f.t, f.api(target.Object).Delete(f.t.Context(), target.Object.GetName(), metav1.DeleteOptions{PropagationPolicy: &propagation}))
}

// live returns nil for an object that does not exist.
func (f *fixture) live(target Target) *unstructured.Unstructured {
	f.t.Helper()
	object, err := f.api(target.Object).Get(f.t.Context(), target.Object.GetName(), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	sandboxtest.Must(f.t, err)
	return object
}

func (f *fixture) field(target Target, fields ...string) string {
	f.t.Helper()
	object := f.live(target)
	if object == nil {
		return "no object"
	}
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, fields...)
	return fmt.Sprint(value)
}

func (f *fixture) awaitField(target Target, want string, fields ...string) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, fmt.Sprintf("%v is %s", fields, want), func() error {
		if got := f.field(target, fields...); got != want {
			return fmt.Errorf("it is %s", got)
		}
		return nil
	})
}

// awaitQuiet returns when the guard has seen the present state of its objects, and has nothing left to do.
func (f *fixture) awaitQuiet(targets ...Target) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "the guard is quiet", func() error {
		for _, target := range targets {
			id := newGuarded(owner, target).id
			f.mu.Lock()
			w := f.objects[id].watch
			f.mu.Unlock()
			seen, err := w.subscription.Get(id.namespace, id.name)
			if live := f.live(target); err != nil || (seen == nil) != (live == nil) || (live != nil && seen.GetResourceVersion() != live.GetResourceVersion()) {
				return fmt.Errorf("the watch of %s lags: %w", id, err)
			}
			f.noticed(w, id.name) // the watch may not have told yet
		}
		return nil
	})
	sandboxtest.Eventually(f.t, "the workers end", func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.workers > 0 {
			return fmt.Errorf("%d are running", f.workers)
		}
		return nil
	})
}

func (f *fixture) protect(targets ...Target) {
	f.t.Helper()
	f.Protect(owner, targets)
	f.awaitQuiet(targets...)
}

// awaitReport waits for a last report that contains want, or for a recovery if want is empty.
func (f *fixture) awaitReport(want string) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, fmt.Sprintf("the report %q", want), func() error {
		f.log.Lock()
		defer f.log.Unlock()
		if (f.reported == nil) != (want == "") || !strings.Contains(fmt.Sprint(f.reported), want) {
			return fmt.Errorf("got %w", f.reported)
		}
		return nil
	})
}
