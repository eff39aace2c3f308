package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	firstRetry   = 100 * time.Millisecond
	longestRetry = 30 * time.Second
	// A watch that lasted this long starts its retries afresh.
	steadyWatch = 10 * time.Second
	// Around the creation or deletion of a CRD, discovery briefly names a
	// resource that answers 404. So many of those are not reported.
	toleratedNotFound = 3

	// Discovery follows a changed CRD within moments. Only an aggregated API, or
	// a CRD that we may not watch, has to be found by the long pauses.
	firstLookAfterCRD = 50 * time.Millisecond
	firstLookUnasked  = 30 * time.Second
	longestLook       = 5 * time.Minute

	jitter = 0.2
)

// errNotServed marks a kind whose objects may still exist, but cannot be read as the query asks.
var errNotServed = errors.New("is not served")

// feed keeps the view of one query current.
type feed struct {
	watcher *Watcher
	query   Query
	view    *view
	stop    context.CancelCauseFunc
	// crdName is set once the kind has been served, if a CRD may define it.
	crdName string
}

func startFeed(w *Watcher, query Query) *feed {
	ctx, stop := context.WithCancelCause(w.ctx)
	f := &feed{watcher: w, query: query, view: newView(query), stop: stop}
	go func() {
		f.run(ctx)
		f.view.setState(context.Cause(ctx))
	}()
	return f
}

func (f *feed) run(ctx context.Context) {
	pause, notFound := firstRetry, 0
	for {
		resource, err := f.awaitKind(ctx)
		if err == nil {
			if canBeCustom(resource.Group) {
				f.crdName = resource.GroupResource().String()
			}
			started := time.Now()
			err = f.listAndWatch(ctx, resource)
			if time.Since(started) > steadyWatch && f.view.state() == nil {
				pause, notFound = firstRetry, 0
			}
		}
		if ctx.Err() != nil {
			return
		}

		if apierrors.IsNotFound(err) {
			f.watcher.client.Forget(f.query.GVK.GroupVersion())
			if notFound++; notFound <= toleratedNotFound {
				err = nil
			}
		}
		if err != nil {
			f.view.setState(fmt.Errorf("watch %s: %w", describe(f.query.GVK), err))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(pause, jitter)):
			pause = min(2*pause, longestRetry)
		}
	}
}

// awaitKind returns the query's resource as soon as the cluster serves it.
func (f *feed) awaitKind(ctx context.Context) (Resource, error) {
	resource, err := f.locate(ctx)
	if !unserved(err) {
		return resource, err
	}

	crdChanged := make(chan struct{}, 1)
	defer f.followCRDs(crdChanged)()
	for pause := firstLookUnasked; unserved(err); resource, err = f.locate(ctx) {
		f.view.setState(err)
		select {
		case <-ctx.Done():
			return Resource{}, ctx.Err()
		case <-crdChanged:
			pause = firstLookAfterCRD
		case <-time.After(wait.Jitter(pause, jitter)):
			pause = min(3*pause, longestLook)
		}
	}
	return resource, err
}

// locate tells an absent kind from an absent version. In the second case the
// objects still exist, and subscribers must not conclude that they are gone.
func (f *feed) locate(ctx context.Context) (Resource, error) {
	client, gvk := f.watcher.client, f.query.GVK
	resource, absent := client.Resource(ctx, gvk)
	if !errors.Is(absent, ErrKindAbsent) {
		return resource, absent
	}

	client.Forget(gvk.GroupVersion())
	resource, err := client.AnyVersion(ctx, gvk.GroupKind())
	switch {
	case errors.Is(err, ErrKindAbsent):
		return Resource{}, cmp.Or(f.confirmCRDGone(ctx), absent)
	case err == nil && resource.Version != gvk.Version:
		return Resource{}, fmt.Errorf("%s %w, but version %s is", describe(gvk), errNotServed, resource.Version)
	}
	return resource, err
}

// confirmCRDGone guards against a kind that only drops out of discovery: while
// an API server starts, or when its CRD is changed to serve no version.
func (f *feed) confirmCRDGone(ctx context.Context) error {
	if f.crdName == "" {
		return nil
	}
	crds := crdKind().GroupVersion().WithResource("customresourcedefinitions")
	_, err := f.watcher.root.client.Metadata.Resource(crds).Get(ctx, f.crdName, metav1.GetOptions{})
	switch {
	case err == nil:
		return fmt.Errorf("%s %w, but its CRD still exists", describe(f.query.GVK), errNotServed)
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		f.crdName = ""
		return nil
	}
	return err
}

func unserved(err error) bool {
	return errors.Is(err, ErrKindAbsent) || errors.Is(err, errNotServed)
}

// followCRDs signals whenever a CRD of the query's group may have changed.
func (f *feed) followCRDs(changed chan<- struct{}) (stop func()) {
	group := f.query.GVK.Group
	if !canBeCustom(group) {
		return func() {}
	}
	return f.watcher.root.Subscribe(Query{GVK: crdKind(), MetadataOnly: true}, func(_, name string) {
		if _, crdGroup, _ := strings.Cut(name, "."); name == "" || crdGroup == group {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}).Close
}

func canBeCustom(group string) bool {
	return strings.Contains(group, ".") && group != crdKind().Group
}

func crdKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"}
}
