package rewind_test

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/rewind"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// follower is a guarded informer of one namespace's ConfigMaps, with a Detector of its own.
type follower struct {
	t         *testing.T
	direct    corev1client.ConfigMapInterface
	namespace string
	store     toolscache.Store
	// inform starts a further informer under the same Detector.
	inform func() toolscache.SharedIndexInformer
	// away holds requests back while it is locked, so that none of them fails.
	away    sync.RWMutex
	verdict atomic.Pointer[error]
}

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func follow(t *testing.T, cluster *servers.Cluster, namespace string) *follower {
	f := &follower{t: t, direct: corev1client.NewForConfigOrDie(cluster.Config).ConfigMaps(namespace), namespace: namespace}
	config := rest.CopyConfig(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			f.away.RLock()
			defer f.away.RUnlock()
			return next.RoundTrip(request)
		})
	})
	live, err := client.New(config, client.Options{})
	must(t, err)
	detector := rewind.New(live, logr.Discard())
	source := toolscache.NewListWatchFromClient(corev1client.NewForConfigOrDie(config).RESTClient(), "configmaps", namespace, fields.Everything())
	f.inform = func() toolscache.SharedIndexInformer {
		informer := detector.Guard(toolscache.NewSharedIndexInformer)(source, &corev1.ConfigMap{}, 0, nil)
		go informer.RunWithContext(t.Context())
		return informer
	}
	f.store = f.inform().GetStore()
	go func() { f.verdict.Store(new(detector.Start(t.Context()))) }()

	must(t, cluster.Apply(t.Context(), "{apiVersion: v1, kind: Namespace, metadata: {name: "+namespace+"}}"))
	f.write("old", "first")
	f.await("old", "first")
	return f
}

func (f *follower) write(name, value string) {
	sandboxtest.Eventually(f.t, "a write", func() error {
		wanted := corev1apply.ConfigMap(name, f.namespace).WithData(map[string]string{"value": value})
		_, err := f.direct.Apply(f.t.Context(), wanted, metav1.ApplyOptions{FieldManager: "test"})
		return err
	})
}

func (f *follower) churn(name string, writes int) {
	for i := range writes {
		f.write(name, fmt.Sprint("v", i))
	}
}

func (f *follower) value(name string) string {
	if item, found, _ := f.store.GetByKey(f.namespace + "/" + name); found {
		return item.(*corev1.ConfigMap).Data["value"]
	}
	return ""
}

func (f *follower) await(name, value string) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "the informer of "+f.namespace, func() error {
		if verdict := f.verdict.Load(); verdict != nil {
			f.t.Fatalf("the informer of %s ends: %v", f.namespace, *verdict)
		}
		if got := f.value(name); got != value {
			return fmt.Errorf("%s is %q, want %q", name, got, value)
		}
		return nil
	})
}

// awaitVerdict also wants the informer to have passed nothing of the restored state on.
func (f *follower) awaitVerdict(name, value string) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "the verdict on "+f.namespace, func() error {
		if verdict := f.verdict.Load(); verdict == nil || !errors.Is(*verdict, rewind.ErrRewound) {
			return errors.New("the restore has gone unnoticed")
		}
		return nil
	})
	if got := f.value(name); got != value {
		f.t.Errorf("in %s, %s has become %q, want %q still", f.namespace, name, got, value)
	}
}

func TestInformersResumeOnlyTheirOwnHistory(t *testing.T) {
	klog.SetLogger(logr.Discard())
	for name, bump := range map[string]bool{"plain restore": false, "bumped and compacted": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, backup := t.Context(), filepath.Join(t.TempDir(), "backup")
			plane, err := servers.Start(ctx, servers.Options{})
			must(t, err)
			t.Cleanup(plane.Stop)
			cluster, err := plane.AddCluster(ctx, "test")
			must(t, err)
			untouched, created, edited := follow(t, cluster, "untouched"), follow(t, cluster, "created"), follow(t, cluster, "edited")
			overtaken, changed, deleted := follow(t, cluster, "overtaken"), follow(t, cluster, "changed"), follow(t, cluster, "deleted")
			must(t, plane.Backup(backup))

			created.write("new", "first")
			created.await("new", "first")
			for _, f := range []*follower{edited, overtaken} {
				f.write("old", "second")
				f.await("old", "second")
			}
			deleted.churn("new", 30)
			deleted.await("new", "v29")
			must(t, deleted.direct.Delete(ctx, "new", metav1.DeleteOptions{}))
			deleted.await("new", "")

			// These two come back when their witness has been written again, and the revision has passed theirs.
			overtaken.away.Lock()
			changed.away.Lock()
			must(t, plane.Restore(ctx, servers.RestoreOptions{Backup: backup, BumpRevision: bump}))
			must(t, plane.Restart(ctx, cluster))
			created.awaitVerdict("new", "first")
			edited.awaitVerdict("old", "second")
			// A manager would not start the Detector before.
			late := edited.inform()
			sandboxtest.Eventually(t, "an informer that starts after the verdict", func() error {
				if !late.HasSynced() {
					return errors.New("it has not synced")
				}
				return nil
			})
			if !bump {
				// Its witness is intact, and only the revision tells.
				deleted.awaitVerdict("old", "first")
			}

			overtaken.churn("other", 100)
			overtaken.write("old", "third")
			overtaken.away.Unlock()
			overtaken.awaitVerdict("old", "second")

			changed.write("old", "second")
			changed.away.Unlock()
			if bump {
				changed.awaitVerdict("old", "first")
				untouched.write("new", "first")
				untouched.await("new", "first")
			} else {
				// Its past is all there, as after any outage.
				changed.await("old", "second")
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
