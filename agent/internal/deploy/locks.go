package deploy

import (
	"context"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/agent/internal/keylock"
)

// locks lets one worker at a time write to an object or release, so that a
// former owner's write cannot land after its successor's.
type locks struct{ byID keylock.Set[inventory.ID] }

func (l *locks) take(ctx context.Context, id inventory.ID) (release func(), err error) {
	return l.byID.Take(ctx, id)
}
