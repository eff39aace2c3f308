package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/eventreport"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/scheme"
	"github.com/pennant-fleet/pennant/internal/script"
)

const newcomerFleet = `
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: base, namespace: default}
data: {all.yaml: "{apiVersion: v1, kind: Namespace, metadata: {name: base}}"}
---
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: base, finalizers: [%[2]s]}
spec:
  clusterSelector: {matchLabels: {env: prod}}
  policyRefs: [{kind: ConfigMap, namespace: default, name: base}]
---
apiVersion: lib.projectsveltos.io/v1beta1
kind: SveltosCluster
metadata: {name: newcomer, namespace: default, labels: {env: prod}, finalizers: [%[2]s]}
spec: {pullMode: true}
`

func TestClusterThatTurnsReadyDuringAPassGetsItsBundles(t *testing.T) {
	const id assignment.Cluster = "default/newcomer"
	ctx := t.Context()
	c, reads := idleController(t, fmt.Sprintf(newcomerFleet, names.ChunkNamespace("default"), names.Finalizer))
	sandboxtest.Must(t, c.reconcile(ctx, id))

	reads.before = func() {
		reads.before = nil
		cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "newcomer"}}
		sandboxtest.Must(t, c.Client.Status().Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(`{"status":{"ready":true}}`))))
		sandboxtest.Eventually(t, "the change is announced", func() error {
			if !c.inputs.Cluster(id).Status.Ready || !c.state(id).stale.Load() {
				return errors.New("not yet")
			}
			return nil
		})
	}
	sandboxtest.Must(t, c.reconcile(ctx, id))
	// This is the pass that the change has queued.
	sandboxtest.Must(t, c.reconcile(ctx, id))

	var secret corev1.Secret
	sandboxtest.Must(t, c.Client.Get(ctx, assignmentKey(id), &secret))
	assigned, err := assignment.Format().Open(ctx, secret.Data, nil, c.Chunks.Get)
	sandboxtest.Must(t, err)
	if got := len(maps.Collect(assigned.Entries().All())); got != 1 {
		t.Errorf("the Assignment has %d bundles, want the profile's", got)
	}
}

// hookedCache lets a test act in the middle of a pass, when that reads the Assignment.
type hookedCache struct {
	cache.Cache
	before func()
}

func (c *hookedCache) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if key.Name == names.Assignment("newcomer") && c.before != nil {
		c.before()
	}
	return c.Cache.Get(ctx, key, object, options...)
}

type deafBoard struct{}

func (deafBoard) Set(assignment.Cluster, map[assignment.Ref]*rollup.Row) {}
func (deafBoard) Touch(assignment.Ref)                                   {}
func (deafBoard) Settle(catalog.Epoch)                                   {}
func (deafBoard) Kept(*compile.Owner, assignment.Cluster, string)        {}

// idleController has seen the manifest's objects. It has no workers, so the test makes each pass.
func idleController(t *testing.T, manifest string) (*Controller, *hookedCache) {
	t.Helper()
	log.SetLogger(logr.Discard())
	ctx, hub := t.Context(), sandboxtest.Cluster(t)
	sandboxtest.Must(t, hub.Apply(ctx, crd.Manifest()))
	sandboxtest.Must(t, hub.Apply(ctx, manifest))
	mgr, err := manager.New(hub.Config, manager.Options{Scheme: scheme.New(), Metrics: server.Options{BindAddress: "0"}})
	sandboxtest.Must(t, err)

	scripts := script.New()
	t.Cleanup(scripts.Close)
	compiler := compile.New(scripts, compile.Options{})
	t.Cleanup(compiler.Close)
	reads := &hookedCache{Cache: mgr.GetCache()}
	config := Config{
		Namespace: "default", Handlers: &informer.Set{Cache: reads}, Compiler: compiler, Catalog: catalog.New(compiler), Board: deafBoard{},
	}
	config.Gates = &gates.Gates{Catalog: config.Catalog, Guard: rollout.DefaultGuard(), Touch: config.Board.Touch}
	config.Client, err = client.New(hub.Config, client.Options{Scheme: scheme.New()})
	sandboxtest.Must(t, err)
	config.Hub, err = kube.NewClient(hub.Config)
	sandboxtest.Must(t, err)
	config.Chunks, err = chunks.New(ctx, mgr, config.Namespace)
	sandboxtest.Must(t, err)
	config.Events, err = eventreport.New(mgr)
	sandboxtest.Must(t, err)
	c, err := New(ctx, config)
	sandboxtest.Must(t, err)
	config.Gates.Deliverer = c
	pins, err := revisions.New(ctx, revisions.Config{Namespace: config.Namespace, Client: config.Client, Handlers: config.Handlers, Chunks: config.Chunks})
	sandboxtest.Must(t, err)
	c.inputs.UseRevisions(pins)

	ended := make(chan error, 1)
	go func() { ended <- mgr.Start(ctx) }()
	t.Cleanup(func() { sandboxtest.Must(t, <-ended) })
	if !config.Handlers.Wait(ctx) {
		t.Fatal("the cache did not fill")
	}
	return c, reads
}
