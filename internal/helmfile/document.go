package helmfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/manifest"
)

// passage is text that knows where its lines were written, also after rendering.
type passage struct {
	file, text string
	// first is the file's line on which the text starts. lines, if set, gives the file's line for each line.
	first int
	lines []int
}

func (p passage) place(line int) fileset.Place {
	if line = max(line, 1); len(p.lines) > 0 {
		return fileset.Place{File: p.file, Line: p.lines[min(line, len(p.lines))-1]}
	}
	return fileset.Place{File: p.file, Line: p.first + line - 1}
}

// readBytes reads a file, unless it is too large or might never end.
func readBytes(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, faultf(fileset.Place{File: name}, "no such file or folder")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, faultf(fileset.Place{File: name}, "not a regular file")
	case info.Size() > manifest.MaxBytes:
		return nil, faultf(fileset.Place{File: name}, "the file exceeds the size limit of %d MiB", manifest.MaxBytes>>20)
	}
	return os.ReadFile(name)
}

func readPassage(name string) (passage, error) {
	data, err := readBytes(name)
	if err != nil {
		return passage{}, err
	}
	return newPassage(name, data)
}

func newPassage(name string, data []byte) (passage, error) {
	data, err := manifest.ToUTF8(data)
	if bad, ok := errors.AsType[*manifest.Error](err); ok {
		return passage{}, faultf(fileset.Place{File: name, Line: bad.Line}, "%v", bad.Err)
	}
	return passage{file: name, text: strings.ReplaceAll(string(data), "\r\n", "\n"), first: 1}, nil
}

// parts cuts a helmfile where helmfile does, since each part is rendered with the values of those before.
func (p passage) parts() (parts []passage) {
	line := p.first
	for text := range strings.SplitSeq(p.text, "\n---\n") {
		parts = append(parts, passage{file: p.file, text: text, first: line})
		line += strings.Count(text, "\n") + 2
	}
	return parts
}

var (
	yamlLine = regexp.MustCompile(`(?s)line (\d+): ([^\n]*)`)
	// quotedValue is where the YAML library shows content, which may be secret.
	quotedValue = regexp.MustCompile("(?s) `.*`|(?:: map\\[|: \\[\\]).*| into helmfile\\..*")
)

// yamlFault places an error of the YAML library.
func yamlFault(err error, place func(line int) fileset.Place) error {
	line, message := 0, err.Error()
	if _, after, found := strings.Cut(message, "yaml: "); found {
		message = after
	}
	if match := yamlLine.FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1])
		message = match[2]
	}
	return faultf(place(line), "invalid YAML: %s", quotedValue.ReplaceAllString(message, ""))
}

// nodeFiles holds the file of each node. Helmfiles are merged as syntax trees, so that places survive.
type nodeFiles map[*yaml.Node]string

func (f nodeFiles) place(node *yaml.Node) fileset.Place {
	return fileset.Place{File: f[node], Line: node.Line}
}

// parse returns the mappings of a text, without aliases or merge keys.
func (f nodeFiles) parse(p passage) (documents []*yaml.Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(p.text)); ; {
		var document yaml.Node
		var value any
		// Decoding refuses repeated keys, and aliases that loop or multiply.
		if err = decoder.Decode(&document); err == nil {
			err = document.Decode(&value)
		}
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, yamlFault(err, p.place)
		case value == nil:
			continue
		}
		root := f.expand(document.Content[0], p)
		if root.Kind != yaml.MappingNode {
			return nil, faultf(f.place(root), "the document must be a mapping")
		}
		documents = append(documents, root)
	}
}

func (f nodeFiles) expand(node *yaml.Node, p passage) *yaml.Node {
	if node.Alias != nil {
		return f.expand(node.Alias, p)
	}
	plain := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Line: p.place(node.Line).Line}
	f[plain] = p.file
	var merged []*yaml.Node
	for i := 0; i < len(node.Content); i++ {
		if node.Kind != yaml.MappingNode || i%2 == 1 || node.Content[i].Tag != "!!merge" {
			plain.Content = append(plain.Content, f.expand(node.Content[i], p))
			continue
		}
		i++
		if source := f.expand(node.Content[i], p); source.Kind == yaml.SequenceNode {
			merged = append(merged, source.Content...)
		} else {
			merged = append(merged, source)
		}
	}
	for _, source := range merged {
		for key, value := range pairs(source) {
			if child(plain, key.Value) == nil {
				plain.Content = append(plain.Content, key, value)
			}
		}
	}
	return plain
}

// pairs yields the keys and values of a mapping, and nothing for any other node or nil.
func pairs(mapping *yaml.Node) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

func child(mapping *yaml.Node, name string) *yaml.Node {
	for key, value := range pairs(mapping) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

// filter returns a copy of a mapping with the keys that keep accepts.
func (f nodeFiles) filter(mapping *yaml.Node, keep func(key string) bool) *yaml.Node {
	kept := &yaml.Node{Kind: yaml.MappingNode, Line: mapping.Line}
	f[kept] = f[mapping]
	for key, value := range pairs(mapping) {
		if keep(key.Value) {
			kept.Content = append(kept.Content, key, value)
		}
	}
	return kept
}

func isEmpty(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode {
		return len(node.Content) == 0
	}
	return node.Tag == "!!null" || node.Value == "" || node.Tag != "!!str" && (node.Value == "0" || strings.EqualFold(node.Value, "false"))
}

// overlay merges as helmfile does. There, false, 0 and empty text never replace a value.
func (f nodeFiles) overlay(below, above *yaml.Node, appendLists bool) *yaml.Node {
	switch {
	case below == nil || below.Tag == "!!null" && above != nil:
		return above
	case above == nil || isEmpty(above):
		return below
	case below.Kind != above.Kind || above.Kind == yaml.ScalarNode || above.Kind == yaml.SequenceNode && !appendLists:
		return above
	}
	merged := &yaml.Node{Kind: above.Kind, Line: above.Line}
	f[merged] = f[above]
	if above.Kind == yaml.SequenceNode {
		merged.Content = slices.Concat(below.Content, above.Content)
		return merged
	}
	for key, value := range pairs(below) {
		if child(above, key.Value) == nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	for key, value := range pairs(above) {
		under := child(below, key.Value)
		if key.Value == "templates" && under != nil {
			// A template replaces the one of its name whole.
			under = f.filter(under, func(name string) bool { return child(value, name) == nil })
		}
		merged.Content = append(merged.Content, key, f.overlay(under, value, appendLists))
	}
	return merged
}

// decode fills a struct from a node.
func (f nodeFiles) decode(node *yaml.Node, into any) error {
	if err := node.Decode(into); err != nil {
		return yamlFault(err, func(line int) fileset.Place { return fileset.Place{File: f[node], Line: max(line, 1)} })
	}
	return nil
}

// located is a value and its node, which is nil if the value is not given.
type located[T any] struct {
	value T
	node  *yaml.Node
}

// UnmarshalYAML keeps the node.
func (l *located[T]) UnmarshalYAML(node *yaml.Node) error {
	l.node = node
	return node.Decode(&l.value)
}

func isRemote(path string) bool { return strings.Contains(path, "://") || strings.Contains(path, "::") }

func resolve(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// expandPath returns the files that a pattern names. With a handler such as Warn, there may be none.
func (im *importer) expandPath(at fileset.Place, folder, pattern, missingFileHandler string) ([]string, error) {
	switch {
	case isRemote(pattern):
		return nil, faultf(at, "remote files are not fetched; copy this one here, or import the output of 'helmfile build --embed-values'")
	case isUnknown(pattern):
		return nil, faultf(at, "the path %s", dependsOnUnknown)
	case strings.Contains(pattern, "{{"):
		return nil, faultf(at, "the path %s", stillTemplate)
	}
	path := resolve(folder, pattern)
	if _, err := os.Stat(path); err == nil {
		return []string{path}, nil
	}
	files, _ := filepath.Glob(path) // A malformed pattern matches nothing.
	switch {
	case len(files) > 0, missingFileHandler == "Info", missingFileHandler == "Debug":
	case missingFileHandler == "Warn":
		im.note(at, "", "%s does not exist, and is skipped", path)
	default:
		return nil, faultf(at, "%s does not exist", path)
	}
	return files, nil
}
