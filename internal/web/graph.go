package web

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

const (
	maxNodes     = 40
	maxNodeLabel = 22

	nodeWidth, nodeHeight = 190, 46
	columnGap, rowGap     = 56, 12
	graphMargin           = 4
)

// graph is all that one owner depends on and all that depends on it, laid out with prerequisites on the left.
type graph struct {
	Nodes []*node
	// Edges are SVG paths, each from a prerequisite to what needs it.
	Edges                 []string
	Width, Height         int
	NodeWidth, NodeHeight int
	// Omitted counts the farthest owners, which are left out.
	Omitted int
}

type node struct {
	Ref          assignment.Ref
	Label, State string
	Own          bool
	Needs        []*node
	X, Y         int

	// depth is the length of the longest chain of prerequisites, once placed is true.
	depth  int
	placed bool
	row    int
}

// graphOf returns nil for an owner that stands alone.
func graphOf(catalog *compile.Catalog, own assignment.Ref, stateOf func(assignment.Ref) string) *graph {
	needs, neededBy := map[assignment.Ref][]assignment.Ref{}, map[assignment.Ref][]assignment.Ref{}
	for _, owner := range catalog.Owners() {
		for _, prerequisite := range owner.Prerequisites() {
			if !slices.Contains(needs[owner.Ref], prerequisite) {
				needs[owner.Ref], neededBy[prerequisite] = append(needs[owner.Ref], prerequisite), append(neededBy[prerequisite], owner.Ref)
			}
		}
	}
	if len(needs[own])+len(neededBy[own]) == 0 {
		return nil
	}
	g, nodes := &graph{NodeWidth: nodeWidth, NodeHeight: nodeHeight}, map[assignment.Ref]*node{}
	for _, ref := range slices.Concat(reach(own, needs), reach(own, neededBy)) {
		switch {
		case nodes[ref] != nil:
		case len(nodes) == maxNodes:
			g.Omitted++
		default:
			nodes[ref] = &node{Ref: ref, Label: shortened(ref.Name), State: stateOf(ref), Own: ref == own}
			g.Nodes = append(g.Nodes, nodes[ref])
		}
	}
	for _, n := range g.Nodes {
		for _, ref := range needs[n.Ref] {
			if nodes[ref] != nil {
				n.Needs = append(n.Needs, nodes[ref])
			}
		}
	}
	g.layOut()
	return g
}

// reach returns start and all that links lead to from there, the nearest first.
func reach(start assignment.Ref, links map[assignment.Ref][]assignment.Ref) []assignment.Ref {
	found, seen := []assignment.Ref{start}, map[assignment.Ref]bool{start: true}
	for at := 0; at < len(found); at++ {
		for _, next := range links[found[at]] {
			if !seen[next] {
				found, seen[next] = append(found, next), true
			}
		}
	}
	return found
}

// place marks the node first, so that a cycle ends.
func (n *node) place() int {
	if !n.placed {
		n.placed = true
		for _, prerequisite := range n.Needs {
			n.depth = max(n.depth, prerequisite.place()+1)
		}
	}
	return n.depth
}

func (g *graph) layOut() {
	for _, n := range g.Nodes {
		n.place()
	}
	slices.SortFunc(g.Nodes, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.Ref.String(), b.Ref.String()))
	})
	taken := map[slot]bool{}
	for rest := g.Nodes; len(rest) > 0; {
		end := 1
		for end < len(rest) && rest[end].depth == rest[0].depth {
			end++
		}
		// Edges cross less if each node is beside its prerequisites.
		slices.SortStableFunc(rest[:end], func(a, b *node) int { return cmp.Compare(a.bestRow(), b.bestRow()) })
		for _, n := range rest[:end] {
			g.seat(n, taken)
		}
		rest = rest[end:]
	}
	for _, to := range g.Nodes {
		for _, from := range to.Needs {
			fromY, toY, bend := from.Y+nodeHeight/2, to.Y+nodeHeight/2, to.X-columnGap/2
			g.Edges = append(g.Edges, fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %d", from.X+nodeWidth, fromY, to.X-columnGap, bend, fromY, bend, toY, to.X-2, toY))
		}
	}
}

type slot struct{ column, row int }

func (n *node) bestRow() (row int) {
	for _, prerequisite := range n.Needs {
		row += prerequisite.row
	}
	return row / max(1, len(n.Needs))
}

// seat also keeps n's row free as far as its edges run along it.
func (g *graph) seat(n *node, taken map[slot]bool) {
	last := n.depth
	for _, other := range g.Nodes {
		if slices.Contains(other.Needs, n) {
			last = max(last, other.depth-1)
		}
	}
	n.row = n.bestRow()
	for taken[slot{n.depth, n.row}] {
		n.row++
	}
	for column := n.depth; column <= last; column++ {
		taken[slot{column, n.row}] = true
	}
	n.X, n.Y = graphMargin+n.depth*(nodeWidth+columnGap), graphMargin+n.row*(nodeHeight+rowGap)
	g.Width, g.Height = max(g.Width, n.X+nodeWidth+graphMargin), max(g.Height, n.Y+nodeHeight+graphMargin)
}

func shortened(name string) string {
	if runes := []rune(name); len(runes) > maxNodeLabel {
		return string(runes[:maxNodeLabel/2-1]) + "…" + string(runes[len(runes)-maxNodeLabel/2:])
	}
	return name
}
