package assignment

import (
	"cmp"
	"iter"
	"slices"
)

// Objects is a set of objects and releases, as their manifests name them.
type Objects []Ref

func byKindAndName(a, b Ref) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
}

// ObjectsOf brings refs into the order that Has relies on.
func ObjectsOf(refs iter.Seq[Ref]) Objects {
	return slices.Compact(slices.SortedFunc(refs, func(a, b Ref) int {
		return cmp.Or(byKindAndName(a, b), cmp.Compare(a.Namespace, b.Namespace))
	}))
}

// Has lets no namespace stand for any: a manifest may leave the default out, or give one to a kind that has none.
func (o Objects) Has(ref Ref) bool {
	for i, _ := slices.BinarySearchFunc(o, ref, byKindAndName); i < len(o) && byKindAndName(o[i], ref) == 0; i++ {
		if o[i].Namespace == ref.Namespace || o[i].Namespace == "" || ref.Namespace == "" {
			return true
		}
	}
	return false
}

// Reservation names what an owner will gain once it has its turn.
type Reservation struct {
	Owner Ref `json:"owner"`
	// User is set if the owner is a tenant's.
	User    string  `json:"user,omitempty"`
	Objects Objects `json:"objects"`
}

// Binds reports whether b has to keep the objects. Neither a rollback nor the revocation of rights waits for an heir.
func (r *Reservation) Binds(b *Bundle) bool {
	returning := !b.Stamp.Proven && b.Stamp.Fallback != nil && b.Stamp.Fallback.Revision == b.Stamp.Revision
	return !returning && b.Grants == "" && b.Owner != r.Owner && (&Bundle{User: r.User}).MayKeep(b)
}
