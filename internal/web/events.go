package web

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fleetview"
)

const (
	// The limits bound clusters per source, matches per cluster and bundles per match.
	overviewEventLimit = 10
	sourceEventLimit   = 50
)

type eventsView struct {
	*fleetview.Events
	grid *fleetview.Grid
}

// matchRows is one match, or all together, with what it deployed.
type matchRows struct {
	Title    string
	Unlisted bool
	Bundles  []fleetview.EventBundle
	More     int
}

// eventsPage is 'pennant events'.
func eventsPage(q *request) (any, error) {
	q.Title, q.Section = "Events", "events"
	view := &eventsView{grid: q.Grid()}
	scope := fleetview.EventScope{Source: q.Query.Get("source"), Trigger: q.Query.Get("trigger"), Limit: overviewEventLimit}
	if scope.Source != "" {
		scope.Limit = sourceEventLimit
	}
	var err error
	if scope.Selector, err = q.selector(); err != nil {
		return view, err
	}
	if view.Events, err = q.Events(q.context(), scope); err != nil {
		return view, notFound("%v", err)
	}
	return view, nil
}

// Fails reports whether a trigger fails on a cluster that is in touch.
func (v *eventsView) Fails(trigger assignment.Ref) bool {
	column := v.grid.Column(trigger)
	return column != nil && column.FailedClusters > column.Away
}

// Rows returns a cluster's matches. A success that may be an earlier revision's is marked so.
func (v *eventsView) Rows(c fleetview.ClusterEvents) (rows []matchRows) {
	add := func(row matchRows, bundles []fleetview.EventBundle, total int) {
		for _, bundle := range bundles {
			column := v.grid.Column(assignment.Ref{Kind: libv1.EventTriggerKind, Name: bundle.Trigger})
			standing, _ := v.grid.Row(c.Cluster).At(column)
			unobserved := column == nil || column.Ready == metav1.ConditionUnknown
			bundle.State = doubted(bundle.State, unobserved || standing == fleetview.Unconfirmed || standing == fleetview.Pending)
			row.Bundles = append(row.Bundles, bundle)
		}
		row.More = total - len(bundles)
		rows = append(rows, row)
	}
	if len(c.Bundles) > 0 {
		add(matchRows{Title: "All matches together"}, c.Bundles, c.BundleCount)
	}
	for i := range c.Matches {
		m := &c.Matches[i]
		add(matchRows{Title: m.Title(), Unlisted: m.Unlisted}, m.Bundles, m.BundleCount)
	}
	return rows
}
