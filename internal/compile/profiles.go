package compile

import (
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// compileProfiles compiles the profiles that select the origin, and those that something there depends on.
func (p *pass) compileProfiles(origin *cluster) {
	profiles := p.request.Catalog.profiles
	w := &wanted{pass: p, profiles: map[assignment.Ref]bool{}}
	for _, profile := range profiles {
		if stays, belongs := p.placeInStage(profile, origin); belongs {
			w.add(profile.Ref)
		} else if stays || profile.Undecided != "" {
			p.undecided[scope{owner: profile.Ref}] = true
		}
	}
	for _, b := range slices.Concat(p.result.Bundles, p.request.Visitors) {
		w.addFor(b)
	}
	for _, b := range p.request.Previous {
		if owner := p.ownerOf(b); owner == nil || owner.DryRun() || p.staysUndecided(b) {
			w.addFor(b)
		}
	}

	for _, profile := range profiles {
		if !w.profiles[profile.Ref] || profile.Deleting() {
			continue
		}
		delete(p.undecided, scope{owner: profile.Ref})
		if outcome, ok := p.enter(profile); ok {
			p.compileProfile(profile, outcome, origin)
		}
	}
}

// wanted collects the profiles that belong on the origin.
type wanted struct {
	*pass
	profiles map[assignment.Ref]bool
}

func (w *wanted) add(ref assignment.Ref) {
	if !w.profiles[ref] {
		w.profiles[ref] = true
		w.addPrerequisites(w.request.Catalog.Owner(ref))
	}
}

// bring adds a prerequisite. A stage's profile goes only to that stage's clusters, or its revision would pass no gate.
func (w *wanted) bring(ref assignment.Ref) {
	if !w.request.Catalog.Owner(ref).Staged() {
		w.add(ref)
	}
}

func (w *wanted) addPrerequisites(dependent *Owner) {
	if dependent == nil || dependent.Deleting() || w.options.ManualPrerequisites {
		return
	}
	for _, ref := range dependent.prerequisites() {
		// A dry run neither brings its prerequisites nor takes them away.
		if (!dependent.DryRun() || w.deployed(ref)) && dependent.brings(w.request.Catalog.Owner(ref)) {
			w.bring(ref)
		}
	}
}

// addFor adds what a bundle that stays on the origin depends on.
func (w *wanted) addFor(b *assignment.Bundle) {
	if b.Target != w.request.Origin || w.options.ManualPrerequisites || (b.Tombstone != nil && b.Tombstone.Mode != assignment.Preview) {
		return
	}
	if owner := w.ownerOf(b); owner != nil {
		w.addPrerequisites(owner)
		return
	}
	// The absence of an owner withdraws nothing, its prerequisites included.
	for _, prerequisite := range b.DependsOn {
		if kept := w.previousPart(prerequisite.Key, b.Target); kept != nil && kept.Tombstone == nil && b.MayKeep(kept) {
			w.bring(kept.Owner)
		}
	}
}

func (w *wanted) deployed(ref assignment.Ref) bool {
	origin := w.request.Origin
	b := w.previousPart(bundleKey(ref, origin, origin, ""), origin)
	return b != nil && b.Tombstone == nil
}

// bundleKey identifies what one owner renders for one target. Inventories are
// keyed by it, so its form is part of the stored format.
func bundleKey(owner assignment.Ref, origin, target assignment.Cluster, match string) string {
	key := owner.Kind + "/" + owner.Namespace + "/" + owner.Name + "@" + string(origin)
	if target != origin {
		key += ">" + string(target)
	}
	if match != "" {
		key += "#" + match
	}
	return key
}
