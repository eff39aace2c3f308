package shard

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// Leader shares the clusters out, and tells the board, the gates and the surveys what the replicas' journals say.
// It passes nothing on unless the journals together account for every cluster.
type Leader struct {
	replica *Replica
	bell    bell
	board   *rollup.Board
	// warm is true while the journals account for every cluster, and the surveys have heard of each.
	warm atomic.Bool
	// current is true while they also speak of every owner as it is.
	current atomic.Bool

	// Only for its turns.
	planner  planner
	journals map[string]*journal
	fleet    fleet
	judge    judge
	hearing  hearing
	owners   ownerVersions
	// complained is when there was last nothing to wait for, or that was logged.
	complained time.Time

	mu sync.Mutex
	// woken holds the origins that the gates want to hear from, and refreshed the clusters that the surveys do.
	woken, refreshed map[assignment.Cluster]bool
	// keys has the sharding key of each cluster that has one.
	keys   map[assignment.Cluster]string
	rounds rounds
}

// journal is one replica's.
type journal = reader[sharding.JournalHeader, sharding.Sheet]

// rounds find a time before which every replica has compiled every change, without comparing clocks.
type rounds struct {
	// The round with that number began at a time, and is still open if that is after compiled.
	number          int64
	began, compiled time.Time
	wanted          bool
}

// Lead makes the Replica the Leader of gates, which are the only ones in the fleet, and of their board. It has to be started.
func (r *Replica) Lead(ctx context.Context, handlers *informer.Set, rollouts *gates.Gates, board *rollup.Board) (*Leader, error) {
	documents := store{r.Client, r.Namespace}
	l := &Leader{
		replica: r, bell: newBell(), board: board, journals: map[string]*journal{},
		planner: newPlanner(documents, r.Member), judge: newJudge(documents, rollouts.Local()), hearing: newHearing(r.surveys),
		woken: map[assignment.Cluster]bool{}, refreshed: map[assignment.Cluster]bool{}, keys: map[assignment.Cluster]string{},
	}
	rollouts.Deliverer = l
	if err := informer.On(ctx, handlers, l.clusterChanged); err != nil {
		return nil, err
	}
	if !handlers.Wait(ctx) {
		return nil, ctx.Err()
	}
	return l, r.awaitOwners(ctx)
}

// Waiting reports whether some status cannot be written, for want of a replica's journal. It is for the replica that leads.
func (r *Replica) Waiting() bool {
	l := r.leader.Load()
	return l == nil || !l.current.Load()
}

// awaitOwners waits for the cache to show the last status that an earlier leader wrote, since the gates continue from that.
func (r *Replica) awaitOwners(ctx context.Context) error {
	const pause = 500 * time.Millisecond
	return wait.PollUntilContextCancel(ctx, pause, true, func(ctx context.Context) (bool, error) {
		for _, kind := range []schema.GroupVersionKind{
			configv1.GroupVersion.WithKind(configv1.ClusterProfileKind), configv1.GroupVersion.WithKind(configv1.ProfileKind),
			libv1.GroupVersion.WithKind(libv1.EventTriggerKind),
		} {
			var list metav1.PartialObjectMetadataList
			list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
			if err := r.Client.List(ctx, &list); err != nil {
				if ctx.Err() == nil {
					r.Log.Error(err, "Cannot start leading yet", "kind", kind.Kind)
				}
				return false, nil
			}
			for _, stored := range list.Items {
				entry, known := r.Catalog.Get(assignment.Ref{Kind: kind.Kind, Namespace: stored.Namespace, Name: stored.Name})
				if known && informer.Older(entry.Object.GetResourceVersion(), stored.ResourceVersion) {
					return false, nil
				}
			}
		}
		return true, nil
	})
}

func (l *Leader) clusterChanged(before, after *libv1.SveltosCluster) {
	id := assignment.ClusterOf(client.ObjectKeyFromObject(cmp.Or(after, before)))
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.keys, id); after != nil && after.Annotations[names.ShardKeyAnnotation] != "" {
		l.keys[id] = after.Annotations[names.ShardKeyAnnotation]
	}
	l.refreshed[id] = true
	l.bell.ring()
}

// Start implements manager.Runnable.
func (l *Leader) Start(ctx context.Context) error {
	r := l.replica
	r.leader.Store(l)
	defer r.leader.Store(nil)
	for _, ref := range r.Catalog.Refs() {
		l.board.Touch(ref)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// No event says that a replica has fallen silent.
	go l.bell.ringEvery(ctx, r.Member.Timing.Retry())
	return l.bell.run(ctx, r.Log, l.turn)
}

func (l *Leader) turn(ctx context.Context) error {
	now := l.replica.shelf.now()
	unread := l.readJournals(ctx, now)
	l.mu.Lock()
	keys := maps.Clone(l.keys)
	l.mu.Unlock()
	unplanned := l.planner.plan(ctx, now, keys, l.journals)
	if err := errors.Join(unread, unplanned); fatal(err) {
		return err
	}
	layout := l.planner.layout
	awaited := l.awaited(ctx, layout)
	l.complain(awaited)
	accounted := awaited == ""
	if accounted {
		l.planner.used = cmp.Or(l.planner.used, time.Now())
		l.digest(layout.Serving)
	} else {
		l.board.Settle(0)
		l.current.Store(false)
	}
	l.warm.Store(l.hear(ctx) && accounted)
	if layout.Leader != l.replica.Member.ID {
		return errors.Join(unread, unplanned)
	}
	return errors.Join(unread, unplanned, l.judge.store(ctx, now, layout, l.round()))
}

// readJournals keeps the last version of one that cannot be read, as if its replica were slow.
func (l *Leader) readJournals(ctx context.Context, s snapshot) (failure error) {
	for id := range l.journals {
		if s[sharding.JournalPrefix+id] == nil && !l.planner.layout.Serving.Includes(id) {
			delete(l.journals, id)
		}
	}
	for name := range s {
		if id, prefix := replicaOf(name); prefix == sharding.JournalPrefix && name == prefix+id {
			if l.journals[id] == nil {
				l.journals[id] = newReader(sharding.JournalFormat(), name)
			}
			_, err := l.journals[id].read(ctx, s)
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// awaited is empty if the journals speak for every cluster, and show all that earlier leaders have allowed. Otherwise it says what is missing.
func (l *Leader) awaited(ctx context.Context, layout sharding.Layout) string {
	plan := cmp.Or(layout.Next, layout.Serving)
	if layout.Leader != l.replica.Member.ID || len(plan.Replicas) == 0 {
		return "a layout"
	}
	for _, replica := range plan.Replicas {
		var header sharding.JournalHeader
		if j := l.journals[replica.ID]; j != nil {
			header = j.Header()
		}
		switch {
		case layout.Next != nil && header.Prepared != plan.ID:
			return "replica " + replica.ID + " to give clusters up"
		case layout.Next == nil && (header.Plan != plan.ID || header.Leader != layout.Leader):
			return "replica " + replica.ID + " to compile its clusters"
		}
	}
	if layout.Next != nil {
		return "a layout"
	}
	if !l.fleet.covered(ctx, l.replica.Handlers.Cache, plan, l.journals) {
		return "a replica to report each of its clusters"
	}
	return ""
}

// complain logs a wait for as long as it outlasts a Lease.
func (l *Leader) complain(awaited string) {
	switch now := time.Now(); {
	case awaited == "" || l.complained.IsZero():
		l.complained = now
	case now.Sub(l.complained) > time.Duration(l.replica.Member.Timing):
		l.replica.Log.Info("Status and rollouts are waiting", "for", awaited)
		l.complained = now
	}
}

// digest passes on what has changed. What it says about the whole comes after the parts.
func (l *Leader) digest(plan *sharding.Plan) {
	l.mu.Lock()
	woken, compiled := l.woken, l.rounds.compiled
	l.woken = map[assignment.Cluster]bool{}
	l.mu.Unlock()
	revised := l.owners.refresh(l.replica.Catalog)
	l.judge.begin(l.owners.all, revised, compiled)

	changedRows := map[assignment.Cluster]bool{}
	for change := range l.fleet.update(plan, l.journals) {
		if change.owner == (assignment.Ref{}) {
			l.hearing.note(change.origin, change.after.Facts)
			continue
		}
		if !reflect.DeepEqual(change.before.Row, change.after.Row) || !slices.Equal(change.before.Marks, change.after.Marks) {
			changedRows[change.origin] = true
		}
		l.judge.take(change.owner, change.origin, change.after.replica, change.after.Members)
	}
	for origin := range changedRows {
		l.board.Set(origin, l.fleet.rows(origin))
	}
	l.judge.finish(woken)

	unseen, answered := l.owners.epoch+1, int64(math.MaxInt64)
	for _, replica := range plan.Replicas {
		header := l.journals[replica.ID].Header()
		unseen, answered = min(unseen, l.unseenBy(header)), min(answered, header.Round)
	}
	l.mu.Lock()
	if answered == l.rounds.number {
		l.rounds.compiled = l.rounds.began
	}
	l.mu.Unlock()
	l.board.Settle(unseen)
	l.current.Store(unseen > l.owners.epoch)
}

// unseenBy returns the first Epoch with an owner that a replica has not compiled as it is.
func (l *Leader) unseenBy(header sharding.JournalHeader) catalog.Epoch {
	unseen := l.owners.epoch + 1
	for ref, version := range l.owners.all {
		if header.Owners[ref.String()] != version.Digest {
			unseen = min(unseen, version.Since)
		}
	}
	return unseen
}

// round returns the number to ask the replicas about. A new one begins only when the gates have asked for it.
func (l *Leader) round() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := &l.rounds; r.wanted && r.compiled.Equal(r.began) {
		r.number, r.began, r.wanted = r.number+1, time.Now(), false
	}
	return l.rounds.number
}

// Recompile implements gates.Deliverer. The origin's members are proposed again as the journal has them.
func (l *Leader) Recompile(origin assignment.Cluster) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.woken[origin] = true
	l.bell.ring()
}

// Compiled implements gates.Deliverer.
func (l *Leader) Compiled() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rounds.wanted = true
	l.bell.ring()
	return l.rounds.compiled
}

// Items implements gates.Deliverer.
func (l *Leader) Items(content assignment.Content) ([]assignment.Item, error) {
	return l.replica.delivery.Items(content)
}
