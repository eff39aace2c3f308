package rollout

import (
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// Compilation is what the compiler says of an owner on one origin, beside its bundles.
type Compilation struct {
	// Complete is true if every input could be read. Rendering is true if one is only slow.
	Complete, Rendering bool
	// Matches and Layers go into the stamp.
	Matches int
	Layers  map[string]string
}

// updates reports whether a pair differs in what the gate paces: anything but the withdrawal of a whole bundle.
func (s *Share) updates(p pair) bool {
	switch {
	case p.stored == p.wanted || generated(p.wanted):
		return false
	case p.wanted.Tombstone != nil:
		return deployed(p.stored) && !s.ended[p.wanted.Key] && !s.leaving(p.wanted)
	case p.stored == nil || returnedToAbsence(p.stored):
		return rendered(p.wanted)
	}
	return differs(p.stored, p.wanted) || differs(p.wanted, p.stored)
}

func returnedToAbsence(b *assignment.Bundle) bool {
	return b.Tombstone != nil && b.Stamp.Fallback != nil && b.Stamp.Fallback.Absent
}

// differs reports whether a has a revision of a feature that b has not.
func differs(a, b *assignment.Bundle) bool {
	return slices.ContainsFunc(a.Features, func(f assignment.Feature) bool {
		other := b.Feature(f.Name)
		return f.Revision != "" && (other == nil || other.Revision != f.Revision)
	})
}

func (s *Share) leaving(b *assignment.Bundle) bool {
	return s.fleet.Leaving(b.Origin) || s.fleet.Leaving(s.ID.Target)
}

// Change compares what is wanted with what is stored. Halted asks for the digest of the inputs in any case.
func (s *Share) Change(p Policy, c Compilation, standing Standing, halted bool) Change {
	change := Change{Known: c.Complete, Rendering: c.Rendering, Preview: true, Continues: !standing.Proven}
	for _, part := range s.pairs {
		change.Known = change.Known && !slices.ContainsFunc(part.wanted.Features, func(f assignment.Feature) bool {
			return f.Hold != nil && f.Hold.Inputs == ""
		})
		if s.updates(part) {
			change.Pending, change.Preview = true, change.Preview && part.wanted.DryRun
			change.Continues = change.Continues && continues(part)
			change.Causes = s.addCauses(change.Causes, p, c, part)
		}
	}
	change.Preview, change.Continues = change.Preview && change.Pending, change.Continues && change.Pending
	if change.Known && (change.Pending || halted) {
		change.Inputs = s.inputs()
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

// inputs leaves out a trigger's new matches, which say nothing about a fault in the others.
func (s *Share) inputs() string {
	known := map[string]bool{}
	for _, p := range s.pairs {
		known[p.wanted.Key] = known[p.wanted.Key] || p.stored != nil
	}
	var parts []string
	for _, p := range s.pairs {
		if b := p.wanted; b.Tombstone == nil && !generated(b) && (known[b.Key] || b.Match == "") {
			for _, f := range b.Features {
				inputs := f.InputsDigest()
				if f.Hold != nil {
					inputs = f.Hold.Inputs
				}
				parts = append(parts, b.Key+string(b.Executor)+string(f.Name)+inputs)
			}
		}
	}
	slices.Sort(parts)
	return digest.Of(parts)
}

func (s *Share) addCauses(causes []string, p Policy, c Compilation, part pair) []string {
	before := part.stored
	if before == nil && part.wanted.Executor != part.wanted.Target {
		before = s.main(part.wanted.Key)
	}
	if !rendered(before) || len(causes) >= maxCauses {
		return causes
	}
	var found []string
	if before.Stamp.Spec != p.Spec {
		found = append(found, causeSpec)
	}
	for _, layer := range slices.Concat(slices.Sorted(maps.Keys(c.Layers)), slices.Sorted(maps.Keys(before.Stamp.Layers))) {
		// Another spec may name other layers, and a feature that is held has read none.
		was, is := before.Stamp.Layers[layer], c.Layers[layer]
		if was != is && ((was != "" && is != "") || (before.Stamp.Spec == p.Spec && c.Complete)) {
			found = append(found, layer)
		}
	}
	found = append(found, unitCauses(before, part.wanted, before.Stamp.Spec == p.Spec)...)
	if len(found) == 0 {
		found = []string{causeOther}
	}
	for _, cause := range found {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return causes
}

// main returns the stored part of a bundle that its target executes.
func (s *Share) main(key string) *assignment.Bundle {
	for _, p := range s.pairs {
		if p.wanted.Key == key && p.wanted.Executor == p.wanted.Target {
			return p.stored
		}
	}
	return nil
}

func units(b *assignment.Bundle) map[string]assignment.Unit {
	all := map[string]assignment.Unit{}
	for _, f := range b.Features {
		for _, u := range f.Units {
			all[u.ID] = u
		}
	}
	return all
}

func unitCauses(before, after *assignment.Bundle, sameSpec bool) (causes []string) {
	old, fresh := units(before), units(after)
	for _, id := range slices.Sorted(maps.Keys(fresh)) {
		u := fresh[id]
		was, existed := old[id]
		delete(old, id)
		// A chart's sources are its layers.
		if edited := u.Source.Kind != "chart" && u.Memo.Source != was.Memo.Source; (existed && (edited || u.Missing != was.Missing)) || (!existed && sameSpec) {
			causes = append(causes, u.Source.String())
		}
		if existed && u.Memo.Values != was.Memo.Values && slices.Equal(u.Memo.Reads, was.Memo.Reads) && slices.Equal(u.Memo.EventReads, was.Memo.EventReads) {
			causes = append(causes, causeData)
		}
		for _, chart := range u.Charts {
			if at := slices.IndexFunc(was.Charts, func(c assignment.Chart) bool { return c.Release == chart.Release }); at >= 0 && was.Charts[at].Archive.Digest != chart.Archive.Digest {
				causes = append(causes, "chart "+chart.Name+" "+was.Charts[at].Version+" to "+chart.Version)
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(old)) {
		if sameSpec && before.Executor == after.Executor {
			causes = append(causes, old[id].Source.String())
		}
	}
	return causes
}
