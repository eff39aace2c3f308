package inputs

import (
	"errors"
	"sync"
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/source"
)

// inherited is about the clusters that this replica has taken over from another, which may have polled their sources later.
type inherited struct {
	// since holds the time of each one's source.Cache.Refresh, and waiting those whose last compilation had to wait for it.
	since, waiting sync.Map
}

// Inherit keeps the clusters from being set back to a chart version or the content of a URL that was fetched before now.
func (in *Inputs) Inherit(clusters []assignment.Cluster) {
	if len(clusters) == 0 {
		return
	}
	refresh := in.sources.Refresh(func(string) bool { return true })
	for _, id := range clusters {
		in.inherited.since.Store(id, refresh)
	}
}

// Downloading reports whether an inherited cluster's compilation has kept something as it was, for want of a source.
func (in *Inputs) Downloading(cluster assignment.Cluster) bool {
	_, waiting := in.inherited.waiting.Load(cluster)
	return waiting
}

// Fetched returns the cache of what is downloaded, for replicas to keep theirs in step.
func (in *Inputs) Fetched() *source.Cache { return in.sources }

// polled reads a source whose answer can change.
func polled[R, T any](v *View, key string, read func(R) (*T, error), request R) (answer *T, err error) {
	known, _ := v.in.inherited.since.Load(v.origin)
	refresh, isInherited := known.(time.Time)
	if !isInherited {
		return read(request)
	}
	if err = v.in.sources.Current(key, refresh); err == nil {
		answer, err = read(request)
	}
	if errors.Is(err, source.ErrPending) {
		v.in.inherited.waiting.Store(v.origin, true)
	}
	return answer, err
}
