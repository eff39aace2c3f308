package compile

import (
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Settled lists the matches whose bundles are all that a compilation had to
// say about them. With it, one more match costs one match's work.
type Settled struct {
	catalog *Catalog
	matches map[assignment.Ref][]*eventframework.Match
}

// reuseSettled emits the bundles of the settled matches as they are, and returns the other matches.
func (p *pass) reuseSettled(trigger *Owner, matches []*eventframework.Match) []*eventframework.Match {
	settled := p.request.Settled
	if settled.catalog != p.request.Catalog || len(settled.matches[trigger.Ref]) == 0 || len(p.request.Restless) > 0 {
		return matches
	}
	unchanged := make(map[*eventframework.Match]bool, len(matches))
	for _, match := range settled.matches[trigger.Ref] {
		unchanged[match] = match.CloudEvent == nil
	}
	bundles := make(map[string][]*assignment.Bundle, len(matches))
	for _, b := range p.request.Previous {
		if b.Owner == trigger.Ref && b.Live() {
			bundles[b.Match] = append(bundles[b.Match], b)
		}
	}
	return slices.DeleteFunc(slices.Clone(matches), func(match *eventframework.Match) bool {
		own := bundles[match.Key()]
		// The answer to a lookup is in the observation too, and may be what changed.
		if !unchanged[match] || slices.ContainsFunc(own, func(b *assignment.Bundle) bool { return len(b.Lookups) > 0 }) {
			return false
		}
		for _, b := range own {
			p.emitted[part{b.Key, b.Executor}] = b
		}
		p.result.Bundles = append(p.result.Bundles, own...)
		return true
	})
}

// noteSettled records a trigger's matches, unless compiling them gave anything but bundles.
func (p *pass) noteSettled(trigger *Owner, outcome *Outcome, matches []*eventframework.Match) {
	if !trigger.trigger.OneForEvent || outcome.State != pennantv1.StateReady || outcome.Presumed || len(outcome.Warnings) > 0 ||
		p.result.Recheck || len(p.result.SelfFed) > 0 {
		return
	}
	if p.result.Settled.matches == nil {
		p.result.Settled = Settled{catalog: p.request.Catalog, matches: map[assignment.Ref][]*eventframework.Match{}}
	}
	p.result.Settled.matches[trigger.Ref] = matches
}
