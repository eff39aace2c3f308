package delivery

import (
	"context"
	"errors"
	"iter"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Tenure says which clusters a replica of a sharded hub serves. Its methods must not block.
type Tenure interface {
	Serves(cluster assignment.Cluster) bool
	// Enter keeps a cluster that is served from passing to another replica until leave is called.
	Enter(cluster assignment.Cluster) (leave func(), served bool)
	// Released is told that nothing is known of a cluster any more.
	Released(cluster assignment.Cluster)
	// Exported is told that Exports has changed.
	Exported()
	// Informed reports whether the imports show every origin as it has been compiled.
	Informed() bool
}

// serve reconciles a cluster, unless it is another replica's.
func (c *Controller) serve(ctx context.Context, id assignment.Cluster) error {
	if c.Tenure == nil {
		return c.reconcile(ctx, id)
	}
	if leave, served := c.Tenure.Enter(id); served {
		defer leave()
		return c.reconcile(ctx, id)
	}
	c.release(id)
	c.inputs.Follow(id)
	return errors.Join(c.sample(ctx, id), c.adoptFrom(ctx, id))
}

// release forgets a cluster, and changes nothing that is stored.
func (c *Controller) release(id assignment.Cluster) {
	for _, s := range c.surveys {
		s.Hear(survey.Facts{ID: id})
	}
	c.Events.Release(id.Key())
	c.Tenure.Released(id)
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.states[id]; s != nil && s.recheck != nil {
		s.recheck.Stop()
	}
	if delete(c.states, id); c.Tenure.Serves(id) {
		c.markStale(id, c.stateLocked(id))
		return
	}
	c.progress.drop(id)
	c.Board.Settle(c.progress.settled())
}

// adoptFrom gives this replica's origins the visitors that they do not know of, in an Assignment that another writes.
func (c *Controller) adoptFrom(ctx context.Context, executor assignment.Cluster) error {
	var secret corev1.Secret
	if err := c.Handlers.Cache.Get(ctx, assignmentKey(executor), &secret, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return err
	}
	var stored *assignment.Assignment
	if cluster := c.inputs.Cluster(executor); cluster != nil && cluster.DeletionTimestamp == nil && cluster.Status.Ready && secret.Type == names.AssignmentSecret {
		// Whoever serves the cluster deals with one that cannot be read.
		if header, err := assignment.Format().Peek(secret.Data); err == nil && header.Foreign {
			stored, _ = assignment.Format().Open(ctx, secret.Data, c.ledger.host(executor), c.Chunks.Get)
		}
	}
	if c.ledger.lacks(executor, stored) {
		// A cache that lags would bring back what has been withdrawn since. Catching up, it brings us back.
		var live corev1.Secret
		if err := c.Client.Get(ctx, assignmentKey(executor), &live); err != nil || live.ResourceVersion != secret.ResourceVersion {
			return client.IgnoreNotFound(err)
		}
	}
	for _, origin := range c.ledger.adopt(executor, stored, false) {
		c.Recompile(origin)
	}
	return nil
}

// Seed restores the imports from the stored Assignments, before the replica serves its first cluster.
func (c *Controller) Seed(ctx context.Context) error { return c.seedLedger(ctx, c.ledger.arrived) }

// Import takes all that one replica has stored for the origins that it holds.
func (c *Controller) Import(holds func(assignment.Cluster) bool, exports iter.Seq2[string, *assignment.Bundle]) {
	arrived, byOrigin := c.ledger.arrived, map[assignment.Cluster][]*assignment.Bundle{}
	for _, origin := range arrived.origins() {
		byOrigin[origin] = nil
	}
	for _, b := range exports {
		byOrigin[b.Origin] = append(byOrigin[b.Origin], b)
	}
	for origin, bundles := range byOrigin {
		if !holds(origin) {
			continue
		}
		involved := arrived.involves(origin)
		for other, stale := range arrived.publish(origin, arrived.exports(origin), bundles) {
			if stale {
				c.Recompile(other)
			} else {
				c.queue.Add(other)
			}
		}
		if involved && !arrived.involves(origin) {
			// Its deletion may have waited for this.
			c.queue.Add(origin)
		}
	}
}

// Hold says whose exports this replica stores from now on. None that it gains or loses may be served yet, or still.
func (c *Controller) Hold(holds func(assignment.Cluster) bool) { c.ledger.hold(holds) }

// Exports returns what the other replicas have to Import, under keys that last.
func (c *Controller) Exports() map[string]*assignment.Bundle {
	exports := map[string]*assignment.Bundle{}
	for _, origin := range c.ledger.origins() {
		for _, b := range c.ledger.record(origin) {
			exports[string(origin)+" "+string(b.Executor)+" "+b.Key] = b
		}
	}
	return exports
}

// Known lists the clusters that are being served or have exports. Some may no longer be registered.
func (c *Controller) Known() []assignment.Cluster {
	known := c.ledger.origins()
	c.mu.Lock()
	defer c.mu.Unlock()
	for id := range c.states {
		known = append(known, id)
	}
	return known
}

// Move is told of a cluster that has begun or ceased to be served. Nothing is Settled until that is dealt with.
func (c *Controller) Move(id assignment.Cluster) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.drop(id)
	c.progress.fallBehind(id, 0)
	c.markStale(id, c.stateLocked(id))
	c.Board.Settle(0)
}

// Settled returns the first Epoch that some cluster has not been compiled with.
func (c *Controller) Settled() catalog.Epoch {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress.settled()
}

// Warm is the Controller's, but also waits for the origins of other replicas.
func (p *pass) Warm() bool { return p.Controller.Warm() && (p.Tenure == nil || p.Tenure.Informed()) }

// drop stops waiting for a cluster.
func (p *progress) drop(id assignment.Cluster) { p.catchUp(id, p.latest) }
