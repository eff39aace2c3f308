package rollout

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// deletes reports whether a part begins to be deleted with its whole bundle, unasked by its cluster.
func (s *Share) deletes(g *group, p pair) bool {
	return g.weight > 0 && p.stored != nil && deleting(p.wanted) && !deleting(p.stored) && g.ended() && !s.leaving(p.wanted)
}

// loss finds what would be deleted: by tombstones, by sources that render nothing, or by fewer matches.
func (s *Share) loss(p Policy, c Compilation) (loss Loss, going []assignment.Content) {
	var keys []string
	for _, g := range s.groups {
		weight, lost := 0, []assignment.Content(nil)
		switch {
		case slices.ContainsFunc(g.pairs, func(part pair) bool { return s.deletes(g, part) }):
			weight, lost = g.weight, g.storedContents(nil)
		case g.weight == 0 || !slices.ContainsFunc(g.pairs, func(part pair) bool { return s.updates(g, part) && !part.wanted.DryRun }):
		default:
			if lost = s.emptied(p, c, g); len(lost) > 0 {
				if weight = g.weight; len(g.wantedContents()) > 0 {
					loss.Partial += weight
				}
			} else if c.Matches > 0 {
				weight = max(0, g.weight-c.Matches)
			}
			loss.InUpdate = loss.InUpdate || weight > 0
		}
		if weight == 0 {
			continue
		}
		var digests []string
		for _, content := range lost {
			digests = append(digests, content.Digest)
		}
		slices.Sort(digests)
		if loss.Weight, keys = loss.Weight+weight, append(keys, fmt.Sprint(g.key(), weight, digests)); len(going) < maxListed {
			going = append(going, lost...)
		}
	}
	if loss.Weight > 0 {
		slices.Sort(keys)
		loss.Key = digest.Of(keys)
	}
	return loss, going
}

func (g *group) storedContents(include func(assignment.Unit) bool) (all []assignment.Content) {
	for _, p := range g.pairs {
		if p.stored != nil && !deleting(p.stored) {
			all = append(all, contents(inForce(p.stored), include)...)
		}
	}
	return all
}

func (g *group) wantedFeatures() (all []assignment.Feature) {
	for _, p := range g.pairs {
		if p.wanted.Tombstone == nil {
			all = append(all, p.wanted.Features...)
		}
	}
	return all
}

func (g *group) wantedContents() []assignment.Content { return contents(g.wantedFeatures(), nil) }

// emptied returns the content of each source that now yields nothing, unless some of it has moved
// to another. A reference that was struck from the spec counts only if nothing at all is left.
func (s *Share) emptied(p Policy, c Compilation, g *group) []assignment.Content {
	wanted, left := units(g.wantedFeatures()), g.wantedContents()
	sameSpec := slices.ContainsFunc(g.pairs, func(part pair) bool { return part.stored != nil && part.stored.Stamp.Spec == p.Spec })
	dry := func(u assignment.Unit) bool {
		now, named := wanted[u.ID]
		return empty(now.Content) && len(now.HandedOver) == 0 && (named || c.Skipped[u.ID] || len(left) == 0 || sameSpec)
	}
	gone := g.storedContents(dry)
	if len(gone) == 0 || len(left) == 0 {
		return gone
	}
	arriving := s.namesOnlyIn(left, g.storedContents(func(u assignment.Unit) bool { return !dry(u) }))
	return slices.DeleteFunc(gone, func(content assignment.Content) bool {
		return slices.ContainsFunc(refsIn(s.fleet.Items, content), func(ref assignment.Ref) bool { return arriving[ref] })
	})
}

func (s *Share) namesOnlyIn(these, notThose []assignment.Content) map[assignment.Ref]bool {
	// What is in both need not be read.
	these = slices.DeleteFunc(slices.Clone(these), func(this assignment.Content) bool {
		return slices.ContainsFunc(notThose, func(that assignment.Content) bool { return this.Digest == that.Digest })
	})
	if len(these) == 0 {
		return nil
	}
	only := map[assignment.Ref]bool{}
	for _, name := range refsIn(s.fleet.Items, these...) {
		only[name] = true
	}
	for _, name := range refsIn(s.fleet.Items, notThose...) {
		delete(only, name)
	}
	return only
}

// Moves returns the objects and releases that the member would drop, and those that it would gain.
func (s *Share) Moves() (dropped, gained assignment.Objects) {
	var before, certain, after []assignment.Content
	for _, g := range s.groups {
		if !slices.ContainsFunc(g.pairs, func(p pair) bool { return s.updates(g, p) || s.deletes(g, p) }) {
			continue
		}
		stored := g.storedContents(nil)
		before, after = append(before, stored...), append(after, g.wantedContents()...)
		// What has only been previewed is still to be gained.
		if !slices.ContainsFunc(g.pairs, func(p pair) bool { return p.stored != nil && p.stored.DryRun && p.stored.Stamp.Fallback == nil }) {
			certain = append(certain, stored...)
		}
	}
	return assignment.ObjectsOf(maps.Keys(s.namesOnlyIn(before, after))), assignment.ObjectsOf(maps.Keys(s.namesOnlyIn(after, certain)))
}
