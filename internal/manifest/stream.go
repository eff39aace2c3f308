package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// section is a stretch of the text between document markers.
type section struct {
	text []byte
	// first is the line on which text starts; content is the first line that is
	// more than a comment, or 0 if there is none.
	first, content int
	// secondKind is the line of the second unindented "kind:", or 0.
	secondKind int
}

// lineAt returns the line, within the whole text, of an offset in the section.
func (s section) lineAt(offset int) int {
	return s.first + bytes.Count(s.text[:offset], []byte{'\n'})
}

// eachValue calls visit for each document of text that is not null, converted
// to JSON types.
func eachValue(text []byte, visit func(value any, at position) error) error {
	text, err := ToUTF8(text)
	if err != nil {
		return err
	}
	convert := converter{budget: MaxBytes}
	for _, s := range split(text) {
		if err := s.eachValue(&convert, visit); err != nil {
			return err
		}
	}
	return nil
}

func (s section) eachValue(convert *converter, visit func(value any, at position) error) error {
	values, err := decode(s)
	if err != nil {
		return err
	}
	for _, v := range values {
		if v.value == nil {
			continue
		}
		value, err := convert.value(v.value, 0)
		if err != nil {
			return v.at.fault(err)
		}
		if err := visit(value, v.at); err != nil {
			return err
		}
	}
	return nil
}

// ToUTF8 decodes a text by its byte-order mark. One that is too large, or is not text, gives an *Error.
func ToUTF8(text []byte) ([]byte, error) {
	if len(text) > MaxBytes {
		return nil, &Error{Line: 1, Err: fmt.Errorf("the text exceeds the size limit of %d MiB", MaxBytes>>20)}
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, &Error{Line: 1, Err: err}
	}
	line := 0
	for content := range bytes.Lines(text) {
		line++
		if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
			return nil, &Error{Line: line, Err: errors.New("this is not UTF-8 text; save the file as UTF-8")}
		}
	}
	return text, nil
}

// split cuts text at document markers and drops the sections without content.
// YAML reserves an unindented marker even inside block and quoted text, so no
// parsing is needed to find them.
func split(text []byte) []section {
	var (
		sections           []section
		current            = section{first: 1}
		start, end, number int
		directive, hasKind bool
	)
	cut := func(upTo, nextStart, nextLine int) {
		if current.content != 0 {
			current.text = text[start:upTo]
			sections = append(sections, current)
		}
		current, start, hasKind = section{first: nextLine}, nextStart, false
	}
	for line := range bytes.Lines(text) {
		number++
		offset := end
		end += len(line)
		switch {
		case isMarker(line, "---") && directive:
			// A directive such as %YAML is valid only together with its marker.
			directive, line = false, line[3:]
		case (isMarker(line, "---") || isMarker(line, "...")) && isBlank(line[3:]):
			cut(offset, end, number+1)
			continue
		case isMarker(line, "---"):
			cut(offset, offset, number)
		case line[0] == '%' && current.content == 0:
			directive = true
			continue
		case bytes.HasPrefix(line, []byte("kind:")):
			if hasKind && current.secondKind == 0 {
				current.secondKind = number
			}
			hasKind = true
		}
		if current.content == 0 && !isBlank(line) {
			current.content, directive = number, false
		}
	}
	cut(end, end, 0)
	return sections
}

func isMarker(line []byte, marker string) bool {
	rest, found := bytes.CutPrefix(line, []byte(marker))
	return found && (len(rest) == 0 || bytes.IndexByte([]byte(whitespace), rest[0]) >= 0)
}

const whitespace = " \t\r\n"

// isBlank reports whether line holds at most a comment. A carriage return ends
// a comment too, and what follows one is left to the YAML parser.
func isBlank(line []byte) bool {
	line = bytes.Trim(line, whitespace)
	return len(line) == 0 || line[0] == '#' && bytes.IndexByte(line, '\r') < 0
}
