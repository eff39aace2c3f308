package jsontext

import (
	"encoding/json"
	"slices"
	"strconv"
)

// AppendValue writes what json.Marshal would. It spares the usual values of a decoded document the reflection.
func AppendValue(out []byte, value any) (_ []byte, err error) {
	switch v := value.(type) {
	case map[string]any:
		return appendMapping(out, v)
	case []any:
		out = append(out, '[')
		for i := 0; i < len(v) && err == nil; i++ {
			if i > 0 {
				out = append(out, ',')
			}
			out, err = AppendValue(out, v[i])
		}
		return append(out, ']'), err
	case string:
		return Append(out, v), nil
	case int64:
		return strconv.AppendInt(out, v, 10), nil
	case bool:
		return strconv.AppendBool(out, v), nil
	}
	encoded, err := json.Marshal(value)
	return append(out, encoded...), err
}

func appendMapping(out []byte, mapping map[string]any) (_ []byte, err error) {
	keys := make([]string, 0, 16)
	for key := range mapping {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	out = append(out, '{')
	for i := 0; i < len(keys) && err == nil; i++ {
		if i > 0 {
			out = append(out, ',')
		}
		out, err = AppendValue(append(Append(out, keys[i]), ':'), mapping[keys[i]])
	}
	return append(out, '}'), err
}
