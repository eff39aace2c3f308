package plan

import (
	"cmp"
	"maps"
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// holds counts over the whole fleet, as the hub does, however the plan is narrowed.
func (p *planner) holds() []Hold {
	counts := map[assignment.Ref]*Hold{}
	for _, origin := range p.clusters {
		for _, b := range p.base.Result(origin).Bundles {
			if b.Executor != b.Target || b.DryRun || !p.wantsOwner(b.Owner) || !p.registered(b.Origin) || !p.registered(b.Target) {
				continue
			}
			if counts[b.Owner] == nil {
				counts[b.Owner] = &Hold{Owner: b.Owner.String(), Unit: "clusters"}
			}
			count := counts[b.Owner]
			if count.Of++; b.Match != "" {
				count.Unit = "matches"
			}
			if next := p.head.Bundle(origin, b.Executor, b.Key); p.loses(b, next) {
				count.Count++
			}
		}
	}
	holds := []Hold{}
	for ref, count := range counts {
		if count.Count > 0 && ref.Kind != libv1.RoleRequestKind && p.head.Catalog().Owner(ref).Rollout.Guard(p.Guard).Holds(count.Count, count.Of) {
			holds = append(holds, *count)
		}
	}
	slices.SortFunc(holds, func(a, b Hold) int { return cmp.Compare(a.Owner, b.Owner) })
	return holds
}

// yieldsThroughout reports whether a bundle has sources, and something from each.
func (p *planner) yieldsThroughout(b *assignment.Bundle) (yields bool) {
	for _, f := range b.Features {
		for u := range f.Units {
			if yields = f.Units[u].Missing == "" && len(p.engine.Contents(&f.Units[u])) > 0; !yields {
				return false
			}
		}
	}
	return yields
}

// loses reports whether the guard counts a change: the bundle goes unasked by its cluster, or one of its sources yields nothing now.
func (p *planner) loses(before, after *assignment.Bundle) bool {
	switch {
	case after == nil || after == before || after.DryRun || p.head.Cluster(after.Target).Annotations[names.WithdrawAnnotation] == "true":
		return false
	case after.Tombstone != nil:
		return after.Tombstone.Mode == assignment.Delete
	case p.yieldsThroughout(after):
		return false
	}
	barren, staying, items := map[string]bool{}, map[offline.ID]bool{}, p.engine.Items(after)
	for _, f := range after.Features {
		if f.Incomplete {
			return false
		}
		for u := range f.Units {
			barren[f.Units[u].ID] = len(p.engine.Contents(&f.Units[u])) == 0
		}
	}
	for _, item := range items {
		staying[item.ID] = true
	}
	emptied := map[string]bool{}
	for _, item := range p.engine.Items(before) {
		if still, seen := emptied[item.Unit.ID]; still || !seen {
			emptied[item.Unit.ID] = (len(items) == 0 || barren[item.Unit.ID]) && !staying[item.ID]
		}
	}
	return slices.Contains(slices.Collect(maps.Values(emptied)), true)
}
