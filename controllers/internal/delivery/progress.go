package delivery

import (
	"time"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Owners often change in bursts, as when a folder is applied. Waiting for the end of one spares
// each cluster all compilations and writes but the last.
const (
	burstQuiet   = 100 * time.Millisecond
	longestBurst = time.Second
)

// progress knows which Epoch every cluster has been compiled with. Until all
// have seen an owner as it is, neither its status nor its finalizer can be judged.
type progress struct {
	begun  bool
	latest catalog.Epoch
	// behind holds the first Epoch that each cluster has yet to see, and waiting counts the clusters by it.
	behind  map[assignment.Cluster]catalog.Epoch
	waiting map[catalog.Epoch]int
	// burst reviews the clusters that are behind, by burstEnds at the latest.
	burst     *time.Timer
	burstEnds time.Time
	// unreviewed is when the first Epoch began that awaits a review, if any does.
	unreviewed time.Time
	// compiled is the last answer of Compiled, which is good enough until compiledUntil.
	compiled, compiledUntil time.Time
}

func (p *progress) fallBehind(id assignment.Cluster, epoch catalog.Epoch) {
	if p.behind == nil {
		p.behind, p.waiting = map[assignment.Cluster]catalog.Epoch{}, map[catalog.Epoch]int{}
	}
	if _, already := p.behind[id]; !already {
		p.behind[id] = epoch
		p.waiting[epoch]++
	}
}

func (p *progress) catchUp(id assignment.Cluster, seen catalog.Epoch) {
	epoch, behind := p.behind[id]
	if !behind || epoch > seen {
		return
	}
	delete(p.behind, id)
	if p.waiting[epoch]--; p.waiting[epoch] == 0 {
		delete(p.waiting, epoch)
	}
	if seen < p.latest {
		p.fallBehind(id, seen+1)
	}
}

// settled returns the first Epoch that some cluster has not seen.
func (p *progress) settled() catalog.Epoch {
	if !p.begun {
		return 0
	}
	first := p.latest + 1
	for epoch := range p.waiting {
		first = min(first, epoch)
	}
	return first
}

// begin has every cluster compiled for the first time.
func (c *Controller) begin() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.begun = true
	c.sweep(0)
}

func (c *Controller) advance(epoch catalog.Epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress.latest = epoch; c.progress.begun {
		c.sweep(epoch)
	}
}

func (c *Controller) sweep(epoch catalog.Epoch) {
	for id := range c.states {
		c.progress.fallBehind(id, epoch)
	}
	c.progress.unreviewed = earlier(c.progress.unreviewed, time.Now())
	if p := &c.progress; p.burst != nil && p.burst.Stop() {
		p.burst.Reset(min(burstQuiet, time.Until(p.burstEnds)))
	} else {
		p.burst, p.burstEnds = time.AfterFunc(burstQuiet, c.review), time.Now().Add(longestBurst)
	}
	c.Board.Settle(c.progress.settled())
}

func (c *Controller) catchUp(id assignment.Cluster, seen catalog.Epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.catchUp(id, seen)
	c.Board.Settle(c.progress.settled())
}

// Warm reports whether every cluster has been compiled since the start.
func (c *Controller) Warm() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.progress.settled() > 0
}
