package rollout

import (
	"cmp"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Standing sums up what is stored.
func (s *Share) Standing() Standing {
	standing := Standing{Proven: true, Available: true}
	var latest int64
	for _, g := range s.groups {
		standing.Weight += g.weight
		for _, p := range g.pairs {
			standing.Available = standing.Available && (generated(p.wanted) || s.away(p) == "")
			b := p.stored
			if g.free || !deployed(b) {
				continue
			}
			if latest = max(latest, b.Stamp.Revision); canReturn(b) {
				standing.Revision, standing.CanReturn = max(standing.Revision, b.Stamp.Revision), true
			}
			back := b.Stamp.Fallback != nil && b.Stamp.Fallback.Revision == b.Stamp.Revision
			standing.Returning = standing.Returning || (back && !g.proven(b))
			standing.Deployed, standing.Held = standing.Deployed || rendered(b), standing.Held || held(b)
			standing.Slot, standing.Proven = standing.Slot || b.Stamp.Slot, standing.Proven && g.proven(b)
		}
	}
	for _, g := range s.groups {
		if !g.free {
			s.diagnose(&standing, g)
		}
	}
	standing.Revision = cmp.Or(standing.Revision, latest)
	return standing
}

func (s *Share) away(p pair) string {
	return cmp.Or(p.wanted.Paused, s.fleet.Offline(p.wanted.Executor))
}

// diagnose blames a revision only for the bundles that it changed. A new match may fail for reasons of its own.
func (s *Share) diagnose(standing *Standing, g *group) {
	changed := slices.ContainsFunc(g.pairs, func(p pair) bool { return canReturn(p.stored) && p.stored.Stamp.Revision == standing.Revision })
	if changed && standing.Bundle == "" {
		standing.Bundle = g.key()
	}
	for _, p := range g.pairs {
		b := p.stored
		if !g.sick || !deployed(b) {
			continue
		}
		if standing.Untried = standing.Untried || (changed && !b.Stamp.Proven); s.healthy(b) {
			continue
		}
		report, message := s.result(b), "waiting for the agent to report"
		if report != nil {
			message = cmp.Or(report.Message, string(report.State))
		}
		// A render that failed, a pause, or an outage long after says nothing against the revision.
		blamed := changed && report != nil && !held(b) && b.Paused == "" && (s.away(p) == "" || !b.Stamp.Proven)
		if standing.Message == "" || (blamed && !standing.Unhealthy) {
			standing.Message = assignment.Brief(cmp.Or(s.away(p), message))
		}
		if blamed && !standing.Unhealthy {
			standing.Unhealthy, standing.Bundle = true, b.Key
		}
	}
}

// Unrecorded reports whether a bundle has become healthy in a way that has to be stored.
func (s *Share) Unrecorded(p Policy) bool {
	for g, part := range s.parts() {
		if g.unrecorded(p, part.stored) {
			return true
		}
	}
	return false
}

func (g *group) unrecorded(p Policy, b *assignment.Bundle) bool {
	return deployed(b) && !g.free && !g.sick && (b.Stamp.Slot || (p.Watchful() && !b.Stamp.Proven))
}
