package manifest

import (
	"strconv"
	"strings"
)

const (
	// Both are well within what the YAML library accepts.
	maxSimpleDepth = 64
	maxSimpleKey   = 512
)

// simpleReader reads the YAML in which most manifests are written, several times
// faster than the library: printable ASCII, block mappings and lists, literal
// text, and scalars and flow collections that fit on a line. It gives up on all
// else and on every fault, so the library alone decides what those mean.
type simpleReader struct {
	// line is the current line from its column indent on, which is -1 at the end.
	line   string
	indent int
	unread string
}

// decodeSimple returns what the library would, in JSON types, or false.
func decodeSimple(text []byte) (any, bool) {
	for _, c := range text {
		if (c < ' ' && c != '\n') || c > '~' {
			return nil, false
		}
	}
	r := simpleReader{unread: string(text)}
	if r.advance(); r.indent < 0 {
		return nil, false
	}
	value, ok := r.collection(0)
	return value, ok && r.indent < 0
}

// advance goes to the next line that holds more than a comment.
func (r *simpleReader) advance() {
	for r.unread != "" {
		var whole string
		whole, r.unread, _ = strings.Cut(r.unread, "\n")
		if r.line = skipSpaces(whole); r.line != "" && r.line[0] != '#' {
			r.indent = len(whole) - len(r.line)
			return
		}
	}
	r.line, r.indent = "", -1
}

func (r *simpleReader) atEntry() bool { return r.line == "-" || strings.HasPrefix(r.line, "- ") }

func (r *simpleReader) collection(depth int) (any, bool) {
	switch {
	case depth > maxSimpleDepth:
		return nil, false
	case r.atEntry():
		return r.list(depth)
	}
	return r.mapping(depth)
}

func (r *simpleReader) mapping(depth int) (any, bool) {
	mapping, indent := map[string]any{}, r.indent
	for r.indent == indent {
		key, rest, ok := cutKey(r.line)
		if _, repeated := mapping[key]; !ok || repeated {
			return nil, false
		}
		if mapping[key], ok = r.value(rest, true, depth); !ok {
			return nil, false
		}
	}
	return mapping, r.indent < indent
}

func (r *simpleReader) list(depth int) (any, bool) {
	var list []any
	indent := r.indent
	for r.indent == indent && r.atEntry() {
		var entry any
		rest := skipSpaces(r.line[1:])
		_, _, ok := cutKey(rest)
		if ok {
			r.line, r.indent = rest, indent+len(r.line)-len(rest)
			entry, ok = r.collection(depth + 1)
		} else {
			entry, ok = r.value(rest, false, depth)
		}
		if !ok {
			return nil, false
		}
		list = append(list, entry)
	}
	return list, r.indent <= indent
}

// value reads what follows a key or a dash, of which rest is on the current line.
func (r *simpleReader) value(rest string, afterKey bool, depth int) (any, bool) {
	indent := r.indent
	switch {
	case rest == "|" || rest == "|-":
		return r.literal(rest == "|")
	case rest == "" || rest[0] == '#':
		if r.advance(); r.indent > indent || (afterKey && r.indent == indent && r.atEntry()) {
			return r.collection(depth + 1)
		}
		return nil, true
	}
	value, rest, ok := cutInline(rest, false, depth)
	r.advance()
	after := skipSpaces(rest)
	return value, ok && (after == "" || (after[0] == '#' && after != rest))
}

func (r *simpleReader) literal(keepBreak bool) (any, bool) {
	margin := len(r.unread) - len(skipSpaces(r.unread))
	if margin <= r.indent {
		return nil, false
	}
	var text strings.Builder
	for r.unread != "" {
		whole, unread, ended := strings.Cut(r.unread, "\n")
		if whole != "" {
			content := skipSpaces(whole)
			if content == "" || !ended {
				return nil, false
			}
			if len(whole)-len(content) < margin {
				break
			}
			text.WriteString(whole[margin:])
		}
		text.WriteByte('\n')
		r.unread = unread
	}
	r.advance()
	end := len(strings.TrimRight(text.String(), "\n"))
	if keepBreak {
		end++
	}
	return text.String()[:end], true
}

func skipSpaces(text string) string { return strings.TrimLeft(text, " ") }

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// cutKey takes a key that can only be text, its colon, and the spaces after that.
func cutKey(text string) (key, rest string, ok bool) {
	end := strings.IndexByte(text, ':')
	if end < 1 || end > maxSimpleKey || !isLetter(text[0]) {
		return "", "", false
	}
	key, rest = text[:end], text[end+1:]
	for _, c := range []byte(key) {
		if !isLetter(c) && !isDigit(c) && c != '-' && c != '.' && c != '/' && c != '_' {
			return "", "", false
		}
	}
	return key, skipSpaces(rest), (rest == "" || rest[0] == ' ') && !isReserved(key)
}

// isReserved reports whether a word may be a boolean or null to YAML 1.1.
func isReserved(word string) bool {
	if len(word) > len("false") {
		return false
	}
	switch strings.ToLower(word) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// cutInline takes a value that ends on its line.
func cutInline(text string, inFlow bool, depth int) (value any, rest string, ok bool) {
	if text == "" || depth > maxSimpleDepth {
		return nil, "", false
	}
	switch text[0] {
	case '"', '\'':
		quoted, rest, closed := strings.Cut(text[1:], text[:1])
		return quoted, rest, closed && (text[0] == '\'' || !strings.Contains(quoted, `\`))
	case '[':
		return cutFlowList(skipSpaces(text[1:]), depth)
	case '{':
		return cutFlowMapping(skipSpaces(text[1:]), depth)
	}
	plain, _, _ := strings.Cut(text, " #")
	if inFlow {
		// The caller gives up unless this is a comma or its own bracket.
		plain = plain[:max(strings.IndexAny(plain, ",[]{}?:#"), 0)]
	}
	plain = strings.TrimRight(plain, " ")
	value, ok = plainValue(plain)
	return value, text[len(plain):], ok
}

func cutFlowList(text string, depth int) (value any, rest string, ok bool) {
	list := []any{}
	for !strings.HasPrefix(text, "]") {
		if value, text, ok = cutFlowEntry(text, ']', depth); !ok {
			return nil, "", false
		}
		list = append(list, value)
	}
	return list, text[1:], true
}

func cutFlowMapping(text string, depth int) (value any, rest string, ok bool) {
	mapping := map[string]any{}
	for !strings.HasPrefix(text, "}") {
		key, rest, ok := cutKey(text)
		if _, repeated := mapping[key]; !ok || repeated {
			return nil, "", false
		}
		if mapping[key], text, ok = cutFlowEntry(rest, '}', depth); !ok {
			return nil, "", false
		}
	}
	return mapping, text[1:], true
}

// cutFlowEntry takes a value and its comma, which the last one need not have.
func cutFlowEntry(text string, closing byte, depth int) (value any, rest string, ok bool) {
	value, rest, ok = cutInline(text, true, depth+1)
	if rest = skipSpaces(rest); !ok || rest == "" {
		return nil, "", false
	}
	if rest[0] == ',' {
		return value, skipSpaces(rest[1:]), true
	}
	return value, rest, rest[0] == closing
}

// plainValue resolves an unquoted scalar whose type is beyond doubt.
func plainValue(plain string) (any, bool) {
	switch {
	case plain == "" || strings.HasSuffix(plain, ":") || strings.Contains(plain, ": "):
		return nil, false
	case plain == "true" || plain == "false":
		return plain == "true", true
	case plain == "null":
		return nil, true
	case !isDigit(plain[0]):
		return plain, (isLetter(plain[0]) && !isReserved(plain)) || plain[0] == '/' || strings.HasPrefix(plain, "--")
	case strings.IndexByte("hikmsGM", plain[len(plain)-1]) >= 0:
		// No number or time ends as a quantity or a duration does.
		return plain, true
	case strings.Count(plain, ".") > 1:
		return plain, true
	}
	// A leading zero would make it octal.
	number, err := strconv.ParseInt(plain, 10, 64)
	return number, err == nil && (plain[0] != '0' || plain == "0")
}
