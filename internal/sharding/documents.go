package sharding

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// SecretType is that of every root and page. They are in the hub's namespace.
const SecretType corev1.SecretType = "pennant.dev/shard"

// The names of the roots. All but the layout's are followed by the ID of a replica.
const (
	LayoutName     = "pennant-layout"
	JournalPrefix  = "pennant-journal-"
	VerdictsPrefix = "pennant-verdicts-"
	ExportsPrefix  = "pennant-exports-"
)

// JournalFormat reads and writes what a replica tells the leader. Its entries are keyed by SheetKey.
func JournalFormat() paging.Format[JournalHeader, Sheet] {
	return paging.Format[JournalHeader, Sheet]{Name: "shard journal", Version: 1}
}

// JournalHeader says what the sheets may be believed about.
type JournalHeader struct {
	// Prepared is the ID of the next plan, once the replica has let go of what it loses by it.
	Prepared string `json:"prepared,omitempty"`
	// Plan is set while the sheets account for every cluster that this plan gives to the replica.
	Plan string `json:"plan,omitempty"`
	// Leader is set while they show all that was done on the word of any earlier leader.
	Leader string `json:"leader,omitempty"`
	// Round is the last of that leader's rounds before which every change of an input has been compiled.
	Round int64 `json:"round,omitempty"`
	// Owners has the version of each owner that every one of its clusters has been compiled with.
	Owners map[string]string `json:"owners,omitempty"`
}

// VerdictsFormat reads and writes what the leader tells one replica. Its entries are keyed by VerdictKey.
func VerdictsFormat() paging.Format[VerdictsHeader, Verdict] {
	return paging.Format[VerdictsHeader, Verdict]{Name: "shard verdicts", Version: 1}
}

// VerdictsHeader names the leader, whose verdicts count only while the layout names it too.
type VerdictsHeader struct {
	Leader string `json:"leader"`
	// Round asks the replica to say when it has compiled all that it knows of now. That needs no common clock.
	Round int64 `json:"round"`
}

// ExportsFormat reads and writes the bundles that a replica's origins have other clusters
// execute. One whose executor is its origin only says that its target is in use.
func ExportsFormat() paging.Format[ExportsHeader, assignment.Bundle] {
	return paging.Format[ExportsHeader, assignment.Bundle]{Name: "shard exports", Version: 1}
}

// ExportsHeader says which origins the entries are all the exports of.
type ExportsHeader struct {
	Plan string `json:"plan"`
	// Compiled is true if each of them has been compiled since the replica took it over.
	Compiled bool `json:"compiled,omitempty"`
	// News counts the changes that the replica has found in each source that it polls. The others then look too.
	News map[string]int64 `json:"news,omitempty"`
}
