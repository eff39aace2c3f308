package assignment

import (
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// Observation is what an agent's watches match. Its entries are keyed by MatchKey.
type Observation = paging.Document[ObservationHeader, eventframework.Match]

// ObservationFormat reads and writes observations.
func ObservationFormat() paging.Format[ObservationHeader, eventframework.Match] {
	return paging.Format[ObservationHeader, eventframework.Match]{Name: "observation", Version: 1}
}

// ObservationHeader lists the watches that have been evaluated. That a watch
// has no entries means "no match" only if it is listed here without an error.
type ObservationHeader struct {
	Watches map[string]WatchState `json:"watches,omitempty"`
}

// WatchState says what a watch's entries are the answer to.
type WatchState struct {
	// Spec is the digest of what was evaluated.
	Spec string `json:"spec"`
	// Error, if set, says why the entries are those of an earlier evaluation.
	Error   string `json:"error,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Answer is the verdict, if the watch is a question and there is no error.
	Answer *eventframework.Answer `json:"answer,omitempty"`
}

// QuestionDigest identifies a version of a question.
func QuestionDigest(question eventframework.Question) string { return digest.Of(question) }

// SpecDigest is the Digest of a watch that is no tenant's.
func SpecDigest(spec libv1.EventSourceSpec) string { return Watch{EventSourceSpec: spec}.Digest() }

// MatchKey is the key of a match in an observation. A watch's name holds no space.
func MatchKey(watch string, match *eventframework.Match) string { return watch + " " + match.Key() }

// WatchOf returns the watch that an entry's key belongs to.
func WatchOf(key string) string {
	watch, _, _ := strings.Cut(key, " ")
	return watch
}

// MatchesByWatch groups an observation's entries, each group sorted by key.
func MatchesByWatch(observation *Observation) map[string][]*eventframework.Match {
	var keys []string
	for key := range observation.Entries().All() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	groups := map[string][]*eventframework.Match{}
	for _, key := range keys {
		watch := WatchOf(key)
		groups[watch] = append(groups[watch], observation.Entries().Get(key))
	}
	return groups
}
