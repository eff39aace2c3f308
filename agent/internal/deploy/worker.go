package deploy

import (
	"context"
	"time"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
)

// worker runs one step at a time, when asked to. At rest it has no goroutine.
type worker struct {
	d *Deployer
	// step returns how long to rest before it runs again, or zero to run only when woken.
	step func(ctx context.Context) time.Duration

	// Under Deployer.mu.
	again, urgent bool
	cancel        context.CancelFunc // set while running
	rest          *time.Timer
	topics        []topic
	cohort        *cohort
}

// notify is wake for callers that do not hold the lock.
func (w *worker) notify() {
	w.d.mu.Lock()
	defer w.d.mu.Unlock()
	w.wake()
}

// wake has the step run again. It does not cut a rest short, so that no stream of events defeats a backoff.
func (w *worker) wake() {
	switch {
	case w.cancel != nil:
		w.again = true
	case w.rest == nil:
		w.start()
	}
}

// hurry has the step run again as soon as it can.
func (w *worker) hurry() {
	if w.rest != nil {
		w.rest.Stop()
		w.rest = nil
	}
	w.urgent = true
	w.wake()
}

// interrupt is hurry, and cancels the step that is running.
func (w *worker) interrupt() {
	if w.cancel != nil {
		w.cancel()
	}
	w.hurry()
}

func (w *worker) start() {
	d := w.d
	if d.ctx.Err() != nil {
		return
	}
	w.unsubscribe()
	ctx, cancel := context.WithCancel(d.ctx)
	w.cancel, w.again, w.urgent = cancel, false, false
	d.running[w] = time.Now()
	w.join(d.starting)
	d.workers.Go(func() {
		defer cancel()
		w.finish(w.step(ctx))
	})
}

func (w *worker) finish(rest time.Duration) {
	d := w.d
	d.mu.Lock()
	defer d.mu.Unlock()
	w.cancel = nil
	delete(d.running, w)
	w.leave()
	switch {
	case rest > 0 && !w.urgent:
		var timer *time.Timer
		timer = time.AfterFunc(rest, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			if w.rest == timer {
				w.hurry()
			}
		})
		w.rest = timer
	case w.again:
		w.start()
	}
	d.Changed()
}

// topic is something that a worker can wait for.
type topic interface{ isTopic() }

type (
	// allRead is signalled when the wants of every track are known.
	allRead struct{}
	// reservations is signalled when the Assignment reserves other objects.
	reservations struct{}
	// holdings is signalled when an owner may have stopped holding or wanting something.
	holdings inventory.Owner
	// bundleReady is signalled when the bundle with that key is ready.
	bundleReady string
	// dependentsOf is signalled when a dependent of the bundle with that key may be gone.
	dependentsOf string
	// releaseReady is signalled when the HelmRelease with that namespace/name is ready.
	releaseReady string
	// rightsOf is signalled when a RoleRequest of that user has changed.
	rightsOf string
)

func (allRead) isTopic()      {}
func (reservations) isTopic() {}
func (holdings) isTopic()     {}
func (bundleReady) isTopic()  {}
func (dependentsOf) isTopic() {}
func (releaseReady) isTopic() {}
func (rightsOf) isTopic()     {}

// await has the worker woken by the next signal. Call it under the same lock as the test that failed.
func (w *worker) await(t topic) {
	if w.d.waiters[t] == nil {
		w.d.waiters[t] = map[*worker]bool{}
	}
	w.d.waiters[t][w] = true
	w.topics = append(w.topics, t)
}

func (w *worker) unsubscribe() {
	for _, t := range w.topics {
		if delete(w.d.waiters[t], w); len(w.d.waiters[t]) == 0 {
			delete(w.d.waiters, t)
		}
	}
	w.topics = nil
}

func (d *Deployer) signal(t topic) {
	waiters := d.waiters[t]
	delete(d.waiters, t)
	for w := range waiters {
		w.wake()
	}
}
