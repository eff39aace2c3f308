package assignment

import (
	"encoding/json"
	"iter"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// Bundle is the part of one profile, or of one event match of a trigger, that one cluster executes.
type Bundle struct {
	// Key identifies the bundle within an Assignment, and in the agent's inventory.
	Key string `json:"key"`
	// Name is what messages call the bundle.
	Name  string `json:"name"`
	Owner Ref    `json:"owner"`
	// OwnerUID tells the owner from a later object of the same name.
	OwnerUID string `json:"ownerUID,omitempty"`
	// User, if set, is the account of the tenant that owns the bundle. Held features may still be another's.
	User string `json:"user,omitempty"`
	// Match identifies the event match. It is empty unless the owner has one bundle for each.
	Match string `json:"match,omitempty"`

	// Origin is the cluster whose compilation yields the bundle: the cluster
	// that a profile selects, or in which a trigger's event occurs.
	Origin Cluster `json:"origin"`
	// Target is the cluster that the bundle was rendered for. It is empty for generator output.
	Target Cluster `json:"target,omitempty"`
	// Executor is the cluster whose agent applies the bundle.
	Executor Cluster `json:"executor"`

	// Revision covers everything that decides what the agent does and reports.
	Revision string    `json:"revision"`
	Features []Feature `json:"features,omitempty"`
	// DependsOn lists the bundles of the same Assignment that come first, and go last.
	DependsOn []Prerequisite `json:"dependsOn,omitempty"`
	// Lookups are objects of the executing cluster that the hub needs in order to compile the bundle.
	Lookups Watches `json:"lookups,omitempty"`
	// Grants, in a RoleRequest's bundle, is the user whose rights it deploys.
	Grants string `json:"grants,omitempty"`

	// DryRun is true if the agent must only report what it would change,
	// also in features that the bundle no longer has.
	DryRun bool `json:"dryRun,omitempty"`
	// Paused, if set, says why the agent must leave the bundle as it is.
	Paused string `json:"paused,omitempty"`
	// Orphaned is true if the owner vanished without asking for a withdrawal.
	// The bundle is kept only so that its generated values outlive a restore.
	Orphaned bool `json:"orphaned,omitempty"`
	// Tombstone, if set, withdraws the bundle.
	Tombstone *Tombstone `json:"tombstone,omitempty"`
	// Stamp is the hub's record of how the bundle was rolled out. Agents ignore it.
	Stamp Stamp `json:"stamp,omitzero"`
}

// Prerequisite names a bundle that another depends on.
type Prerequisite struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	// RemovalOnly is true if only the order of removal is the agent's to keep.
	// The hub sees to the rest when the prerequisite is on another cluster.
	RemovalOnly bool `json:"removalOnly,omitempty"`
}

// Tombstone is the only instruction that removes a whole bundle.
type Tombstone struct {
	Mode Removal `json:"mode"`
	// Since tells this withdrawal from an earlier one, whose confirmation may still be stored.
	Since string `json:"since"`
	// RemoveCRDs allows deleting CRDs that have other people's instances.
	RemoveCRDs bool `json:"removeCRDs,omitempty"`
}

// Removal says what a withdrawal does to the deployed objects.
type Removal string

const (
	// Delete removes them.
	Delete Removal = "Delete"
	// Leave keeps them and strips their ownership marks.
	Leave Removal = "Leave"
	// Forget keeps them untouched. It ends a dry run.
	Forget Removal = "Forget"
	// Preview only reports what Delete would do.
	Preview Removal = "Preview"
)

// Feature is an ordered list of units that progresses independently of the bundle's other features.
type Feature struct {
	Name libv1.FeatureID `json:"name"`
	// Revision covers policy, units and deploy checks. It is empty until a render has succeeded.
	Revision string `json:"revision,omitempty"`
	Policy   Policy `json:"policy"`
	Units    []Unit `json:"units,omitempty"`
	Checks   Checks `json:"checks,omitzero"`
	// Incomplete is true while a source is missing, here or in another
	// cluster's part of the feature. Nothing is pruned.
	Incomplete bool `json:"incomplete,omitempty"`
	// Hold, if set, says why the rest of the feature is still its last good revision.
	Hold *Hold `json:"hold,omitempty"`
}

// Hold is the state to report for a feature that could not be brought up to date.
type Hold struct {
	State   pennantv1.State `json:"state"`
	Message string          `json:"message"`
	// Inputs, if set, is the InputsDigest of a revision that is rendered and only waits for its turn.
	Inputs string `json:"inputs,omitempty"`
}

// Policy says how a feature's units are applied.
type Policy struct {
	Tier               int32                  `json:"tier"`
	SyncMode           libv1.SyncMode         `json:"syncMode"`
	ContinueOnConflict bool                   `json:"continueOnConflict,omitempty"`
	ContinueOnError    bool                   `json:"continueOnError,omitempty"`
	MaxFailures        int32                  `json:"maxFailures,omitempty"`
	Reloader           bool                   `json:"reloader,omitempty"`
	RemoveCRDs         bool                   `json:"removeCRDs,omitempty"`
	DriftExclusions    []libv1.DriftExclusion `json:"driftExclusions,omitempty"`
	// CausedBy is the value of names.CausedByAnnotation for the feature's objects.
	CausedBy string `json:"causedBy,omitempty"`
	// User, if set, is the tenant's account, which the agent impersonates. It is
	// part of the feature, so that held or restored content keeps its author's rights.
	User string `json:"user,omitempty"`
}

// Checks are the gates around a feature's deployment and removal.
type Checks struct {
	PreDeploy  []Check `json:"preDeploy,omitempty"`
	Health     []Check `json:"health,omitempty"`
	PreDelete  []Check `json:"preDelete,omitempty"`
	PostDelete []Check `json:"postDelete,omitempty"`
}

// Empty reports whether there is no check at all.
func (c Checks) Empty() bool {
	return len(c.PreDeploy)+len(c.Health)+len(c.PreDelete)+len(c.PostDelete) == 0
}

// Check is a check with the manifest of its Job, if it has one.
type Check struct {
	libv1.Check `json:",inline"`
	Job         json.RawMessage `json:"job,omitempty"`
	// User is as in Policy. The checks of a withdrawal may be newer than their feature.
	User string `json:"user,omitempty"`
	// Guarded keeps the check's URL from reaching the hub's own network.
	Guarded bool `json:"guarded,omitempty"`
}

// Feature returns the feature of that name, or nil.
func (b *Bundle) Feature(name libv1.FeatureID) *Feature {
	if b == nil {
		return nil
	}
	for i := range b.Features {
		if b.Features[i].Name == name {
			return &b.Features[i]
		}
	}
	return nil
}

// Live reports whether the bundle is wanted.
func (b *Bundle) Live() bool { return b.Tombstone == nil && !b.Orphaned }

// MayKeep reports whether b's needs can keep other deployed. A tenant has that say only over its own bundles.
func (b *Bundle) MayKeep(other *Bundle) bool { return b.User == "" || b.User == other.User }

// Contents yields all content that the bundle holds or refers to.
func (b *Bundle) Contents() iter.Seq[*Content] {
	return func(yield func(*Content) bool) {
		for _, features := range [][]Feature{b.Features, b.Stamp.fallbackFeatures()} {
			for f := range features {
				for u := range features[f].Units {
					for _, content := range features[f].Units[u].Contents() {
						if !yield(content) {
							return
						}
					}
				}
			}
		}
	}
}

// Seal sets the revision of a feature that rendered.
func (f *Feature) Seal() {
	units := make([]unitIdentity, len(f.Units))
	for i, unit := range f.Units {
		units[i] = unitIdentity{unit.Source, unit.Options, unit.Content.Digest, unit.Missing, unit.HandedOver}
	}
	f.Revision = digest.Of(f.Policy, units, f.Checks.PreDeploy, f.Checks.Health, f.Incomplete)
}

// unitIdentity leaves out where content is stored and how it came about.
type unitIdentity struct {
	Source     Ref
	Options    UnitOptions
	Content    string
	Missing    string
	HandedOver []string
}

// Seal sets the bundle's revision.
func (b *Bundle) Seal() {
	parts := append(make([]any, 0, 32), b.Name, b.DependsOn, b.DryRun, b.Paused, b.Orphaned, b.Tombstone, b.Stamp.Serial)
	for _, f := range b.Features {
		parts = append(parts, f.Name, f.Revision, f.Hold, f.Checks.PreDelete, f.Checks.PostDelete)
	}
	b.Revision = digest.Of(parts...)
}
