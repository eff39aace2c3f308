// Package manifest reads Kubernetes objects and Helm values from YAML or JSON.
//
// Scalars mean what they mean to kubectl. Errors carry the line within the
// whole text and never quote a value, because the text may be a Secret's.
package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
)

const (
	// MaxBytes bounds a text, both as written and with its aliases expanded.
	MaxBytes = 32 << 20
	// maxDepth is several times the nesting of the deepest published CRDs.
	maxDepth = 500
)

// Document is one Kubernetes object.
type Document struct {
	// Line is where the object starts in the text, counting from 1.
	Line int

	APIVersion, Kind, Namespace, Name string

	// JSON is the whole object, compact and with sorted keys.
	JSON json.RawMessage
}

// Error is a fault at a line of the text.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *Error) Unwrap() error { return e.Err }

// Parse returns the objects of a YAML or JSON stream in order. Lists and arrays
// give their items, and empty documents give nothing. A fault anywhere returns
// an *Error and no objects.
func Parse(text []byte) ([]Document, error) {
	var documents []Document
	err := eachValue(text, func(value any, at position) error {
		return visitObjects(value, at, func(d Document, _ position) { documents = append(documents, d) })
	})
	if err != nil {
		return nil, err
	}
	return documents, nil
}

// ParseValues reads one Helm values document. Nulls are kept, since they remove
// a chart's defaults. Whole numbers are int64, or json.Number beyond that range.
// An empty text gives an empty map.
func ParseValues(text []byte) (map[string]any, error) {
	values, seen := map[string]any{}, false
	err := eachValue(text, func(value any, at position) error {
		mapping, ok := value.(map[string]any)
		switch {
		case !ok:
			return at.fault(fmt.Errorf("values must be a mapping, not %s", typeName(value)))
		case seen:
			return at.fault(errors.New("values must be one document, but a second starts here"))
		}
		values, seen = mapping, true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}
