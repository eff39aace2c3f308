package compile

import (
	"maps"
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Edits is how one Catalog differs from an earlier one. With it, the edit of
// a profile costs a compilation only of the clusters that it has to do with.
type Edits struct {
	// everywhere is true if a change may act through other owners.
	everywhere bool
	// owners are those that have changed, with nil for one that is gone.
	owners map[assignment.Ref]*Owner
}

// Since compares by identity: an object that was read anew counts as edited.
func (c *Catalog) Since(earlier *Catalog) Edits {
	e := Edits{everywhere: !maps.Equal(c.sources, earlier.sources), owners: map[assignment.Ref]*Owner{}}
	for _, owners := range []map[assignment.Ref]*Owner{earlier.owners, c.owners} {
		for ref, owner := range owners {
			if was, is := earlier.owners[ref], c.owners[ref]; was == nil || is == nil || was.Object != is.Object || !slices.Equal(was.sets, is.sets) {
				e.owners[ref] = is
				e.everywhere = e.everywhere || owner.Staged() || owner.roleRequest() != nil
			}
		}
	}
	for _, owner := range c.owners {
		for _, ref := range owner.prerequisites() {
			_, edited := e.owners[ref]
			e.everywhere = e.everywhere || edited
		}
	}
	return e
}

// Concern reports whether an origin may now compile to another result. involved says whether
// an owner had an Outcome there, or a bundle in the Result or among the Visitors.
func (e Edits) Concern(origin *libv1.SveltosCluster, involved func(assignment.Ref) bool) bool {
	if e.everywhere {
		return true
	}
	for ref, owner := range e.owners {
		if involved(ref) || (owner != nil && origin != nil && owner.Selects(origin)) {
			return true
		}
	}
	return false
}
