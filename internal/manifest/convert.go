package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

var (
	errTooDeep   = fmt.Errorf("the document exceeds the nesting limit of %d levels", maxDepth)
	errTooLarge  = fmt.Errorf("the text exceeds the size limit of %d MiB once its aliases are expanded", MaxBytes>>20)
	errNotFinite = errors.New("the document holds a number that is infinite or not a number; quote it")
	errKeyType   = errors.New("the document holds a key that is null or not text; quote it")
	errKeyClash  = errors.New("the document holds two keys that are the same as text; quote keys such as y, on and 1")
)

// converter turns parsed YAML or JSON into the types of unstructured objects.
type converter struct {
	// budget is what remains of the size limit. The YAML library bounds the
	// number of aliases, but not the length of the strings that they repeat.
	budget int
}

func (c *converter) value(value any, depth int) (any, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	if c.budget--; c.budget < 0 {
		return nil, errTooLarge
	}
	switch v := value.(type) {
	case map[any]any:
		return c.mapping(v, depth)
	case map[string]any:
		for key, item := range v {
			var err error
			c.budget -= len(key)
			if v[key], err = c.value(item, depth+1); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range v {
			var err error
			if v[i], err = c.value(item, depth+1); err != nil {
				return nil, err
			}
		}
	case string:
		c.budget -= len(v)
	case int:
		return int64(v), nil
	case uint64:
		return json.Number(strconv.FormatUint(v, 10)), nil
	case float64:
		return fromFloat(v)
	case json.Number:
		return fromNumber(v)
	case time.Time:
		return v.Format(time.RFC3339Nano), nil
	}
	return value, nil
}

func (c *converter) mapping(mapping map[any]any, depth int) (any, error) {
	result := make(map[string]any, len(mapping))
	for key, value := range mapping {
		name, err := keyText(key)
		if err != nil {
			return nil, err
		}
		c.budget -= len(name)
		if result[name], err = c.value(value, depth+1); err != nil {
			return nil, err
		}
	}
	if len(result) != len(mapping) {
		// Which of the two survived would depend on map order.
		return nil, errKeyClash
	}
	return result, nil
}

// keyText spells a key as kubectl does.
func keyText(key any) (string, error) {
	switch k := key.(type) {
	case string:
		return k, nil
	case int, int64, uint64, bool:
		return fmt.Sprint(k), nil
	case float64:
		if math.Abs(k) <= math.MaxFloat32 {
			return strconv.FormatFloat(k, 'g', -1, 32), nil
		}
	}
	return "", errKeyType
}

func fromFloat(f float64) (any, error) {
	const largestExact = 1 << 53
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return nil, errNotFinite
	case f == math.Trunc(f) && math.Abs(f) <= largestExact:
		return int64(f), nil
	}
	return f, nil
}

func fromNumber(n json.Number) (any, error) {
	if whole, err := n.Int64(); err == nil {
		return whole, nil
	}
	if !strings.ContainsAny(string(n), ".eE") {
		return n, nil
	}
	f, err := n.Float64()
	if err != nil {
		return nil, errNotFinite
	}
	return fromFloat(f)
}

// typeName describes a converted value without revealing it.
func typeName(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return "text"
	case bool:
		return "a boolean"
	}
	return "a number"
}
