package sharding

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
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

// Groups is the number of sheets over which one owner's records are spread.
const Groups = 16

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

// Sheet holds one owner's records for a group of origins, so that an edit rewrites only that owner's pages.
type Sheet struct {
	// Owner is empty on the sheets that hold the Facts.
	Owner   assignment.Ref                 `json:"owner,omitzero"`
	Group   uint                           `json:"group"`
	Records map[assignment.Cluster]*Record `json:"records"`
}

// SheetKey names the sheet of an owner and a group.
func SheetKey(owner assignment.Ref, group int) string {
	return owner.String() + " " + strconv.Itoa(group)
}

// Group returns the group of an origin.
func Group(origin assignment.Cluster) int { return Slot(origin) % Groups }

// Record is how one owner stands on one origin.
type Record struct {
	Row *Row `json:"row,omitempty"`
	// Members are in order of target.
	Members []Member `json:"members,omitempty"`
	Facts   *Facts   `json:"facts,omitempty"`
}

// Row is what an owner's status is summed up from.
type Row struct {
	Selected     bool                      `json:"selected,omitempty"`
	Bundles      int                       `json:"bundles,omitempty"`
	State        pennantv1.State           `json:"state"`
	Message      string                    `json:"message,omitempty"`
	Cluster      assignment.Cluster        `json:"cluster,omitempty"`
	Warnings     []string                  `json:"warnings,omitempty"`
	Undelivered  string                    `json:"undelivered,omitempty"`
	Paused       bool                      `json:"paused,omitempty"`
	Features     []pennantv1.FeatureReport `json:"features,omitempty"`
	Dependencies string                    `json:"dependencies,omitempty"`
	Observation  Finding                   `json:"observation,omitzero"`
	Targets      []assignment.Cluster      `json:"targets,omitempty"`
}

// Finding is a state and its cause.
type Finding struct {
	State   pennantv1.State `json:"state"`
	Message string          `json:"message,omitempty"`
}

// Facts is what health checks, classifiers and promotions need to know of a cluster.
type Facts struct {
	// Cluster is a digest of the registration that the rest is true of.
	Cluster string `json:"cluster"`
	// Addons is the worst state among its owners, and Worst the owner that is in it.
	Addons  Finding          `json:"addons"`
	Worst   assignment.Ref   `json:"worst,omitzero"`
	Replies map[string]Reply `json:"replies,omitempty"`
	// Sources is equal for clusters on which the stages of promotions read the same sources.
	Sources string `json:"sources,omitempty"`
}

// Reply is an agent's reply to the question with that digest.
type Reply struct {
	Question string                 `json:"question"`
	Answer   *eventframework.Answer `json:"answer,omitempty"`
	Error    string                 `json:"error,omitempty"`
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
