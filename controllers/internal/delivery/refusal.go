package delivery

import (
	"errors"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// holdDeletions keeps the finalizers while an Assignment of a later release cannot be read, since any owner may be in it.
func (p *pass) holdDeletions(rows map[assignment.Ref]*rollup.Row) {
	if p.stored.refusal == nil || !errors.As(p.stored.refusal, new(*paging.NewerFormatError)) {
		return
	}
	for _, owner := range p.owners.Deleting() {
		rows[owner.Ref] = &rollup.Row{Bundles: 1, State: pennantv1.StateReady}
	}
}
