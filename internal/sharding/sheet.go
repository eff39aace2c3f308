package sharding

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

const (
	// Groups is the number of sheets over which one owner's records are spread.
	Groups = 16
	// recentRecords is how many kinds of record a sheet recognises at a time. A further one only costs room.
	recentRecords = 16
)

// Sheet holds one owner's records for a group of origins, so that an edit rewrites only that owner's pages.
// Most origins stand alike, and share a record.
type Sheet struct {
	// Owner is empty on the sheets that hold the Facts.
	Owner   assignment.Ref               `json:"owner,omitzero"`
	Group   uint                         `json:"group"`
	Records []Record                     `json:"records"`
	Origins map[assignment.Cluster]Place `json:"origins"`
}

// Place is what one origin has on a Sheet.
type Place struct {
	// Record is an index of the Sheet's.
	Record int    `json:"record,omitempty"`
	Marks  []Mark `json:"marks,omitempty"`
}

// Mark is what differs between origins in a feature of their Row.
type Mark struct {
	Revision string `json:"revision,omitempty"`
	// Applied is in Unix seconds, or zero.
	Applied int64 `json:"applied,omitempty"`
}

// Entry is how one owner stands on one origin, with a Mark for each feature of its Row.
type Entry struct {
	Record
	Marks []Mark
}

// NewSheet keeps one of each kind of record.
func NewSheet(owner assignment.Ref, group int, entries map[assignment.Cluster]Entry) *Sheet {
	s := &Sheet{Owner: owner, Group: uint(group), Origins: make(map[assignment.Cluster]Place, len(entries))}
	var recent []int
	for _, origin := range slices.Sorted(maps.Keys(entries)) {
		e, index := entries[origin], len(s.Records)
		if at := slices.IndexFunc(recent, func(n int) bool { return reflect.DeepEqual(&s.Records[n], &e.Record) }); at >= 0 {
			index = recent[at]
			recent = slices.Delete(recent, at, at+1)
		} else {
			s.Records = append(s.Records, e.Record)
		}
		recent = slices.Insert(recent[:min(len(recent), recentRecords-1)], 0, index)
		s.Origins[origin] = Place{index, e.Marks}
	}
	return s
}

// Of returns an origin's entry, which must not be changed. The Sheet may be nil.
func (s *Sheet) Of(origin assignment.Cluster) (e Entry, found bool) {
	if s == nil {
		return e, false
	}
	place, found := s.Origins[origin]
	if !found || place.Record < 0 || place.Record >= len(s.Records) {
		return e, false
	}
	return Entry{s.Records[place.Record], place.Marks}, true
}

// SheetKey names the sheet of an owner and a group.
func SheetKey(owner assignment.Ref, group int) string {
	return owner.String() + " " + strconv.Itoa(group)
}

// Group returns the group of an origin.
func Group(origin assignment.Cluster) int { return Slot(origin) % Groups }

// Record is how one owner stands on an origin. Wherever it would name that cluster, it is empty.
type Record struct {
	Row *Row `json:"row,omitempty"`
	// Members are in order of target.
	Members []Member `json:"members,omitempty"`
	Facts   *Facts   `json:"facts,omitempty"`
}

// Row is what an owner's status is summed up from. Its features have neither revision nor time.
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
