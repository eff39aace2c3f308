package chunks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestChunks(t *testing.T) {
	log.SetLogger(logr.Discard())
	config := sandboxtest.Cluster(t).Config
	admin, err := client.New(config, client.Options{})
	must(t, err)

	count := 0
	for name, test := range map[string]func(*testing.T, *hub){
		"a chunk is written once, by any number of callers and restarts": testWrittenOnce,
		"names depend on a key, whose loss breaks no reference":          testKey,
		"a deleted or damaged chunk is noticed and written again":        testRepair,
		"a write counts before the cache shows it":                       testStaleCache,
		"only what stays unreferenced for an hour is deleted":            testCollection,
		"a writer's claim beats a deletion decided on an old cache":      testRescue,
		"a promotion's revision keeps its chunks":                        testRevision,
		"an unreadable Assignment stops collection":                      testUnreadable,
	} {
		count++
		h := &hub{Client: admin, config: config, namespace: fmt.Sprint("hub-", count)}
		for _, namespace := range []string{h.namespace, names.ChunkNamespace(h.namespace)} {
			must(t, h.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
		}
		t.Run(name, func(t *testing.T) { test(t, h) })
		must(t, h.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(h.namespace)))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type hub struct {
	client.Client
	config    *rest.Config
	namespace string
	// requests counts those that stores make to the chunk namespace.
	requests atomic.Int32
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (h *hub) manager(t *testing.T) manager.Manager {
	t.Helper()
	config := rest.CopyConfig(h.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if strings.Contains(request.URL.Path, names.ChunkNamespace(h.namespace)) {
				h.requests.Add(1)
			}
			return next.RoundTrip(request)
		})
	})
	mgr, err := manager.New(config, manager.Options{Metrics: server.Options{BindAddress: "0"}})
	must(t, err)
	return mgr
}

// start returns a store, and a way to leave its cache as it then is.
func (h *hub) start(t *testing.T) (store *Store, freeze func()) {
	t.Helper()
	mgr := h.manager(t)
	store, err := New(t.Context(), mgr, h.namespace)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	freeze = sync.OnceFunc(func() {
		cancel()
		must(t, <-done)
	})
	t.Cleanup(freeze)
	mgr.GetCache().WaitForCacheSync(ctx)
	return store, freeze
}

// catchUp waits until the store's cache shows every write so far.
func (h *hub) catchUp(t *testing.T, store *Store) {
	t.Helper()
	marker := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, GenerateName: "marker-"}}
	must(t, h.Create(t.Context(), marker))
	sandboxtest.Eventually(t, "the cache", func() error {
		return store.view.cache.Get(t.Context(), client.ObjectKeyFromObject(marker), marker)
	})
}

// expectRequests checks how many were made since the last call.
func (h *hub) expectRequests(t *testing.T, want int) {
	t.Helper()
	if got := int(h.requests.Swap(0)); got != want {
		t.Errorf("%d requests, want %d", got, want)
	}
}

// noise returns content that does not compress.
func noise(seed byte, size int) assignment.Content {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return assignment.Content{Digest: digest.Bytes(data), Unstored: data}
}

func externalized(t *testing.T, store *Store, content assignment.Content) assignment.Content {
	t.Helper()
	must(t, store.Externalize(t.Context(), &content))
	return content
}
