package delivery

import (
	"maps"
	"slices"
	"sync"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// routes is the ledger, also for a hub whose origins and executors are served by different replicas.
// There an export reaches its executor only once it is stored, even within one replica, so that
// whoever takes either cluster over never knows an older one than the executor's Assignment holds.
type routes struct {
	// ledger has the exports of the origins that this replica holds.
	ledger
	// arrived has those that all replicas have stored. It is nil unless the hub is sharded.
	arrived *ledger
	// changed is told that the exports have to be stored.
	changed func()

	shared sync.Mutex
	holds  func(origin assignment.Cluster) bool
	// hosts has the last Assignment that was seen of each executor with visitors.
	hosts map[assignment.Cluster]*assignment.Assignment
}

// share makes the routes those of a replica, which holds no origin yet.
func (r *routes) share(changed func()) {
	r.arrived, r.changed, r.hosts = &ledger{}, changed, map[assignment.Cluster]*assignment.Assignment{}
	r.holds = func(assignment.Cluster) bool { return false }
}

func (r *routes) visitors(executor assignment.Cluster) map[string]*assignment.Bundle {
	if r.arrived == nil {
		return r.ledger.visitors(executor)
	}
	visitors := r.arrived.visitors(executor)
	// Only a tombstone lets a visitor go. Its origin adopts one that it does not know.
	for key, b := range r.host(executor).Entries().All() {
		if visitors[key] == nil && b.Origin != executor && b.Executor == executor && b.Tombstone == nil {
			visitors[key] = b
		}
	}
	return visitors
}

func (r *routes) host(executor assignment.Cluster) *assignment.Assignment {
	r.shared.Lock()
	defer r.shared.Unlock()
	return r.hosts[executor]
}

func (r *routes) version(executor assignment.Cluster) int {
	if r.arrived == nil {
		return r.ledger.version(executor)
	}
	return r.arrived.version(executor)
}

func (r *routes) involves(id assignment.Cluster) bool {
	return r.ledger.involves(id) || (r.arrived != nil && r.arrived.involves(id))
}

func (r *routes) publish(origin assignment.Cluster, before, result []*assignment.Bundle) map[assignment.Cluster]bool {
	if r.arrived == nil {
		return r.ledger.publish(origin, before, result)
	}
	targets := r.targetsOf(origin)
	affected := r.ledger.publish(origin, before, result)
	remaining := r.targetsOf(origin)
	if len(affected) > 0 || !maps.Equal(targets, remaining) {
		r.changed()
	}
	// The deletion of a target may have waited for this, and the exports that are stored may never have named it.
	freed := map[assignment.Cluster]bool{}
	for target := range targets {
		if !remaining[target] {
			freed[target] = false
		}
	}
	return freed
}

func (r *routes) adopt(executor assignment.Cluster, stored *assignment.Assignment, tombstones bool) []assignment.Cluster {
	if r.arrived == nil {
		return r.ledger.adopt(executor, stored, tombstones)
	}
	r.shared.Lock()
	defer r.shared.Unlock()
	if delete(r.hosts, executor); stored.Header().Foreign {
		r.hosts[executor] = stored
	}
	origins := r.adoptIf(executor, stored, func(b *assignment.Bundle) bool { return b.Tombstone == nil && r.holds(b.Origin) })
	if len(origins) > 0 {
		r.changed()
	}
	return origins
}

// lacks reports whether adopt would find anything.
func (r *routes) lacks(executor assignment.Cluster, stored *assignment.Assignment) bool {
	r.shared.Lock()
	defer r.shared.Unlock()
	for key, b := range stored.Entries().All() {
		if _, known := r.origin(executor, key); !known && b.Origin != executor && b.Tombstone == nil && r.holds(b.Origin) {
			return true
		}
	}
	return false
}

// hold starts each origin that is gained from what its last holder stored. Neither those nor the lost ones are being compiled.
func (r *routes) hold(holds func(assignment.Cluster) bool) {
	r.shared.Lock()
	defer r.shared.Unlock()
	for _, origin := range r.origins() {
		if !holds(origin) {
			r.ledger.publish(origin, r.exports(origin), nil)
		}
	}
	for _, origin := range r.arrived.origins() {
		if holds(origin) && !r.holds(origin) {
			r.ledger.publish(origin, nil, r.arrived.record(origin))
		}
	}
	r.holds = holds
}

// targetsOf returns a map that is replaced, never changed.
func (l *ledger) targetsOf(origin assignment.Cluster) map[assignment.Cluster]bool {
	l.lock()
	defer l.mu.Unlock()
	return l.targets[origin]
}

// origins lists those that have exports or targets.
func (l *ledger) origins() []assignment.Cluster {
	l.lock()
	defer l.mu.Unlock()
	origins := slices.Collect(maps.Keys(l.byOrigin))
	for origin := range l.targets {
		if l.byOrigin[origin] == nil {
			origins = append(origins, origin)
		}
	}
	return origins
}

// record returns bundles from which publish makes an origin's exports and targets again.
func (l *ledger) record(origin assignment.Cluster) []*assignment.Bundle {
	bundles, unnamed := l.exports(origin), maps.Clone(l.targetsOf(origin))
	for _, b := range bundles {
		if !b.Orphaned {
			delete(unnamed, b.Target)
		}
	}
	for target := range unnamed {
		bundles = append(bundles, &assignment.Bundle{Key: string(target), Origin: origin, Target: target, Executor: origin})
	}
	return bundles
}
