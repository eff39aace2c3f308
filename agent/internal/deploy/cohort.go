package deploy

import "time"

// cohortPatience is how long a track waits for others that have something to do before they claim.
const cohortPatience = 50 * time.Millisecond

// cohort is the steps that one Assignment has started. They make their claims
// before any of them stores the inventory, so that one write covers them all.
type cohort struct {
	// pending is under Deployer.mu. complete is closed when it falls to zero.
	pending  int
	complete chan struct{}
}

// join is called under the lock.
func (w *worker) join(c *cohort) {
	if w.cohort = c; c != nil {
		c.pending++
	}
}

// leave is called under the lock, and returns the cohort that the step was in, if any.
func (w *worker) leave() *cohort {
	c := w.cohort
	if c != nil {
		if w.cohort, c.pending = nil, c.pending-1; c.pending == 0 {
			close(c.complete)
		}
	}
	return c
}

// awaitCohort is called by a step that has made its claims.
func (w *worker) awaitCohort() {
	w.d.mu.Lock()
	c := w.leave()
	w.d.mu.Unlock()
	if c != nil {
		select {
		case <-c.complete:
		case <-time.After(cohortPatience):
		}
	}
}
