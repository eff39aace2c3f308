package rollout

import (
	"cmp"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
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
	Owner assignment.Ref
	ID    ID
	fleet Fleet
	pairs []pair
	// sick holds the keys of the bundles that are not healthy in all their parts.
	sick map[string]bool
	// ended holds the keys of the bundles that are withdrawn as a whole.
	ended map[string]bool
	// generatesOnly is true if there is nothing but generator output.
	generatesOnly bool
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
	return split(fleet, wanted, func(b *assignment.Bundle) *assignment.Bundle { return before[part{b.Key, b.Executor}] })
}

// Stored sorts one origin's bundles by member, when nothing has been compiled.
func Stored(fleet Fleet, stored []*assignment.Bundle) []*Share {
	return split(fleet, stored, func(b *assignment.Bundle) *assignment.Bundle { return b })
}

func split(fleet Fleet, wanted []*assignment.Bundle, stored func(*assignment.Bundle) *assignment.Bundle) (shares []*Share) {
	type owned struct {
		owner  assignment.Ref
		target assignment.Cluster
	}
	found := map[owned]*Share{}
	for _, b := range wanted {
		at := owned{b.Owner, cmp.Or(b.Target, b.Origin)}
		s := found[at]
		if s == nil {
			s = &Share{Owner: b.Owner, ID: ID{Origin: b.Origin, Target: at.target}, fleet: fleet, generatesOnly: true}
			found[at], shares = s, append(shares, s)
		}
		s.add(pair{stored(b), b})
	}
	return shares
}

func (s *Share) add(p pair) {
	s.pairs, s.generatesOnly = append(s.pairs, p), s.generatesOnly && generated(p.wanted)
	if deployed(p.stored) && !generated(p.stored) && !s.healthy(p.stored) {
		s.sick = with(s.sick, p.stored.Key)
	}
	if p.wanted.Tombstone != nil && (p.wanted.Executor == p.wanted.Target || generated(p.wanted)) {
		s.ended = with(s.ended, p.wanted.Key)
	}
}

// Wanted returns the bundles as they were compiled.
func (s *Share) Wanted() (bundles []*assignment.Bundle) {
	for _, p := range s.pairs {
		bundles = append(bundles, p.wanted)
	}
	return bundles
}

// Paused reports whether the owner or one of the clusters is paused.
func (s *Share) Paused() bool {
	return slices.ContainsFunc(s.pairs, func(p pair) bool { return p.wanted.Paused != "" })
}

func with(set map[string]bool, key string) map[string]bool {
	if set == nil {
		set = map[string]bool{}
	}
	set[key] = true
	return set
}

// generated is true of generator output, which is an input of other owners and passes their gates.
func generated(b *assignment.Bundle) bool { return b.Target == "" }

func deployed(b *assignment.Bundle) bool { return b != nil && b.Tombstone == nil }

// rendered reports whether a bundle has any feature that was ever compiled without error.
func rendered(b *assignment.Bundle) bool {
	return b != nil && slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Revision != "" })
}

func held(b *assignment.Bundle) bool {
	return slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Hold != nil })
}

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

func (s *Share) proven(b *assignment.Bundle) bool { return b.Stamp.Proven || !s.sick[b.Key] }

// weight counts a bundle once, whatever parts and generator output it has.
func (s *Share) weight(b *assignment.Bundle) int {
	if !rendered(b) || (b.Tombstone != nil && b.Tombstone.Mode == assignment.Delete) || (b.Executor != b.Target && !s.generatesOnly) {
		return 0
	}
	return max(1, b.Stamp.Matches)
}

func canReturn(b *assignment.Bundle) bool {
	return deployed(b) && !b.DryRun && b.Stamp.Fallback != nil && b.Stamp.Fallback.Revision != b.Stamp.Revision
}

// Standing sums up what is stored.
func (s *Share) Standing() Standing {
	standing := Standing{Proven: true, Available: true}
	var latest int64
	for _, p := range s.pairs {
		away := cmp.Or(p.wanted.Paused, s.fleet.Offline(p.wanted.Executor))
		standing.Available = standing.Available && (away == "" || generated(p.wanted))
		b := p.stored
		if b == nil {
			continue
		}
		if standing.Weight += s.weight(b); !deployed(b) || generated(b) {
			continue
		}
		if latest = max(latest, b.Stamp.Revision); canReturn(b) {
			standing.Revision, standing.CanReturn = max(standing.Revision, b.Stamp.Revision), true
		}
		standing.Slot, standing.Proven, standing.Held = standing.Slot || b.Stamp.Slot, standing.Proven && s.proven(b), standing.Held || held(b)
		if s.sick[b.Key] && !s.healthy(b) {
			s.diagnose(&standing, b, away)
		}
	}
	standing.Revision = cmp.Or(standing.Revision, latest)
	return standing
}

func (s *Share) diagnose(standing *Standing, b *assignment.Bundle, away string) {
	report, message := s.result(b), "waiting for the agent to report"
	if report != nil {
		message = cmp.Or(report.Message, string(report.State))
	}
	// A render that failed, a pause, or an outage long after says nothing against the revision.
	blamed := report != nil && !held(b) && b.Paused == "" && (away == "" || !b.Stamp.Proven)
	if standing.Message == "" || (blamed && !standing.Unhealthy) {
		standing.Message = assignment.Brief(cmp.Or(away, message))
	}
	standing.Unhealthy = standing.Unhealthy || blamed
}

// Unrecorded reports whether a bundle has become healthy in a way that has to be stored.
func (s *Share) Unrecorded(p Policy) bool {
	return slices.ContainsFunc(s.pairs, func(part pair) bool { return s.unrecorded(p, part.stored) })
}

func (s *Share) unrecorded(p Policy, b *assignment.Bundle) bool {
	return deployed(b) && !generated(b) && !s.sick[b.Key] && (b.Stamp.Slot || (p.Watchful() && !b.Stamp.Proven))
}
