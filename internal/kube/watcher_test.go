package kube_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// link sits between a watcher and the API server. It knows the open watches, and can break.
type link struct {
	next http.RoundTripper

	mu      sync.Mutex
	failure error
	watches map[*http.Request]io.Closer
}

func newWatcher(t *testing.T) (*kube.Watcher, *link) {
	t.Helper()
	l := &link{watches: map[*http.Request]io.Closer{}}
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { l.next = next; return l })
	return kube.NewWatcher(t.Context(), newClient(t, config)), l
}

func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	query := request.URL.Query()
	isWatch := query.Has("watch")
	switch {
	case l.failure != nil:
		return nil, l.failure
	case isWatch && (query.Has("sendInitialEvents") || query.Get("resourceVersion") == ""):
		return nil, errors.New("such a watch delivers nothing on etcd 3.4")
	case !isWatch && query.Get("resourceVersion") != "":
		return nil, errors.New("such a list may be stale")
	}
	response, err := l.next.RoundTrip(request)
	if err == nil && isWatch {
		body := &cuttable{ReadCloser: response.Body}
		l.watches[request], response.Body = body, body
	}
	return response, err
}

// cuttable ends as a stream does that the server has closed.
type cuttable struct{ io.ReadCloser }

func (c *cuttable) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	if err != nil {
		err = io.EOF
	}
	return n, err
}

// fail ends the open watches, and makes requests fail until it is given nil.
func (l *link) fail(failure error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = failure
	for _, body := range l.watches {
		_ = body.Close()
	}
}

func (l *link) awaitWatches(t *testing.T, want ...string) {
	t.Helper()
	sandboxtest.Eventually(t, fmt.Sprintf("watches of %v", want), func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		var open []string
		for request := range l.watches {
			if request.Context().Err() == nil {
				open = append(open, request.URL.Path[strings.LastIndex(request.URL.Path, "/")+1:])
			}
		}
		if !slices.Equal(open, want) {
			return fmt.Errorf("open: %v", open)
		}
		return nil
	})
}

// follower looks at its subscription only when it is notified.
type follower struct {
	*kube.Subscription
	notified chan struct{}
	names    []string
	err      error
}

func follow(watcher *kube.Watcher, query kube.Query) *follower {
	f := &follower{notified: make(chan struct{}, 1), err: kube.ErrNotSynced}
	f.Subscription = watcher.Subscribe(query, func(_, _ string) {
		select {
		case f.notified <- struct{}{}:
		default:
		}
	})
	return f
}

func (f *follower) await(t *testing.T, what string, reached func() bool) {
	t.Helper()
	sandboxtest.Eventually(t, what, func() error {
		select {
		case <-f.notified:
			objects, err := f.List()
			f.names, f.err = nil, err
			for _, object := range objects {
				f.names = append(f.names, object.GetName())
			}
		default:
		}
		if !reached() {
			return fmt.Errorf("objects %v, error %w", f.names, f.err)
		}
		return nil
	})
}

func (f *follower) awaitNames(t *testing.T, want ...string) {
	t.Helper()
	f.await(t, fmt.Sprintf("objects %v", want), func() bool { return f.err == nil && slices.Equal(f.names, want) })
}

func (f *follower) awaitError(t *testing.T, text string) {
	t.Helper()
	f.await(t, "an error with "+text, func() bool { return f.err != nil && strings.Contains(f.err.Error(), text) })
}

func applyConfigMap(t *testing.T, namespace, name, colour string) {
	t.Helper()
	apply(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s, labels: {colour: %s}}, data: {k: v}}", namespace, name, colour)
}

func TestSubscriptionsFollowWhatTheySelect(t *testing.T) {
	namespace := newNamespace(t)
	watcher, _ := newWatcher(t)
	applyConfigMap(t, namespace, "b", "red")
	red := follow(watcher, kube.Query{GVK: configMapKind, Namespace: namespace, LabelSelector: "colour=red"})
	named := follow(watcher, kube.Query{GVK: configMapKind, Namespace: namespace, Name: "a", MetadataOnly: true})
	red.awaitNames(t, "b")
	named.awaitNames(t)

	applyConfigMap(t, namespace, "a", "red")
	red.awaitNames(t, "a", "b")
	applyConfigMap(t, namespace, "b", "blue")
	red.awaitNames(t, "a")
	named.awaitNames(t, "a")

	full, err := red.Get(namespace, "a")
	if err != nil || full.Object["data"] == nil || full.GetManagedFields() != nil {
		t.Errorf("full object = %v, %v; want data and no managedFields", full, err)
	}
	partial, err := named.Get(namespace, "a")
	if err != nil || partial.Object["data"] != nil || partial.GetManagedFields() == nil || partial.GroupVersionKind() != configMapKind {
		t.Errorf("metadata = %v, %v; want a ConfigMap with managedFields and no data", partial, err)
	}
	if gone, err := red.Get(namespace, "b"); gone != nil || err != nil {
		t.Errorf("deselected object = %v, %v; want neither", gone, err)
	}
}

func TestEqualQueriesShareAWatchThatEndsWithTheLastSubscriber(t *testing.T) {
	namespace := newNamespace(t)
	watcher, link := newWatcher(t)
	query := kube.Query{GVK: configMapKind, Namespace: namespace}
	first := follow(watcher, query)
	first.awaitNames(t)
	second := follow(watcher, query)
	second.awaitNames(t)
	link.awaitWatches(t, "configmaps")

	first.Close()
	first.Close()
	applyConfigMap(t, namespace, "a", "red")
	second.awaitNames(t, "a")
	second.Close()
	link.awaitWatches(t)
	follow(watcher, query).awaitNames(t, "a")
}

func TestWatchesEndWithTheContext(t *testing.T) {
	namespace := newNamespace(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f := follow(kube.NewWatcher(ctx, newClient(t, cluster.Config)), kube.Query{GVK: configMapKind, Namespace: namespace})
	must(t, f.Wait(t.Context()))
	cancel()
	f.awaitError(t, context.Canceled.Error())
}

func TestKindIsFollowedFromItsCRDsCreationToItsDeletion(t *testing.T) {
	group := newNamespace(t) + ".example.com"
	watcher, link := newWatcher(t)
	widget := schema.GroupVersionKind{Group: group, Version: "v1", Kind: "Widget"}
	f := follow(watcher, kube.Query{GVK: widget, Namespace: "ignored"})
	if err := f.Wait(t.Context()); !errors.Is(err, kube.ErrKindAbsent) {
		t.Fatalf("got %v, want ErrKindAbsent", err)
	}
	link.awaitWatches(t, "customresourcedefinitions")

	defineWidget(t, group, true, false)
	apply(t, "{apiVersion: %s/v1, kind: Widget, metadata: {name: a}}", group)
	f.awaitNames(t, "a")
	if object, err := f.Get("ignored", "a"); object == nil {
		t.Errorf("Get with a namespace found nothing: %v", err)
	}
	link.awaitWatches(t, "widgets")

	deleteWidgetCRD(t, group)
	f.await(t, "the kind is absent", func() bool { return errors.Is(f.err, kube.ErrKindAbsent) })
	f.Close()
	link.awaitWatches(t)
}

func TestKindThatIsNoLongerServedIsAFailureWhileItsObjectsExist(t *testing.T) {
	group := newNamespace(t) + ".example.com"
	watcher, _ := newWatcher(t)
	f := follow(watcher, kube.Query{GVK: defineWidget(t, group, true, true)})
	apply(t, "{apiVersion: %s/v1, kind: Widget, metadata: {name: a}}", group)
	f.awaitNames(t, "a")

	defineWidget(t, group, false, true)
	f.awaitError(t, "is not served, but version v2 is")
	defineWidget(t, group, false, false)
	f.awaitError(t, "is not served, but its CRD still exists")
	defineWidget(t, group, true, true)
	f.awaitNames(t, "a")
}

func TestForbiddenWatchFailsUntilItIsAllowed(t *testing.T) {
	namespace := newNamespace(t)
	applyConfigMap(t, namespace, "a", "red")
	allow := func(verbs string) {
		apply(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: %[1]s, name: reader}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [%[2]s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: %[1]s, name: reader}
roleRef: {kind: Role, name: reader}
subjects: [{kind: User, name: reader}]`, namespace, verbs)
	}
	config := rest.CopyConfig(cluster.Config)
	config.Impersonate.UserName = "reader"
	f := follow(kube.NewWatcher(t.Context(), newClient(t, config)), kube.Query{GVK: configMapKind, Namespace: namespace})
	if err := f.Wait(t.Context()); !apierrors.IsForbidden(err) {
		t.Fatalf("got %v, want Forbidden", err)
	}

	allow("list")
	f.awaitError(t, "cannot watch")
	allow("list, watch")
	f.awaitNames(t, "a")
}

func TestOutageIsAFailureAndWhatChangedMeanwhileIsSeen(t *testing.T) {
	namespace := newNamespace(t)
	watcher, link := newWatcher(t)
	applyConfigMap(t, namespace, "a", "red")
	f := follow(watcher, kube.Query{GVK: configMapKind, Namespace: namespace})
	f.awaitNames(t, "a")

	link.fail(syscall.ECONNREFUSED)
	f.awaitError(t, "connection refused")
	configMaps := newClient(t, cluster.Config).Metadata.Resource(corev1.SchemeGroupVersion.WithResource("configmaps"))
	must(t, configMaps.Namespace(namespace).Delete(t.Context(), "a", metav1.DeleteOptions{}))
	applyConfigMap(t, namespace, "b", "red")
	link.fail(nil)
	f.awaitNames(t, "b")
}

func TestConnectionThatKeepsBeingResetIsAFailure(t *testing.T) {
	namespace := newNamespace(t)
	watcher, link := newWatcher(t)
	f := follow(watcher, kube.Query{GVK: configMapKind, Namespace: namespace, MetadataOnly: true})
	f.awaitNames(t)
	// A watch that has delivered something is resumed, not listed again.
	applyConfigMap(t, namespace, "a", "red")
	f.awaitNames(t, "a")

	link.fail(syscall.ECONNRESET)
	f.awaitError(t, "keeps breaking")
}

func TestUnbrokenWatchIsNotResumedAfterAGap(t *testing.T) {
	namespace := newNamespace(t)
	watcher, link := newWatcher(t)
	var fresh atomic.Int32
	s := watcher.Subscribe(kube.Query{GVK: configMapKind, Namespace: namespace, Unbroken: true}, func(_, name string) {
		if name == "" {
			fresh.Add(1)
		}
	})
	must(t, s.Wait(t.Context()))
	// A watch that has delivered nothing would be listed again anyway.
	applyConfigMap(t, namespace, "a", "red")
	await := func(announcements int32) {
		t.Helper()
		sandboxtest.Eventually(t, "a healthy watch", func() error {
			if object, err := s.Get(namespace, "a"); object == nil || fresh.Load() != announcements {
				return errors.Join(err, fmt.Errorf("%d announcements, want %d", fresh.Load(), announcements))
			}
			return nil
		})
	}
	await(1)
	// The watch ends, but no request fails. Its failure and its recovery are announced.
	link.fail(nil)
	await(3)
}
