package web

import (
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/steer"
)

const (
	rowsPerPage   = 50
	maxColumns    = 60
	shownTroubles = 5
)

type fleetView struct {
	Total int
	Tiles []tile
	// Only is the profile that the grid is narrowed to, if any.
	Only *fleetview.Column
	// Stopped holds the rollouts that go no further until somebody acts.
	Stopped  []*rolloutRow
	Troubles []*fleetview.Trouble
	// MoreTroubles counts what neither list has room for.
	MoreTroubles int

	Columns        []*fleetview.Column
	OmittedColumns int
	Rows           []gridRow
	Pager          pager
}

// tile counts the clusters of one health, and filters by it.
type tile struct {
	Health       fleetview.Standing
	Label, Value string
	Count        int
}

type gridRow struct {
	*fleetview.Row
	Cells []gridCell
}

// gridCell is empty where the owner has nothing to do with the cluster.
type gridCell struct {
	look
	URL, Title string
}

func tiles() []tile {
	return []tile{
		{Health: fleetview.Failed, Label: "Failing", Value: "failing"},
		{Health: fleetview.Unknown, Label: "Out of touch", Value: "away"},
		{Health: fleetview.Progressing, Label: "In progress", Value: "progressing"},
		{Health: fleetview.Unconfirmed, Label: "Unconfirmed", Value: "unconfirmed"},
		{Health: fleetview.Ready, Label: "Ready", Value: "ready"},
	}
}

func fleetPage(q *request) (any, error) {
	q.Title, q.Section = "Fleet", "fleet"
	grid, view := q.Grid(), &fleetView{}
	filter, err := gridFilter(q, grid)
	if err != nil {
		return view, err
	}
	rows := grid.Select(filter)
	view.Total, view.Only, view.Tiles = len(rows), filter.Column, tiles()
	for i := range view.Tiles {
		for _, row := range rows {
			if filter.Health(row) == view.Tiles[i].Health {
				view.Tiles[i].Count++
			}
		}
	}
	if failing := view.Tiles[0].Count; failing > 0 {
		q.Title = "Fleet (" + number(failing) + " failing)"
	}
	if state := q.Query.Get("state"); state != "" {
		at := slices.IndexFunc(view.Tiles, func(t tile) bool { return t.Value == state })
		if at < 0 {
			return &fleetView{}, badRequest("There is no state %q. Choose failing, away, progressing, unconfirmed or ready.", state)
		}
		rows = slices.DeleteFunc(rows, func(row *fleetview.Row) bool { return filter.Health(row) != view.Tiles[at].Health })
	}
	if filter.Column == nil {
		troubles, halted := grid.Troubles(rows), stopped(q)
		view.Troubles, view.Stopped = troubles[:min(len(troubles), shownTroubles)], halted[:min(len(halted), shownTroubles)]
		view.MoreTroubles = len(troubles) + len(halted) - len(view.Troubles) - len(view.Stopped)
	}
	rows, view.Pager = paged(q, rows, rowsPerPage)
	view.fill(grid, rows)
	return view, nil
}

func gridFilter(q *request, grid *fleetview.Grid) (filter fleetview.Filter, err error) {
	filter.Name = strings.ToLower(strings.TrimSpace(q.Query.Get("name")))
	if key := q.Query.Get("profile"); key != "" {
		at := slices.IndexFunc(grid.Columns, func(c *fleetview.Column) bool { return c.Key() == key })
		if at < 0 {
			return filter, notFound("There is no profile or trigger %s.", key)
		}
		filter.Column = grid.Columns[at]
	}
	filter.Selector, err = q.selector()
	return filter, err
}

// stopped leaves out what merely fails, which the troubles tell.
func stopped(q *request) []*rolloutRow {
	return slices.DeleteFunc(rolloutRows(q), func(r *rolloutRow) bool {
		rejected := slices.ContainsFunc(r.Stages, func(s steer.Stage) bool { return s.Rejected != nil })
		return r.Promotion != "" || (r.Outcome != steer.Held && !rejected)
	})
}

func (v *fleetView) fill(grid *fleetview.Grid, rows []*fleetview.Row) {
	if v.Columns, v.OmittedColumns = grid.ColumnsOf(rows, maxColumns); v.Only != nil {
		v.Columns, v.OmittedColumns = []*fleetview.Column{v.Only}, 0
	}
	for _, row := range rows {
		cells := make([]gridCell, len(v.Columns))
		for i, column := range v.Columns {
			standing, message := row.At(column)
			if standing == fleetview.Absent {
				continue
			}
			cell := gridCell{look: lookOf(standing), URL: pathOf("/clusters/", row.Key()) + "#" + column.Key()}
			if cell.Title = column.Name + " on " + row.Key() + ": " + cell.Label; message != "" {
				cell.Title += ": " + message
			}
			if v.Only != nil {
				cell.Title = strings.TrimSuffix(cell.Label+": "+message, ": ")
			}
			cells[i] = cell
		}
		v.Rows = append(v.Rows, gridRow{Row: row, Cells: cells})
	}
}
