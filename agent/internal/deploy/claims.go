package deploy

import (
	"cmp"
	"fmt"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// conflict is an entry that another owner keeps.
type conflict struct{ obstacle }

func (c conflict) Unwrap() error { return c.obstacle }

// contest returns nil if the track may have the entry. Otherwise the track is woken when that may have changed.
func (t *track) contest(id inventory.ID, unitTier int32) error {
	d := t.d
	holder, held := d.Inventory.Holder(id)
	b := d.bundles[holder.Bundle]
	if !held || holder == t.owner || b == nil || b.spec == nil {
		return nil
	}
	incumbent := b.tracks[holder.Feature]
	theirUnitTier, wanted := d.wants.tier(incumbent, id)
	theirs, ours := tierOf(b.spec, holder.Feature), tierOf(t.bundle.spec, t.owner.Feature)
	if b == t.bundle {
		theirs, ours = theirUnitTier, unitTier
	}
	switch {
	case d.unread[incumbent]:
		t.await(holdings(holder))
		return blocked(pennantv1.StateProgressing, "waiting to learn whether %s still wants it", b.spec.Name)
	case b.spec.Grants != "" && t.goal.user() != "":
		t.await(holdings(holder))
		return conflict{obstacle{state: pennantv1.StateFailed, message: "conflict: it belongs to " + b.spec.Name + ", which no tenant outranks"}}
	case ours < theirs || (!wanted && !frozen(b.spec, holder.Feature)):
		return nil
	case t.bundle.spec.Grants != "" && !d.Inventory.HoldsAs(holder, "", id):
		return nil // a RoleRequest outranks any tenant
	}
	t.await(holdings(holder))
	state := pennantv1.StateFailed
	if id.IsRelease() {
		state = pennantv1.StateStalled
	}
	return conflict{obstacle{state: state, message: fmt.Sprintf("conflict: it belongs to %s (%s, tier %d), and only a lower tier than that takes it over",
		b.spec.Name, holder.Feature, theirs)}}
}

// frozen reports whether a feature keeps what it has, whatever its revision says.
func frozen(spec *assignment.Bundle, name libv1.FeatureID) bool {
	if spec.Tombstone != nil {
		return spec.Paused != "" || spec.Tombstone.Mode == assignment.Preview
	}
	feature := spec.Feature(name)
	return spec.Paused != "" || spec.DryRun || (feature != nil && feature.Hold != nil)
}

func tierOf(spec *assignment.Bundle, name libv1.FeatureID) int32 {
	if f := spec.Feature(name); f != nil {
		return f.Policy.Tier
	}
	return libv1.DefaultTier
}

// take makes the track the holder of an entry that it may have.
func (t *track) take(entry inventory.Entry) {
	d := t.d
	holder, held := d.Inventory.Holder(entry.ID)
	if !d.Inventory.Removable(entry.ID) {
		// A release has no mark, so it becomes ours to uninstall only once we have deployed it.
		entry.Release = inventory.Release{}
	}
	d.Inventory.Hold(t.owner, t.bundle.spec.Name, entry)
	if !held || holder == t.owner {
		return
	}
	d.Inventory.Unsettle(holder)
	d.signal(holdings(holder))
	if b := d.bundles[holder.Bundle]; b.live() {
		if _, wanted := d.wants.tier(b.tracks[holder.Feature], entry.ID); wanted {
			b.tracks[holder.Feature].restart()
		}
	}
}

// heir returns the track that should have an entry next, or nil if none wants it that is entitled to.
// It is not certain if a user has come to want it who has not been asked about.
func (d *Deployer) heir(id inventory.ID, entitled map[string]bool) (best *track, certain bool) {
	for t := range d.wants.of(id) {
		if allowed, asked := entitled[t.goal.user()]; !asked {
			return nil, false
		} else if !allowed {
			continue
		}
		if best == nil || cmp.Or(
			cmp.Compare(tierOf(t.bundle.spec, t.owner.Feature), tierOf(best.bundle.spec, best.owner.Feature)),
			cmp.Compare(t.owner.Bundle, best.owner.Bundle), cmp.Compare(t.owner.Feature, best.owner.Feature)) < 0 {
			best = t
		}
	}
	return best, true
}

// holds reports whether the entry is still owner's.
func (d *Deployer) holds(owner inventory.Owner, id inventory.ID) bool {
	holder, held := d.Inventory.Holder(id)
	return held && holder == owner
}
