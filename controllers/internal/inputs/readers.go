package inputs

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// key names something that a compilation can read.
type key interface{ isKey() }

type (
	clusterKey     assignment.Cluster
	selectionKey   struct{ namespace, selector string }
	dataKey        assignment.Ref
	observationKey types.NamespacedName
	// kindKey is a kind in one namespace, or in all.
	kindKey struct {
		kind      schema.GroupVersionKind
		namespace string
	}
	objectKey struct {
		kind            schema.GroupVersionKind
		namespace, name string
	}
	resultKey struct {
		executor assignment.Cluster
		bundle   string
	}
	sourceKey string
	jobKey    string
)

func (clusterKey) isKey()     {}
func (selectionKey) isKey()   {}
func (dataKey) isKey()        {}
func (observationKey) isKey() {}
func (kindKey) isKey()        {}
func (objectKey) isKey()      {}
func (resultKey) isKey()      {}
func (sourceKey) isKey()      {}
func (jobKey) isKey()         {}

// readers knows which clusters' compilations read what. A read is noted before
// it is made, and a change is announced after it shows, so that none is missed.
type readers struct {
	stale, observed func(assignment.Cluster)

	mu        sync.Mutex
	byKey     map[key]map[assignment.Cluster]struct{}
	byCluster map[assignment.Cluster]map[key]struct{}
}

func (r *readers) note(cluster assignment.Cluster, k key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil {
		r.byKey, r.byCluster = map[key]map[assignment.Cluster]struct{}{}, map[assignment.Cluster]map[key]struct{}{}
	}
	if r.byKey[k] == nil {
		r.byKey[k] = map[assignment.Cluster]struct{}{}
	}
	if r.byCluster[cluster] == nil {
		r.byCluster[cluster] = map[key]struct{}{}
	}
	r.byKey[k][cluster], r.byCluster[cluster][k] = struct{}{}, struct{}{}
}

// keep forgets the cluster's other reads.
func (r *readers) keep(cluster assignment.Cluster, keys map[key]bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for k := range r.byCluster[cluster] {
		if keys[k] {
			continue
		}
		delete(r.byCluster[cluster], k)
		if delete(r.byKey[k], cluster); len(r.byKey[k]) == 0 {
			delete(r.byKey, k)
		}
	}
	if len(keys) == 0 {
		delete(r.byCluster, cluster)
	}
}

func (r *readers) any(k key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byKey[k]) > 0
}

func (r *readers) changed(k key) {
	r.mu.Lock()
	clusters := slices.Collect(maps.Keys(r.byKey[k]))
	r.mu.Unlock()
	tell := r.stale
	if _, isObservation := k.(observationKey); isObservation {
		tell = r.observed
	}
	for _, cluster := range clusters {
		tell(cluster)
	}
}
