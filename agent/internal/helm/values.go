package helm

import (
	"reflect"

	"github.com/pennant-fleet/pennant/internal/helmchart"
	"github.com/pennant-fleet/pennant/internal/release"
)

func chartValues(r *release.Release) (map[string]any, error) {
	values, err := helmchart.Values(r)
	if err != nil {
		return nil, terminal(err)
	}
	return values, nil
}

// sameValues compares values from a record, where all numbers are float64, with
// wanted ones. If partial, the record may have further keys, and lacks those set to null.
func sameValues(stored, wanted any, partial bool) bool {
	switch w := wanted.(type) {
	case map[string]any:
		s, ok := stored.(map[string]any)
		if !ok || (!partial && len(s) != len(w)) {
			return false
		}
		for key := range w {
			if field, found := s[key]; (!found && !partial) || !sameValues(field, w[key], partial) {
				return false
			}
		}
		return true
	case []any:
		s, ok := stored.([]any)
		if !ok || len(s) != len(w) {
			return false
		}
		for i := range w {
			if !sameValues(s[i], w[i], false) {
				return false
			}
		}
		return true
	case int64:
		return stored == float64(w)
	default:
		return reflect.DeepEqual(stored, wanted)
	}
}
