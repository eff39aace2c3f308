// Package health runs ClusterHealthChecks. It asks agents for the verdicts of
// HealthChecks, keeps each cluster's results on a board, sums the board up in
// status, and tells each notification's recipient how it has changed.
package health

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/notify"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/script"
)

const (
	// writeGap is how long changes gather before a status is written. However large the fleet, they cost few writes.
	writeGap = 500 * time.Millisecond
	// warmPeriod is how often a starting hub is asked whether it has heard every cluster.
	warmPeriod = 100 * time.Millisecond
)

// Config is what a Controller works with.
type Config struct {
	// Namespace is the hub's own.
	Namespace string
	// Client does not read from a cache.
	Client   client.Client
	Handlers *informer.Set
	Fleet    survey.Fleet
	Scripts  *script.Sandbox
	Log      logr.Logger
}

// Controller is a survey.Survey and a manager.Runnable.
type Controller struct {
	Config
	network *notify.Network
	queue   workqueue.TypedRateLimitingInterface[assignment.Ref]
	running sync.WaitGroup

	mu sync.Mutex
	// launch runs an outbox until it is stopped. It is nil unless the Controller runs.
	launch   func(*outbox) (stop func())
	warm     bool
	sources  map[string]*source
	monitors map[string]*monitor
	// plans has the plan of each monitor. It is replaced, never changed.
	plans map[string]*plan
	// asked has the plans with which each cluster was last asked.
	asked map[assignment.Cluster]map[string]*plan
}

// New attaches a Controller to the cache.
func New(ctx context.Context, config Config) (*Controller, error) {
	c := &Controller{
		Config: config, network: notify.NewNetwork(new(net.Dialer).DialContext, nil),
		queue: workqueue.NewTypedRateLimitingQueueWithConfig(
			workqueue.NewTypedItemExponentialFailureRateLimiter[assignment.Ref](20*time.Millisecond, time.Minute),
			workqueue.TypedRateLimitingQueueConfig[assignment.Ref]{Name: "health"}),
		sources: map[string]*source{}, monitors: map[string]*monitor{}, plans: map[string]*plan{},
		asked: map[assignment.Cluster]map[string]*plan{},
	}
	context.AfterFunc(ctx, c.queue.ShutDown)
	return c, errors.Join(
		informer.On(ctx, config.Handlers, c.healthCheckChanged),
		informer.On(ctx, config.Handlers, c.clusterHealthCheckChanged),
		informer.On(ctx, config.Handlers, c.secretChanged),
	)
}

// Ask implements survey.Survey.
func (c *Controller) Ask(cluster *libv1.SveltosCluster, questions assignment.Questions) {
	c.mu.Lock()
	plans := c.plans
	c.asked[assignment.ClusterOf(client.ObjectKeyFromObject(cluster))] = plans
	c.mu.Unlock()
	pose(plans, cluster, questions)
}

// Pose implements survey.FleetWide.
func (c *Controller) Pose(cluster *libv1.SveltosCluster, questions assignment.Questions) {
	c.mu.Lock()
	plans := c.plans
	c.mu.Unlock()
	pose(plans, cluster, questions)
}

func pose(plans map[string]*plan, cluster *libv1.SveltosCluster, questions assignment.Questions) {
	for _, p := range plans {
		if !p.selects(cluster) {
			continue
		}
		for _, check := range p.checks {
			if check.source != nil {
				questions[check.source.questionName] = check.source.questionFor(cluster)
			}
		}
	}
}

// Hear implements survey.Survey.
func (c *Controller) Hear(facts survey.Facts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, m := range c.monitors {
		if m.board.hear(c.asked[facts.ID][name], facts, time.Now()) {
			c.announce(name, m)
		}
	}
	if facts.Cluster == nil {
		delete(c.asked, facts.ID)
	}
}

func (c *Controller) healthCheckChanged(before, after *libv1.HealthCheck) {
	name := cmp.Or(after, before).Name
	defer c.queue.Add(assignment.Ref{Kind: libv1.HealthCheckKind, Name: name})
	if before != nil && after != nil && sameVersion(before, after) {
		return
	}
	var s *source
	if after != nil {
		s = newSource(after, c.Scripts)
	}
	c.mu.Lock()
	if c.sources[name] = s; s == nil {
		delete(c.sources, name)
	}
	used := false
	for _, p := range c.plans {
		if p.uses(name) {
			used = true
			c.replan(p.object)
		}
	}
	c.mu.Unlock()
	if used {
		c.Fleet.RefreshAll()
	}
}

func (c *Controller) clusterHealthCheckChanged(before, after *libv1.ClusterHealthCheck) {
	name := cmp.Or(after, before).Name
	defer c.touch(name)
	if before != nil && after != nil && sameVersion(before, after) {
		return
	}
	c.mu.Lock()
	if before != nil && (after == nil || after.UID != before.UID) {
		c.monitors[name].keep(nil)
		delete(c.monitors, name)
		c.plans = maps.Clone(c.plans)
		delete(c.plans, name)
	}
	if after != nil {
		c.replan(after)
	}
	c.mu.Unlock()
	c.Fleet.RefreshAll()
}

func (c *Controller) secretChanged(before, after *corev1.Secret) {
	secret := cmp.Or(after, before)
	if owner := c.recordOwner(secret); owner != "" {
		c.touch(owner)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, m := range c.monitors {
		for _, post := range m.posts {
			if post.secret == client.ObjectKeyFromObject(secret) {
				post.reconfigure()
			}
		}
	}
}

func (c *Controller) touch(name string) {
	c.queue.AddAfter(assignment.Ref{Kind: libv1.ClusterHealthCheckKind, Name: name}, writeGap)
}

// Start implements manager.Runnable.
func (c *Controller) Start(ctx context.Context) error {
	if !c.Handlers.Wait(ctx) {
		return nil
	}
	c.setLaunch(func(o *outbox) func() {
		ctx, stop := context.WithCancel(ctx)
		c.running.Go(func() { o.run(ctx) })
		return stop
	})
	c.running.Go(func() { pool.Run(ctx, c.queue, 1, c.handle) })
	if wait.PollUntilContextCancel(ctx, warmPeriod, true, func(context.Context) (bool, error) { return c.Fleet.Warm(), nil }) == nil {
		c.warmUp()
	}
	<-ctx.Done()
	c.setLaunch(nil)
	c.running.Wait()
	return nil
}

func (c *Controller) handle(ctx context.Context, ref assignment.Ref) {
	reconcile := c.reconcileClusterHealthCheck
	if ref.Kind == libv1.HealthCheckKind {
		reconcile = c.reconcileHealthCheck
	}
	// A conflict means that a newer version is on its way, and will bring us back.
	if err := reconcile(ctx, ref.Name); err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		c.queue.Forget(ref)
	} else if ctx.Err() == nil {
		c.Log.Error(err, "Cannot update status", "object", ref.String())
		c.queue.AddRateLimited(ref)
	}
}
