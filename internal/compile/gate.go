package compile

import (
	"cmp"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// gate keeps the order between clusters, which no single agent can see: the
// target's prerequisites come first, then the Local part, then the Remote one.
func (i *instance) gate(parts map[assignment.Cluster]*assignment.Bundle) {
	if len(parts) == 1 || i.owner.DryRun() || i.options.Converged {
		return
	}
	if prerequisite := i.unmetPrerequisite(); prerequisite != "" {
		for executor, b := range parts {
			if executor == i.target.id {
				continue
			}
			for f := range b.Features {
				i.holdBack(b, f, "waiting for "+prerequisite+" on cluster "+string(i.target.id))
			}
		}
	}

	local, remote := parts[management()], parts[i.target.id]
	if local == nil || local == remote {
		return
	}
	report := i.inputs.Reported(local.Executor, i.key)
	for f, feature := range remote.Features {
		first := local.Feature(feature.Name)
		if first != nil && (first.Hold != nil || !reportsReady(report, first)) {
			i.holdBack(remote, f, "waiting for the Local part on the management cluster")
		}
	}
}

// holdBack keeps a new revision of a feature from its executor. The one that it has stays in force.
func (i *instance) holdBack(b *assignment.Bundle, f int, reason string) {
	feature := &b.Features[f]
	previous := i.previousPart(b.Key, b.Executor).Feature(feature.Name)
	if feature.Hold == nil && (previous == nil || previous.Revision != feature.Revision) {
		inputs := feature.InputsDigest()
		*feature = i.held(feature.Name, previous, waitingError(reason))
		feature.Hold.Inputs = inputs
	}
}

func (i *instance) unmetPrerequisite() string {
	for _, ref := range i.owner.prerequisites() {
		key := bundleKey(ref, i.target.id, i.target.id, "")
		report := i.inputs.Reported(i.target.id, key)
		// Triggers are compiled before the profiles that they depend on.
		current := cmp.Or(i.emitted[part{key, i.target.id}], i.previousPart(key, i.target.id))
		owner := i.request.Catalog.Owner(ref)
		if owner == nil || owner.DryRun() || report == nil || report.State != pennantv1.StateReady ||
			(current != nil && current.Revision != report.Revision) {
			return ref.String()
		}
	}
	return ""
}

func reportsReady(report *pennantv1.BundleReport, feature *assignment.Feature) bool {
	return report != nil && slices.ContainsFunc(report.Features, func(f pennantv1.FeatureReport) bool {
		return f.Name == string(feature.Name) && f.Revision == feature.Revision && f.State == pennantv1.StateReady
	})
}
