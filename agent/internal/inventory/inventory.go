// Package inventory lists what an agent has deployed, and for whom. It is
// stored in the managed cluster, so that it outlives both agent and hub.
package inventory

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sync"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// Owner is one feature of one bundle.
type Owner struct {
	Bundle  string
	Feature libv1.FeatureID
}

// Inventory is changed in memory, and stored by Flush. Each entry has one
// owner. It is safe for concurrent use.
type Inventory struct {
	store *store

	mu      sync.Mutex
	holders map[ID]*holding
	bundles map[string]*bundle
	// tenants counts the entries in each namespace, by bundle.
	tenants map[string]map[string]int
	// changes counts all changes, and orders the entries. dirty lists the bundles that the store has yet to get.
	changes int
	dirty   map[string]bool
}

type bundle struct {
	name     string
	features map[libv1.FeatureID]*feature
}

type feature struct {
	applied  Applied
	holdings map[*holding]bool
}

// holding never changes, so the store shares its Entry.
type holding struct {
	Entry
	owner Owner
	order int
}

// Hold makes owner the one that entry belongs to. name is what to call its bundle.
func (v *Inventory) Hold(owner Owner, name string, entry Entry) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.hold(owner, name, entry)
}

// Amend brings an entry up to date, if it is listed. It keeps its owner and its user.
func (v *Inventory) Amend(entry Entry) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if held := v.holders[entry.ID]; held != nil {
		v.hold(held.owner, "", entry.As(held.User))
	}
}

func (v *Inventory) hold(owner Owner, name string, entry Entry) {
	order := v.changes
	if held := v.holders[entry.ID]; held != nil && held.owner == owner {
		if held.Entry == entry {
			return
		}
		order = held.order
	}
	v.drop(entry.ID)
	h := &holding{Entry: entry, owner: owner, order: order}
	v.holders[entry.ID] = h
	v.edit(owner, name).holdings[h] = true
	v.count(h, 1)
}

// Drop forgets an entry, unless it has passed from owner to another.
func (v *Inventory) Drop(owner Owner, id ID) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if held := v.holders[id]; held != nil && held.owner == owner {
		v.drop(id)
	}
}

func (v *Inventory) drop(id ID) {
	if held := v.holders[id]; held != nil {
		delete(v.holders, id)
		delete(v.edit(held.owner, "").holdings, held)
		v.count(held, -1)
	}
}

func (v *Inventory) count(h *holding, delta int) {
	for _, namespace := range []string{h.Namespace, h.Release.TargetNamespace} {
		if v.tenants[namespace] == nil {
			v.tenants[namespace] = map[string]int{}
		}
		counts := v.tenants[namespace]
		if counts[h.owner.Bundle] += delta; counts[h.owner.Bundle] == 0 {
			delete(counts, h.owner.Bundle)
		}
		if len(counts) == 0 {
			delete(v.tenants, namespace)
		}
	}
}

func (v *Inventory) edit(owner Owner, name string) *feature {
	v.changes++
	v.dirty[owner.Bundle] = true
	b := v.bundles[owner.Bundle]
	if b == nil {
		b = &bundle{features: map[libv1.FeatureID]*feature{}}
		v.bundles[owner.Bundle] = b
	}
	b.name = cmp.Or(name, b.name)
	if b.features[owner.Feature] == nil {
		b.features[owner.Feature] = &feature{holdings: map[*holding]bool{}}
	}
	return b.features[owner.Feature]
}

// Forget drops all that is known about owner.
func (v *Inventory) Forget(owner Owner) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.find(owner) == nil {
		return
	}
	for h := range v.edit(owner, "").holdings {
		v.drop(h.ID)
	}
	features := v.bundles[owner.Bundle].features
	if delete(features, owner.Feature); len(features) == 0 {
		delete(v.bundles, owner.Bundle)
	}
}

func (v *Inventory) find(owner Owner) *feature {
	if b := v.bundles[owner.Bundle]; b != nil {
		return b.features[owner.Feature]
	}
	return nil
}

// SetApplied records a success.
func (v *Inventory) SetApplied(owner Owner, name string, applied Applied) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if f := v.find(owner); f == nil || !reflect.DeepEqual(f.applied, applied) {
		v.edit(owner, name).applied = applied
	}
}

// Unsettle records that the last success no longer describes the cluster.
func (v *Inventory) Unsettle(owner Owner) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if f := v.find(owner); f != nil && f.applied.Revision != "" {
		v.edit(owner, "").applied = Applied{Time: f.applied.Time}
	}
}

// Applied returns owner's last success.
func (v *Inventory) Applied(owner Owner) Applied {
	v.mu.Lock()
	defer v.mu.Unlock()
	if f := v.find(owner); f != nil {
		return f.applied
	}
	return Applied{}
}

// Holder returns the owner of an entry.
func (v *Inventory) Holder(id ID) (owner Owner, held bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if h := v.holders[id]; h != nil {
		return h.owner, true
	}
	return owner, false
}

// HoldsAs reports whether an entry is owner's, as deployed by user.
func (v *Inventory) HoldsAs(owner Owner, user string, id ID) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	h := v.holders[id]
	return h != nil && h.owner == owner && h.User == user
}

// Removable reports whether a release is listed as one that may be uninstalled.
func (v *Inventory) Removable(id ID) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	h := v.holders[id]
	return h != nil && h.Release != (Release{})
}

// Entries returns what owner holds, oldest first.
func (v *Inventory) Entries(owner Owner) []Entry {
	v.mu.Lock()
	defer v.mu.Unlock()
	held := v.find(owner).entries()
	entries := slices.Grow([]Entry(nil), len(held))
	for _, entry := range held {
		entries = append(entries, *entry)
	}
	return entries
}

func (f *feature) entries() []*Entry {
	if f == nil {
		return nil
	}
	entries := make([]*Entry, 0, len(f.holdings))
	for _, h := range slices.SortedFunc(maps.Keys(f.holdings), func(a, b *holding) int { return a.order - b.order }) {
		entries = append(entries, &h.Entry)
	}
	return entries
}

// Owners returns the features of a bundle of which anything is known.
func (v *Inventory) Owners(key string) []Owner {
	v.mu.Lock()
	defer v.mu.Unlock()
	var owners []Owner
	if b := v.bundles[key]; b != nil {
		for _, name := range slices.Sorted(maps.Keys(b.features)) {
			owners = append(owners, Owner{Bundle: key, Feature: name})
		}
	}
	return owners
}

// Bundles yields the key and name of each bundle. The loop must not use the Inventory.
func (v *Inventory) Bundles() iter.Seq2[string, string] {
	return func(yield func(key, name string) bool) {
		v.mu.Lock()
		defer v.mu.Unlock()
		for key, b := range v.bundles {
			if !yield(key, b.name) {
				return
			}
		}
	}
}

// BundlesIn returns the keys of the bundles that have something in a namespace.
func (v *Inventory) BundlesIn(namespace string) []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Sorted(maps.Keys(v.tenants[namespace]))
}
