package summary

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writesPerTurn keeps a profile with thousands of clusters from holding up the
// others, and from writing results that have long been overtaken.
const writesPerTurn = 100

var errForgotten = errors.New("the profile was deleted")

// turn is one go at making a profile's objects match its latest pairs.
type turn struct {
	*Projector
	projection *projection
	profile    *profile
	pairs      func() []Pair
	summaries  bool

	// awaited succeeds the projection's, so that pairs which have an object or are gone drop out.
	awaited deadlines
	// nextDue is when the first postponed pair is due.
	nextDue time.Time
	writes  int
	batch   []write
	failure error
}

// work is the only worker.
func (p *Projector) work(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.queue.ShutDown)()
	for {
		key, shutDown := p.queue.Get()
		if shutDown {
			return nil
		}
		p.project(ctx, key)
		p.queue.Done(key)
	}
}

func (p *Projector) project(ctx context.Context, key profileKey) {
	t := p.beginTurn(key)
	if t == nil {
		p.queue.Forget(key)
		return
	}
	if rest := time.Until(t.projection.restUntil); rest > 0 {
		p.queue.AddAfter(key, rest)
		return
	}
	for _, v := range views() {
		t.syncView(ctx, v)
	}
	if t.projection.awaited = t.awaited; !t.nextDue.IsZero() {
		p.queue.AddAfter(key, max(time.Until(t.nextDue), p.options.Delay))
	}
	if t.writes > 0 {
		t.projection.restUntil = time.Now().Add(p.options.Delay)
	}
	switch {
	case ctx.Err() != nil || errors.Is(t.failure, errForgotten):
		p.queue.Forget(key)
	case t.failure != nil:
		if !apierrors.IsConflict(t.failure) && !apierrors.IsAlreadyExists(t.failure) {
			p.log.Error(t.failure, "Cannot project a profile", "kind", t.profile.owner.Kind, "namespace", key.namespace, "name", t.profile.owner.Name)
		}
		p.queue.AddRateLimited(key)
	default:
		p.queue.Forget(key)
		if t.writes >= writesPerTurn {
			p.queue.AddAfter(key, p.options.Delay)
		}
	}
}

// beginTurn returns nil for a profile that Set has not described. Its objects
// are left alone, as they must be while a restarted hub catches up.
func (p *Projector) beginTurn(key profileKey) *turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	current := p.projections[key]
	if current == nil {
		return nil
	}
	return &turn{
		Projector: p, projection: current, profile: current.profile, pairs: current.pairs,
		summaries: p.options.Mode != ModeOff && !p.overLimit, awaited: deadlines{},
	}
}

func (t *turn) syncView(ctx context.Context, v view) {
	existing, err := t.cached(ctx, v, t.profile.key)
	if err != nil {
		t.failure = err
		return
	}
	wanted := map[client.ObjectKey]*Pair{}
	if v.wanted(t.profile, t.summaries) {
		pairs := t.pairs()
		for i := range pairs {
			wanted[labelled(pairs[i].Cluster)] = &pairs[i]
		}
	}
	have := map[client.ObjectKey]*stored{}
	for _, object := range existing {
		if cluster := clusterOf(object); wanted[cluster] != nil && have[cluster] == nil {
			have[cluster] = object
		} else if t.goesOn(ctx) {
			t.add(ctx, write{view: v, object: object, send: func() error { return t.remove(ctx, v, object) }})
		}
	}
	t.flush(ctx)
	var fresh []*Pair
	for cluster, pair := range wanted {
		if have[cluster] == nil {
			fresh = append(fresh, pair)
		}
	}
	postponed := t.postpone(fresh)
	// The order of a map varies, so objects that keep failing cannot use up every turn.
	for cluster, pair := range wanted {
		if !postponed[pair] && t.goesOn(ctx) {
			t.syncObject(ctx, v, pair.Cluster, have[cluster], v.build(t.profile, pair))
		}
	}
	t.flush(ctx)
}

func (t *turn) remove(ctx context.Context, v view, object *stored) error {
	target := empty(v)
	target.Namespace, target.Name = object.Namespace, object.Name
	return client.IgnoreNotFound(t.client.Delete(ctx, target, client.Preconditions{UID: &object.UID}))
}

func (t *turn) goesOn(ctx context.Context) bool {
	return t.writes < writesPerTurn && ctx.Err() == nil && !errors.Is(t.failure, errForgotten)
}

// syncObject writes once at most. The hub alone writes these kinds, so they have no status subresource. have may be nil.
func (t *turn) syncObject(ctx context.Context, v view, cluster client.ObjectKey, have *stored, want client.Object) {
	creates := have == nil
	if creates {
		have = &stored{ObjectMeta: metav1.ObjectMeta{Name: t.freeName(ctx, v, cluster)}}
	}
	if succeed(have, want) {
		t.add(ctx, write{view: v, object: want, creates: creates, send: func() error { return put(ctx, t.api, v, want) }})
	}
}

// freeName returns the expected name unless something else has it. An object
// keeps its name for life, so two pairs never take one from each other.
func (t *turn) freeName(ctx context.Context, v view, cluster client.ObjectKey) string {
	expected, unique := t.profile.objectNames(cluster.Name, v.separator())
	holder := empty(v)
	if err := t.client.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: expected}, holder, client.UnsafeDisableDeepCopy); err != nil {
		return expected
	}
	if clusterOf(holder) == labelled(cluster) && keyFromLabels(holder) == t.profile.key {
		// It is this pair's own, on its way into or out of the cache.
		return expected
	}
	return unique
}
