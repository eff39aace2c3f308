package offline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

// maxRounds is far beyond any chain of profiles that deploy profiles.
const maxRounds = 40

// Evaluation is a fleet at its fixed point. It is safe for concurrent use, and nothing that it returns may be changed.
type Evaluation struct {
	engine *Engine
	fleet  *Fleet
	// baseline, if set, is what was deployed before.
	baseline *Evaluation
	// variation and only are those of a shadow. only, if set, holds the owners to compile.
	variation Variation
	only      map[assignment.Ref]bool
	// sets hold the selections to start from: those of the baseline, or of a shadow's original.
	sets map[assignment.Ref]*compile.Set
	now  time.Time

	given   map[ID]*entry
	deleted map[ID]bool
	// derived is what is deployed to the management cluster, and held what is in the other clusters that are watched.
	derived map[ID]*fileset.Object
	held    map[assignment.Cluster]map[ID]*fileset.Object
	world   *world

	origins  map[assignment.Cluster]*compiled
	executed map[assignment.Cluster][]*assignment.Bundle

	fetched    Memo[ID, lookup]
	renders    Memo[string, rendered]
	references Memo[assignment.Ref, []Reference]
	// readSecret and readWithheld say whether any compilation did.
	readSecret, readWithheld atomic.Bool
}

// compiled is one origin's result, and what it was made from.
type compiled struct {
	compile.Result
	reads    map[ID]bool
	watched  map[assignment.Cluster]bool
	withheld []assignment.Ref
	visitors []assignment.Ref
	stale    bool
	// statusless is true if the origin has never been in contact with a hub.
	statusless bool

	indexed sync.Once
	parts   map[part]*assignment.Bundle
}

// Evaluate compiles the named clusters and all that can send them anything, or else every cluster.
// What is wrong with the fleet is among the Problems, and no error.
func (e *Engine) Evaluate(ctx context.Context, fleet *Fleet, clusters ...assignment.Cluster) (*Evaluation, error) {
	evaluation := &Evaluation{engine: e, fleet: fleet}
	return evaluation, evaluation.run(ctx, clusters)
}

// Next evaluates what becomes of this fleet when its objects are replaced. As on
// a hub, an unchanged render is reused, a failed one keeps its last content,
// and what is no longer wanted is withdrawn. e must cover every cluster.
func (e *Evaluation) Next(ctx context.Context, fleet *Fleet) (*Evaluation, error) {
	next := &Evaluation{engine: e.engine, fleet: fleet, baseline: e, sets: e.world.sets}
	return next, next.run(ctx, nil)
}

func (e *Evaluation) run(ctx context.Context, wanted []assignment.Cluster) error {
	e.now, e.origins, e.held = time.Now(), map[assignment.Cluster]*compiled{}, map[assignment.Cluster]map[ID]*fileset.Object{}
	if e.deleted == nil {
		e.deleted = e.deletions()
	}
	if err := e.layer(); err != nil {
		return err
	}
	e.rebuild(ctx)
	// The profiles that the management cluster deploys to itself are found before the fleet is compiled with them.
	if err := e.converge(ctx, func() []assignment.Cluster { return []assignment.Cluster{Management()} }); err != nil {
		return err
	}
	return e.converge(ctx, func() []assignment.Cluster { return e.relevant(wanted) })
}

// deletions returns the live objects that do not count. What the baseline deployed stays only if it is deployed again.
func (e *Evaluation) deletions() map[ID]bool {
	deleted := map[ID]bool{}
	for _, id := range e.fleet.Deleted {
		deleted[id] = true
	}
	if e.baseline != nil {
		for id := range e.baseline.derived {
			found := e.baseline.given[id]
			deleted[id] = deleted[id] || found == nil || wasDeployed(found.Unstructured)
		}
	}
	return deleted
}

func (e *Evaluation) rebuild(ctx context.Context) {
	w := newWorld(e.withDerived())
	e.register(w)
	e.classify(ctx, w)
	e.fillCatalog(w)
	e.world = w
}

// relevant returns the origins that can have a part in what the wanted clusters get.
func (e *Evaluation) relevant(wanted []assignment.Cluster) []assignment.Cluster {
	if len(wanted) == 0 || slices.ContainsFunc(e.world.owners, (*compile.Owner).ReachesOut) {
		return slices.Sorted(maps.Keys(e.world.clusters))
	}
	origins := append(slices.Clone(wanted), Management())
	slices.Sort(origins)
	return slices.Compact(origins)
}

func (e *Evaluation) converge(ctx context.Context, origins func() []assignment.Cluster) error {
	var changed []ID
	for range maxRounds {
		stale := slices.DeleteFunc(origins(), func(id assignment.Cluster) bool { return e.origins[id] != nil && !e.origins[id].stale })
		if len(stale) == 0 {
			return nil
		}
		results := make([]*compiled, len(stale))
		e.parallel(len(stale), func(i int) { results[i] = e.compile(ctx, stale[i]) })
		if err := cmp.Or(ctx.Err(), e.fleet.Hub.failure()); err != nil {
			return err
		}
		for i, id := range stale {
			e.origins[id] = results[i]
		}
		e.route()
		changed = e.feedBack(ctx)
	}
	example := "what the clusters hold"
	if len(changed) > 0 {
		example = slices.MinFunc(changed, ID.Compare).String()
	}
	return fmt.Errorf("the fleet does not settle: after %d rounds, what is deployed still changes its own inputs, such as %s", maxRounds, example)
}

// Parallel calls do for each number below n, on all processors.
func Parallel(n int, do func(i int)) { spread(n, runtime.GOMAXPROCS(0), do) }

// parallel is Parallel for work that may wait for a hub or a download.
func (e *Evaluation) parallel(n int, do func(i int)) {
	const waiting = 16
	if e.fleet.Hub == nil && e.engine.network == nil {
		Parallel(n, do)
	} else {
		spread(n, max(waiting, runtime.GOMAXPROCS(0)), do)
	}
}

func spread(n, width int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, width) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}

// compile plays the agents' part too: it answers the watches that a compilation asks for, and compiles again.
func (e *Evaluation) compile(ctx context.Context, origin assignment.Cluster) *compiled {
	request := compile.Request{Origin: origin, Catalog: e.world.catalog, Visitors: e.visitors(origin)}
	if e.baseline != nil {
		request.Previous = e.baseline.Result(origin).Bundles
	}
	v := e.newView(ctx)
	for {
		v.Result = e.engine.Compiler.Compile(ctx, v, request)
		if !v.answerWatches(origin) || ctx.Err() != nil {
			v.visitors, v.statusless = ownersOf(request.Visitors), v.Cluster(origin) != nil && v.Cluster(origin).Status.Version == ""
			e.shareFeatures(v.Bundles)
			return v.compiled
		}
	}
}

// visitors returns the bundles from other origins that bring prerequisites to a cluster.
func (e *Evaluation) visitors(id assignment.Cluster) (visitors []*assignment.Bundle) {
	for _, b := range e.executed[id] {
		if b.Origin != id && b.Target == id && len(b.DependsOn) > 0 && b.Tombstone == nil {
			visitors = append(visitors, b)
		}
	}
	return visitors
}

func ownersOf(bundles []*assignment.Bundle) (owners []assignment.Ref) {
	for _, b := range bundles {
		if !slices.Contains(owners, b.Owner) {
			owners = append(owners, b.Owner)
		}
	}
	return owners
}

// route hands each bundle to its executor, whose own bundles come first.
func (e *Evaluation) route() {
	e.executed = make(map[assignment.Cluster][]*assignment.Bundle, len(e.origins))
	origins := slices.Sorted(maps.Keys(e.origins))
	for _, own := range []bool{true, false} {
		for _, origin := range origins {
			for _, b := range e.origins[origin].Bundles {
				if (b.Executor == origin) == own {
					e.executed[b.Executor] = append(e.executed[b.Executor], b)
				}
			}
		}
	}
}

// feedBack makes a round's output the input of the next, and marks the origins that have to see it.
func (e *Evaluation) feedBack(ctx context.Context) (changed []ID) {
	derived := e.deployed(Management())
	changed = differing(e.derived, derived)
	e.derived = derived
	moved := e.refreshHeld()
	if len(changed)+len(moved) > 0 {
		before := e.world
		e.rebuild(ctx)
		if slices.ContainsFunc(changed, concernsAll) || !maps.EqualFunc(before.clusters, e.world.clusters, sameLabels) {
			for _, c := range e.origins {
				c.stale = true
			}
		}
	}

	touched := map[ID]bool{}
	for _, id := range changed {
		touched[id], touched[id.anyName()] = true, true
	}
	for origin, c := range e.origins {
		c.stale = c.stale || overlap(c.reads, touched) || overlap(c.watched, moved) || !slices.Equal(c.visitors, ownersOf(e.visitors(origin)))
	}
	return changed
}

// refreshHeld notes what is deployed to the clusters that somebody looks into, and returns those where that has changed.
func (e *Evaluation) refreshHeld() map[assignment.Cluster]bool {
	watched := map[assignment.Cluster]bool{}
	for id := range e.fleet.ClusterObjects {
		watched[id] = true
	}
	for _, c := range e.origins {
		maps.Copy(watched, c.watched)
	}
	delete(watched, Management())
	moved := map[assignment.Cluster]bool{}
	for id := range watched {
		if now := e.deployed(id); len(differing(e.held[id], now)) > 0 {
			e.held[id], moved[id] = now, true
		}
	}
	return moved
}

func sameLabels(a, b *libv1.SveltosCluster) bool { return maps.Equal(a.Labels, b.Labels) }

func differing(before, after map[ID]*fileset.Object) (ids []ID) {
	for id, o := range after {
		if old := before[id]; old == nil || !reflect.DeepEqual(old.Object, o.Object) {
			ids = append(ids, id)
		}
	}
	for id := range before {
		if after[id] == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func overlap[K comparable](a, b map[K]bool) bool {
	if len(b) < len(a) {
		a, b = b, a
	}
	for key := range a {
		if b[key] {
			return true
		}
	}
	return false
}
