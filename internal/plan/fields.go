package plan

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/pennant-fleet/pennant/internal/mask"
)

var plainKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// differences lists where two objects differ. There is no context around a
// difference, because clusters that share the one need not share the other.
type differences []Field

func diff(before, after map[string]any) []Field {
	var d differences
	d.mappings("", before, after)
	return d
}

func (d *differences) values(path string, before, after any) {
	switch old := before.(type) {
	case map[string]any:
		if now, isMap := after.(map[string]any); isMap {
			d.mappings(path, old, now)
			return
		}
	case []any:
		if now, isList := after.([]any); isList {
			d.lists(path, old, now)
			return
		}
	case string:
		if now, isText := after.(string); isText && old != now && strings.Contains(old, "\n") && strings.Contains(now, "\n") {
			d.texts(path, old, now)
			return
		}
	}
	if !mask.Equal(before, after) {
		*d = append(*d, Field{Path: path, Before: new(before), After: new(after)})
	}
}

func (d *differences) mappings(path string, before, after map[string]any) {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		old, was := before[key]
		now, is := after[key]
		if text, isText := old.(string); isText && now == text {
			continue
		}
		inner := strings.TrimPrefix(path+"."+key, ".")
		if !plainKey.MatchString(key) {
			inner = path + "[" + strconv.Quote(key) + "]"
		}
		switch {
		case !was:
			*d = append(*d, Field{Path: inner, After: new(now)})
		case !is:
			*d = append(*d, Field{Path: inner, Before: new(old)})
		default:
			d.values(inner, old, now)
		}
	}
}

// lists pairs entries by their names where they have some, so that an insertion does not look like a change of all that follow.
func (d *differences) lists(path string, before, after []any) {
	at := func(list []any, i int) string {
		if name := nameOf(list[i]); plainKey.MatchString(name) {
			return path + "[name=" + name + "]"
		}
		return path + "[" + strconv.Itoa(i) + "]"
	}
	for _, op := range difflib.NewMatcher(tokens(before), tokens(after)).GetOpCodes() {
		if op.I2-op.I1 == op.J2-op.J1 && (op.Tag == 'e' || nameOf(before[op.I1]) == "") {
			for n := range op.I2 - op.I1 {
				d.values(at(after, op.J1+n), before[op.I1+n], after[op.J1+n])
			}
			continue
		}
		for i := op.I1; i < op.I2; i++ {
			*d = append(*d, Field{Path: at(before, i), Before: &before[i]})
		}
		for j := op.J1; j < op.J2; j++ {
			*d = append(*d, Field{Path: at(after, j), After: &after[j]})
		}
	}
}

func nameOf(entry any) string {
	fields, _ := entry.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

func tokens(list []any) []string {
	texts := make([]string, len(list))
	for i, entry := range list {
		if texts[i] = nameOf(entry); texts[i] == "" {
			// JSON types always encode.
			encoded, _ := json.Marshal(entry)
			texts[i] = "=" + string(encoded)
		}
	}
	return texts
}

func (d *differences) texts(path, before, after string) {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	joined := func(lines []string) *any {
		if len(lines) == 0 {
			return nil
		}
		return new(any(strings.Join(lines, "")))
	}
	for _, op := range difflib.NewMatcher(old, now).GetOpCodes() {
		if op.Tag != 'e' {
			*d = append(*d, Field{Path: path, Line: op.J1 + 1, Before: joined(old[op.I1:op.I2]), After: joined(now[op.J1:op.J2])})
		}
	}
}

// onlyUnknown reports whether nothing differs but what is drawn anew, or cannot be told.
func onlyUnknown(fields []Field) bool {
	unknown := func(value *any) bool {
		if value == nil {
			return false
		}
		hidden, _ := (*value).(mask.Hidden)
		return hidden.Reason == mask.Unknown
	}
	return !slices.ContainsFunc(fields, func(f Field) bool { return !unknown(f.Before) || !unknown(f.After) })
}
