package fleetview

import (
	"cmp"
	"slices"
)

// Trouble is one profile or trigger that fails, or else one kind of fault of the clusters themselves.
// Unlike a Failure it is not told apart by message, since those often name their cluster.
type Trouble struct {
	// Column is nil for the clusters' own faults.
	Column *Column
	// Standing is Failed, or Unknown for the clusters that are out of touch.
	Standing Standing
	Count    int
	// Cluster is the first of them, and Message what it says.
	Cluster, Message string
}

// Troubles sums up what is wrong on some rows: failures before lost contact, and the most widespread first.
func (g *Grid) Troubles(rows []*Row) []*Trouble {
	var troubles []*Trouble
	known := map[Trouble]*Trouble{}
	add := func(r *Row, column *Column, message string) {
		key := Trouble{Column: column, Standing: r.Health}
		if known[key] == nil {
			known[key] = &Trouble{Column: column, Standing: r.Health, Cluster: r.Key(), Message: message}
			troubles = append(troubles, known[key])
		}
		known[key].Count++
	}
	for _, r := range rows {
		switch {
		case !r.inTouch:
			add(r, nil, cmp.Or(r.Message, "it has yet to make contact"))
		case r.Health != Failed:
		case r.Fault != "" || !slices.ContainsFunc(r.cells, func(c cell) bool { return c.standing == Failed }):
			add(r, nil, r.ownFault())
		default:
			for _, c := range r.cells {
				if c.standing == Failed {
					add(r, g.Columns[c.column], r.messages[c.column])
				}
			}
		}
	}
	slices.SortStableFunc(troubles, func(a, b *Trouble) int {
		return cmp.Or(cmp.Compare(b.Standing, a.Standing), cmp.Compare(b.Count, a.Count))
	})
	return troubles
}

// ownFault says why a row fails where no column does.
func (r *Row) ownFault() string {
	if causes := r.causes(); r.Fault == "" && len(causes) > 0 {
		return causes[0].source + ": " + causes[0].message
	}
	return cmp.Or(r.Fault, "its agent reports a failed bundle")
}
