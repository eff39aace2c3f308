package inputs

import (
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

	mu    sync.Mutex
	byKey map[key]*readership
	// Clusters go by number here, since there is an entry for each source of each of them.
	numbers map[assignment.Cluster]int32
	all     []reader
	unused  []int32
}

// readership is the clusters that read one key.
type readership struct {
	key     key
	readers map[int32]struct{}
}

type reader struct {
	cluster assignment.Cluster
	reads   []*readership
}

func (r *readers) note(cluster assignment.Cluster, k key) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil {
		r.byKey, r.numbers = map[key]*readership{}, map[assignment.Cluster]int32{}
	}
	number, read := r.number(cluster), r.byKey[k]
	if read == nil {
		read = &readership{key: k, readers: map[int32]struct{}{}}
		r.byKey[k] = read
	}
	if _, known := read.readers[number]; !known {
		read.readers[number] = struct{}{}
		r.all[number].reads = append(r.all[number].reads, read)
	}
}

func (r *readers) number(cluster assignment.Cluster) int32 {
	number, known := r.numbers[cluster]
	if known {
		return number
	}
	if last := len(r.unused) - 1; last >= 0 {
		number, r.unused = r.unused[last], r.unused[:last]
	} else {
		number, r.all = int32(len(r.all)), append(r.all, reader{})
	}
	r.numbers[cluster], r.all[number] = number, reader{cluster: cluster}
	return number
}

// keep forgets the cluster's other reads.
func (r *readers) keep(cluster assignment.Cluster, keys map[key]bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	number, known := r.numbers[cluster]
	if !known {
		return
	}
	own := &r.all[number]
	own.reads = slices.DeleteFunc(own.reads, func(read *readership) bool {
		if keys[read.key] {
			return false
		}
		if delete(read.readers, number); len(read.readers) == 0 {
			delete(r.byKey, read.key)
		}
		return true
	})
	if len(own.reads) == 0 {
		delete(r.numbers, cluster)
		*own, r.unused = reader{}, append(r.unused, number)
	}
}

func (r *readers) any(k key) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byKey[k] != nil
}

func (r *readers) changed(k key) {
	var clusters []assignment.Cluster
	r.mu.Lock()
	if read := r.byKey[k]; read != nil {
		for number := range read.readers {
			clusters = append(clusters, r.all[number].cluster)
		}
	}
	r.mu.Unlock()
	tell := r.stale
	if _, isObservation := k.(observationKey); isObservation {
		tell = r.observed
	}
	for _, cluster := range clusters {
		tell(cluster)
	}
}
