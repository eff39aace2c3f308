package fleetview

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Standing is how a cluster stands with a profile or trigger. A greater one deserves attention sooner.
type Standing uint8

const (
	// Absent means that the owner has nothing to do with the cluster.
	Absent Standing = iota
	// Idle means that a trigger watches the cluster, and has no match there.
	Idle
	// Ready means that the hub counts the cluster as healthy on the latest revision.
	Ready
	// Unconfirmed means that no fault is reported, but that the success may be an earlier revision's.
	Unconfirmed
	// Pending means that the latest revision has yet to arrive, or to be reported on.
	Pending
	// Progressing means that the agent is at work.
	Progressing
	// Removing is a withdrawal under way.
	Removing
	// Waiting is for a prerequisite, a check or the end of a pause.
	Waiting
	// Held means that a withdrawal waits for approval.
	Held
	// Unknown means that the cluster is out of touch.
	Unknown
	// Failed covers what is retried and what is stalled.
	Failed
)

func (s Standing) String() string {
	return [...]string{"Absent", "Idle", "Ready", "Unconfirmed", "Pending", "Progressing", "Removing", "Waiting", "Held", "Unknown", "Failed"}[s]
}

// Health sums up a Standing as Ready, Unconfirmed, Progressing, Unknown or Failed.
func (s Standing) Health() Standing {
	switch {
	case s <= Ready:
		return Ready
	case s >= Pending && s <= Held:
		return Progressing
	}
	return s
}

// Grid is every cluster against every profile and trigger.
type Grid struct {
	// Rows has the worst first, and equals by name.
	Rows    []*Row
	Columns []*Column

	rows    map[string]*Row
	columns map[assignment.Ref]*Column
}

// Column is one profile or trigger.
type Column struct {
	Rollout
	// Away is how many of the FailedClusters are only out of touch.
	Away int32

	index int32
	// failing counts the clusters that are known to fail while in touch, and matchedAway those of the MatchedClusters that are Down.
	failing, matchedAway int32
}

// OnlyAway reports whether the clusters that are not ready are all out of touch, which is no fault of the owner.
func (c *Column) OnlyAway() bool {
	return c.Away > 0 && c.Away == c.FailedClusters && c.ReadyClusters+min(c.Away, c.matchedAway) >= c.MatchedClusters
}

// Row is one cluster.
type Row struct {
	*member
	// Health is that of its worst Standing. It also covers what belongs to no column.
	Health Standing
	// Fault says why its agent cannot work at all.
	Fault string

	// cells is sorted by column. Few have a message, and a large fleet has a million.
	cells    []cell
	messages map[int32]string
}

type cell struct {
	column   int32
	standing Standing
}

// Registration returns the SveltosCluster.
func (r *Row) Registration() *libv1.SveltosCluster { return r.registration }

// At returns the row's standing in a column, which may be nil, and what is known of the cause.
func (r *Row) At(column *Column) (Standing, string) {
	if r == nil || column == nil {
		return Absent, ""
	}
	at, found := slices.BinarySearchFunc(r.cells, column.index, func(c cell, index int32) int { return cmp.Compare(c.column, index) })
	if !found {
		return Absent, ""
	}
	return r.cells[at].standing, r.messages[column.index]
}

// Row returns the row of NAMESPACE/NAME, or nil.
func (g *Grid) Row(cluster string) *Row { return g.rows[cluster] }

// Column returns an owner's column, or nil.
func (g *Grid) Column(owner assignment.Ref) *Column { return g.columns[owner] }

// Filter narrows a Grid. The zero value lets all through.
type Filter struct {
	Selector labels.Selector
	// Name is a part of NAMESPACE/NAME.
	Name string
	// Column keeps the clusters that have to do with it, and has them judged by it alone.
	Column *Column
}

// Health returns a row's health as the filter sees it.
func (f Filter) Health(r *Row) Standing {
	if f.Column == nil {
		return r.Health
	}
	standing, _ := r.At(f.Column)
	return standing.Health()
}

// Select returns the rows that pass a filter, the worst first.
func (g *Grid) Select(f Filter) []*Row {
	var rows []*Row
	for _, r := range g.Rows {
		if standing, _ := r.At(f.Column); (f.Column == nil || standing != Absent) &&
			(f.Name == "" || strings.Contains(r.Key(), f.Name)) && (f.Selector == nil || f.Selector.Matches(labels.Set(r.registration.Labels))) {
			rows = append(rows, r)
		}
	}
	if f.Column != nil {
		slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(f.Health(b), f.Health(a)) })
	}
	return rows
}

// ColumnsOf returns the columns that some rows have to do with, by name. Beyond a limit, the healthiest are left out.
func (g *Grid) ColumnsOf(rows []*Row, limit int) (columns []*Column, omitted int) {
	worst := map[*Column]Standing{}
	for _, r := range rows {
		for _, c := range r.cells {
			column := g.Columns[c.column]
			if worst[column] == Absent {
				columns = append(columns, column)
			}
			worst[column] = max(worst[column], c.standing)
		}
	}
	byName := func(a, b *Column) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(columns, func(a, b *Column) int { return cmp.Or(cmp.Compare(worst[b], worst[a]), byName(a, b)) })
	columns = limited(columns, limit)
	slices.SortFunc(columns, byName)
	return columns, len(worst) - len(columns)
}
