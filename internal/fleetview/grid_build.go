package fleetview

import (
	"cmp"
	"slices"
	"unique"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
)

// gridBuilder joins what agents report with what the hub says of each owner.
type gridBuilder struct {
	*Grid
	reports *table
	// verdicts and scratch are indexed by column. touched lists the parts of scratch that are in use.
	verdicts []*verdict
	scratch  []evidence
	touched  []int32
	byHandle map[ownerHandle]int32
	// candidates holds the columns that can select a cluster of a namespace. Those under "" can select any.
	candidates map[string][]int32
	// results holds the bundles that thin kept, under each cluster that they concern.
	results map[*Row][]result
	// blind is true if bundles that run in other clusters may be missing from the reports.
	blind bool
}

type result struct {
	column int32
	evidence
}

func newGrid(v *View, catalog *compile.Catalog) *Grid {
	b := &gridBuilder{
		Grid:    &Grid{rows: map[string]*Row{}, columns: map[assignment.Ref]*Column{}},
		reports: v.table(pennantv1.AgentReportKind), blind: v.scope.Namespace != "",
		byHandle: map[ownerHandle]int32{}, candidates: map[string][]int32{}, results: map[*Row][]result{},
	}
	b.addOwners(v.rollouts(), catalog)
	members := v.members()
	for i := range members {
		m := &members[i]
		r := &Row{member: m}
		if stalled := meta.FindStatusCondition(m.report.Conditions, pennantv1.StalledCondition); stalled != nil {
			r.Fault = "its agent cannot work: " + stalled.Message
		}
		b.Rows, b.rows[m.Key()], b.blind = append(b.Rows, r), r, b.blind || len(m.report.Pages) > 0
	}
	for _, r := range b.Rows {
		b.addResults(r)
	}
	for _, r := range b.Rows {
		b.fill(r)
	}
	accounted := make([]bool, len(b.verdicts))
	for i, v := range b.verdicts {
		accounted[i] = v.accounted()
		c := b.Columns[i]
		c.Away = max(0, min(c.Away, c.FailedClusters-c.failing))
	}
	for _, r := range b.Rows {
		r.conclude(accounted)
	}
	slices.SortStableFunc(b.Rows, func(x, y *Row) int { return cmp.Compare(y.Health, x.Health) })
	return b.Grid
}

func (b *gridBuilder) addOwners(rollouts []Rollout, catalog *compile.Catalog) {
	for i := range rollouts {
		summary := &rollouts[i]
		index := b.addColumn(&Column{Rollout: *summary}, newVerdict(catalog.Owner(summary.Ref()), summary))
		b.candidates[summary.Namespace] = append(b.candidates[summary.Namespace], index)
	}
	for _, owner := range catalog.Owners() {
		for _, ref := range owner.Prerequisites() {
			if column := b.columns[ref]; column != nil {
				b.verdicts[column.index].needed = true
			}
		}
	}
}

func (b *gridBuilder) addColumn(column *Column, v *verdict) int32 {
	column.index = int32(len(b.Columns))
	b.Columns, b.verdicts, b.scratch = append(b.Columns, column), append(b.verdicts, v), append(b.scratch, evidence{})
	b.columns[column.Ref()], b.byHandle[unique.Make(column.Ref())] = column, column.index
	return column.index
}

// columnOf adds a column for an owner that only a report names.
func (b *gridBuilder) columnOf(owner ownerHandle) int32 {
	if index, known := b.byHandle[owner]; known {
		return index
	}
	ref := owner.Value()
	return b.addColumn(&Column{Rollout: Rollout{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Ready: metav1.ConditionUnknown}}, &verdict{})
}

// hasColumn leaves out RoleRequests, whose status confirms nothing.
func hasColumn(owner assignment.Ref) bool {
	return owner.Name != "" && owner.Kind != libv1.RoleRequestKind
}

func (b *gridBuilder) addResults(executor *Row) {
	for i := range executor.report.Bundles {
		report := &executor.report.Bundles[i]
		key := ParseKey(report.Key)
		if !hasColumn(key.Owner) || report.State == pennantv1.StateRemoved {
			continue
		}
		found := result{column: b.columnOf(unique.Make(key.Owner)), evidence: evidence{reported: standingOf(report.State), message: report.Message}}
		if !executor.inTouch {
			found.reported, found.message = Unknown, "cluster "+executor.Key()+", which runs it, is out of touch"
		}
		origin, concerned := b.rows[key.Origin], []*Row{b.rows[key.Origin], b.rows[key.Target]}
		// What the management cluster runs for others is in their rows.
		if client.ObjectKeyFromObject(executor.registration) != names.Management() {
			concerned = append(concerned, executor)
		}
		for _, r := range slices.Compact(concerned) {
			if found.own = r == origin; r != nil {
				b.results[r] = append(b.results[r], found)
			}
		}
	}
}

func standingOf(state pennantv1.State) Standing {
	switch {
	case assignment.Failing(state):
		return Failed
	case state == pennantv1.StateReady:
		return Ready
	case state == pennantv1.StateWaiting:
		return Waiting
	case state == pennantv1.StateRemoving:
		return Removing
	}
	return Progressing
}

func (b *gridBuilder) note(column int32, found evidence) {
	e := &b.scratch[column]
	if !e.selected && e.reported == Absent {
		b.touched = append(b.touched, column)
	}
	e.selected, e.own = e.selected || found.selected, e.own || found.own
	if found.reported > e.reported {
		e.reported, e.message = found.reported, found.message
	}
}

func (b *gridBuilder) fill(r *Row) {
	b.touched = b.touched[:0]
	for _, namespace := range []string{"", r.Namespace} {
		for _, column := range b.candidates[namespace] {
			if b.verdicts[column].selects(r.registration) {
				b.note(column, evidence{selected: true})
			}
		}
	}
	for _, owner := range b.reports.settled[client.ObjectKeyFromObject(r.registration)] {
		if hasColumn(owner.Value()) {
			b.note(b.columnOf(owner), evidence{own: true, reported: Ready})
		}
	}
	for _, found := range b.results[r] {
		b.note(found.column, found.evidence)
	}

	slices.Sort(b.touched)
	key := r.Key()
	r.cells = make([]cell, len(b.touched))
	for i, column := range b.touched {
		v, e := b.verdicts[column], b.scratch[column]
		partial := e.reported == Absent && (b.reports.forbidden || len(r.report.Pages) > 0 || (b.blind && v.owner.ReachesOut()))
		standing, message := v.judge(r, key, e, partial)
		if wanted := v.wants(e); wanted || e.own {
			b.Columns[column].count(&r.registration.Status, standing, wanted)
		}
		r.cells[i], b.scratch[column] = cell{column, standing}, evidence{}
		if message != "" && r.messages == nil {
			r.messages = map[int32]string{}
		}
		if message != "" {
			r.messages[column] = message
		}
	}
}

// count takes one of the owner's clusters. The hub does not count one that has never been ready.
func (c *Column) count(status *libv1.SveltosClusterStatus, standing Standing, matched bool) {
	switch {
	case standing == Failed:
		c.failing++
	case status.Ready && status.ConnectionStatus == libv1.ConnectionDown:
		if c.Away++; matched {
			c.matchedAway++
		}
	}
}

// conclude settles the cells that needed the whole fleet to be counted, and sums up the row.
func (r *Row) conclude(accounted []bool) {
	switch {
	case !r.inTouch:
		r.Health = Unknown
	case r.Fault != "" || r.report.Failed > 0:
		r.Health = Failed
	default:
		r.Health = Ready
	}
	for i := range r.cells {
		c := &r.cells[i]
		if c.standing == Unconfirmed && accounted[c.column] {
			c.standing = Ready
		}
		r.Health = max(r.Health, c.standing.Health())
	}
}
