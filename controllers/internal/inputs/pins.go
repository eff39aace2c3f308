package inputs

import (
	"errors"
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// pinRetry is how soon a cluster is compiled again after its sources could not be pinned.
const pinRetry = time.Second

var _ compile.Pinner = (*View)(nil)

// revisionKey is read by the stages of a revision, which have to know when it comes or goes.
type revisionKey promotion.ID

func (revisionKey) isKey() {}

// UseRevisions has the stages of promotions read from store. Call it before anything is compiled.
func (in *Inputs) UseRevisions(store *revisions.Store) { in.revisions = store }

// RevisionChanged has the stages of a revision compiled again.
func (in *Inputs) RevisionChanged(id promotion.ID) { in.readers.changed(revisionKey(id)) }

// Present returns the inputs as they are, for a reader that needs no word of their changes.
func (in *Inputs) Present() compile.Inputs { return &View{in: in} }

// Pinned implements compile.Pinner.
func (v *View) Pinned(id promotion.ID, key string, live *compile.Pin) (*compile.Pin, error) {
	v.note(revisionKey(id))
	return v.in.revisions.Pinned(v.in.ctx, id, key, live)
}

// Pin implements compile.Pinner.
func (v *View) Pin(id promotion.ID, profile string, reads []compile.Read, fresh map[string]*compile.Pin) error {
	v.note(revisionKey(id))
	v.stages = append(v.stages, revisions.Use{Promotion: id.Promotion, Profile: profile, Reads: reads})
	err := v.in.revisions.Add(v.in.ctx, id, fresh)
	if err != nil && !errors.Is(err, revisions.ErrLost) {
		in, origin := v.in, v.origin
		time.AfterFunc(pinRetry, func() { in.readers.stale(origin) })
	}
	return err
}
