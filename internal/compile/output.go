package compile

import (
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Output returns what was rendered, as JSON: a list of Items, or a chart's entry.
func (r *Render) Output() []byte {
	data, _ := r.memo.Output.Held()
	return data
}

// WithItems returns a copy of the render that yields other items.
func (r *Render) WithItems(items []assignment.Item) (*Render, error) {
	changed := *r
	var err error
	changed.memo.Output, err = assignment.Encode(items, false)
	return &changed, err
}

// Scripted reports whether a Lua source may have had a part in the render. Such a script can draw by chance.
func (r *Render) Scripted() bool { return slices.Contains(r.memo.Reads, resourcesPath) }
