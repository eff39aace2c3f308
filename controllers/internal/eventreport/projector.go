// Package eventreport shows what each EventSource matches in each cluster as an
// EventReport. Triggers do not read these objects, so they are written late,
// slowly and only on change.
package eventreport

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	// delay gathers a burst of changes, and lets the cache show the last writes.
	delay           = 500 * time.Millisecond
	longestRetry    = 5 * time.Minute
	writesPerSecond = 50
	clusterIndex    = "eventreport.cluster"
)

// Result is what one EventSource matches in one cluster.
type Result struct {
	Source string
	// Matches must come in a stable order.
	Matches []*eventframework.Match
	// Error says why Matches are those of an earlier evaluation.
	Error string
	// Pending is true until the cluster has answered. An existing report is left as it is.
	Pending bool
}

// Projector keeps the EventReports of every cluster that it is told about.
type Projector struct {
	client   client.Client
	informer cache.Informer
	log      logr.Logger
	queue    workqueue.TypedRateLimitingInterface[types.NamespacedName]
	limiter  flowcontrol.RateLimiter

	mu sync.Mutex
	// clusters holds those that have reports, or whose reports have yet to go.
	clusters map[types.NamespacedName][]shown

	// unseen holds the reports that were created and that the cache has not shown since. Only the worker uses it.
	unseen map[types.NamespacedName]map[client.ObjectKey]types.UID
}

// New adds a Projector to mgr. Call it before mgr starts.
func New(mgr manager.Manager) (*Projector, error) {
	p := &Projector{
		client:   client.WithFieldOwner(mgr.GetClient(), names.FieldManager),
		log:      mgr.GetLogger().WithName("eventreport"),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[types.NamespacedName](delay, longestRetry)),
		limiter:  flowcontrol.NewTokenBucketRateLimiter(writesPerSecond, writesPerSecond),
		clusters: map[types.NamespacedName][]shown{},
		unseen:   map[types.NamespacedName]map[client.ObjectKey]types.UID{},
	}
	if err := p.watch(mgr.GetCache()); err != nil {
		p.queue.ShutDown()
		return nil, fmt.Errorf("watching EventReports: %w", err)
	}
	return p, mgr.Add(manager.RunnableFunc(p.work))
}

// watch indexes reports by cluster, and has every change to one checked.
func (p *Projector) watch(informers cache.Informers) error {
	ctx := context.Background()
	err := informers.IndexField(ctx, &libv1.EventReport{}, clusterIndex, func(object client.Object) []string {
		if cluster, ok := clusterOf(object); ok {
			return []string{cluster.String()}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if p.informer, err = informers.GetInformer(ctx, &libv1.EventReport{}); err != nil {
		return err
	}
	_, err = p.informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    p.changed,
		DeleteFunc: p.changed,
		UpdateFunc: func(before, after any) {
			p.changed(before)
			p.changed(after)
		},
	})
	return err
}

func (p *Projector) changed(object any) {
	if missed, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	if cluster, ok := clusterOf(object); ok {
		if _, known := p.latest(cluster); known {
			p.queue.AddAfter(cluster, delay)
		}
	}
}

// Set gives the results of all EventSources of a cluster, and returns at once.
// The reports of any other source are removed. Repeating a call costs no more
// than comparing the pointers of the matches that are shown.
func (p *Projector) Set(cluster types.NamespacedName, results []Result) {
	current, known := p.latest(cluster)
	if known && slices.EqualFunc(current, results, shown.equal) {
		return
	}
	if !known && len(results) == 0 && !p.mayHaveReports(cluster) {
		return
	}
	next := make([]shown, len(results))
	for i, result := range results {
		next[i] = show(result)
	}
	p.mu.Lock()
	p.clusters[cluster] = next
	p.mu.Unlock()
	p.queue.AddAfter(cluster, delay)
}

// Release leaves a cluster's reports as they are, for another replica to keep.
func (p *Projector) Release(cluster types.NamespacedName) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.clusters, cluster)
}

func (p *Projector) latest(cluster types.NamespacedName) (results []shown, known bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	results, known = p.clusters[cluster]
	return results, known
}

// mayHaveReports looks for those of an earlier run, without waiting for the cache.
func (p *Projector) mayHaveReports(cluster types.NamespacedName) bool {
	if !p.informer.HasSynced() {
		return true
	}
	reports, err := p.cached(context.Background(), cluster)
	return err != nil || len(reports) > 0
}

// cached returns a cluster's reports, which share memory with the cache.
func (p *Projector) cached(ctx context.Context, cluster types.NamespacedName) ([]libv1.EventReport, error) {
	var list libv1.EventReportList
	if err := p.client.List(ctx, &list, client.MatchingFields{clusterIndex: cluster.String()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing EventReports: %w", err)
	}
	return list.Items, nil
}
