package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	// The parser behind sigs.k8s.io/yaml, and so behind kubectl.
	yaml "go.yaml.in/yaml/v2"
)

// decoded is a document as its parser returned it.
type decoded struct {
	value any
	at    position
}

var (
	jsonStart     = regexp.MustCompile(`^[\s\[]*\{\s*"`)
	jsonCharacter = regexp.MustCompile(`^invalid character '.+?' `)
	yamlLine      = regexp.MustCompile(`^line (\d+): `)
	// The YAML library counts lines from 0 in these messages, from 1 in the rest.
	yamlGrammar = regexp.MustCompile(`^did not find expected (key|node content|'-' indicator|',' or|<document start>)`)
)

// decode reads a section as JSON if it is JSON, and as YAML otherwise.
func decode(s section) ([]decoded, error) {
	trimmed := bytes.TrimLeft(s.text, whitespace)
	if trimmed[0] != '{' && trimmed[0] != '[' {
		return decodeYAML(s)
	}
	values, jsonErr := decodeJSON(s)
	if jsonErr == nil {
		return values, nil
	}
	values, err := decodeYAML(s)
	if err != nil && jsonStart.Match(trimmed) {
		return nil, jsonErr
	}
	return values, err
}

func decodeJSON(s section) ([]decoded, error) {
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	decoder.UseNumber()
	var values []decoded
	for rest := s; ; {
		start := len(s.text) - len(bytes.TrimLeft(s.text[decoder.InputOffset():], whitespace))
		if start == len(s.text) {
			return values, nil
		}
		rest = section{text: s.text[start:], first: rest.lineAt(len(rest.text) - len(s.text[start:]))}
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, jsonError(rest)
		}
		own := section{text: s.text[start:decoder.InputOffset()], first: rest.first, content: rest.first}
		values = append(values, decoded{value, positionOf(own)})
	}
}

// jsonError describes the broken JSON value with which s starts. It parses
// again because a Decoder's offsets are unreliable after the first value.
func jsonError(s section) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(s.text, new(json.RawMessage)), &syntax) {
		return &Error{Line: s.first, Err: errors.New("invalid JSON")}
	}
	cause := jsonCharacter.ReplaceAllString(syntax.Error(), "unexpected character ")
	cause, _, _ = strings.Cut(cause, " in literal")
	return &Error{Line: s.lineAt(max(int(syntax.Offset)-1, 0)), Err: errors.New("invalid JSON: " + cause)}
}

// decodeYAML reads to the section's end, where Unmarshal would silently drop
// whatever follows the first complete value.
func decodeYAML(s section) ([]decoded, error) {
	if s.secondKind != 0 && repeatsKind(s.text) {
		return nil, &Error{Line: s.secondKind, Err: errors.New(`kind is given twice; put a "---" line between objects`)}
	}
	decoder := yaml.NewDecoder(bytes.NewReader(s.text))
	var values []decoded
	for {
		var value any
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, yamlError(s, err)
		}
		values = append(values, decoded{value, positionOf(s)})
	}
}

// repeatsKind spots two objects without a marker between them. Repeated keys
// are otherwise allowed, as by kubectl, but here they would lose an object.
func repeatsKind(text []byte) bool {
	var fields yaml.MapSlice
	if yaml.Unmarshal(text, &fields) != nil {
		return false
	}
	count := 0
	for _, field := range fields {
		if field.Key == "kind" {
			count++
		}
	}
	return count > 1
}

// yamlError moves the library's message to its line in the whole text, and
// rewords those messages that quote the input.
func yamlError(s section, err error) error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), s.content
	if match := yamlLine.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		relative, _ := strconv.Atoi(match[1]) // Digits that the library printed from an int.
		if yamlGrammar.MatchString(cause) {
			relative++
		}
		line = min(s.first+relative-1, s.lineAt(len(s.text)-1))
	}
	switch {
	case strings.HasPrefix(cause, "invalid map key"):
		cause = "a key is a mapping or a list, as happens with an unquoted {{ }} that no template replaced"
		line = positionOf(s).lineOfComplexKey()
	case strings.HasPrefix(cause, "unknown anchor"):
		cause = "an alias in this document has no anchor; quote values that start with *"
	case strings.HasPrefix(cause, "anchor "):
		cause = "an anchor in this document contains itself"
	case strings.HasPrefix(cause, "cannot decode"), strings.HasPrefix(cause, "unmarshal errors"):
		cause = "a value in this document does not fit its !! tag"
	default:
		cause += hint(s.text, cause)
	}
	return &Error{Line: line, Err: errors.New("invalid YAML: " + cause)}
}

// hint names the likely reason for a syntax error in pasted text.
func hint(text []byte, cause string) string {
	start := bytes.TrimLeft(text, whitespace)
	switch {
	case bytes.HasPrefix(start, []byte("```")):
		return "; remove the Markdown fence"
	case bytes.HasPrefix(start, []byte("//")):
		return "; // does not start a comment"
	case strings.HasPrefix(cause, "found character that cannot start any token"):
		return "; indent with spaces, and quote values that start with @, ` or %"
	case bytes.ContainsRune(text, '\u00a0'):
		return "; the document holds a non-breaking space, which YAML does not take for a space"
	}
	return ""
}
