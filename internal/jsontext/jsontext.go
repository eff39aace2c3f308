// Package jsontext writes texts as encoding/json does, at less cost.
package jsontext

import "encoding/json"

// Append adds text to out as a JSON string.
func Append(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '<' || c == '>' || c == '&' {
			// Any text encodes.
			escaped, _ := json.Marshal(text)
			return append(out, escaped...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}
