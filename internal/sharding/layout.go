// Package sharding says which replica of a sharded hub serves a cluster, and
// holds the formats of the documents through which the replicas work together.
package sharding

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// Slots is the number of hash slots. It and the hashes are part of the layout's format.
const Slots = 256

// Replica is one run of one hub process.
type Replica struct {
	ID string `json:"id"`
	// Key, if set, dedicates it to the clusters with that sharding key.
	Key string `json:"key,omitempty"`
}

// Plan shares the clusters among replicas. It is immutable, and the nil Plan gives none to anybody.
type Plan struct {
	ID       string
	Replicas []Replica

	keys   map[assignment.Cluster]string
	bySlot [Slots]string
	byKey  map[string]string
}

// NewPlan takes the replicas in order of ID, and the key of each cluster that has one.
func NewPlan(id string, replicas []Replica, keys map[assignment.Cluster]string) *Plan {
	p := &Plan{ID: id, Replicas: replicas, keys: keys, byKey: map[string]string{}}
	general := p.eligible("")
	for slot := range p.bySlot {
		p.bySlot[slot] = choose(general, "slot "+strconv.Itoa(slot))
	}
	for _, key := range keys {
		if _, known := p.byKey[key]; !known {
			p.byKey[key] = choose(p.eligible(key), "key "+key)
		}
	}
	return p
}

// eligible returns the replicas dedicated to a key. Failing those, any is better than none.
func (p *Plan) eligible(key string) []Replica {
	for _, wanted := range []string{key, ""} {
		if found := slices.DeleteFunc(slices.Clone(p.Replicas), func(r Replica) bool { return r.Key != wanted }); len(found) > 0 {
			return found
		}
	}
	return p.Replicas
}

// choose hashes by rendezvous, so that a replica which comes or goes moves only its own share.
func choose(replicas []Replica, subject string) (chosen string) {
	var best uint64
	for _, r := range replicas {
		sum := sha256.Sum256([]byte(r.ID + " " + subject))
		if score := binary.BigEndian.Uint64(sum[:]); chosen == "" || score > best {
			chosen, best = r.ID, score
		}
	}
	return chosen
}

// Slot returns the hash slot of a cluster.
func Slot(cluster assignment.Cluster) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(cluster))
	// FNV mixes its low bits poorly.
	sum := hash.Sum32()
	return int((sum ^ sum>>8 ^ sum>>16 ^ sum>>24) % Slots)
}

// Holder returns the ID of the replica that a cluster is given to.
func (p *Plan) Holder(cluster assignment.Cluster) string {
	if p == nil {
		return ""
	}
	if key := p.keys[cluster]; key != "" {
		return p.byKey[key]
	}
	return p.bySlot[Slot(cluster)]
}

// Key returns the sharding key that the plan knows a cluster by.
func (p *Plan) Key(cluster assignment.Cluster) string {
	if p == nil {
		return ""
	}
	return p.keys[cluster]
}

// Includes reports whether a replica is part of the plan.
func (p *Plan) Includes(replica string) bool {
	return p != nil && slices.ContainsFunc(p.Replicas, func(r Replica) bool { return r.ID == replica })
}

// MadeOf reports whether NewPlan would share the clusters as p does.
func (p *Plan) MadeOf(replicas []Replica, keys map[assignment.Cluster]string) bool {
	return p != nil && slices.Equal(p.Replicas, replicas) && maps.Equal(p.keys, keys)
}

// Layout is who serves what. Clusters change hands in two steps: the leader announces the Next
// plan, and makes it the Serving one when every replica has let go of what it is to lose.
type Layout struct {
	Leader string
	// Serving has no replicas before the first plan. Next is nil unless a change is under way.
	Serving, Next *Plan
}

// Serves reports whether a replica may work on a cluster.
func (l Layout) Serves(replica string, cluster assignment.Cluster) bool {
	return l.Serving.Holder(cluster) == replica && (l.Next == nil || l.Next.Holder(cluster) == replica)
}

// LayoutHeader is the stored Layout, but for the keys.
type LayoutHeader struct {
	Leader  string     `json:"leader"`
	Serving StoredPlan `json:"serving,omitzero"`
	Next    StoredPlan `json:"next,omitzero"`
}

// StoredPlan has no ID if there is no plan.
type StoredPlan struct {
	ID       string    `json:"id"`
	Replicas []Replica `json:"replicas"`
}

// Keys are one cluster's sharding keys in the two plans.
type Keys struct {
	Serving string `json:"serving,omitempty"`
	Next    string `json:"next,omitempty"`
}

// LayoutFormat reads and writes the layout. Its entries are keyed by cluster.
func LayoutFormat() paging.Format[LayoutHeader, Keys] {
	return paging.Format[LayoutHeader, Keys]{Name: "shard layout", Version: 1}
}

// Stored returns the layout as a document's header and entries.
func (l Layout) Stored() (LayoutHeader, map[string]*Keys) {
	header, entries := LayoutHeader{Leader: l.Leader}, map[string]*Keys{}
	note := func(p *Plan) StoredPlan {
		if p == nil {
			return StoredPlan{}
		}
		for cluster := range p.keys {
			entries[string(cluster)] = &Keys{Serving: l.Serving.Key(cluster), Next: l.Next.Key(cluster)}
		}
		return StoredPlan{ID: p.ID, Replicas: p.Replicas}
	}
	header.Serving, header.Next = note(l.Serving), note(l.Next)
	return header, entries
}

// LayoutOf is the reverse of Stored. A document that was never written gives a layout in which nobody serves.
func LayoutOf(document *paging.Document[LayoutHeader, Keys]) Layout {
	serving, next := map[assignment.Cluster]string{}, map[assignment.Cluster]string{}
	for cluster, keys := range document.Entries().All() {
		if keys.Serving != "" {
			serving[assignment.Cluster(cluster)] = keys.Serving
		}
		if keys.Next != "" {
			next[assignment.Cluster(cluster)] = keys.Next
		}
	}
	header := document.Header()
	l := Layout{Leader: header.Leader, Serving: NewPlan(header.Serving.ID, header.Serving.Replicas, serving)}
	if header.Next.ID != "" {
		l.Next = NewPlan(header.Next.ID, header.Next.Replicas, next)
	}
	return l
}

// Census is what the leader knows when it revises the layout.
type Census struct {
	// Replicas are those that can serve, in order of ID. Any other that was serving can no longer write.
	Replicas []Replica
	// Doubtful is true while a serving replica is neither known to be well nor to be gone.
	Doubtful bool
	Keys     map[assignment.Cluster]string
	// Fresh is true until the serving plan has been in use for a while.
	Fresh bool
	// Prepared holds the ID of the Next plan for which each replica has let go.
	Prepared map[string]string
}

// Revise returns the layout to store next. freshID names a new plan, if one is needed.
func (l Layout) Revise(c Census, freshID string) Layout {
	switch {
	case c.Doubtful || len(c.Replicas) == 0 || l.Serving.MadeOf(c.Replicas, c.Keys):
		// A change that cannot be completed would only leave the clusters that it moves unserved.
		l.Next = nil
	case l.Next == nil && c.Fresh && slices.Equal(l.Serving.Replicas, c.Replicas):
		// Keys can wait. Status and rollouts stand still during a change, and a stream of keys would leave them no time.
	case l.Next == nil || !slices.Equal(l.Next.Replicas, c.Replicas):
		// Further keys wait for the plan after, or a stream of them would keep any from being completed.
		l.Next = NewPlan(freshID, c.Replicas, c.Keys)
	case !slices.ContainsFunc(c.Replicas, func(r Replica) bool { return c.Prepared[r.ID] != l.Next.ID }):
		l.Serving, l.Next = l.Next, nil
	}
	return l
}
