package explain

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/pennant-fleet/pennant/internal/suggest"
)

var (
	// valuesReference takes in a function before the path, and the quoted keys after it.
	valuesReference = regexp.MustCompile(`(\b(?:index|get|hasKey)\s+[$.\w]*?)?\.Values((?:\.\w+)*)((?:\s+"[^"]*")*)`)
	// mereTest is an action that, its references apart, only asks whether they are set.
	mereTest      = regexp.MustCompile(`^\{\{-?\s*(?:else\s+)?if\b(?:[\s()$|]|\b(?:and|or|not|eq|ne|empty|true|false)\b|"[^"]*")*-?\}\}$`)
	action        = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	fieldOrString = regexp.MustCompile(`\.(\w+)|"([^"]+)"`)
)

// vocabulary is the keys that a chart may read. Defaults alone do not tell, since charts
// leave keys out of them and copy whole maps, so it also learns from templates and schemas.
// Where it cannot tell, it takes a key for known.
type vocabulary struct {
	root *word
	// mentioned holds the names that templates use anywhere, and declared those of a schema's properties.
	mentioned, declared map[string]bool
}

// word is a known key.
type word struct {
	children map[string]*word
	// read is true if a template names the value or a part of it, and whole if it
	// takes the value as it is, so that any key in it may count.
	read, whole bool
	// open is true if any key beneath it is in order.
	open bool
}

func newVocabulary() *vocabulary {
	return &vocabulary{root: &word{}, mentioned: map[string]bool{}, declared: map[string]bool{}}
}

// at makes a path known.
func (v *vocabulary) at(path []string) *word {
	w := v.root
	for _, key := range path {
		if w.children == nil {
			w.children = map[string]*word{}
		}
		if w.children[key] == nil {
			w.children[key] = &word{}
		}
		w = w.children[key]
	}
	return w
}

func (v *vocabulary) learnValues(path []string, values tree) {
	for leaf := range leaves(values) {
		v.at(slices.Concat(path, leaf))
	}
	v.learnStrings(path, values)
}

// learnStrings reads the templates in values, which a chart may run with tpl.
func (v *vocabulary) learnStrings(path []string, value any) {
	switch typed := value.(type) {
	case string:
		v.learnTemplate(path, typed)
	case []any:
		for _, item := range typed {
			v.learnStrings(path, item)
		}
	case tree:
		for _, item := range typed {
			v.learnStrings(path, item)
		}
	}
}

func (v *vocabulary) learnChart(path []string, c *chartv2.Chart) {
	v.at(append(slices.Clip(path), globalKey)).open = true
	for _, file := range slices.Concat(c.Templates, c.Files) {
		v.learnTemplate(path, string(file.Data))
	}
	var schema any
	if json.Unmarshal(c.Schema, &schema) == nil {
		v.learnSchema(schema)
	}
}

func (v *vocabulary) learnTemplate(path []string, text string) {
	for _, code := range action.FindAllString(text, -1) {
		// What stands in a full path is known at that path alone.
		rest := valuesReference.ReplaceAllString(code, "")
		for _, match := range valuesReference.FindAllStringSubmatch(code, -1) {
			keys := slices.Concat(path, strings.Split(match[2], ".")[1:])
			if match[1] == "" {
				rest += match[3]
			} else {
				for _, quoted := range fieldOrString.FindAllStringSubmatch(match[3], -1) {
					keys = append(keys, quoted[2])
				}
			}
			for n := range keys {
				v.at(keys[:n+1]).read = true
			}
			w := v.at(keys)
			w.whole = w.whole || !mereTest.MatchString(valuesReference.ReplaceAllString(code, ""))
		}
		for _, match := range fieldOrString.FindAllStringSubmatch(rest, -1) {
			for name := range strings.SplitSeq(match[1]+match[2], ".") {
				v.mentioned[name] = true
			}
		}
	}
}

func (v *vocabulary) learnSchema(schema any) {
	switch typed := schema.(type) {
	case []any:
		for _, item := range typed {
			v.learnSchema(item)
		}
	case tree:
		properties, _ := typed["properties"].(tree)
		for name := range properties {
			v.declared[name] = true
		}
		for _, item := range typed {
			v.learnSchema(item)
		}
	}
}

// unknown returns the length of the first part of path that the chart does not know, or 0, and what may be meant.
func (v *vocabulary) unknown(path []string) (depth int, meant string) {
	w, whole := v.root, false
	for n, key := range path {
		whole = whole || w.whole
		switch {
		case w.open || (n > 0 && len(w.children) == 0):
			return 0, ""
		case w.children[key] != nil:
			w = w.children[key]
			continue
		case v.declared[key] || (whole && v.mentioned[key]):
			return 0, ""
		}
		near := suggest.Nearest(key, slices.Sorted(maps.Keys(w.children)))
		split := slices.Concat(path[:n], strings.Split(key, "."))
		switch {
		case len(split) > n+1 && v.knows(split):
			return n + 1, dotted(split) + " as nested keys"
		case whole && !v.readByName(w, near):
			return 0, ""
		case near != "":
			return n + 1, dotted(append(slices.Clip(path[:n]), near))
		}
		return n + 1, v.elsewhere(path, n)
	}
	return 0, ""
}

// readByName tells a map whose fields a template picks from one that it copies, where a like key is no mistake.
func (v *vocabulary) readByName(parent *word, key string) bool {
	return key != "" && (v.mentioned[key] || parent.children[key].read)
}

func (v *vocabulary) knows(path []string) bool { return v.root.has(path) }

func (w *word) has(path []string) bool {
	for _, key := range path {
		if w = w.children[key]; w == nil {
			return false
		}
	}
	return true
}

// elsewhere finds the place of a value that is nested too deep, or not deep enough. path[n] is the unknown key.
func (v *vocabulary) elsewhere(path []string, n int) string {
	if without := slices.Concat(path[:n], path[n+1:]); n+1 < len(path) && v.knows(without) {
		return dotted(without)
	}
	type place struct {
		*word
		path []string
	}
	for queue := []place{{v.at(path[:n]), path[:n]}}; len(queue) > 0; queue = queue[1:] {
		if at := queue[0]; at.has(path[n:]) {
			return dotted(slices.Concat(at.path, path[n:]))
		}
		for _, key := range slices.Sorted(maps.Keys(queue[0].children)) {
			queue = append(queue, place{queue[0].children[key], append(slices.Clip(queue[0].path), key)})
		}
	}
	return ""
}
