// Package promotions carries out what package promotion decides. It stores a
// revision before status names it, and status before a profile acts on it.
package promotions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/inputs"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

const (
	workers = 4
	// gathering is how long changes of sources and clusters are collected, so that one wave of them makes one revision.
	gathering = 250 * time.Millisecond
)

// Config is what a Controller works with.
type Config struct {
	// Namespace is the hub's own.
	Namespace string
	// Client does not read from a cache.
	Client   client.Client
	Handlers *informer.Set
	Inputs   *inputs.Inputs
	Chunks   *chunks.Store
	// Warm reports whether every cluster has been compiled since the start.
	Warm     func() bool
	Recorder events.EventRecorder
	Log      logr.Logger
}

// Controller drives all ClusterPromotions.
type Controller struct {
	Config
	revisions *revisions.Store
	queue     workqueue.TypedRateLimitingInterface[string]

	mu sync.Mutex
	// present holds the names of the promotions.
	present map[string]bool
	// unpinned holds the absent promotions of which a preserved profile has given up its revision.
	unpinned map[string]bool
}

// New attaches a Controller to the cache. ctx has to last for as long as it runs.
func New(ctx context.Context, config Config) (c *Controller, err error) {
	c = &Controller{Config: config, present: map[string]bool{}, unpinned: map[string]bool{}}
	c.queue = workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[string](20*time.Millisecond, time.Minute),
		workqueue.TypedRateLimitingQueueConfig[string]{Name: "promotions"})
	context.AfterFunc(ctx, c.queue.ShutDown)
	c.revisions, err = revisions.New(ctx, revisions.Config{
		Namespace: config.Namespace, Client: config.Client, Handlers: config.Handlers, Chunks: config.Chunks,
		Stirred: func(name string) { c.queue.AddAfter(name, gathering) },
		Replaced: func(id promotion.ID) {
			config.Inputs.RevisionChanged(id)
			c.queue.Add(id.Promotion)
		},
	})
	config.Inputs.UseRevisions(c.revisions)
	return c, errors.Join(err,
		informer.On(ctx, config.Handlers, c.promotionChanged),
		informer.On(ctx, config.Handlers, c.profileChanged),
		informer.On(ctx, config.Handlers, c.clusterChanged),
	)
}

func (c *Controller) promotionChanged(before, after *configv1.ClusterPromotion) {
	name := cmp.Or(after, before).Name
	c.mu.Lock()
	defer c.mu.Unlock()
	if delete(c.present, name); after != nil {
		c.present[name] = true
	}
	c.queue.Add(name)
}

func (c *Controller) profileChanged(before, after *configv1.ClusterProfile) {
	if name := promotion.LayoutOf(cmp.Or(after, before)).Promotion; name != "" {
		c.queue.Add(name)
	}
	if after == nil {
		// It may have had the name that a stage needs.
		c.touchAll()
	}
	if before == nil {
		return
	}
	if id := promotion.PinnedBy(before); id.Number > 0 && (after == nil || promotion.PinnedBy(after) != id) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !c.present[id.Promotion] {
			c.unpinned[id.Promotion] = true
		}
		c.queue.Add(id.Promotion)
	}
}

func (c *Controller) clusterChanged(before, after *libv1.SveltosCluster) {
	if before == nil || after == nil || !maps.Equal(before.Labels, after.Labels) || !before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
		before.Annotations[names.WithdrawAnnotation] != after.Annotations[names.WithdrawAnnotation] {
		c.touchAll()
	}
}

func (c *Controller) touchAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.present {
		c.queue.AddAfter(name, gathering)
	}
}

// Start implements manager.Runnable. Nothing is decided before every stored object has been seen.
func (c *Controller) Start(ctx context.Context) error {
	if c.Handlers.Wait(ctx) {
		pool.Run(ctx, c.queue, workers, c.handle)
	}
	return nil
}

func (c *Controller) handle(ctx context.Context, name string) {
	// Until then it is not known which sources are in use.
	if !c.Warm() {
		c.queue.AddAfter(name, gathering)
		return
	}
	err := c.reconcile(ctx, name)
	if err == nil {
		c.queue.Forget(name)
		return
	}
	if !routine(err) && ctx.Err() == nil {
		c.Log.Error(err, "Cannot promote", "promotion", name)
	}
	c.queue.AddRateLimited(name)
}

// routine is true of a write that lost to another. The cache is about to show why.
func routine(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}
