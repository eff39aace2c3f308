package offline

import (
	"reflect"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// featuresKey is equal for bundles that are likely to have equal features.
type featuresKey struct {
	owner    assignment.Ref
	revision string
}

// shareFeatures keeps one copy of the features that many clusters get alike, which are most of a bundle's memory.
func (e *Evaluation) shareFeatures(bundles []*assignment.Bundle) {
	for _, b := range bundles {
		// Others may be reading a bundle that was handed back.
		handedBack := e.baseline != nil && e.baseline.Bundle(b.Origin, b.Executor, b.Key) == b
		if handedBack || len(b.Features) == 0 || slices.ContainsFunc(b.Features, readsData) {
			continue
		}
		first := e.engine.features.Get(featuresKey{b.Owner, b.Features[0].Revision}, func() []assignment.Feature { return b.Features })
		if reflect.DeepEqual(first, b.Features) {
			b.Features = first
		}
	}
}

func readsData(f assignment.Feature) bool {
	return slices.ContainsFunc(f.Units, func(u assignment.Unit) bool { return u.Memo.Values != "" })
}
