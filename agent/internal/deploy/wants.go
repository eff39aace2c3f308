package deploy

import (
	"cmp"
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
)

// wants indexes what the tracks' revisions contain. It is keyed by the ID without
// its namespace first, because it is filled before anybody knows which kinds have one.
type wants map[inventory.ID]*wanters

// want is one item as its manifest names it.
type want struct {
	id   inventory.ID
	tier int32
	// confine, if set, is the only namespace in which it counts.
	confine string
}

// wanters are the tracks that want one kind and name. Nearly always there is one, which needs no map.
type wanters struct {
	first *track
	want  *want
	// others is keyed by namespace.
	others map[string]map[*track]*want
}

func split(id inventory.ID) (rest inventory.ID, namespace string) {
	namespace, id.Namespace = cmp.Or(id.Namespace, metav1.NamespaceDefault), ""
	return id, namespace
}

func (w *want) namespace() string { return cmp.Or(w.id.Namespace, metav1.NamespaceDefault) }

func (w *want) countsFor(id inventory.ID) bool { return w.confine == "" || w.confine == id.Namespace }

// add keeps the lowest tier of a track that wants something twice.
func (index wants) add(t *track, w *want) {
	rest, namespace := split(w.id)
	all := index[rest]
	switch {
	case all == nil:
		index[rest] = &wanters{first: t, want: w}
	case all.first == t && all.want.namespace() == namespace:
		if w.tier < all.want.tier {
			all.want = w
		}
	default:
		if all.others == nil {
			all.others = map[string]map[*track]*want{}
		}
		if all.others[namespace] == nil {
			all.others[namespace] = map[*track]*want{}
		}
		if other := all.others[namespace][t]; other == nil || w.tier < other.tier {
			all.others[namespace][t] = w
		}
	}
}

func (index wants) remove(t *track, w *want) {
	rest, namespace := split(w.id)
	all := index[rest]
	if all == nil {
		return
	}
	if all.first == t && all.want.namespace() == namespace {
		all.first, all.want = nil, nil
	}
	if delete(all.others[namespace], t); len(all.others[namespace]) == 0 {
		delete(all.others, namespace)
	}
	if all.first == nil && len(all.others) == 0 {
		delete(index, rest)
	}
}

// of yields the tracks that want an entry, whose namespace is resolved, with the tier of the unit that does.
func (index wants) of(id inventory.ID) iter.Seq2[*track, int32] {
	rest, namespace := split(id)
	return func(yield func(*track, int32) bool) {
		all := index[rest]
		if all == nil {
			return
		}
		if w := all.want; w != nil && (id.Namespace == "" || w.namespace() == namespace) && w.countsFor(id) && !yield(all.first, w.tier) {
			return
		}
		groups := all.others
		if id.Namespace != "" && groups != nil {
			groups = map[string]map[*track]*want{namespace: groups[namespace]}
		}
		for _, tracks := range groups {
			for t, w := range tracks {
				if w.countsFor(id) && !yield(t, w.tier) {
					return
				}
			}
		}
	}
}

func (index wants) tier(t *track, id inventory.ID) (tier int32, wanted bool) {
	for other, tier := range index.of(id) {
		if other == t {
			return tier, true
		}
	}
	return 0, false
}

// setWants replaces what the track wants.
func (t *track) setWants(list []want) {
	d := t.d
	for i := range t.wants {
		d.wants.remove(t, &t.wants[i])
	}
	t.wants = list
	for i := range list {
		d.wants.add(t, &list[i])
	}
	delete(d.unread, t)
	d.signal(holdings(t.owner))
}
