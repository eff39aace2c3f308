// Package summary shows each profile on each cluster as a ClusterSummary, and a
// dry run as a ClusterReport. Nothing depends on these objects, so they are
// written late, slowly and only on change.
package summary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/kube"
)

// The values of Options.Mode.
const (
	ModeAuto = "auto"
	ModeOn   = "on"
	ModeOff  = "off"
)

const (
	defaultAutoLimit = 20_000
	defaultDelay     = 2 * time.Second
	defaultPatience  = 30 * time.Second
	longestRetry     = 5 * time.Minute
	writesPerSecond  = 50
	profileIndex     = "summary.profile"
)

// Options configures New.
type Options struct {
	// Mode says whether there are ClusterSummaries: on, off, or auto (the default)
	// for as long as there are at most AutoLimit pairs. ClusterReports do not depend on it.
	Mode string
	// AutoLimit defaults to 20,000.
	AutoLimit int
	// Delay is how long changes to a profile are gathered. It defaults to two seconds.
	Delay time.Duration
	// Patience is how long a new pair's objects may wait for its first result,
	// and for the rest of its rollout. It defaults to 30 seconds.
	Patience time.Duration
}

// Pair is one profile on one cluster.
type Pair struct {
	Cluster types.NamespacedName
	// Features is already judged for the current revision.
	Features []pennantv1.FeatureReport
	// Dependencies says how dependsOn stands, and Message gives a failure of the whole profile.
	Dependencies, Message string
	// Paused is true if the cluster or the profile is.
	Paused bool
}

// Projector keeps the ClusterSummaries and ClusterReports of every profile that it is told about.
type Projector struct {
	client  client.Client
	api     rest.Interface
	log     logr.Logger
	options Options
	queue   workqueue.TypedRateLimitingInterface[profileKey]
	limiter *rate.Limiter

	// writing is held during each batch of writes, so that Delete can wait for the last one.
	writing sync.Mutex

	mu          sync.Mutex
	projections map[profileKey]*projection
	pairCount   int
	overLimit   bool
}

// projection is the latest word on one profile.
type projection struct {
	// Projector.mu guards these.
	profile *profile
	count   int
	pairs   func() []Pair

	// createdIn lists where objects were created, which the cache may not show
	// yet. Projector.writing guards it.
	createdIn map[place]bool

	// Only the worker uses these. restUntil gives the cache time to show the last turn's writes.
	restUntil time.Time
	awaited   deadlines
}

// place is the objects of one kind in one namespace.
type place struct {
	view      view
	namespace string
}

// New adds a Projector to mgr. Call it before mgr starts.
func New(mgr manager.Manager, options Options) (*Projector, error) {
	options.Mode = cmp.Or(options.Mode, ModeAuto)
	options.AutoLimit = cmp.Or(options.AutoLimit, defaultAutoLimit)
	options.Delay = cmp.Or(options.Delay, defaultDelay)
	options.Patience = cmp.Or(options.Patience, defaultPatience)
	if !slices.Contains([]string{ModeAuto, ModeOn, ModeOff}, options.Mode) {
		return nil, fmt.Errorf("cluster summaries must be auto, on or off, not %q", options.Mode)
	}
	connection, err := kube.NewClient(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	p := &Projector{
		client:      mgr.GetClient(),
		api:         connection.REST,
		log:         mgr.GetLogger().WithName("summary"),
		options:     options,
		queue:       workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[profileKey](options.Delay, longestRetry)),
		limiter:     rate.NewLimiter(writesPerSecond, writesPerSecond),
		projections: map[profileKey]*projection{},
	}
	for _, v := range views() {
		if err := p.watch(mgr.GetCache(), v); err != nil {
			p.queue.ShutDown()
			return nil, fmt.Errorf("watching %s objects: %w", v.kind(), err)
		}
	}
	return p, mgr.Add(manager.RunnableFunc(p.work))
}

// watch indexes the objects of a view by profile, and has deleted ones made again.
func (p *Projector) watch(informers cache.Informers, v view) error {
	ctx := context.Background()
	err := informers.IndexField(ctx, empty(v), profileIndex, func(object client.Object) []string {
		return []string{keyFromLabels(object).String()}
	})
	if err != nil {
		return err
	}
	informer, err := informers.GetInformer(ctx, empty(v))
	if err != nil {
		return err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{DeleteFunc: func(deleted any) {
		if missed, ok := deleted.(toolscache.DeletedFinalStateUnknown); ok {
			deleted = missed.Obj
		}
		if object, ok := deleted.(client.Object); ok {
			p.queue.AddAfter(keyFromLabels(object), p.options.Delay)
		}
	}})
	return err
}

// Set gives all pairs of a ClusterProfile or Profile, and returns at once. The
// objects of any other pair are removed. pairs is called later, and only while they are
// shown. It must always give the same count of them.
func (p *Projector) Set(object client.Object, count int, pairs func() []Pair) {
	snapshot := newProfile(object)
	p.mu.Lock()
	defer p.mu.Unlock()
	current := p.projections[snapshot.key]
	if current == nil {
		current = &projection{createdIn: map[place]bool{}}
		p.projections[snapshot.key] = current
	}
	p.countPairs(count - current.count)
	current.profile, current.count, current.pairs = snapshot, count, pairs
	p.queue.AddAfter(snapshot.key, p.options.Delay)
}

// countPairs resumes only well below the limit, so that a fleet which hovers
// there does not have all its summaries deleted and created over and over.
func (p *Projector) countPairs(change int) {
	p.pairCount += change
	limit := p.options.AutoLimit
	if p.overLimit {
		limit -= limit / 10
	}
	over := p.options.Mode == ModeAuto && p.pairCount > limit
	if over == p.overLimit {
		return
	}
	p.overLimit = over
	p.log.Info("Switched ClusterSummaries by fleet size", "enabled", !over, "pairs", p.pairCount, "limit", p.options.AutoLimit)
	for key := range p.projections {
		p.queue.AddAfter(key, p.options.Delay)
	}
}

// Delete removes the objects of a ClusterProfile or Profile. None is written
// afterwards, unless Set is called again.
func (p *Projector) Delete(ctx context.Context, object client.Object) error {
	key := newProfile(object).key
	places := p.forget(key)
	for _, v := range views() {
		existing, err := p.cached(ctx, v, key)
		if err != nil {
			return err
		}
		for _, object := range existing {
			places[place{v, object.GetNamespace()}] = true
		}
	}
	for at := range places {
		err := p.client.DeleteAllOf(ctx, empty(at.view), client.InNamespace(at.namespace), client.MatchingLabels{key.label: key.value})
		if err != nil {
			return fmt.Errorf("deleting %s objects in namespace %s: %w", at.view.kind(), at.namespace, err)
		}
	}
	return nil
}

// forget ends the writes for a profile, and returns where any created objects.
func (p *Projector) forget(key profileKey) map[place]bool {
	p.writing.Lock()
	defer p.writing.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	current := p.projections[key]
	if current == nil {
		return map[place]bool{}
	}
	delete(p.projections, key)
	p.countPairs(-current.count)
	return current.createdIn
}
