package delivery

import (
	"context"
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/contain"
)

// Sample has clusters compiled here although other replicas serve them, and nothing
// delivered. That is how the leader learns which sources the stages of promotions read.
func (c *Controller) Sample(ids []assignment.Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.samples
	c.samples = make(map[assignment.Cluster]bool, len(ids))
	for _, id := range ids {
		compiled, known := before[id]
		if c.samples[id] = compiled; !known {
			c.queue.Add(id)
		}
		delete(before, id)
	}
	for id := range before {
		c.queue.Add(id)
	}
}

// Sampled reports whether each of those clusters has been compiled with the owners as they are.
func (c *Controller) Sampled() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, compiled := range c.samples {
		if !compiled && !c.Tenure.Serves(id) {
			return false
		}
	}
	return true
}

// advanceWithSamples is advance, which knows only the clusters that are served.
func (c *Controller) advanceWithSamples(epoch catalog.Epoch) {
	c.advance(epoch)
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.samples {
		c.samples[id] = false
		c.queue.Add(id)
	}
}

// sample compiles a cluster that is not served if Sample has named it, and otherwise forgets what it read.
func (c *Controller) sample(ctx context.Context, id assignment.Cluster) error {
	c.mu.Lock()
	_, named := c.samples[id]
	c.mu.Unlock()
	if !named {
		c.inputs.Release(id)
		return nil
	}
	stored, err := c.load(ctx, id, &state{})
	if err != nil {
		return err
	}
	owners, epoch := c.Catalog.Snapshot()
	view := c.inputs.For(id)
	request := compile.Request{
		Origin: id, Catalog: owners, Visitors: slices.Collect(maps.Values(c.ledger.visitors(id))),
		Previous: append((&pass{id: id, stored: stored}).own(), c.ledger.arrived.exports(id)...),
	}
	err = contain.Panic(ctx, func() error {
		c.Compiler.Compile(ctx, view, request)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	view.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, named := c.samples[id]; named {
		c.samples[id] = epoch >= c.progress.latest
	}
	return nil
}
