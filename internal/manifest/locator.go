package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

// Locator finds the fields of one object in its text. A field is written as
// spec.items[0].name, and a key of a mapping also as data[a.yaml].
type Locator struct{ at position }

// Find returns the line of a field. If the object lacks it, the line is that of the nearest field around it.
func (l Locator) Find(field string) (line int, found bool) {
	key, _, found := l.lookup(field)
	if key == nil {
		return l.at.line(), false
	}
	return l.lineOf(key), found
}

// FindWithin turns a line and column within a field's text into those of the
// whole text. A column of 0 is unknown. Folded or escaped text gives its start.
func (l Locator) FindWithin(field string, line, column int) (textLine, textColumn int) {
	_, value, found := l.lookup(field)
	if !found || value.Kind != yaml.ScalarNode || line < 1 {
		textLine, _ = l.Find(field)
		return textLine, 0
	}
	sectionLine, offset, exact := scalarLine(strings.Split(string(l.at.section.text), "\n"), value, line)
	textLine = l.at.section.first + sectionLine - 1
	switch {
	case column == 0:
		return textLine, 0
	case exact:
		return textLine, offset + column
	}
	return textLine, value.Column
}

// Repeat is a key that a mapping holds more than once.
type Repeat struct {
	Field       string
	Line, First int
}

// Repeats returns the keys that hide an earlier one.
func (l Locator) Repeats() []Repeat {
	var repeats []Repeat
	var walk func(node *yaml.Node, path string)
	walk = func(node *yaml.Node, path string) {
		for i := 0; node.Kind == yaml.SequenceNode && i < len(node.Content); i++ {
			walk(node.Content[i], fmt.Sprintf("%s[%d]", path, i))
		}
		seen := map[string]*yaml.Node{}
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			key := node.Content[i]
			field := strings.TrimPrefix(path+"."+key.Value, ".")
			if first := seen[key.Value]; first != nil && key.Value != mergeKey {
				repeats = append(repeats, Repeat{Field: field, Line: l.lineOf(key), First: l.lineOf(first)})
			}
			seen[key.Value] = key
			walk(node.Content[i+1], field)
		}
	}
	if root := l.at.node(); root != nil {
		walk(root, "")
	}
	return repeats
}

func (l Locator) lineOf(node *yaml.Node) int { return l.at.section.first + node.Line - 1 }

// lookup follows field as far as it exists. For an item of a list, key is the item.
func (l Locator) lookup(field string) (key, value *yaml.Node, found bool) {
	value = l.at.node()
	for rest := field; value != nil; {
		if rest = strings.TrimPrefix(rest, "."); rest == "" {
			return key, value, key != nil
		}
		nextKey, next, length := step(value, rest)
		if next == nil {
			break
		}
		key, value, rest = nextKey, resolve(next), rest[length:]
	}
	return key, value, false
}

const mergeKey = "<<"

func resolve(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// step returns the child with which path starts, and how much of path names it.
func step(node *yaml.Node, path string) (key, value *yaml.Node, length int) {
	if node = resolve(node); node.Kind == yaml.SequenceNode {
		digits, _, closed := strings.Cut(path[1:], "]")
		if index, err := strconv.Atoi(digits); closed && err == nil && index >= 0 && index < len(node.Content) {
			return node.Content[index], node.Content[index], len(digits) + len("[]")
		}
		return nil, nil, 0
	}
	// Keys may hold dots, so the longest that fits wins. Of equals the last wins, as in the object.
	for _, pair := range pairs(node, map[*yaml.Node]bool{}) {
		if n := keyLength(path, pair[0].Value); n > 0 && n >= length {
			key, value, length = pair[0], pair[1], n
		}
	}
	return key, value, length
}

// pairs returns a mapping's keys and values, with those that it merges.
func pairs(node *yaml.Node, seen map[*yaml.Node]bool) (all [][2]*yaml.Node) {
	if node = resolve(node); seen[node] {
		return nil
	}
	seen[node] = true
	for i := len(node.Content) - 1; node.Kind == yaml.SequenceNode && i >= 0; i-- {
		all = append(all, pairs(node.Content[i], seen)...)
	}
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == mergeKey {
			all = append(all, pairs(node.Content[i+1], seen)...)
		} else {
			all = append(all, [2]*yaml.Node{node.Content[i], node.Content[i+1]})
		}
	}
	return all
}

func keyLength(path, key string) int {
	if strings.HasPrefix(path, "["+key+"]") {
		return len(key) + len("[]")
	}
	if rest, found := strings.CutPrefix(path, key); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
		return len(key)
	}
	return 0
}

// scalarLine finds a line of a scalar among lines, and counts the characters
// before it. Folded or escaped text is not found: then it gives the scalar's start.
func scalarLine(lines []string, scalar *yaml.Node, line int) (number, offset int, exact bool) {
	own := strings.Split(strings.TrimSuffix(scalar.Value, "\n"), "\n")
	// A parser reports an unexpected end just after the last line.
	line = min(line, len(own))
	number, skip := scalar.Line, scalar.Column-1
	if scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		number, skip = scalar.Line+line, 0
	} else if line > 1 {
		return scalar.Line, 0, false
	}
	if number > len(lines) {
		return scalar.Line, 0, false
	}
	characters := []rune(lines[number-1])
	before, _, found := strings.Cut(string(characters[min(skip, len(characters)):]), own[line-1])
	if !found {
		return scalar.Line, 0, false
	}
	return number, skip + utf8.RuneCountInString(before), true
}
