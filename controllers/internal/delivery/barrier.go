package delivery

import (
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// reusePerCluster is how long an answer of Compiled is given again, for each cluster that it took to find.
// An old answer is still true, and however many owners ask, the search takes under a hundredth of the time.
const reusePerCluster = 10 * time.Microsecond

// Compiled implements gates.Deliverer.
func (c *Controller) Compiled() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	p, now := &c.progress, time.Now()
	if now.Before(p.compiledUntil) {
		return p.compiled
	}
	p.compiled, p.compiledUntil = earlier(now, p.unreviewed), now.Add(reusePerCluster*time.Duration(len(c.states)))
	for _, s := range c.states {
		p.compiled = earlier(p.compiled, earlier(s.changedAt, s.compilingFrom))
	}
	return p.compiled
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// noteChange is called with the Controller locked.
func (s *state) noteChange() {
	if s.changedAt.IsZero() {
		s.changedAt = time.Now()
	}
}

// takeChanges moves a cluster's changes from waiting to being compiled, and from there to done.
func (c *Controller) takeChanges(id assignment.Cluster, s *state) (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.compilingFrom, s.changedAt = s.changedAt, time.Time{}
	if _, behind := c.progress.behind[id]; behind {
		// A compilation would include the edits that await their review.
		s.compilingFrom = earlier(s.compilingFrom, c.progress.unreviewed)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		s.compilingFrom = time.Time{}
	}
}
