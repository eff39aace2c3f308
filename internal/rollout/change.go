package rollout

import (
	"cmp"
	"slices"
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// Compilation is what the compiler says of an owner on one origin, beside its bundles.
type Compilation struct {
	// Noticed is when the hub learnt of the earliest change that it includes.
	Noticed time.Time
	// Complete is true if every input could be read. Rendering is true if one is only slow.
	Complete, Rendering bool
	// Skipped holds the IDs of the units whose optional source is absent.
	Skipped map[string]bool
	// Matches and Layers go into the stamp.
	Matches int
	Layers  map[string]string
}

// updates reports whether a part differs in what the gate paces: anything but the withdrawal of a whole bundle.
func (s *Share) updates(g *group, p pair) bool {
	switch {
	case p.stored == p.wanted || g.free:
		return false
	case p.wanted.Tombstone != nil:
		return deployed(p.stored) && !g.ended() && !s.leaving(p.wanted)
	case p.stored == nil || returnedToAbsence(p.stored):
		return rendered(p.wanted)
	}
	return differs(p.stored, p.wanted) || differs(p.wanted, p.stored)
}

// differs reports whether a has a revision of a feature that b has not.
func differs(a, b *assignment.Bundle) bool {
	return slices.ContainsFunc(a.Features, func(f assignment.Feature) bool {
		other := b.Feature(f.Name)
		return f.Revision != "" && (other == nil || other.Revision != f.Revision)
	})
}

func (s *Share) leaving(b *assignment.Bundle) bool {
	return s.fleet.Leaving(b.Origin) || s.fleet.Leaving(s.ID.Target) || s.fleet.Leaving(cmp.Or(b.Target, b.Origin))
}

// Change compares what is wanted with what is stored. Witness is what Gate.Witness says of this member.
func (s *Share) Change(p Policy, c Compilation, standing Standing, witness string) Change {
	change := Change{
		Noticed: c.Noticed, Known: c.Complete, Rendering: c.Rendering, Preview: true, Continues: !standing.Proven,
		Single: len(s.groups) == 1, Testimony: Testimony{Bundle: witness, Gone: witness != ""},
	}
	for g, part := range s.parts() {
		change.Known = change.Known && !slices.ContainsFunc(part.wanted.Features, func(f assignment.Feature) bool {
			return f.Hold != nil && f.Hold.Inputs == ""
		})
		if !s.updates(g, part) {
			continue
		}
		change.Pending, change.Preview = true, change.Preview && part.wanted.DryRun
		change.Continues = change.Continues && continues(part)
		if before := cmp.Or(part.stored, g.main.stored); rendered(before) {
			change.Causes, change.Changing = addCauses(change.Causes, p, c, before, part.wanted), cmp.Or(change.Changing, g.key())
		}
	}
	change.Preview, change.Continues = change.Preview && change.Pending, change.Continues && change.Pending
	if change.Known && change.Pending {
		change.Inputs = inputsOf(s.groups...)
	}
	for _, g := range s.groups {
		if witness == g.key() && !g.ended() {
			change.Testimony.Gone, change.Testimony.Pending = false, slices.ContainsFunc(g.pairs, func(p pair) bool { return s.updates(g, p) })
			// A feature that does not render keeps its stored revision, and the inputs of that.
			if change.Known || !change.Testimony.Pending {
				change.Testimony.Inputs = inputsOf(g)
			}
		}
	}
	change.Loss, change.Going = s.loss(p, c)
	return change
}

// continues reports whether all that changes was known to be on its way.
func continues(p pair) bool {
	return p.stored != nil && p.wanted.Tombstone == nil && !slices.ContainsFunc(p.wanted.Features, func(f assignment.Feature) bool {
		before := p.stored.Feature(f.Name)
		return before == nil || (before.Revision != f.Revision && (before.Hold == nil || assignment.Failing(before.Hold.State)))
	})
}

// inputsOf leaves out a trigger's new matches, which make no revision.
func inputsOf(groups ...*group) string {
	var parts []string
	for _, g := range groups {
		if g.free || (len(groups) > 1 && !slices.ContainsFunc(g.pairs, func(p pair) bool { return p.stored != nil })) {
			continue
		}
		for _, p := range g.pairs {
			for _, f := range p.wanted.Features {
				inputs := f.InputsDigest()
				if f.Hold != nil {
					inputs = cmp.Or(f.Hold.Inputs, inputs)
				}
				if p.wanted.Tombstone == nil {
					parts = append(parts, p.wanted.Key+string(p.wanted.Executor)+string(f.Name)+inputs)
				}
			}
		}
	}
	slices.Sort(parts)
	return digest.Of(parts)
}
