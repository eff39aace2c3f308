package explain

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/release"
)

type tree = map[string]any

// layer is one document of values.
type layer struct {
	name   string
	values tree
	// text is what was parsed, if the layer is a document of its own.
	text string
	// reference is nil for inline values and a chart's defaults, and position is its place in valuesFrom.
	reference *compile.Reference
	position  int
	chart     bool
	secret    bool
}

// layersOf returns what was merged, weakest first but for a targetPath.
func layersOf(t *compile.Traced) []*layer {
	var layers []*layer
	for _, step := range t.Layers {
		l := &layer{name: "inline values", values: step.Values, text: step.Text, position: step.Reference}
		if step.Reference != release.Inline {
			l.reference = &t.References[step.Reference]
			l.name, l.secret = l.reference.Ref.String()+", key "+step.Key, l.reference.Ref.Kind == libv1.SecretKind
			if path := l.reference.TargetPath; path != "" {
				l.name, l.text = l.name+", at "+path, ""
				// A path into a list stands for the whole list, with what earlier layers put there.
				l.secret = l.secret || slices.ContainsFunc(layers, func(earlier *layer) bool { return earlier.secret && sharesList(earlier, l) })
			}
		}
		if l.reference != nil || len(l.values) > 0 {
			layers = append(layers, l)
		}
	}
	return layers
}

func sharesList(earlier, later *layer) bool {
	for path, value := range leaves(later.values) {
		if _, isList := value.([]any); isList {
			if _, depth := lookup(earlier.values, path); depth == len(path) {
				return true
			}
		}
	}
	return false
}

// leaves yields, in order, all that is not a map with entries.
func leaves(values tree) iter.Seq2[[]string, any] {
	return func(yield func([]string, any) bool) { walkLeaves(nil, values, yield) }
}

func walkLeaves(parent []string, values tree, yield func([]string, any) bool) bool {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		path := append(slices.Clip(parent), key)
		if child, _ := values[key].(tree); len(child) > 0 {
			if !walkLeaves(path, child, yield) {
				return false
			}
		} else if !yield(path, values[key]) {
			return false
		}
	}
	return true
}

// lookup follows path as far as there are maps, and returns what stands there. depth is 0 if a key is absent.
func lookup(values tree, path []string) (value any, depth int) {
	for n, key := range path {
		found, exists := values[key]
		if !exists {
			return nil, 0
		}
		var isMap bool
		if values, isMap = found.(tree); !isMap || n == len(path)-1 {
			return found, n + 1
		}
	}
	return nil, 0
}

// nest puts values under path.
func nest(path []string, values tree) tree {
	for _, key := range slices.Backward(path) {
		values = tree{key: values}
	}
	return values
}

func isMap(value any) bool {
	_, is := value.(tree)
	return is
}

// same disregards how a number is held.
func same(a, b any) bool {
	left, _ := json.Marshal(a)
	right, _ := json.Marshal(b)
	return bytes.Equal(left, right)
}

// dotted writes a path as Helm's --set does.
func dotted(path []string) string {
	escaped := make([]string, len(path))
	for n, key := range path {
		escaped[n] = strings.NewReplacer(`\`, `\\`, ".", `\.`).Replace(key)
	}
	return strings.Join(escaped, ".")
}

// claim is what one layer says at a path, or above it.
type claim struct {
	*layer
	path  []string
	value any
}

// setting is one value of the result, with the layer that it is from and those that say something else.
type setting struct {
	claim
	overridden []claim
}

// attribute finds the origin of each value. The values are the compiler's, over the chart's defaults.
func attribute(layers []*layer, delivered tree) []setting {
	var documents []tree
	for _, l := range layers {
		if l.chart {
			documents = append(documents, l.values)
		}
	}
	var settings []setting
	for path, value := range leaves(release.MergeValues(append(documents, delivered)...)) {
		_, depth := lookup(delivered, path)
		var claims []claim
		winner := -1
		for _, l := range layers {
			said, at := lookup(l.values, path)
			if at == 0 || (depth == 0 && !l.chart) {
				continue
			}
			claims = append(claims, claim{l, path[:at], said})
			// The last layer wins, unless a targetPath has beaten the inline values.
			if at == len(path) && (winner < 0 || same(said, value) || !same(claims[winner].value, value)) {
				winner = len(claims) - 1
			}
		}
		s := setting{claim: claim{claims[winner].layer, path, value}}
		for _, c := range slices.Backward(claims) {
			if c.name != s.name && (!isMap(value) || !isMap(c.value) || len(c.value.(tree)) > 0) {
				s.overridden = append(s.overridden, c)
			}
		}
		settings = append(settings, s)
	}
	return settings
}
