package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// What stands in a group's texts for each cluster's own name and namespace.
const (
	nameMark      = "<cluster>"
	namespaceMark = "<namespace>"
)

// form is one way to write a change.
type form struct {
	change *Change
	text   string
	sum    [sha256.Size]byte
}

func newForm(change *Change) *form {
	// JSON types always encode.
	text, _ := json.Marshal(change)
	return &form{change: change, text: string(text), sum: sha256.Sum256(text)}
}

// occurrence is a change in one cluster: as it is, without the cluster's name, and without its namespace too.
// A name can also be in a text by accident, so the form that most clusters share is the one to show.
type occurrence struct {
	cluster assignment.Cluster
	forms   [3]*form
}

func newOccurrence(cluster assignment.Cluster, literal *form) occurrence {
	key := cluster.Key()
	named := literal.replacing(key.Name, nameMark)
	return occurrence{cluster, [3]*form{literal, named, named.replacing(key.Namespace, namespaceMark)}}
}

func (f *form) replacing(word, mark string) *form {
	if !strings.Contains(f.text, word) {
		return f
	}
	c := *f.change
	text := func(s string) string { return replaceWord(s, word, mark) }
	c.Namespace, c.Name, c.Release, c.Note, c.Object = text(c.Namespace), text(c.Name), text(c.Release), text(c.Note), replaceIn(c.Object, text)
	c.Fields = slices.Clone(c.Fields)
	for i := range c.Fields {
		field := &c.Fields[i]
		field.Path = text(field.Path)
		for _, value := range []**any{&field.Before, &field.After} {
			if *value != nil {
				*value = new(replaceIn(**value, text))
			}
		}
	}
	return newForm(&c)
}

func replaceIn(value any, replace func(string) string) any {
	switch typed := value.(type) {
	case string:
		return replace(typed)
	case []any:
		changed := make([]any, len(typed))
		for i := range typed {
			changed[i] = replaceIn(typed[i], replace)
		}
		return changed
	case map[string]any:
		changed := make(map[string]any, len(typed))
		for key, inner := range typed {
			changed[replace(key)] = replaceIn(inner, replace)
		}
		return changed
	}
	return value
}

// replaceWord leaves a word alone where it is part of a longer one, as edge-1 is of edge-10, or of a mark.
func replaceWord(text, word, mark string) string {
	joins := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		c := text[at]
		return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
	}
	var out strings.Builder
	done := 0
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		at += from
		if from = at + 1; !joins(at-1) && !joins(at+len(word)) && !strings.HasPrefix(text[max(at-1, 0):], nameMark) {
			out.WriteString(text[done:at] + mark)
			from, done = at+len(word), at+len(word)
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// shared is a form and the clusters that have it, in order.
type shared struct {
	*form
	clusters []assignment.Cluster
}

// share gives each occurrence its most common form.
func share(occurrences []occurrence) []*shared {
	counts := map[[sha256.Size]byte]int{}
	for _, o := range occurrences {
		for i, f := range o.forms {
			if i == 0 || f.sum != o.forms[i-1].sum {
				counts[f.sum]++
			}
		}
	}
	var all []*shared
	bySum := map[[sha256.Size]byte]*shared{}
	for _, o := range occurrences {
		best := slices.MaxFunc(o.forms[:], func(a, b *form) int { return counts[a.sum] - counts[b.sum] })
		if bySum[best.sum] == nil {
			bySum[best.sum] = &shared{form: best}
			all = append(all, bySum[best.sum])
		}
		bySum[best.sum].clusters = append(bySum[best.sum].clusters, o.cluster)
	}
	for _, s := range all {
		slices.Sort(s.clusters)
		s.clusters = slices.Compact(s.clusters)
	}
	return all
}

func groupChanges(occurrences []occurrence) []Group {
	groups, places := []Group{}, map[string]int{}
	for _, s := range share(occurrences) {
		var key strings.Builder
		for _, id := range s.clusters {
			key.WriteString(string(id) + " ")
		}
		at, known := places[key.String()]
		if !known {
			at, groups = len(groups), append(groups, Group{Clusters: s.clusters})
			places[key.String()] = at
		}
		groups[at].Changes = append(groups[at].Changes, *s.change)
	}
	removesFirst := func(c Change) int {
		if c.Action == Remove {
			return 0
		}
		return 1
	}
	for _, g := range groups {
		slices.SortStableFunc(g.Changes, func(a, b Change) int { return removesFirst(a) - removesFirst(b) })
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(removesFirst(a.Changes[0])-removesFirst(b.Changes[0]), len(b.Clusters)-len(a.Clusters), slices.Compare(a.Clusters, b.Clusters))
	})
	return groups
}
