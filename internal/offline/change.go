package offline

import (
	"context"
	"maps"
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// Change is two versions of the files that are applied to a hub, and what stays the same around them.
type Change struct {
	Common, Base, Head []*fileset.Object
	// Hub, if set, is there before and after.
	Hub *Hub
	// Prune takes the live profiles, triggers and the like that are not in Head for deleted.
	Prune bool
}

// Sides says how a Change was read.
type Sides struct {
	// Assumed are the objects whose values are withheld from the base. They count as those of the head.
	Assumed []ID
	// Unpruned are the live profiles, triggers and the like that stay, although no file has them.
	Unpruned []ID
}

// Fill gives the fleets before and after their objects. What only a snapshot or the hub has is on both sides.
func (c Change) Fill(base, head *Fleet) (sides Sides) {
	live, written := map[ID]*fileset.Object{}, map[ID]*fileset.Object{}
	if c.Hub != nil {
		for _, o := range c.Hub.Objects() {
			live[IDOf(o.Unstructured)] = o
		}
	}
	base.Hub, base.Objects = c.Hub, slices.Concat(c.Common, c.Base)
	head.Hub, head.Objects = c.Hub, slices.Concat(c.Common, c.Head)
	for _, o := range head.Objects {
		if id := IDOf(o.Unstructured); written[id] == nil || !InSnapshot(o) {
			written[id] = o
		}
	}
	// Two snapshots are two states of one hub, of which the second is complete.
	complete := slices.ContainsFunc(c.Head, InSnapshot)
	// An export that is kept among the files does not keep alive what is deleted from them.
	keptAmong := slices.ContainsFunc(c.Base, InSnapshot)
	for _, o := range c.Base {
		stale := !complete || (keptAmong && !InSnapshot(o))
		switch id := IDOf(o.Unstructured); {
		case InSnapshot(o) && !complete:
			live[id], head.Objects = o, append(head.Objects, o)
		case written[id] == nil || (InSnapshot(written[id]) && stale):
			head.Deleted = append(head.Deleted, id)
		}
	}
	sides.Assumed = c.assume(base)
	for _, id := range slices.SortedFunc(maps.Keys(live), ID.Compare) {
		if o := live[id]; written[id] == nil && isPrunable(id) && !wasDeployed(o.Unstructured) && o.GetLabels()[promotion.NameLabel] == "" {
			sides.Unpruned = append(sides.Unpruned, id)
		}
	}
	if c.Prune {
		head.Deleted, sides.Unpruned = append(head.Deleted, sides.Unpruned...), nil
	}
	return sides
}

func isPrunable(id ID) bool {
	return concernsAll(id) && id.Kind != libv1.SveltosClusterKind && id.Group != clusterapi.Group
}

// assume gives the base the values that only the head knows, since to compare them with none would always show a change.
func (c Change) assume(base *Fleet) (assumed []ID) {
	withheld := map[ID]bool{}
	for _, snapshots := range []bool{true, false} {
		for _, o := range base.Objects {
			if InSnapshot(o) == snapshots {
				withheld[IDOf(o.Unstructured)] = Withheld(o)
			}
		}
	}
	for _, o := range c.Head {
		if id := IDOf(o.Unstructured); withheld[id] && !Withheld(o) {
			base.Objects, assumed = append(base.Objects, o), append(assumed, id)
		}
	}
	return assumed
}

// FetchedRevision returns the revision that a Flux source has fetched, according to the hub or the base's snapshot, or "".
func (c Change) FetchedRevision(ctx context.Context, id ID) (revision string, err error) {
	var source *fileset.Object
	if c.Hub != nil {
		source, err = c.Hub.get(ctx, sourcev1.GroupVersion.Version, id)
	} else if at := slices.IndexFunc(c.Base, func(o *fileset.Object) bool { return IDOf(o.Unstructured) == id }); at >= 0 {
		source = c.Base[at]
	}
	if source != nil {
		revision, _, _ = unstructured.NestedString(source.Object, "status", "artifact", "revision")
	}
	return revision, err
}

// Edited returns the objects that differ from the baseline's, and the Flux sources whose content does.
func (e *Evaluation) Edited() []ID {
	before, after := map[ID]*fileset.Object{}, map[ID]*fileset.Object{}
	for id, found := range e.baseline.world.objects {
		before[id] = found.Object
	}
	for id, found := range e.world.objects {
		if after[id] = found.Object; before[id] == nil && e.fleet.Hub != nil {
			if live := e.fleet.Hub.known(id); live != nil {
				before[id], after[id] = live, replaced(found.Object, merged(live.Object, found.Object.Object))
			}
		}
	}
	edited := differing(before, after)
	for ref, files := range e.fleet.Sources {
		if former := e.baseline.fleet.Sources[ref]; former == nil || former.Digest() != files.Digest() {
			edited = append(edited, ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	return edited
}
