package harness

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Revision is one record of a Helm release.
type Revision struct {
	Number int
	// Status is Helm's word, such as deployed, superseded or failed.
	Status string
}

// Revisions lists a release's records, oldest first. The release is a name or namespace/name.
func (a *API) Revisions(release string) []Revision {
	a.w.t.Helper()
	var revisions []Revision
	for _, record := range a.records(release) {
		number, err := strconv.Atoi(record.GetLabels()["version"])
		a.w.Must(err)
		revisions = append(revisions, Revision{number, record.GetLabels()["status"]})
	}
	slices.SortFunc(revisions, func(a, b Revision) int { return a.Number - b.Number })
	return revisions
}

func (a *API) records(release string) []unstructured.Unstructured {
	a.w.t.Helper()
	namespace, name, qualified := strings.Cut(a.w.Expand(release), "/")
	if !qualified {
		namespace, name = a.w.Name, namespace
	}
	return a.List("Secret", client.InNamespace(namespace), client.MatchingLabels{"owner": "helm", "name": name})
}

// WaitRevision waits until the release's last revision has that number and is deployed.
func (a *API) WaitRevision(release string, number int) {
	a.w.t.Helper()
	a.w.Eventually(fmt.Sprintf("revision %d of release %s", number, release), func() error {
		if got := a.Revisions(release); len(got) == 0 || got[len(got)-1] != (Revision{number, "deployed"}) {
			return fmt.Errorf("its revisions are %v", got)
		}
		return nil
	})
}

// WaitUninstalled waits until the release has no records.
func (a *API) WaitUninstalled(release string) {
	a.w.t.Helper()
	a.w.Eventually("release "+release+" to be uninstalled", func() error {
		if got := a.Revisions(release); len(got) > 0 {
			return fmt.Errorf("its revisions are %v", got)
		}
		return nil
	})
}

// Snapshot remembers the identity and version of some objects.
type Snapshot struct {
	api      *API
	versions map[string]string
}

// Snapshot waits for the objects to exist. "Release/name" stands for all records of a Helm release.
func (a *API) Snapshot(refs ...string) *Snapshot {
	a.w.t.Helper()
	s := &Snapshot{api: a, versions: map[string]string{}}
	for _, ref := range refs {
		a.w.Eventually(ref+" to settle", func() (err error) {
			s.versions[ref], err = a.version(ref)
			return err
		})
	}
	return s
}

// ExpectUntouched fails the test if an object was written, replaced or deleted, or a release has a new revision.
func (s *Snapshot) ExpectUntouched() {
	w := s.api.w
	w.t.Helper()
	for ref, before := range s.versions {
		if now, err := s.api.version(ref); err != nil {
			w.t.Errorf("%s was touched: %v", w.Expand(ref), err)
		} else if now != before {
			w.t.Errorf("%s was touched: it was %s and is %s", w.Expand(ref), before, now)
		}
	}
}

// version fails for an object that is known to be written again soon.
func (a *API) version(ref string) (string, error) {
	a.w.t.Helper()
	if release, ok := strings.CutPrefix(ref, "Release/"); ok {
		revisions := a.Revisions(release)
		if len(revisions) == 0 || strings.HasPrefix(revisions[len(revisions)-1].Status, "pending") {
			return "", fmt.Errorf("its revisions are %v", revisions)
		}
		version := fmt.Sprint(revisions)
		for _, record := range a.records(release) {
			version += " " + string(record.GetUID())
		}
		return version, nil
	}
	object, err := a.Find(ref)
	if err != nil {
		return "", err
	}
	observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
	if object.GroupVersionKind().Group == "apps" && observed != object.GetGeneration() {
		return "", fmt.Errorf("generation %d is not rolled out", object.GetGeneration())
	}
	return fmt.Sprintf("%s at version %s", object.GetUID(), object.GetResourceVersion()), nil
}

// Recording is every state that one object goes through.
type Recording struct {
	api *API
	ref string

	mu     sync.Mutex
	states []*unstructured.Unstructured
	broken error
}

// Record starts with the object's present state. Its kind must be served.
func (a *API) Record(ref string) *Recording {
	a.w.t.Helper()
	object, err := a.resolve(ref)
	a.w.Must(err)
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(object.GroupVersionKind())
	only := []client.ListOption{client.InNamespace(object.GetNamespace()), client.MatchingFields{"metadata.name": object.GetName()}}
	a.w.Must(a.Client.List(a.w.ctx, list, only...))
	r := &Recording{api: a, ref: a.w.Expand(ref), states: []*unstructured.Unstructured{nil}}
	if len(list.Items) > 0 {
		r.states[0] = &list.Items[0]
	}

	ctx, cancel := context.WithCancel(a.w.ctx)
	a.w.t.Cleanup(cancel)
	since := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}
	watcher, err := a.Client.Watch(ctx, list, append(only, since)...)
	a.w.Must(err)
	go r.follow(watcher)
	return r
}

func (r *Recording) follow(watcher watch.Interface) {
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		r.mu.Lock()
		switch event.Type {
		case watch.Added, watch.Modified:
			r.states = append(r.states, event.Object.(*unstructured.Unstructured))
		case watch.Deleted:
			r.states = append(r.states, nil)
		case watch.Error:
			r.broken = apierrors.FromObject(event.Object)
		}
		r.mu.Unlock()
	}
}

// States returns the states up to the present one. Nil means absent.
func (r *Recording) States() (states []*unstructured.Unstructured) {
	r.api.w.t.Helper()
	r.api.w.Eventually("the recording of "+r.ref+" to catch up", func() error {
		now, err := r.api.Find(r.ref)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		states = slices.Clone(r.states)
		last := states[len(states)-1]
		if (last == nil) != (err != nil) || last != nil && last.GetResourceVersion() != now.GetResourceVersion() {
			return fmt.Errorf("it is behind after %d states", len(states))
		}
		return r.broken
	})
	return states
}

// Values returns what Field gave in each state in which the object existed, without repeats in a row.
func (r *Recording) Values(path string) []string {
	r.api.w.t.Helper()
	var values []string
	for _, state := range r.States() {
		if state != nil {
			values = append(values, r.api.field(state, path))
		}
	}
	return slices.Compact(values)
}

// ExpectNeverAbsent fails the test if the object was missing at any time.
func (r *Recording) ExpectNeverAbsent() {
	r.api.w.t.Helper()
	if slices.Contains(r.States(), nil) {
		r.api.w.t.Errorf("%s was absent for a time", r.ref)
	}
}

// ExpectNeverPresent fails the test if the object existed at any time.
func (r *Recording) ExpectNeverPresent() {
	r.api.w.t.Helper()
	if states := r.States(); len(states) > 1 || states[0] != nil {
		r.api.w.t.Errorf("%s existed for a time", r.ref)
	}
}

// ExpectNever fails the test if Field gave value at any time.
func (r *Recording) ExpectNever(path, value string) {
	r.api.w.t.Helper()
	if values := r.Values(path); slices.Contains(values, r.api.w.Expand(value)) {
		r.api.w.t.Errorf("%s of %s was %q for a time: %q", path, r.ref, value, values)
	}
}
