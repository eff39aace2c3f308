package delivery

import (
	"maps"
	"slices"
	"time"
	"unique"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// basis is what a cluster's Assignment and rows were compiled from.
type basis struct {
	owners *compile.Catalog
	// involved are the owners that have anything to do with the cluster.
	involved []unique.Handle[assignment.Ref]
}

func (b *basis) involves(owner assignment.Ref) bool {
	return slices.Contains(b.involved, unique.Make(owner))
}

// basis is for a pass whose compilation has been delivered.
func (p *pass) basis() *basis {
	involved := make(map[assignment.Ref]bool, len(p.state.outcomes))
	for ref := range p.state.outcomes.all() {
		involved[ref] = true
	}
	for _, b := range slices.AppendSeq(slices.Clip(p.bundles), maps.Values(p.ledger.visitors(p.id))) {
		involved[b.Owner] = true
	}
	b := &basis{owners: p.owners, involved: make([]unique.Handle[assignment.Ref], 0, len(involved))}
	for ref := range involved {
		b.involved = append(b.involved, unique.Make(ref))
	}
	return b
}

// review has the clusters that are behind compiled, or lets them catch up at once if no edit concerns them.
func (c *Controller) review() {
	owners, epoch := c.Catalog.Snapshot()
	c.mu.Lock()
	defer c.mu.Unlock()
	edits := map[*compile.Catalog]compile.Edits{}
	spared := func(id assignment.Cluster, last *basis) bool {
		if _, known := edits[last.owners]; !known {
			edits[last.owners] = owners.Since(last.owners)
		}
		return !edits[last.owners].Concern(c.inputs.Cluster(id), last.involves)
	}
	for id, unseen := range c.progress.behind {
		s := c.stateLocked(id)
		if last := s.basis.Load(); unseen > 0 && last != nil && spared(id, last) && s.basis.CompareAndSwap(last, &basis{owners, last.involved}) {
			c.progress.catchUp(id, epoch)
		} else {
			s.changedAt = earlier(s.changedAt, c.progress.unreviewed)
			c.markStale(id, s)
		}
	}
	if epoch >= c.progress.latest {
		c.progress.unreviewed = time.Time{}
	}
	c.Board.Settle(c.progress.settled())
}
