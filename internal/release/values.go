package release

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/pennant-fleet/pennant/internal/manifest"
)

// MissingError says that a valuesFrom reference that is not optional does not exist.
type MissingError struct {
	Kind, Namespace, Name string
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("%s %s/%s does not exist", e.Kind, e.Namespace, e.Name)
}

// ReadFunc returns the data of a ConfigMap or Secret in the HelmRelease's namespace.
type ReadFunc = func(kind, name string) (data map[string][]byte, found bool, err error)

// MergeValues merges maps at every depth; any other value, lists included, is
// replaced by that of a later layer. A null stays, so that Helm removes the
// chart's default. The result shares nothing with the layers.
func MergeValues(layers ...map[string]any) map[string]any {
	merged := map[string]any{}
	for _, layer := range layers {
		mergeInto(merged, layer)
	}
	return merged
}

func mergeInto(base, layer map[string]any) {
	for key, value := range layer {
		below, belowIsMap := base[key].(map[string]any)
		above, aboveIsMap := value.(map[string]any)
		if belowIsMap && aboveIsMap {
			mergeInto(below, above)
		} else {
			base[key] = copyValue(value)
		}
	}
}

func copyValue(value any) any {
	switch v := value.(type) {
	case map[string]any:
		return MergeValues(v)
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = copyValue(v[i])
		}
		return list
	default:
		return value
	}
}

// Step is what one layer contributed to ComposeValues.
type Step struct {
	// Reference is the index in spec.valuesFrom, or Inline.
	Reference int
	// Key is the key that was read, and Text what it held.
	Key, Text string
	// Values is nil for an optional reference that is absent. For a targetPath
	// that leads into a list, it holds that whole list as it then stood.
	Values map[string]any
}

// Inline is the Step.Reference of spec.values.
const Inline = -1

// ComposeValues follows Flux: references merge in order and inline values beat
// them, except that a reference with a targetPath beats inline values too.
// trace, if set, is told of each reference in turn, and last of the inline values.
func ComposeValues(hr *helmv2.HelmRelease, read ReadFunc, trace func(Step)) (map[string]any, error) {
	inline, err := decodeValues(hr.Spec.Values)
	if err != nil {
		return nil, fmt.Errorf("spec.values: %w", err)
	}
	if trace != nil {
		defer trace(Step{Reference: Inline, Values: MergeValues(inline)})
	}
	values := map[string]any{}
	for i, ref := range hr.Spec.ValuesFrom {
		data, found, err := read(ref.Kind, ref.Name)
		if err != nil {
			return nil, fmt.Errorf("spec.valuesFrom[%d]: %w", i, err)
		}
		key := cmp.Or(ref.ValuesKey, "values.yaml")
		text, hasKey := data[key]
		var layer map[string]any
		switch {
		case ref.Optional && (!found || !hasKey):
		case !found:
			return nil, fmt.Errorf("spec.valuesFrom[%d]: %w", i, &MissingError{Kind: ref.Kind, Namespace: hr.Namespace, Name: ref.Name})
		case !hasKey:
			err = errors.New("no such key")
		case ref.TargetPath != "":
			// The path may lead into an inline list, which must be in place and must not come back.
			mergeInto(values, inline)
			if err = setPath(values, ref, string(text)); err == nil {
				refresh(inline, values)
				layer = setBy(ref, string(text), values)
			}
		default:
			if layer, err = manifest.ParseValues(text); err == nil {
				mergeInto(values, layer)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("spec.valuesFrom[%d]: %s %s/%s, key %s: %w", i, ref.Kind, hr.Namespace, ref.Name, key, err)
		}
		if trace != nil {
			trace(Step{Reference: i, Key: key, Text: string(text), Values: layer})
		}
	}
	mergeInto(values, inline)
	return values, nil
}

// setBy returns the part of merged that a reference with a targetPath has just set.
func setBy(ref helmv2.ValuesReference, text string, merged map[string]any) map[string]any {
	part := map[string]any{}
	// What fitted the other values fits none at all.
	_ = setPath(part, ref, text)
	refresh(part, merged)
	return part
}

// refresh gives each leaf of inline the value that it has in merged.
func refresh(inline, merged map[string]any) {
	for key, value := range inline {
		own, ownIsMap := value.(map[string]any)
		current, currentIsMap := merged[key].(map[string]any)
		if ownIsMap && currentIsMap {
			refresh(own, current)
		} else {
			inline[key] = copyValue(merged[key])
		}
	}
}

// setPath does what Helm's --set does, or --set-string if the value is in quotes.
func setPath(values map[string]any, ref helmv2.ValuesReference, value string) error {
	parse := strvals.ParseInto
	switch {
	case ref.Literal:
		// Helm's literal parser knows no escapes in the path, so escape the value instead.
		parse, value = strvals.ParseIntoString, strings.NewReplacer(`\`, `\\`, `,`, `\,`, `{`, `\{`).Replace(value)
	case isQuoted(value, `"`) || isQuoted(value, `'`):
		parse, value = strvals.ParseIntoString, strings.Trim(value, `"'`)
	}
	if parse(ref.TargetPath+"="+value, values) == nil {
		return nil
	}
	// Helm's message quotes parts of the value.
	if ref.Literal {
		return fmt.Errorf("targetPath %s does not fit the other values", ref.TargetPath)
	}
	return fmt.Errorf("cannot set targetPath %s; for a value with commas or braces, set literal: true", ref.TargetPath)
}

func isQuoted(value, quote string) bool {
	return strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote)
}
