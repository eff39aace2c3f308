package inputs

import (
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/source"
)

// Inherit keeps the clusters from being set back to a chart version or the content of a URL that was fetched before now.
// Call it on every replica, also with none: a change that only the heirs saw would look smaller to the guard than it is.
func (in *Inputs) Inherit(clusters []assignment.Cluster) {
	refresh := in.sources.Refresh(func(string) bool { return true })
	for _, id := range clusters {
		in.inherited.Store(id, refresh)
	}
}

// Fetched returns the cache of what is downloaded, for replicas to keep theirs in step.
func (in *Inputs) Fetched() *source.Cache { return in.sources }

// polled reads a source whose answer can change.
func polled[R, T any](v *View, key string, read func(R) (*T, error), request R) (*T, error) {
	known, _ := v.in.inherited.Load(v.origin)
	if refresh, isInherited := known.(time.Time); isInherited {
		if err := v.in.sources.Current(key, refresh); err != nil {
			return nil, err
		}
	}
	return read(request)
}
