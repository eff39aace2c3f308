package shard

import (
	"context"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// Tenure says which clusters this replica serves, and knows which it is working on.
// It implements the Tenure of packages delivery and registration.
type Tenure struct {
	self    string
	cache   client.Reader
	journal *Journal
	// wake has the Replica take a turn.
	wake               func()
	exported, informed atomic.Bool
	movers             []func(assignment.Cluster)

	mu      sync.Mutex
	layout  sharding.Layout
	entered map[assignment.Cluster]int
}

// Serves reports whether the replica is to work on a cluster.
func (t *Tenure) Serves(id assignment.Cluster) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.serves(id)
}

func (t *Tenure) serves(id assignment.Cluster) bool {
	if !t.layout.Serves(t.self, id) {
		return false
	}
	// A newcomer waits for the plan that knows its key, since it may be reachable only from that key's replicas.
	cluster := cached(context.Background(), t.cache, id)
	return cluster == nil || catalog.Finalized(cluster) || cluster.Annotations[names.ShardKeyAnnotation] == t.layout.Serving.Key(id)
}

// Enter keeps a cluster that is served from passing to another replica until leave is called.
func (t *Tenure) Enter(id assignment.Cluster) (leave func(), served bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.serves(id) {
		return nil, false
	}
	t.entered[id]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.entered[id]--; t.entered[id] == 0 {
			delete(t.entered, id)
		}
		if !t.layout.Serves(t.self, id) {
			t.wake()
		}
	}, true
}

// OnMove has moved told of each cluster that may have begun or ceased to be served. Call it before the Replica starts.
func (t *Tenure) OnMove(moved func(assignment.Cluster)) { t.movers = append(t.movers, moved) }

// Released drops a cluster from the journal.
func (t *Tenure) Released(id assignment.Cluster) { t.journal.forget(id) }

// Exported has the exports stored.
func (t *Tenure) Exported() {
	t.exported.Store(true)
	t.wake()
}

// Informed reports whether every replica has stored its exports since it compiled its clusters.
func (t *Tenure) Informed() bool { return t.informed.Load() }

// follow takes up a layout, and tells of those among the clusters that it moves.
func (t *Tenure) follow(layout sharding.Layout, clusters func() map[assignment.Cluster]bool) (served int) {
	t.mu.Lock()
	before := t.layout
	t.layout = layout
	t.mu.Unlock()
	for id := range clusters() {
		serves := layout.Serves(t.self, id)
		if serves {
			served++
		}
		if serves != before.Serves(t.self, id) || (serves && layout.Serving.Key(id) != before.Serving.Key(id)) {
			for _, moved := range t.movers {
				moved(id)
			}
		}
	}
	return served
}

// drained reports whether all work has ended on the clusters that are no longer served.
func (t *Tenure) drained() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id := range t.entered {
		if !t.layout.Serves(t.self, id) {
			return false
		}
	}
	return true
}
