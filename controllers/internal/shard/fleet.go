package shard

import (
	"context"
	"iter"
	"maps"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// fleet is the journals as they were when they last accounted for every cluster.
type fleet struct {
	plan     *sharding.Plan
	journals map[string]*paging.Entries[sharding.Sheet]
	// sheets has those of each group and owner, by replica.
	sheets [sharding.Groups]map[assignment.Ref]map[string]*sharding.Sheet

	// missing holds the clusters that were served before the plan with ID awaited, and have yet to appear under it.
	awaited string
	missing map[assignment.Cluster]bool
}

// entry is a record, which is empty if there is none, and the replica that it is from.
type entry struct {
	sharding.Entry
	replica string
}

type change struct {
	owner         assignment.Ref
	origin        assignment.Cluster
	before, after entry
}

// covered guards against a replica whose cache has yet to show a cluster that it has taken over.
func (f *fleet) covered(ctx context.Context, cache client.Reader, plan *sharding.Plan, journals map[string]*journal) bool {
	inService := func(c *libv1.SveltosCluster) bool {
		return c != nil && c.DeletionTimestamp == nil && catalog.Finalized(c)
	}
	if f.awaited != plan.ID {
		f.awaited, f.missing = plan.ID, map[assignment.Cluster]bool{}
		for _, cluster := range registered(ctx, cache) {
			if inService(cluster) {
				f.missing[assignment.ClusterOf(client.ObjectKeyFromObject(cluster))] = true
			}
		}
	}
	maps.DeleteFunc(f.missing, func(id assignment.Cluster, _ bool) bool {
		sheet := journals[plan.Holder(id)].Entries().Get(sharding.SheetKey(assignment.Ref{}, sharding.Group(id)))
		_, reported := sheet.Of(id)
		return reported || !inService(cached(ctx, cache, id))
	})
	return len(f.missing) == 0
}

// update takes the journals of a plan's replicas, and yields each record that differs.
func (f *fleet) update(plan *sharding.Plan, journals map[string]*journal) iter.Seq[change] {
	earlier, changed := f.plan, map[sheetID]map[string]*sharding.Sheet{}
	replanned := earlier == nil || earlier.ID != plan.ID
	entries := map[string]*paging.Entries[sharding.Sheet]{}
	for _, replica := range plan.Replicas {
		entries[replica.ID] = journals[replica.ID].Entries()
	}
	// A sheet that is as it was has the same pointer.
	note := func(these, others map[string]*paging.Entries[sharding.Sheet]) {
		for replica, sheets := range these {
			if !replanned && sheets == others[replica] {
				continue
			}
			for key, sheet := range sheets.All() {
				if replanned || others[replica].Get(key) != sheet {
					changed[sheetID{sheet.Owner, int(sheet.Group % sharding.Groups)}] = nil
				}
			}
		}
	}
	note(entries, f.journals)
	note(f.journals, entries)
	f.plan, f.journals = plan, entries
	for id := range changed {
		changed[id] = f.replace(id)
	}
	return func(yield func(change) bool) {
		for id, before := range changed {
			after := f.sheets[id.group][id.owner]
			for origin := range originsOf(before, after) {
				c := change{id.owner, origin, entryOf(earlier, before, origin), entryOf(plan, after, origin)}
				if !reflect.DeepEqual(c.before, c.after) && !yield(c) {
					return
				}
			}
		}
	}
}

// replace takes an owner's sheets for one group from the journals, and returns the earlier ones.
func (f *fleet) replace(id sheetID) map[string]*sharding.Sheet {
	if f.sheets[id.group] == nil {
		f.sheets[id.group] = map[assignment.Ref]map[string]*sharding.Sheet{}
	}
	group, key, sheets := f.sheets[id.group], sharding.SheetKey(id.owner, id.group), map[string]*sharding.Sheet{}
	for replica, entries := range f.journals {
		if sheet := entries.Get(key); sheet != nil {
			sheets[replica] = sheet
		}
	}
	before := group[id.owner]
	if delete(group, id.owner); len(sheets) > 0 {
		group[id.owner] = sheets
	}
	return before
}

func originsOf(all ...map[string]*sharding.Sheet) map[assignment.Cluster]bool {
	origins := map[assignment.Cluster]bool{}
	for _, sheets := range all {
		for _, sheet := range sheets {
			for origin := range sheet.Origins {
				origins[origin] = true
			}
		}
	}
	return origins
}

// entryOf believes only the replica that holds the origin.
func entryOf(plan *sharding.Plan, sheets map[string]*sharding.Sheet, origin assignment.Cluster) entry {
	holder := plan.Holder(origin)
	if e, found := sheets[holder].Of(origin); found {
		return entry{e, holder}
	}
	return entry{}
}

// rows returns all of an origin's.
func (f *fleet) rows(origin assignment.Cluster) map[assignment.Ref]*rollup.Row {
	rows := map[assignment.Ref]*rollup.Row{}
	for owner, sheets := range f.sheets[sharding.Group(origin)] {
		if e := entryOf(f.plan, sheets, origin); e.Row != nil {
			rows[owner] = boardRow(e.Row, e.Marks)
		}
	}
	return rows
}
