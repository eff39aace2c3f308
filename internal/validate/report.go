package validate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// namedClusters is how many clusters a line of text names.
const namedClusters = 3

// Report is the outcome of a Run. Scripts rely on its JSON, so fields are only ever added.
type Report struct {
	Objects  int `json:"objects"`
	Clusters int `json:"clusters"`
	// Errors would be refused by the API server, or fail on the hub. Warnings are probably mistakes.
	Errors   []Finding `json:"errors"`
	Warnings []Finding `json:"warnings"`
	// Unchecked is what the files do not hold, and a hub may well have.
	Unchecked []Finding         `json:"unchecked"`
	Skipped   []fileset.Skipped `json:"skipped,omitempty"`
}

// Finding is a problem, with the clusters that have it unless it is the object's as such.
type Finding struct {
	fileset.Problem
	// Clusters is sorted. The message is that of the first.
	Clusters []assignment.Cluster `json:"clusters,omitempty"`
}

func (f Finding) String() string {
	var named []string
	for _, id := range f.Clusters[:min(len(f.Clusters), namedClusters)] {
		named = append(named, string(id))
	}
	if len(named) == 0 {
		return f.Problem.String()
	}
	return fmt.Sprintf("%s (on %s)", f.Problem, wording.Some(named, len(f.Clusters)))
}

type severity int

const (
	asError severity = iota
	asWarning
	asUnchecked
	severities
)

// findings folds problems that differ only in their cluster.
type findings struct {
	lists [severities][]*Finding
	known map[findingKey]*Finding
	// taken holds the lines that have a finding for no cluster in particular.
	taken map[findingKey]bool
}

type findingKey struct {
	severity
	fileset.Problem
}

func lineKey(s severity, place fileset.Place) findingKey {
	return findingKey{s, fileset.Problem{Place: fileset.Place{File: place.File, Line: place.Line}}}
}

func (f *findings) addProblems(problems fileset.Problems) {
	for _, problem := range problems {
		if problem.Warning {
			f.add(asWarning, problem, "")
		} else {
			f.add(asError, problem, "")
		}
	}
}

func (f *findings) add(s severity, problem fileset.Problem, cluster assignment.Cluster) {
	if f.known == nil {
		f.known, f.taken = map[findingKey]*Finding{}, map[findingKey]bool{}
	}
	key := findingKey{s, problem}
	if cluster == "" {
		f.taken[lineKey(s, problem.Place)] = true
	} else if f.known[key] == nil {
		key.Message = withoutWord(withoutWord(key.Message, string(cluster)), cluster.Key().Name)
	}
	found := f.known[key]
	if found == nil {
		found = &Finding{Problem: problem}
		f.known[key], f.known[findingKey{s, problem}], f.lists[s] = found, found, append(f.lists[s], found)
	}
	if cluster != "" {
		found.Clusters = append(found.Clusters, cluster)
	}
}

// withoutWord takes word out of text wherever it is not part of a longer one.
func withoutWord(text, word string) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	parts := strings.Split(text, word)
	var result strings.Builder
	for i, part := range parts {
		if i > 0 && (strings.TrimRightFunc(parts[i-1], inWord) != parts[i-1] || strings.IndexFunc(part, inWord) == 0) {
			result.WriteString(word)
		}
		result.WriteString(part)
	}
	return result.String()
}

func (f *findings) report(objects, clusters int) *Report {
	var lists [severities][]Finding
	for s, list := range f.lists {
		lists[s] = make([]Finding, len(list))
		for i, found := range list {
			slices.Sort(found.Clusters)
			lists[s][i] = Finding{found.Problem, slices.Compact(found.Clusters)}
		}
		slices.SortStableFunc(lists[s], func(a, b Finding) int { return a.Compare(b.Place) })
	}
	return &Report{Objects: objects, Clusters: clusters, Errors: lists[asError], Warnings: lists[asWarning], Unchecked: lists[asUnchecked]}
}
