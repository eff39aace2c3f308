// Package mask hides the parts of an object that must not be shown, or are not known.
//
// It finds them by comparison: what differs between an object and the same
// object made from other secrets depends on those secrets.
package mask

import (
	"encoding/json"
	"maps"
	"reflect"
)

// Reason says why a value is hidden. It is what is shown in the value's place.
type Reason string

const (
	// Secret is for what comes from a Secret.
	Secret Reason = "(secret)"
	// Unknown is for what depends on chance, on the clock or on live state.
	Unknown Reason = "(unknown)"
)

// Hidden stands in for a value. It prints and encodes as its Reason.
type Hidden struct {
	Reason Reason
	// value is behind a pointer, so that no verb of fmt prints it.
	value *any
}

func hide(value any, reason Reason) Hidden { return Hidden{Reason: reason, value: &value} }

func (h Hidden) String() string { return string(h.Reason) }

// MarshalJSON implements json.Marshaler.
func (h Hidden) MarshalJSON() ([]byte, error) { return json.Marshal(h.Reason) }

// Differences returns a value in JSON types with all hidden that differs in its shadow. It changes neither.
func Differences(value, shadow any, reason Reason) any {
	switch typed := value.(type) {
	case Hidden:
		return value
	case map[string]any:
		other, isMap := shadow.(map[string]any)
		masked := make(map[string]any, len(typed))
		for key, inner := range typed {
			counterpart, found := other[key]
			if !found {
				// The key itself may be what is to be hidden.
				return hide(value, reason)
			}
			masked[key] = Differences(inner, counterpart, reason)
		}
		if isMap {
			return masked
		}
	case []any:
		if other, isList := shadow.([]any); isList && len(other) == len(typed) {
			masked := make([]any, len(typed))
			for i := range typed {
				masked[i] = Differences(typed[i], other[i], reason)
			}
			return masked
		}
	default:
		if value == shadow {
			return value
		}
	}
	return hide(value, reason)
}

// values returns a value with the form of its mappings and lists, and nothing else.
func values(value any, reason Reason) any {
	switch typed := value.(type) {
	case Hidden:
		return value
	case map[string]any:
		masked := make(map[string]any, len(typed))
		for key, inner := range typed {
			masked[key] = values(inner, reason)
		}
		return masked
	case []any:
		masked := make([]any, len(typed))
		for i := range typed {
			masked[i] = values(typed[i], reason)
		}
		return masked
	}
	return hide(value, reason)
}

// Object is Differences for a Kubernetes object, which stays a mapping with
// metadata. Without a shadow, only its kind, namespace, name and keys stay.
func Object(object, shadow map[string]any, reason Reason) map[string]any {
	if shadow == nil {
		masked, _ := values(object, reason).(map[string]any)
		masked["apiVersion"], masked["kind"] = object["apiVersion"], object["kind"]
		shown, _ := masked["metadata"].(map[string]any)
		metadata, _ := object["metadata"].(map[string]any)
		for _, field := range []string{"namespace", "name"} {
			if value, found := metadata[field]; found {
				shown[field] = value
			}
		}
		return masked
	}
	masked := fields(object, shadow, reason)
	if metadata, isMap := object["metadata"].(map[string]any); isMap {
		other, _ := shadow["metadata"].(map[string]any)
		masked["metadata"] = fields(metadata, other, reason)
	}
	return masked
}

// fields is Differences for a mapping whose keys a schema has fixed.
func fields(value, shadow map[string]any, reason Reason) map[string]any {
	masked := make(map[string]any, len(value))
	for key, inner := range value {
		masked[key] = Differences(inner, shadow[key], reason)
	}
	return masked
}

// SecretData returns an object without the values that it holds if it is a Secret.
func SecretData(object map[string]any) map[string]any {
	if object["apiVersion"] != "v1" || object["kind"] != "Secret" {
		return object
	}
	masked := maps.Clone(object)
	for _, field := range []string{"data", "stringData"} {
		if masked[field] != nil {
			masked[field] = values(masked[field], Secret)
		}
	}
	// Tools keep copies of a manifest in its annotations.
	metadata, _ := object["metadata"].(map[string]any)
	if annotations, isMap := metadata["annotations"].(map[string]any); isMap {
		metadata, annotations = maps.Clone(metadata), maps.Clone(annotations)
		for key, value := range annotations {
			if text, _ := value.(string); len(text) > 0 && text[0] == '{' {
				annotations[key] = hide(value, Secret)
			}
		}
		masked["metadata"], metadata["annotations"] = metadata, annotations
	}
	return masked
}

// Equal reports whether two values are the same, whichever of their parts are hidden.
func Equal(a, b any) bool { return reflect.DeepEqual(plain(a), plain(b)) }

func plain(value any) any {
	switch typed := value.(type) {
	case Hidden:
		return plain(*typed.value)
	case map[string]any:
		shown := make(map[string]any, len(typed))
		for key, inner := range typed {
			shown[key] = plain(inner)
		}
		return shown
	case []any:
		shown := make([]any, len(typed))
		for i := range typed {
			shown[i] = plain(typed[i])
		}
		return shown
	}
	return value
}
