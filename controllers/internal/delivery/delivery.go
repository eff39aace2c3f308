// Package delivery compiles each cluster and writes its Assignment.
//
// One queue, keyed by cluster, does all of it. A cluster's own bundles are kept
// nowhere but in its stored Assignment. Those that another cluster executes
// pass through the ledger, so that each Assignment has one writer.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/eventreport"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/inputs"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/kube"
)

const (
	workers = 16
	// recheckPeriod is how often a result that can change by itself is compiled again.
	recheckPeriod = time.Minute
	// maxReuses bounds the reads that pile up between two whole compilations.
	maxReuses = 100
)

// Config is what a Controller works with.
type Config struct {
	// Namespace is the hub's own.
	Namespace string
	// Client does not read from a cache.
	Client   client.Client
	Handlers *informer.Set
	Hub      *kube.Client
	Compiler *compile.Compiler
	Catalog  *catalog.Catalog
	Chunks   *chunks.Store
	Board    Board
	Gates    *gates.Gates
	Events   *eventreport.Projector
	Log      logr.Logger
	// Swept reports whether a cluster went with its CRD.
	Swept func(types.UID) bool
	// Tenure, if set, limits the Controller to the clusters that this replica serves.
	Tenure Tenure
}

// Board is told how each owner stands on each cluster, as a rollup.Board is.
type Board interface {
	Set(origin assignment.Cluster, rows map[assignment.Ref]*rollup.Row)
	Touch(ref assignment.Ref)
	Settle(unseen catalog.Epoch)
	Kept(owner *compile.Owner, cluster assignment.Cluster, message string)
}

// Controller delivers to all clusters.
type Controller struct {
	Config
	inputs  *inputs.Inputs
	queue   workqueue.TypedRateLimitingInterface[assignment.Cluster]
	ledger  routes
	surveys []survey.Survey

	mu       sync.Mutex
	states   map[assignment.Cluster]*state
	progress progress
	// samples holds, for each cluster that Sample has named, whether it has been compiled since.
	samples map[assignment.Cluster]bool
}

// New attaches a Controller to the cache. ctx has to last for as long as it runs.
func New(ctx context.Context, config Config) (*Controller, error) {
	c := &Controller{Config: config, states: map[assignment.Cluster]*state{}}
	c.queue = workqueue.NewTypedRateLimitingQueueWithConfig(
		workqueue.NewTypedItemExponentialFailureRateLimiter[assignment.Cluster](20*time.Millisecond, time.Minute),
		workqueue.TypedRateLimitingQueueConfig[assignment.Cluster]{Name: "delivery"})
	context.AfterFunc(ctx, c.queue.ShutDown)
	if config.Tenure != nil {
		c.ledger.share(config.Tenure.Exported)
	}

	var err error
	c.inputs, err = inputs.New(ctx, config.Handlers, config.Hub, config.Chunks, inputs.Listener{Stale: c.Recompile, Observed: c.observed, Reported: c.reported})
	if err != nil {
		return nil, err
	}
	return c, errors.Join(
		config.Catalog.Watch(ctx, config.Handlers, catalog.Listener{Advanced: c.advanceWithSamples, Touched: config.Board.Touch}),
		informer.On(ctx, config.Handlers, c.secretChanged),
		informer.On(ctx, config.Handlers, func(before, after *pennantv1.AgentReport) {
			c.queue.Add(assignment.ClusterOf(client.ObjectKeyFromObject(cmp.Or(after, before))))
		}),
	)
}

// Start implements manager.Runnable. Nothing is decided before every stored object has been seen.
func (c *Controller) Start(ctx context.Context) error {
	if !c.Handlers.Wait(ctx) {
		return nil
	}
	if c.Tenure == nil {
		if err := c.seedLedger(ctx, &c.ledger.ledger); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	c.begin()
	pool.Run(ctx, c.queue, workers, c.handle)
	return nil
}

func (c *Controller) handle(ctx context.Context, id assignment.Cluster) {
	err := c.serve(ctx, id)
	if err == nil {
		c.queue.Forget(id)
		return
	}
	if !routine(err) && ctx.Err() == nil {
		c.Log.Error(err, "Cannot deliver", "cluster", id)
	}
	c.queue.AddRateLimited(id)
}

// routine is true of a write that lost to another. The cache is about to show why.
func routine(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

func (c *Controller) state(id assignment.Cluster) *state {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stateLocked(id)
}

func (c *Controller) stateLocked(id assignment.Cluster) *state {
	s := c.states[id]
	if s == nil {
		s = &state{loops: loops{}}
		s.stale.Store(true)
		c.states[id] = s
	}
	return s
}

// Recompile has a cluster compiled again. Merely queueing it only refreshes its Assignment's visitors and its status.
func (c *Controller) Recompile(id assignment.Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.markStale(id, c.stateLocked(id))
}

func (c *Controller) markStale(id assignment.Cluster, s *state) {
	s.noteChange()
	s.stale.Store(true)
	c.queue.Add(id)
}

func (c *Controller) observed(id assignment.Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.stateLocked(id)
	s.noteChange()
	s.observed.Store(true)
	c.queue.Add(id)
}

func (c *Controller) reported(executor assignment.Cluster, key string) {
	if origin, foreign := c.ledger.origin(executor, key); foreign {
		c.queue.Add(origin)
	}
}

func (c *Controller) recompileAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, s := range c.states {
		c.markStale(id, s)
	}
}
