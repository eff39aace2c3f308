// Package crdguard keeps the deletion of a CRD from passing for the deletion of its objects.
//
// An object that is being deleted is an instruction to withdraw, and one that is absent is
// none. So the hub's cache is told that an object which its CRD takes along is gone already.
package crdguard

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
)

const (
	workers = 4
	// readTimeout keeps a request that hangs from holding a kind for good.
	readTimeout  = 30 * time.Second
	firstPause   = 50 * time.Millisecond
	longestPause = 10 * time.Second
)

// Guard filters the cache through NewInformer, and releases finalizers once it is started.
type Guard struct {
	live  client.Client
	log   logr.Logger
	queue workqueue.TypedRateLimitingInterface[identity]
	// swept holds the UIDs of the objects that went with their CRD.
	swept sync.Map
}

type identity struct {
	kind schema.GroupVersionKind
	key  types.NamespacedName
	uid  types.UID
}

// New returns a Guard that works until ctx ends. live must not read from a cache.
func New(ctx context.Context, live client.Client, log logr.Logger) *Guard {
	g := &Guard{live: live, log: log, queue: workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[identity](firstPause, time.Minute),
		workqueue.TypedRateLimitingQueueConfig[identity]{Name: "crdguard"})}
	context.AfterFunc(ctx, g.queue.ShutDown)
	return g
}

// Swept reports whether an object left the cache because of its CRD.
func (g *Guard) Swept(uid types.UID) bool {
	_, swept := g.swept.Load(uid)
	return swept
}

// hides reports whether the cache is to take an object for gone. It waits for as
// long as that cannot be told, and so fails only when ctx ends.
func (g *Guard) hides(ctx context.Context, kind schema.GroupVersionKind, item runtime.Object) (bool, error) {
	object, ok := item.(client.Object)
	if !ok || object.GetDeletionTimestamp() == nil {
		return false, nil
	}
	id := identity{kind: kind, key: client.ObjectKeyFromObject(object), uid: object.GetUID()}
	var swept bool
	pauses := wait.Backoff{Duration: firstPause, Factor: 2, Steps: 10, Cap: longestPause}
	err := pauses.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (_ bool, err error) {
		if swept, err = g.crdLeaves(ctx, kind, object); err != nil && ctx.Err() == nil {
			g.log.Error(err, "Cannot tell why an object is deleted, so changes of its kind wait", "kind", kind.Kind, "object", id.key)
		}
		return err == nil, nil
	})
	if err != nil || !swept {
		return false, err
	}
	if _, known := g.swept.LoadOrStore(id.uid, true); !known {
		g.log.Info("Withdrawing nothing for an object that goes with its CRD", "kind", kind.Kind, "object", id.key)
	}
	g.queue.Add(id)
	return true, nil
}

// crdLeaves asks the API server, because a watch of the CRD may be behind that of its objects.
func (g *Guard) crdLeaves(ctx context.Context, kind schema.GroupVersionKind, object client.Object) (bool, error) {
	mapping, err := g.live.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return meta.IsNoMatchError(err), ignoreGone(err)
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	name, crd := mapping.Resource.GroupResource().String(), &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	switch err := g.live.Get(ctx, client.ObjectKey{Name: name}, crd); {
	case apierrors.IsNotFound(err):
		return true, nil
	case err != nil:
		return false, fmt.Errorf("reading CRD %s: %w", name, err)
	}
	// A late event can be about an object of an earlier CRD.
	reinstalled := crd.CreationTimestamp.After(object.GetCreationTimestamp().Time) && !crd.CreationTimestamp.Before(object.GetDeletionTimestamp())
	return crd.DeletionTimestamp != nil || reinstalled, nil
}

// Start implements manager.Runnable.
func (g *Guard) Start(ctx context.Context) error {
	pool.Run(ctx, g.queue, workers, pool.Retrying(g.queue, g.release, func(id identity, err error) {
		g.log.Error(err, "Cannot release an object that goes with its CRD", "kind", id.kind.Kind, "object", id.key)
	}))
	return nil
}

func (g *Guard) release(ctx context.Context, id identity) error {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(id.kind)
	if err := g.live.Get(ctx, id.key, object); err != nil || object.UID != id.uid {
		return ignoreGone(err)
	}
	return catalog.SetFinalizer(ctx, g.live, object, false)
}

func ignoreGone(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
