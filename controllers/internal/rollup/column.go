package rollup

import (
	"cmp"
	"encoding/binary"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// maxShapes is how many kinds of row a column recognises at a time. A further one only costs memory.
const maxShapes = 16

// column is the rows of one owner. Most are alike, and are stored once.
type column struct {
	owner assignment.Ref
	// cells is sorted by origin, and never changes in place. changes holds what is newer, with the zero cell for a removal.
	cells   []cell
	changes map[assignment.Cluster]cell
	size    int
	// shapes are the Rows that cells came to share, the latest first.
	shapes []*Row
}

// cell is one origin's Row, split into what others may have too and what is its own.
type cell struct {
	origin assignment.Cluster
	// Row has "" wherever it named the origin, and its features have neither revision nor time.
	*Row
	// own holds those of each feature.
	own string
}

func find(cells []cell, origin assignment.Cluster) cell {
	if at, found := slices.BinarySearchFunc(cells, origin, cell.compare); found {
		return cells[at]
	}
	return cell{}
}

func (c cell) compare(origin assignment.Cluster) int { return cmp.Compare(c.origin, origin) }

func (c *column) get(origin assignment.Cluster) cell {
	if changed, ok := c.changes[origin]; ok {
		return changed
	}
	return find(c.cells, origin)
}

// set reports whether the row differs from the origin's last.
func (c *column) set(origin assignment.Cluster, row *Row) bool {
	last, next := c.get(origin), split(origin, *row)
	if last.Row == nil {
		c.size++
	}
	if reflect.DeepEqual(last.Row, next.Row) {
		next.Row = last.Row
	} else {
		next.Row = c.share(next.Row)
	}
	if next == last {
		return false
	}
	c.change(origin, next)
	return true
}

func (c *column) share(row *Row) *Row {
	at := slices.IndexFunc(c.shapes, func(shape *Row) bool { return shape.Message == row.Message && reflect.DeepEqual(shape, row) })
	if at >= 0 {
		row = c.shapes[at]
		c.shapes = slices.Delete(c.shapes, at, at+1)
	}
	c.shapes = slices.Insert(c.shapes[:min(len(c.shapes), maxShapes-1)], 0, row)
	return row
}

// remove is for an origin that has a row.
func (c *column) remove(origin assignment.Cluster) {
	c.size--
	c.change(origin, cell{})
}

func (c *column) change(origin assignment.Cluster, to cell) {
	if c.changes == nil {
		c.changes = map[assignment.Cluster]cell{}
	}
	// While an owner is not summed up, as during a start, its changes would otherwise outweigh its cells.
	if c.changes[origin] = to; len(c.changes) > 64+len(c.cells)/8 {
		c.snapshot()
	}
}

// snapshot returns the rows by origin. They stay as they are, whatever happens to the column, which may be nil.
func (c *column) snapshot() []cell {
	if c == nil {
		return nil
	}
	if len(c.changes) == 0 {
		return c.cells
	}
	merged, rest := make([]cell, 0, c.size), c.cells
	for _, origin := range slices.Sorted(maps.Keys(c.changes)) {
		at, replaces := slices.BinarySearchFunc(rest, origin, cell.compare)
		if merged, rest = append(merged, rest[:at]...), rest[at:]; replaces {
			rest = rest[1:]
		}
		if changed := c.changes[origin]; changed.Row != nil {
			merged = append(merged, changed)
		}
	}
	merged = append(merged, rest...)
	c.cells, c.changes = merged, nil
	return merged
}

func split(origin assignment.Cluster, row Row) cell {
	if row.Cluster == origin {
		row.Cluster = ""
	}
	if at := slices.Index(row.Targets, origin); at >= 0 {
		row.Targets = slices.Clone(row.Targets)
		row.Targets[at] = ""
	}
	own := make([]byte, 0, 128)
	row.Features = slices.Clone(row.Features)
	for i := range row.Features {
		f := &row.Features[i]
		own = append(binary.AppendUvarint(own, uint64(len(f.Revision))), f.Revision...)
		if f.LastAppliedTime == nil {
			own = append(own, 0)
		} else {
			own = binary.AppendVarint(append(own, 1), f.LastAppliedTime.Unix())
		}
		f.Revision, f.LastAppliedTime = "", nil
	}
	return cell{origin: origin, Row: &row, own: string(own)}
}

// features returns the row's as they were given, with times in seconds.
func (c cell) features() []pennantv1.FeatureReport {
	features, own := slices.Clone(c.Features), []byte(c.own)
	for i := range features {
		length, read := binary.Uvarint(own)
		end := read + int(length)
		features[i].Revision = string(own[read:end])
		timed := own[end] == 1
		if own = own[end+1:]; timed {
			seconds, read := binary.Varint(own)
			features[i].LastAppliedTime, own = new(metav1.Unix(seconds, 0)), own[read:]
		}
	}
	return features
}

// cluster is where the row's worst finding was made.
func (c cell) cluster() assignment.Cluster { return cmp.Or(c.Cluster, c.origin) }
