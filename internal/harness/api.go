package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// API is an administrator's access to one API server, on behalf of a World.
type API struct {
	Server *servers.Cluster
	Client client.WithWatch

	w      *World
	shared *server
}

func (w *World) api(s *server) *API {
	w.t.Helper()
	a := &API{Server: s.cluster, Client: s.client, w: w, shared: s}
	a.Namespace(w.Name)
	return a
}

// Namespace creates a namespace unless it exists.
func (a *API) Namespace(name string) {
	a.w.t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.w.Expand(name)}}
	a.w.Must(client.IgnoreAlreadyExists(a.Client.Create(a.w.ctx, namespace)))
}

// Apply applies a YAML stream server-side and by force, so a field that an
// earlier Apply set and this one omits is removed. Namespaces default to the World's.
func (a *API) Apply(stream string) {
	a.w.t.Helper()
	a.w.Must(a.TryApply(stream))
}

// TryApply is Apply for a stream that may be refused.
func (a *API) TryApply(stream string) error {
	var documents bytes.Buffer
	decoder := utilyaml.NewYAMLOrJSONDecoder(strings.NewReader(a.w.Expand(stream)), 4096)
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return a.Server.Apply(a.w.ctx, documents.String())
		case err != nil:
			return fmt.Errorf("the test's YAML: %w", err)
		case object == nil:
			continue
		}
		if object.GetNamespace() == "" {
			object.SetNamespace(a.w.Name)
		}
		if a.shared == shared.hub {
			a.w.own(object.GetKind(), object.GetNamespace(), object.GetName())
		}
		if err := json.NewEncoder(&documents).Encode(object); err != nil {
			return err
		}
	}
}

func (a *API) resolve(ref string) (*unstructured.Unstructured, error) {
	return a.shared.resolve(a.w.Expand(ref), a.w.Name)
}

// Find reads an object that may not exist.
func (a *API) Find(ref string) (*unstructured.Unstructured, error) {
	object, err := a.resolve(ref)
	if err != nil {
		return nil, err
	}
	return object, a.Client.Get(a.w.ctx, client.ObjectKeyFromObject(object), object)
}

// Get reads an object that must exist.
func (a *API) Get(ref string) *unstructured.Unstructured {
	a.w.t.Helper()
	object, err := a.Find(ref)
	a.w.Must(err)
	return object
}

// Exists reports whether the object is there now.
func (a *API) Exists(ref string) bool {
	a.w.t.Helper()
	_, err := a.Find(ref)
	a.w.Must(client.IgnoreNotFound(err))
	return err == nil
}

// Read is Get into a struct, as in Read[corev1.Secret](c.API, "Secret/token").
func Read[T any](a *API, ref string) *T {
	a.w.t.Helper()
	typed := new(T)
	a.w.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(a.Get(ref).Object, typed))
	return typed
}

// List returns the objects of a kind in the World's namespace, or all of a cluster-scoped kind.
func (a *API) List(kind string, options ...client.ListOption) []unstructured.Unstructured {
	a.w.t.Helper()
	sample, err := a.resolve(kind + "/")
	a.w.Must(err)
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(sample.GroupVersionKind())
	a.w.Must(a.Client.List(a.w.ctx, &list, append([]client.ListOption{client.InNamespace(sample.GetNamespace())}, options...)...))
	return list.Items
}

// Field returns what a kubectl JSONPath such as ".spec.replicas" selects, or "" if nothing.
func (a *API) Field(ref, path string) string {
	a.w.t.Helper()
	return a.field(a.Get(ref), path)
}

func (a *API) field(object *unstructured.Unstructured, path string) string {
	a.w.t.Helper()
	query := jsonpath.New(path).AllowMissingKeys(true)
	a.w.Must(query.Parse("{" + a.w.Expand(path) + "}"))
	var text strings.Builder
	a.w.Must(query.Execute(&text, object.Object))
	return text.String()
}

// Patch sends a JSON merge patch, written as YAML.
func (a *API) Patch(ref, patch string) {
	a.w.t.Helper()
	object, body := a.mergePatch(ref, patch)
	a.w.Must(a.Client.Patch(a.w.ctx, object, body))
}

// PatchStatus is Patch for the status subresource. The patch starts at "status:".
func (a *API) PatchStatus(ref, patch string) {
	a.w.t.Helper()
	object, body := a.mergePatch(ref, patch)
	a.w.Must(a.Client.Status().Patch(a.w.ctx, object, body))
}

func (a *API) mergePatch(ref, patch string) (client.Object, client.Patch) {
	a.w.t.Helper()
	object, err := a.resolve(ref)
	a.w.Must(err)
	body, err := yaml.YAMLToJSON([]byte(a.w.Expand(patch)))
	a.w.Must(err)
	return object, client.RawPatch(types.MergePatchType, body)
}

// Label sets a label, or removes it if value is empty.
func (a *API) Label(ref, key, value string) {
	a.w.t.Helper()
	a.Patch(ref, metadataPatch("labels", key, value))
}

// Annotate sets an annotation, or removes it if value is empty.
func (a *API) Annotate(ref, key, value string) {
	a.w.t.Helper()
	a.Patch(ref, metadataPatch("annotations", key, value))
}

func metadataPatch(field, key, value string) string {
	if value == "" {
		return fmt.Sprintf("metadata: {%s: {%q: null}}", field, key)
	}
	return fmt.Sprintf("metadata: {%s: {%q: %q}}", field, key, value)
}

// Delete does not wait for the objects to go, nor mind if they are gone.
func (a *API) Delete(refs ...string) {
	a.w.t.Helper()
	for _, ref := range refs {
		object, err := a.resolve(ref)
		if err == nil {
			err = a.Client.Delete(a.w.ctx, object, client.PropagationPolicy(metav1.DeletePropagationBackground))
		}
		a.w.Must(client.IgnoreNotFound(err))
	}
}

// Wait returns the object once it exists and passes check.
func (a *API) Wait(ref string, check func(*unstructured.Unstructured) error) (object *unstructured.Unstructured) {
	a.w.t.Helper()
	a.w.Eventually(ref+" in "+a.Server.Name, func() (err error) {
		if object, err = a.Find(ref); err != nil {
			return err
		}
		return check(object)
	})
	return object
}

// WaitPresent waits for each object to exist.
func (a *API) WaitPresent(refs ...string) {
	a.w.t.Helper()
	for _, ref := range refs {
		a.Wait(ref, func(*unstructured.Unstructured) error { return nil })
	}
}

// WaitAbsent waits for each object to be gone.
func (a *API) WaitAbsent(refs ...string) {
	a.w.t.Helper()
	for _, ref := range refs {
		a.w.Eventually(ref+" to leave "+a.Server.Name, func() error {
			_, err := a.Find(ref)
			if err == nil {
				return errors.New("it still exists")
			}
			return client.IgnoreNotFound(err)
		})
	}
}

// WaitField waits until Field returns want.
func (a *API) WaitField(ref, path, want string) {
	a.w.t.Helper()
	want = a.w.Expand(want)
	a.Wait(ref, func(object *unstructured.Unstructured) error {
		if got := a.field(object, path); got != want {
			return fmt.Errorf("%s is %q, not %q", path, got, want)
		}
		return nil
	})
}

// WaitData waits for a ConfigMap, given as name or namespace/name, to hold want under key.
func (a *API) WaitData(name, key, want string) {
	a.w.t.Helper()
	a.WaitField("ConfigMap/"+name, ".data."+strings.ReplaceAll(key, ".", `\.`), want)
}

// WaitValue is WaitData for the key that the ConfigMap function uses.
func (a *API) WaitValue(name, want string) {
	a.w.t.Helper()
	a.WaitData(name, "value", want)
}

// ExpectAbsent fails the test if one of the objects exists now. It usually follows a Barrier.
func (a *API) ExpectAbsent(refs ...string) {
	a.w.t.Helper()
	for _, ref := range refs {
		if _, err := a.Find(ref); !apierrors.IsNotFound(err) {
			a.w.Must(err)
			a.w.t.Errorf("%s exists in %s", a.w.Expand(ref), a.Server.Name)
		}
	}
}

// Writes counts the server's write requests so far, which include other tests' unless the World is Exclusive.
func (a *API) Writes() int {
	a.w.t.Helper()
	count, err := a.Server.Writes(a.w.ctx)
	a.w.Must(err)
	return count
}
