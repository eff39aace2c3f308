// Package digest computes the hashes by which content and revisions are compared.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Bytes returns the SHA-256 of data in hex.
func Bytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Of returns a short hash of the JSON form of values, which must have one.
func Of(values ...any) string {
	if list, isPlain := appendPlain(make([]byte, 0, 256), values); isPlain {
		return short(sha256.Sum256(list))
	}
	list, err := json.Marshal(values)
	if err != nil {
		panic(fmt.Sprintf("digest of a value without a JSON form: %v", err))
	}
	return short(sha256.Sum256(append(list, '\n')))
}

// OfJSON returns Of a value from what json.Marshal has made of it.
func OfJSON(encoded []byte) string {
	return short(sha256.Sum256(slices.Concat([]byte("["), encoded, []byte("]\n"))))
}

func short(sum [sha256.Size]byte) string { return hex.EncodeToString(sum[:12]) }

// appendPlain writes a list as a line of JSON, if it holds only texts that need no escape.
func appendPlain(list []byte, values []any) (_ []byte, isPlain bool) {
	before := byte('[')
	for _, value := range values {
		text, isText := value.(string)
		if !isText || strings.ContainsFunc(text, mayNeedEscape) {
			return nil, false
		}
		list, before = append(append(append(list, before, '"'), text...), '"'), ','
	}
	return append(list, "]\n"...), len(values) > 0
}

func mayNeedEscape(r rune) bool {
	return r < ' ' || r > '~' || r == '"' || r == '\\' || r == '<' || r == '>' || r == '&'
}
