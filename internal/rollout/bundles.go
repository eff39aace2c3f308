package rollout

import (
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

func generated(b *assignment.Bundle) bool { return b.Target == "" }

func deployed(b *assignment.Bundle) bool { return b != nil && b.Tombstone == nil }

func deleting(b *assignment.Bundle) bool {
	return b.Tombstone != nil && b.Tombstone.Mode == assignment.Delete
}

func returnedToAbsence(b *assignment.Bundle) bool {
	return b.Tombstone != nil && b.Stamp.Fallback != nil && b.Stamp.Fallback.Absent
}

func canReturn(b *assignment.Bundle) bool {
	return deployed(b) && !b.Orphaned && !b.DryRun && b.Stamp.Fallback != nil && b.Stamp.Fallback.Revision != b.Stamp.Revision
}

// rendered reports whether a bundle has any feature that was ever compiled without error.
func rendered(b *assignment.Bundle) bool {
	return b != nil && slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Revision != "" })
}

func held(b *assignment.Bundle) bool {
	return slices.ContainsFunc(b.Features, func(f assignment.Feature) bool { return f.Hold != nil })
}

// inForce returns the features whose objects are in the cluster, which during a dry run are those from before it.
func inForce(b *assignment.Bundle) []assignment.Feature {
	if b.DryRun && b.Tombstone == nil && b.Stamp.Fallback != nil {
		return b.Stamp.Fallback.Features
	}
	return b.Features
}

func empty(content assignment.Content) bool {
	data, held := content.Held()
	return held && (len(data) == 0 || string(data) == "[]" || string(data) == "null")
}

// filled reports whether a bundle has any object or release.
func filled(b *assignment.Bundle) bool {
	return slices.ContainsFunc(inForce(b), func(f assignment.Feature) bool {
		return slices.ContainsFunc(f.Units, func(u assignment.Unit) bool { return !empty(u.Content) })
	})
}

// idle reports whether a bundle gives its agent nothing to do, now or once a wait is over.
func idle(b *assignment.Bundle) bool {
	return b == nil || (!filled(b) && !b.Stamp.Slot && b.Stamp.Fallback == nil && !slices.ContainsFunc(b.Features, func(f assignment.Feature) bool {
		return !f.Checks.Empty() || f.Hold != nil || slices.ContainsFunc(f.Units, func(u assignment.Unit) bool { return len(u.HandedOver) > 0 })
	}))
}

func units(features []assignment.Feature) map[string]assignment.Unit {
	all := map[string]assignment.Unit{}
	for _, f := range features {
		for _, u := range f.Units {
			all[u.ID] = u
		}
	}
	return all
}

func contents(features []assignment.Feature, include func(assignment.Unit) bool) (all []assignment.Content) {
	for _, f := range features {
		for _, u := range f.Units {
			if !empty(u.Content) && (include == nil || include(u)) {
				all = append(all, u.Content)
			}
		}
	}
	return all
}

// Describe names the objects and releases in the contents.
func Describe(read func(assignment.Content) ([]assignment.Item, error), all []assignment.Content) (names []string) {
	for _, ref := range refsIn(read, all...) {
		names = append(names, ref.String())
	}
	return names
}

// refsIn passes over what cannot be read.
func refsIn(read func(assignment.Content) ([]assignment.Item, error), all ...assignment.Content) (refs []assignment.Ref) {
	for _, content := range all {
		items, _ := read(content)
		for _, item := range items {
			ref := assignment.Ref{Kind: item.Kind, Namespace: item.Namespace, Name: item.Name}
			if item.Release != nil {
				ref = assignment.Ref{Kind: "Helm release", Namespace: item.Release.Spec.StorageNamespace, Name: item.Release.Spec.ReleaseName}
			}
			refs = append(refs, ref)
		}
	}
	return refs
}
