// Package rollup sums up the fleet in the status of profiles, triggers and
// EventSources, and holds an owner by its finalizer until it is withdrawn everywhere.
package rollup

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/pool"
	"github.com/pennant-fleet/pennant/controllers/internal/summary"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

const (
	workers = 4
	// writeGap is the least time between two status writes of one object. However large a rollout, it costs few.
	writeGap = 500 * time.Millisecond
	// rowsPerGap stretches the gap for an owner with so many rows that summing them up is work.
	rowsPerGap = 5000
	// It is stretched further while over calmOwners owners with at least crowdRows rows change, up to mostStretch times.
	calmOwners, crowdRows, mostStretch = 5, 500, 10
)

// Config is what a Board works with.
type Config struct {
	Client    client.Client
	Catalog   *catalog.Catalog
	Summaries *summary.Projector
	Gates     *gates.Gates
	Recorder  events.EventRecorder
	Log       logr.Logger
}

// Board collects a Row for each owner and cluster. It is safe for concurrent use.
type Board struct {
	Config
	queue workqueue.TypedRateLimitingInterface[assignment.Ref]

	mu       sync.Mutex
	byOwner  map[assignment.Ref]*column
	byOrigin map[assignment.Cluster][]*column
	// unseen is the first Epoch that some cluster has not been compiled with.
	unseen catalog.Epoch
	// early holds the objects that wait for an Epoch to have been seen.
	early map[assignment.Ref]catalog.Epoch
	// resting holds when each object may be summed up again.
	resting map[assignment.Ref]time.Time
	// written holds when each status was last written.
	written map[assignment.Ref]time.Time
}

// New returns a Board, which writes once it is started.
func New(config Config) *Board {
	return &Board{
		Config: config,
		queue: workqueue.NewTypedRateLimitingQueueWithConfig(
			workqueue.NewTypedItemExponentialFailureRateLimiter[assignment.Ref](20*time.Millisecond, time.Minute),
			workqueue.TypedRateLimitingQueueConfig[assignment.Ref]{Name: "rollup"}),
		byOwner: map[assignment.Ref]*column{}, byOrigin: map[assignment.Cluster][]*column{},
		early: map[assignment.Ref]catalog.Epoch{}, resting: map[assignment.Ref]time.Time{}, written: map[assignment.Ref]time.Time{},
	}
}

// Set replaces all rows of an origin. What they refer to must not change afterwards.
func (b *Board) Set(origin assignment.Cluster, rows map[assignment.Ref]*Row) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, c := range b.byOrigin[origin] {
		if rows[c.owner] == nil {
			if c.remove(origin); c.size == 0 {
				delete(b.byOwner, c.owner)
			}
			b.schedule(c.owner)
		}
	}
	columns := make([]*column, 0, len(rows))
	for ref, row := range rows {
		c := b.byOwner[ref]
		if c == nil {
			c = &column{owner: ref}
			b.byOwner[ref] = c
		}
		if columns = append(columns, c); c.set(origin, row) {
			b.schedule(ref)
		}
	}
	if delete(b.byOrigin, origin); len(columns) > 0 {
		b.byOrigin[origin] = columns
	}
}

// Touch has an object looked at again.
func (b *Board) Touch(ref assignment.Ref) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.schedule(ref)
}

func (b *Board) schedule(ref assignment.Ref) { b.queue.AddAfter(ref, time.Until(b.resting[ref])) }

// Settle says that the rows include every Epoch before unseen.
func (b *Board) Settle(unseen catalog.Epoch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if unseen == b.unseen {
		return
	}
	b.unseen = unseen
	for ref, epoch := range b.early {
		if epoch < unseen {
			delete(b.early, ref)
			b.schedule(ref)
		}
	}
}

// rows returns an owner's rows, if they all describe it as it has been
// since an Epoch and its rest is over. Otherwise it is looked at again when that is so.
func (b *Board) rows(ref assignment.Ref, since catalog.Epoch) ([]cell, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if since >= b.unseen {
		b.early[ref] = since
		return nil, false
	}
	if time.Now().Before(b.resting[ref]) {
		b.schedule(ref)
		return nil, false
	}
	rows := b.byOwner[ref].snapshot()
	rest := writeGap * time.Duration(len(rows)) / rowsPerGap
	if len(rows) >= crowdRows {
		rest *= time.Duration(min(max(1, b.crowd()/calmOwners), mostStretch))
	}
	b.resting[ref] = time.Now().Add(rest)
	return rows, true
}

// crowd counts the large owners that have changes to sum up, as all have while clusters join.
func (b *Board) crowd() (owners int) {
	for _, c := range b.byOwner {
		if c.size >= crowdRows && len(c.changes) > 0 {
			owners++
		}
	}
	return owners
}

func (b *Board) wrote(ref assignment.Ref) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.resting[ref], b.written[ref] = b.resting[ref].Add(writeGap), time.Now()
}

func (b *Board) forget(ref assignment.Ref) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.early, ref)
	delete(b.resting, ref)
	delete(b.written, ref)
}

// Start implements manager.Runnable.
func (b *Board) Start(ctx context.Context) error {
	pool.Run(ctx, b.queue, workers, b.handle)
	return nil
}

func (b *Board) handle(ctx context.Context, ref assignment.Ref) {
	// A conflict means that a newer version is on its way, and will bring us back.
	if err := b.reconcile(ctx, ref); err == nil || apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		b.queue.Forget(ref)
	} else if ctx.Err() == nil {
		b.Log.Error(err, "Cannot update status", "object", ref.String())
		b.queue.AddRateLimited(ref)
	}
}
