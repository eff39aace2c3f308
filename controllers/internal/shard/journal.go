package shard

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"sync"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// Journal stands in for what the leader keeps: to delivery it is the board, the
// gates' Remote and a Survey. It collects what they would be told, for the Replica to store.
type Journal struct {
	// sources returns a digest of what the stages of promotions read for a cluster.
	sources func(assignment.Cluster) string
	catalog *catalog.Catalog
	guard   rollout.Guard
	kept    func(owner *compile.Owner, cluster assignment.Cluster, message string)
	// wake has the Replica take a turn, and touched tells the leader of a change in the catalog.
	wake    func()
	touched func(assignment.Ref)

	mu sync.Mutex
	// groups has each origin's records by owner. Its Facts are under the empty one.
	groups  [sharding.Groups]map[assignment.Cluster]map[assignment.Ref]*record
	dirty   map[sheetID]bool
	settled catalog.Epoch
	petitions
}

type sheetID struct {
	owner assignment.Ref
	group int
}

type record struct {
	row     *sharding.Row
	marks   []sharding.Mark
	facts   *sharding.Facts
	members map[assignment.Cluster]*petition
}

func (j *Journal) records(origin assignment.Cluster) map[assignment.Ref]*record {
	return j.groups[sharding.Group(origin)][origin]
}

// record creates one if need be.
func (j *Journal) record(origin assignment.Cluster, owner assignment.Ref) *record {
	group := &j.groups[sharding.Group(origin)]
	if *group == nil {
		*group = map[assignment.Cluster]map[assignment.Ref]*record{}
	}
	if (*group)[origin] == nil {
		(*group)[origin] = map[assignment.Ref]*record{}
	}
	if (*group)[origin][owner] == nil {
		(*group)[origin][owner] = &record{}
	}
	return (*group)[origin][owner]
}

// changed has a record stored, and drops it if it is empty.
func (j *Journal) changed(origin assignment.Cluster, owner assignment.Ref) {
	records, group := j.records(origin), sharding.Group(origin)
	if r := records[owner]; r != nil && r.row == nil && r.facts == nil && len(r.members) == 0 {
		if delete(records, owner); len(records) == 0 {
			delete(j.groups[group], origin)
		}
	}
	j.dirty[sheetID{owner, group}] = true
	j.wake()
}

// Set implements delivery.Board.
func (j *Journal) Set(origin assignment.Cluster, rows map[assignment.Ref]*rollup.Row) {
	owners, _ := j.catalog.Snapshot()
	j.mu.Lock()
	defer j.mu.Unlock()
	for ref, row := range rows {
		stored, marks := storedRow(origin, row)
		if r := j.record(origin, ref); !reflect.DeepEqual(r.row, stored) || !slices.Equal(r.marks, marks) {
			r.row, r.marks = stored, marks
			j.changed(origin, ref)
		}
	}
	for ref, r := range j.records(origin) {
		if r.row != nil && rows[ref] == nil {
			r.row, r.marks = nil, nil
			j.changed(origin, ref)
		}
		// Nobody removes the members of an owner that is gone.
		for target, p := range r.members {
			if owner := owners.Owner(ref); owner == nil || owner.GetUID() != p.owner.uid {
				j.remove(ref, rollout.ID{Origin: origin, Target: target})
			}
		}
	}
}

// Touch implements delivery.Board.
func (j *Journal) Touch(ref assignment.Ref) {
	j.touched(ref)
	j.wake()
}

// Settle implements delivery.Board.
func (j *Journal) Settle(unseen catalog.Epoch) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.settled != unseen {
		j.settled = unseen
		j.wake()
	}
}

// Kept implements delivery.Board.
func (j *Journal) Kept(owner *compile.Owner, cluster assignment.Cluster, message string) {
	j.kept(owner, cluster, message)
}

// Ask implements survey.Survey.
func (*Journal) Ask(*libv1.SveltosCluster, assignment.Questions) {}

// Hear implements survey.Survey.
func (j *Journal) Hear(heard survey.Facts) {
	var facts *sharding.Facts
	if heard.Cluster != nil {
		facts = &sharding.Facts{
			Cluster: selectable(heard.Cluster), Sources: j.sources(heard.ID),
			Addons: sharding.Finding{State: heard.Addons.State, Message: heard.Addons.Message}, Worst: heard.Addons.Owner,
			Replies: make(map[string]sharding.Reply, len(heard.Replies)),
		}
		for name, reply := range heard.Replies {
			facts.Replies[name] = sharding.Reply{Question: assignment.QuestionDigest(heard.Questions[name]), Answer: reply.Answer, Error: reply.Error}
		}
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	var known *sharding.Facts
	if r := j.records(heard.ID)[assignment.Ref{}]; r != nil {
		known = r.facts
	}
	if !reflect.DeepEqual(known, facts) {
		j.record(heard.ID, assignment.Ref{}).facts = facts
		j.changed(heard.ID, assignment.Ref{})
	}
}

// selectable is a digest of what decides which owners a cluster has.
func selectable(cluster *libv1.SveltosCluster) string {
	return digest.Of(cluster.UID, cluster.Labels, cluster.Status.Ready)
}

func (j *Journal) forget(origin assignment.Cluster) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for ref, r := range j.records(origin) {
		for target := range r.members {
			j.remove(ref, rollout.ID{Origin: origin, Target: target})
		}
		r.row, r.facts = nil, nil
		j.changed(origin, ref)
	}
}

// update makes the sheets anew that have changed, and reports whether any has.
func (j *Journal) update(sheets map[string]*sharding.Sheet) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	for id := range j.dirty {
		sheet, key := j.sheet(id), sharding.SheetKey(id.owner, id.group)
		if delete(sheets, key); len(sheet.Records) > 0 {
			sheets[key] = sheet
		}
	}
	changed := len(j.dirty) > 0
	clear(j.dirty)
	return changed
}

func (j *Journal) sheet(id sheetID) *sharding.Sheet {
	group := j.groups[id.group]
	entries := make(map[assignment.Cluster]sharding.Entry, len(group))
	for origin, records := range group {
		if r := records[id.owner]; r != nil {
			entries[origin] = r.stored()
		}
	}
	keepFirstGoing(entries)
	sheet := sharding.NewSheet(id.owner, id.group, entries)
	for origin, place := range sheet.Origins {
		// Equal rows are then held once.
		group[origin][id.owner].row = sheet.Records[place.Record].Row
	}
	return sheet
}

// keepFirstGoing spares a large withdrawal a copy of every cluster's content. A hold describes only its first member's.
func keepFirstGoing(entries map[assignment.Cluster]sharding.Entry) {
	var first *sharding.Member
	var firstID rollout.ID
	for origin, r := range entries {
		for i := range r.Members {
			m, id := &r.Members[i], r.Members[i].ID(origin)
			switch {
			case m.Change.Going == nil:
				continue
			case first == nil:
			case cmp.Or(cmp.Compare(id.Target, firstID.Target), cmp.Compare(origin, firstID.Origin)) < 0:
				first.Change.Going = nil
			default:
				m.Change.Going = nil
				continue
			}
			first, firstID = m, id
		}
	}
}

func (r *record) stored() sharding.Entry {
	stored := sharding.Entry{Record: sharding.Record{Row: r.row, Facts: r.facts}, Marks: r.marks}
	for _, target := range slices.Sorted(maps.Keys(r.members)) {
		stored.Members = append(stored.Members, r.members[target].Member)
	}
	return stored
}
