package rollout

import (
	"reflect"
	"slices"
	"time"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Admit returns the bundles to store under a verdict. One that does not change keeps its pointer.
func (s *Share) Admit(p Policy, c Compilation, change Change, v Verdict, now time.Time) []*assignment.Bundle {
	admitted := make([]*assignment.Bundle, 0, len(s.groups))
	for g, part := range s.parts() {
		if part.stored == part.wanted && v.Move != Return && !g.unrecorded(p, part.stored) {
			admitted = append(admitted, part.stored)
			continue
		}
		b, exists := *part.wanted, true
		if part.stored != nil {
			b.Stamp = g.recorded(part.stored)
		}
		switch updates := s.updates(g, part); {
		case s.deletes(g, part) && !v.Withdraw:
			b, exists = kept(part, b)
		case updates && v.Move == Advance:
			b.Stamp = g.advanced(part, b.Stamp, v, assignment.Provenance{Revision: v.Revision, Spec: p.Spec, Layers: c.Layers, Matches: c.Matches})
		case updates || (change.Pending && v.Move != Advance && deployed(part.stored) && deployed(&b) && !g.free):
			// A part that would only wait for one that is kept is kept too.
			b, exists = kept(part, b)
		}
		if !exists {
			continue
		}
		if v.Move == Return && canReturn(&b) && b.Stamp.Revision == v.Revision && (v.Whole || !b.Stamp.Proven) {
			b = returned(b, v, now)
		} else if v.Move == Return {
			b.Features = withoutWaiting(b.Features)
		}
		if b.Seal(); g.unchanged(p, part.stored, b) {
			admitted = append(admitted, part.stored)
		} else {
			admitted = append(admitted, &b)
		}
	}
	return admitted
}

// unchanged spares a bundle that only waits the write that would say it is proven, unless that has to be stored.
func (g *group) unchanged(p Policy, stored *assignment.Bundle, b assignment.Bundle) bool {
	if stored != nil && !g.unrecorded(p, stored) {
		b.Stamp.Proven = stored.Stamp.Proven
	}
	return reflect.DeepEqual(stored, &b)
}

// recorded returns a stored bundle's stamp with what its agent has said since.
func (g *group) recorded(b *assignment.Bundle) assignment.Stamp {
	stamp := b.Stamp
	if deployed(b) && !g.free && !g.sick {
		stamp.Proven, stamp.Slot = true, false
	}
	return stamp
}

// kept returns the stored part, with what the compilation says of it beside its content.
func kept(part pair, wanted assignment.Bundle) (b assignment.Bundle, exists bool) {
	if part.stored == nil {
		return b, false
	}
	b = wanted
	b.Features, b.DependsOn, b.DryRun = part.stored.Features, part.stored.DependsOn, part.stored.DryRun
	if wanted.Tombstone != nil || returnedToAbsence(part.stored) {
		b.Tombstone, b.Lookups = part.stored.Tombstone, part.stored.Lookups
		return b, true
	}
	// If it is wanted again, a withdrawal that has begun does not go on while it waits.
	b.Features = slices.Clone(b.Features)
	for i := range b.Features {
		f, next := &b.Features[i], wanted.Feature(b.Features[i].Name)
		switch {
		case next != nil && next.Hold != nil && assignment.Failing(next.Hold.State):
			f.Hold = next.Hold
		case f.Revision == "" || (f.Hold != nil && !assignment.Failing(f.Hold.State) && next != nil && (next.Hold != nil || next.Revision != f.Revision)):
			// Half of a change is not healthy, and must not free its slot.
			f.Hold = &assignment.Hold{State: pennantv1.StateWaiting, Message: "waiting for its turn in the rollout"}
		default:
			f.Hold = nil
		}
	}
	return b, true
}

func (g *group) advanced(part pair, stamp assignment.Stamp, v Verdict, from assignment.Provenance) assignment.Stamp {
	fallback := stamp.Fallback
	switch before := part.stored; {
	case before == nil || returnedToAbsence(before):
		if main := g.main.stored; part != g.main && rendered(main) && (main.Stamp.Fallback != nil || g.proven(main)) {
			fallback = &assignment.Fallback{Absent: true}
		}
	case stamp.Proven && !before.DryRun && rendered(before) && (stamp.Revision != v.Revision || part.wanted.DryRun):
		fallback = &assignment.Fallback{Provenance: stamp.Provenance, Features: slices.Clone(before.Features), DependsOn: before.DependsOn}
		for i := range fallback.Features {
			fallback.Features[i].Hold = nil
		}
		fallback.Features = slices.DeleteFunc(fallback.Features, func(f assignment.Feature) bool { return f.Revision == "" })
	}
	return assignment.Stamp{Provenance: from, Serial: stamp.Serial + 1, Slot: v.Slot || stamp.Slot, Fallback: fallback}
}

// returned is a bundle at its fallback, which it keeps until it has proved itself again.
func returned(b assignment.Bundle, v Verdict, now time.Time) assignment.Bundle {
	fallback := b.Stamp.Fallback
	b.Stamp = assignment.Stamp{Provenance: fallback.Provenance, Serial: b.Stamp.Serial + 1, Slot: v.Slot, Fallback: fallback}
	if fallback.Absent {
		b.Tombstone, b.Lookups = &assignment.Tombstone{Mode: assignment.Delete, Since: now.UTC().Format(time.RFC3339Nano)}, nil
	} else {
		b.Features, b.DependsOn = fallback.Features, fallback.DependsOn
	}
	return b
}

// withoutWaiting ends the wait for a part that has returned.
func withoutWaiting(features []assignment.Feature) []assignment.Feature {
	features = slices.Clone(features)
	for i, f := range features {
		if f.Hold != nil && f.Revision != "" && !assignment.Failing(f.Hold.State) {
			features[i].Hold = nil
		}
	}
	return features
}
