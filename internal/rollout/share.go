package rollout

import (
	"cmp"
	"iter"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Fleet answers what the bundles do not say.
type Fleet interface {
	// Result returns the executor's latest word on a bundle, of whatever revision, or nil.
	Result(b *assignment.Bundle) *pennantv1.BundleReport
	// Offline says why a cluster cannot take a change, if it cannot.
	Offline(cluster assignment.Cluster) string
	// Leaving reports whether somebody has asked for a cluster to leave the fleet.
	Leaving(cluster assignment.Cluster) bool
	Items(content assignment.Content) ([]assignment.Item, error)
}

// Share is one member's bundles, as they are stored and as a compilation wants them.
type Share struct {
	Owner  assignment.Ref
	ID     ID
	fleet  Fleet
	groups []*group
}

// group is one bundle of a member, in all its parts.
type group struct {
	pairs []pair
	// main is the part that the member's cluster executes, if there is one.
	main pair
	// sick is true if some stored part is not healthy.
	sick bool
	// free is true if its changes need no gate: it deploys nothing, or is generator
	// output, which reaches clusters only through the gates of those who read it.
	free bool
	// weight is what it counts for if it is deleted.
	weight int
}

// pair is one part of a bundle. It is not stored if it is new.
type pair struct {
	stored, wanted *assignment.Bundle
}

// Split sorts the result of one origin's compilation by member.
func Split(fleet Fleet, stored, wanted []*assignment.Bundle) []*Share {
	type part struct {
		key      string
		executor assignment.Cluster
	}
	before := make(map[part]*assignment.Bundle, len(stored))
	for _, b := range stored {
		before[part{b.Key, b.Executor}] = b
	}
	return split(fleet, stored, wanted, func(b *assignment.Bundle) *assignment.Bundle { return before[part{b.Key, b.Executor}] })
}

// Stored sorts one origin's bundles by member, when nothing has been compiled.
func Stored(fleet Fleet, stored []*assignment.Bundle) []*Share {
	return split(fleet, stored, stored, func(b *assignment.Bundle) *assignment.Bundle { return b })
}

func split(fleet Fleet, stored, wanted []*assignment.Bundle, storedAs func(*assignment.Bundle) *assignment.Bundle) (shares []*Share) {
	type shareKey struct {
		owner  assignment.Ref
		target assignment.Cluster
	}
	type groupKey struct {
		share *Share
		key   string
	}
	management := assignment.ClusterOf(names.Management())
	byOwner, byKey := map[shareKey]*Share{}, make(map[groupKey]*group, len(wanted))
	for _, b := range wanted {
		// A Local part goes with its target, and a redirected release with the cluster that runs it.
		at := shareKey{b.Owner, b.Executor}
		if b.Executor == management {
			at.target = cmp.Or(b.Target, b.Origin)
		}
		s := byOwner[at]
		if s == nil {
			s = &Share{Owner: b.Owner, ID: ID{Origin: b.Origin, Target: at.target}, fleet: fleet}
			byOwner[at], shares = s, append(shares, s)
		}
		g := byKey[groupKey{s, b.Key}]
		if g == nil {
			g = &group{}
			byKey[groupKey{s, b.Key}], s.groups = g, append(s.groups, g)
		}
		g.pairs = append(g.pairs, pair{storedAs(b), b})
	}
	byMatch := outputs(stored)
	for _, s := range shares {
		for _, g := range s.groups {
			s.examine(g, byMatch)
		}
	}
	return shares
}

type match struct {
	owner assignment.Ref
	key   string
}

// output says what is stored for a match.
type output struct {
	bundle, addOns, generated bool
}

// outputs is empty unless there is generator output.
func outputs(stored []*assignment.Bundle) map[match]output {
	if !slices.ContainsFunc(stored, generated) {
		return nil
	}
	all := map[match]output{}
	for _, b := range stored {
		o := all[match{b.Owner, b.Match}]
		if generated(b) {
			o.generated = filled(b)
		} else {
			o.bundle, o.addOns = true, o.addOns || filled(b)
		}
		all[match{b.Owner, b.Match}] = o
	}
	return all
}

// weighs counts a match once. Generator output goes only after the match's other bundles, so these stand for it.
func (o output) weighs(b *assignment.Bundle) bool {
	if generated(b) {
		return o.generated && !o.bundle
	}
	return filled(b) || (o.generated && !o.addOns)
}

func (s *Share) examine(g *group, stored map[match]output) {
	var newest assignment.Provenance
	weighs := false
	g.free = true
	for _, p := range g.pairs {
		if p.wanted.Executor == s.ID.Target || generated(p.wanted) {
			g.main = p
		}
		g.free = g.free && (generated(p.wanted) || (idle(p.stored) && idle(p.wanted)))
		g.sick = g.sick || (deployed(p.stored) && !s.healthy(p.stored))
		if p.stored != nil && !deleting(p.stored) {
			weighs = weighs || stored[match{p.stored.Owner, p.stored.Match}].weighs(p.stored)
			if p.stored.Stamp.Revision >= newest.Revision {
				newest = p.stored.Stamp.Provenance
			}
		}
	}
	if weighs {
		g.weight = max(1, newest.Matches)
	}
}

// parts yields every part, with its bundle.
func (s *Share) parts() iter.Seq2[*group, pair] {
	return func(yield func(*group, pair) bool) {
		for _, g := range s.groups {
			for _, p := range g.pairs {
				if !yield(g, p) {
					return
				}
			}
		}
	}
}

// Wanted returns the bundles as they were compiled.
func (s *Share) Wanted() (bundles []*assignment.Bundle) {
	for _, p := range s.parts() {
		bundles = append(bundles, p.wanted)
	}
	return bundles
}

// Paused reports whether the owner or one of the clusters is paused.
func (s *Share) Paused() bool {
	for _, p := range s.parts() {
		if p.wanted.Paused != "" {
			return true
		}
	}
	return false
}

// Uncertain reports whether the member may want more than the compilation shows.
func (s *Share) Uncertain(c Compilation) bool {
	return slices.ContainsFunc(s.groups, func(g *group) bool {
		return !g.ended() && (!c.Complete || slices.ContainsFunc(g.wantedFeatures(), func(f assignment.Feature) bool { return f.Hold != nil || f.Incomplete }))
	})
}

// User is set if the owner is a tenant's.
func (s *Share) User() string { return s.first().User }

// MayKeep is that of their bundles.
func (s *Share) MayKeep(other *Share) bool { return s.first().MayKeep(other.first()) }

func (s *Share) first() *assignment.Bundle { return s.groups[0].pairs[0].wanted }

func (g *group) key() string { return g.pairs[0].wanted.Key }

// ended reports whether the bundle is withdrawn from the member as a whole.
func (g *group) ended() bool { return g.main.wanted == nil || g.main.wanted.Tombstone != nil }

func (g *group) proven(b *assignment.Bundle) bool { return b.Stamp.Proven || !g.sick }

// result returns the report on exactly this revision of a bundle, or nil.
func (s *Share) result(b *assignment.Bundle) *pennantv1.BundleReport {
	if report := s.fleet.Result(b); report != nil && report.Revision == b.Revision {
		return report
	}
	return nil
}

// healthy frees no slot on the last word of a cluster that has since gone down.
func (s *Share) healthy(b *assignment.Bundle) bool {
	report := s.result(b)
	return report != nil && report.State == pennantv1.StateReady && (!b.Stamp.Slot || s.fleet.Offline(b.Executor) == "")
}
