package inputs

import (
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/source"
)

// View is the compile.Inputs of one compilation.
type View struct {
	in     *Inputs
	origin assignment.Cluster
	// read is nil for a View that belongs to no compilation.
	read map[key]bool
	// stages holds what the profiles of promotions have read.
	stages []revisions.Use
}

var _ compile.Inputs = (*View)(nil)

// For returns the View for one compilation of a cluster.
func (in *Inputs) For(origin assignment.Cluster) *View {
	return &View{in: in, origin: origin, read: map[key]bool{}}
}

// Close makes what was read the only things whose change makes the cluster stale.
// A compilation that reused part of the last one leaves it out.
func (v *View) Close() {
	v.in.readers.keep(v.origin, v.read)
	v.in.revisions.SetUses(v.origin, v.stages)
}

func (v *View) note(k key) {
	if v.read != nil && !v.read[k] {
		v.read[k] = true
		v.in.readers.note(v.origin, k)
	}
}

// Chart implements compile.Inputs.
func (v *View) Chart(request source.ChartRequest) (*source.Chart, error) {
	key := request.Key()
	v.note(sourceKey(key))
	return polled(v, key, v.in.sources.Chart, request)
}

// Artifact implements compile.Inputs.
func (v *View) Artifact(request source.ArtifactRequest) (*source.Files, error) {
	v.note(sourceKey(request.Key()))
	return v.in.sources.Artifact(request)
}

// Remote implements compile.Inputs.
func (v *View) Remote(request source.RemoteRequest) (*source.Files, error) {
	key := request.Key()
	v.note(sourceKey(key))
	return polled(v, key, v.in.sources.Remote, request)
}

// RefreshError implements compile.Inputs.
func (v *View) RefreshError(key string) error { return v.in.sources.RefreshError(key) }

// Stored implements compile.Inputs.
func (v *View) Stored(content assignment.Content) bool { return v.in.chunks.Stored(content) }

// Read implements compile.Inputs.
func (v *View) Read(content assignment.Content) ([]byte, error) {
	return paging.Read(v.in.ctx, content.Chunks, v.in.chunks.Get)
}

// Now implements compile.Inputs.
func (v *View) Now() time.Time { return time.Now() }
