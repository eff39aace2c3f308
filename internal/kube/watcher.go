package kube

import (
	"context"
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ErrNotSynced means that a watch has no first answer yet.
var ErrNotSynced = errors.New("the watch has not synced yet")

var errClosed = errors.New("the subscription is closed")

// Query selects objects of one kind. An empty field selects all.
type Query struct {
	GVK schema.GroupVersionKind
	// Namespace is ignored if the kind is cluster-scoped.
	Namespace     string
	Name          string
	LabelSelector string
	// MetadataOnly objects hold apiVersion, kind and metadata, managedFields
	// included. Full objects have no managedFields, unless ManagedFields is set.
	MetadataOnly, ManagedFields bool
	// Unbroken has a watch fail, and so list again, unless it ends when it is due. A watch that is
	// resumed after a gap stays silent if the cluster's etcd has been restored meanwhile.
	Unbroken bool
}

// Watcher keeps the answers to queries current. A watch starts with its first
// subscriber and stops with its last.
type Watcher struct {
	ctx    context.Context
	client *Client
	// root impersonates nobody. It follows the CRDs, which a tenant may not be allowed to.
	root *Watcher

	mu     sync.Mutex
	shared map[Query]*feed
	users  map[string]*Watcher
}

// NewWatcher returns a watcher whose watches all end with ctx.
func NewWatcher(ctx context.Context, client *Client) *Watcher {
	w := &Watcher{ctx: ctx, client: client, shared: map[Query]*feed{}, users: map[string]*Watcher{}}
	w.root = w
	return w
}

// As returns the watcher that impersonates user, and shares no watch with another's. The empty user is w's own.
func (w *Watcher) As(user string) *Watcher {
	if user == "" {
		return w
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users[user] == nil {
		w.users[user] = NewWatcher(w.ctx, w.client.As(user))
		w.users[user].root = w.root
	}
	return w.users[user]
}

// Resource says where the watcher's cluster serves a kind.
func (w *Watcher) Resource(ctx context.Context, gvk schema.GroupVersionKind) (Resource, error) {
	return w.client.Resource(ctx, gvk)
}

// Subscribe returns at once. Equal queries share one watch.
//
// notify is called with the namespace and name of each object that changes,
// and with two empty strings when anything may have: the watch synced, failed
// or recovered, or the kind appeared or vanished. That call also follows
// subscribing to a watch that already has an answer. notify runs on other
// goroutines, possibly before Subscribe returns or just after Close. It must
// not block, and may be nil.
func (w *Watcher) Subscribe(query Query, notify func(namespace, name string)) *Subscription {
	w.mu.Lock()
	defer w.mu.Unlock()
	f, running := w.shared[query]
	if !running {
		f = startFeed(w, query)
		w.shared[query] = f
	}
	return w.join(f, notify)
}

// SubscribeFresh is Subscribe on a watch of its own. A shared watch may lag;
// this one never shows state from before the call.
func (w *Watcher) SubscribeFresh(query Query, notify func(namespace, name string)) *Subscription {
	return w.join(startFeed(w, query), notify)
}

func (w *Watcher) join(f *feed, notify func(namespace, name string)) *Subscription {
	if notify == nil {
		notify = func(string, string) {}
	}
	s := &Subscription{watcher: w, feed: f, notify: notify}
	if answered := f.view.add(s); answered {
		// The caller may hold a lock that notify takes.
		go notify("", "")
	}
	return s
}

// Subscription is one subscriber's access to a watch. The objects that it
// returns are shared and must not be changed.
type Subscription struct {
	watcher *Watcher
	feed    *feed
	notify  func(namespace, name string)
}

// List returns the selected objects, sorted by namespace and name. Its error
// is ErrNotSynced, ErrKindAbsent or the reason why the watch fails. A kind that
// is served only in other versions is a failure, not ErrKindAbsent.
func (s *Subscription) List() ([]*unstructured.Unstructured, error) {
	return s.feed.view.list()
}

// Get returns one selected object, or nil if there is none. Errors are as for List.
func (s *Subscription) Get(namespace, name string) (*unstructured.Unstructured, error) {
	return s.feed.view.get(namespace, name)
}

// Err returns the error that List would.
func (s *Subscription) Err() error {
	return s.feed.view.state()
}

// Wait blocks until the watch has synced, failed or found its kind absent, and returns Err.
func (s *Subscription) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.feed.view.answered:
		return s.Err()
	}
}

// Close ends the subscription. Calling it again does nothing.
func (s *Subscription) Close() {
	w := s.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	if remaining := s.feed.view.remove(s); remaining > 0 {
		return
	}
	s.feed.stop(errClosed)
	if w.shared[s.feed.query] == s.feed {
		delete(w.shared, s.feed.query)
	}
}
