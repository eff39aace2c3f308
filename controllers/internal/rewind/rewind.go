// Package rewind notices that the management cluster's etcd has been restored under a running hub.
//
// Caches cannot follow a restore. A watch resumes at a revision that lies in the future, and stays
// silent. Or it lists again, and what the backup lacks looks deleted, while the hub takes its own lost
// writes for newer than what is stored. So no informer resumes before the API server has shown that
// it still has the history which the informer saw. If it has not, the hub ends, to start afresh.
package rewind

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

// ErrRewound is what a Detector ends with.
var ErrRewound = errors.New("the management cluster's etcd seems to have been restored, so the hub has to start afresh")

// NewInformer is the type of the cache's option of that name.
type NewInformer = func(toolscache.ListerWatcher, runtime.Object, time.Duration, toolscache.Indexers) toolscache.SharedIndexInformer

// Detector watches over the informers of one cache.
type Detector struct {
	live client.Client
	log  logr.Logger
	// rewound ends with the first finding as its cause.
	rewound context.Context
	report  context.CancelCauseFunc
}

// New returns a Detector. live must not read from a cache.
func New(live client.Client, log logr.Logger) *Detector {
	d := &Detector{live: live, log: log}
	d.rewound, d.report = context.WithCancelCause(context.Background())
	return d
}

// Start implements manager.Runnable. It fails with ErrRewound once a restore has been found.
func (d *Detector) Start(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-d.rewound.Done():
		return context.Cause(d.rewound)
	}
}

// Guard makes the informers of next check their history before each list and watch.
func (d *Detector) Guard(next NewInformer) NewInformer {
	return func(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		g := &gate{Detector: d, source: toolscache.ToListerWatcherWithContext(source), example: example}
		g.informer = next(&toolscache.ListWatch{ListWithContextFunc: g.list, WatchFuncWithContext: g.watch}, example, resync, indexers)
		return g.informer
	}
}

// gate stands between the API server and one informer.
type gate struct {
	*Detector
	source   toolscache.ListerWatcherWithContext
	example  runtime.Object
	informer toolscache.SharedIndexInformer
	// listed is true between a list and the watch that follows it, when the informer's store may still be the old one.
	listed atomic.Bool
}

func (g *gate) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if options.Continue == "" {
		if _, err := g.await(ctx); err != nil {
			return nil, err
		}
	}
	list, err := g.source.ListWithContext(ctx, options)
	g.listed.Store(err == nil)
	return list, err
}

func (g *gate) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if g.listed.Swap(false) {
		return g.source.WatchWithContext(ctx, options)
	}
	outage, err := g.await(ctx)
	if err != nil {
		return nil, err
	}
	if outage && options.SendInitialEvents == nil {
		// A restore that lost nothing of this kind leaves no trace, but has given out the same revisions again.
		return nil, apierrors.NewResourceExpired("the API server has been out of reach")
	}
	return g.source.WatchWithContext(ctx, options)
}

// await returns once the informer's history is confirmed, and says whether the API server was
// out of reach meanwhile. After a restore it holds the informer until ctx ends.
func (g *gate) await(ctx context.Context) (outage bool, _ error) {
	// One without a history is never held, because the Detector starts only once all have synced.
	if g.informer.LastSyncResourceVersion() == "" {
		return false, nil
	}
	kind, err := g.live.GroupVersionKindFor(g.example)
	if err != nil {
		return false, err
	}
	pauses := wait.Backoff{Duration: firstPause, Factor: 2, Jitter: 0.2, Steps: 10, Cap: longestPause}
	err = pauses.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		if g.rewound.Err() != nil {
			return false, nil
		}
		loss, err := historyOf(g.informer, kind).loss(ctx, g.live)
		switch {
		case err != nil && !outage && ctx.Err() == nil:
			g.log.Error(err, "Waiting for the management cluster", "kind", kind.Kind)
		case loss != "":
			g.report(fmt.Errorf("%w: %s", ErrRewound, loss))
		}
		outage = outage || err != nil
		return err == nil && loss == "", nil
	})
	return outage, err
}
