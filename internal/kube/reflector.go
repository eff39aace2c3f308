package kube

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"
)

// punctuality is how far from its time a watch may end, and still count as unbroken.
const punctuality = 5 * time.Second

// listAndWatch fills the view and keeps it current for as long as it can. It
// returns nil if nothing is wrong but that the objects must be listed again.
func (f *feed) listAndWatch(ctx context.Context, resource Resource) error {
	// Failures go to the subscribers, so the reflector's own reports are only detail.
	logger := logr.FromContextOrDiscard(ctx).V(1)
	ctx, abort := context.WithCancelCause(logr.NewContext(ctx, logger))
	defer abort(nil)

	f.view.setScope(resource.Namespaced)
	requests := &requester{feed: f, resource: resource, abort: abort}
	source := withoutStreamingLists{&cache.ListWatch{ListWithContextFunc: requests.list, WatchFuncWithContext: requests.watch}}
	reflector := cache.NewReflectorWithOptions(source, nil, f.view, cache.ReflectorOptions{
		Name: "watch", TypeDescription: resource.Resource, Logger: &logger,
	})
	err := reflector.ListAndWatchWithContext(ctx)
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	if apierrors.IsResourceExpired(err) || apierrors.IsGone(err) {
		return nil
	}
	return err
}

// withoutStreamingLists makes one reflector list and then watch. Streaming
// lists hang on API servers whose etcd sends no progress notifications.
type withoutStreamingLists struct{ *cache.ListWatch }

// IsWatchListSemanticsUnSupported is what the reflector asks.
func (withoutStreamingLists) IsWatchListSemanticsUnSupported() bool { return true }

// requester makes the requests of a feed's reflector.
type requester struct {
	feed     *feed
	resource Resource
	abort    context.CancelCauseFunc
	// due is when the last watch was to end, by the wall clock, which also counts a suspension.
	due time.Time
}

func (r *requester) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	// The reflector would accept a list of any age.
	options.ResourceVersion = ""
	client, namespace := r.narrow(&options)
	if r.feed.query.MetadataOnly {
		return client.Metadata.Resource(r.resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
	}
	return client.Dynamic.Resource(r.resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
}

// watch is what makes the view count as synced: a list that cannot be followed goes stale.
func (r *requester) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if r.feed.query.Unbroken && !r.due.IsZero() && time.Since(r.due).Abs() > punctuality {
		err := errors.New("the watch broke off")
		r.abort(err)
		return nil, err
	}
	client, namespace := r.narrow(&options)
	open := client.Dynamic.Resource(r.resource.GroupVersionResource).Namespace(namespace).Watch
	if r.feed.query.MetadataOnly {
		open = client.Metadata.Resource(r.resource.GroupVersionResource).Namespace(namespace).Watch
	}
	events, err := open(ctx, options)
	// This is how client-go answers when it has given up on a connection that keeps being reset.
	if reflect.TypeOf(events) == reflect.TypeOf(watch.NewEmptyWatch()) {
		err = errors.New("the connection to the API server keeps breaking")
	}
	if err != nil {
		// Left alone, the reflector would retry a refused connection without telling anyone.
		r.abort(err)
		return nil, err
	}
	r.due = time.Now().Round(0).Add(time.Duration(ptr.Deref(options.TimeoutSeconds, 0)) * time.Second)
	r.feed.view.setState(nil)
	return events, nil
}

func (r *requester) narrow(options *metav1.ListOptions) (client *Client, namespace string) {
	query := r.feed.query
	options.LabelSelector = query.LabelSelector
	if query.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, query.Name).String()
	}
	return r.feed.watcher.client, r.resource.Scope(query.Namespace)
}
