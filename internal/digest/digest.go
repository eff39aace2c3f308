// Package digest computes the hashes by which content and revisions are compared.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/pennant-fleet/pennant/internal/jsontext"
)

// Bytes returns the SHA-256 of data in hex.
func Bytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Of returns a short hash of the JSON form of values, which must have one.
func Of(values ...any) string {
	if values == nil {
		return short([]byte("null\n"))
	}
	list := append(make([]byte, 0, 512), '[')
	for i, value := range values {
		if i > 0 {
			list = append(list, ',')
		}
		list = appendValue(list, value)
	}
	return short(append(list, "]\n"...))
}

// OfJSON returns Of a value from what json.Marshal has made of it.
func OfJSON(encoded []byte) string {
	list := append(make([]byte, 0, 1024), '[')
	return short(append(append(list, encoded...), "]\n"...))
}

func short(data []byte) string {
	sum := sha256.Sum256(data)
	var digits [24]byte
	hex.Encode(digits[:], sum[:len(digits)/2])
	return string(digits[:])
}

// appendValue writes what json.Marshal would. A type without methods has no form of its own.
func appendValue(list []byte, value any) []byte {
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Pointer && v.IsNil():
		return append(list, "null"...)
	case !v.IsValid() || v.NumMethod() > 0:
	case v.Kind() == reflect.String:
		return jsontext.Append(list, v.String())
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(list, v.Bool())
	case v.CanInt():
		return strconv.AppendInt(list, v.Int(), 10)
	case v.Kind() == reflect.Slice && v.IsNil():
		return append(list, "null"...)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("digest of a value without a JSON form: %v", err))
	}
	return append(list, encoded...)
}
