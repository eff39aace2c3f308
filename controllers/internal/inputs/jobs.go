package inputs

import (
	"maps"
	"sync"
	"time"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/contain"
	"github.com/pennant-fleet/pennant/internal/script"
)

const (
	// renderBudget is how long a compilation waits for one render. A slower one goes on in its owner's lane.
	renderBudget = 250 * time.Millisecond
	// laneWidth is how many slow renders of one owner may run before the rest queue up.
	laneWidth = 2
	// perishableLife is how long a render that read the clock stays good.
	perishableLife = 30 * time.Second
)

// jobs runs renders, so that an owner with a slow one delays no other owner or cluster.
type jobs struct {
	mu    sync.Mutex
	byKey map[jobKey]*job
	lanes map[assignment.Ref]*lane
}

type job struct {
	compile.Job
	done chan struct{}
	// deadline is when waiting for it stops being worthwhile. It is zero for one that was queued.
	deadline time.Time

	// Under jobs.mu. slow means that a compilation went on without the result.
	slow, inLane bool
	ended        time.Time
	render       *compile.Render
	err          error
}

type lane struct {
	running int
	queue   []*job
}

// Run implements compile.Inputs.
func (v *View) Run(request compile.Job) (*compile.Render, error) {
	k := keyOf(request)
	v.note(k)
	j := v.in.submit(k, request)
	if wait := time.Until(j.deadline); wait > 0 {
		timer := time.NewTimer(wait)
		defer timer.Stop()
		select {
		case <-j.done:
		case <-timer.C:
		}
	}

	s := &v.in.jobs
	s.mu.Lock()
	defer s.mu.Unlock()
	if j.ended.IsZero() {
		if !j.slow && !j.deadline.IsZero() {
			j.inLane = true
			s.lane(j.Owner).running++
		}
		j.slow = true
		return nil, compile.ErrPending
	}
	// A quick render for one cluster lives on in that cluster's Assignment.
	if (j.err == nil && !j.Shared && !j.slow) || script.Retryable(j.err) {
		delete(s.byKey, k)
		if !j.slow {
			// Nothing will be announced of it.
			delete(v.read, k)
		}
	}
	return j.render, j.err
}

func (s *jobs) lane(owner assignment.Ref) *lane {
	if s.lanes[owner] == nil {
		s.lanes[owner] = &lane{}
	}
	return s.lanes[owner]
}

func (in *Inputs) submit(k jobKey, request compile.Job) *job {
	s := &in.jobs
	s.mu.Lock()
	defer s.mu.Unlock()
	if j := s.byKey[k]; j != nil && (j.render == nil || !j.render.Perishable() || time.Since(j.ended) < perishableLife) {
		return j
	}
	if s.byKey == nil {
		s.byKey, s.lanes = map[jobKey]*job{}, map[assignment.Ref]*lane{}
	}
	j := &job{Job: request, done: make(chan struct{})}
	s.byKey[k] = j
	if l := s.lanes[request.Owner]; l != nil && l.running >= laneWidth {
		l.queue = append(l.queue, j)
	} else {
		j.deadline = time.Now().Add(renderBudget)
		go in.execute(j)
	}
	return j
}

func keyOf(j compile.Job) jobKey { return jobKey(j.Owner.String() + " " + j.Key) }

func (in *Inputs) execute(j *job) {
	var render *compile.Render
	err := contain.Panic(in.ctx, func() (err error) {
		render, err = j.Do(in.ctx)
		return err
	})
	s := &in.jobs
	s.mu.Lock()
	j.render, j.err, j.ended, j.Do = render, err, time.Now(), nil
	close(j.done)
	if j.inLane {
		in.advanceLane(j.Owner)
	}
	slow := j.slow
	s.mu.Unlock()
	if slow {
		in.readers.changed(keyOf(j.Job))
	}
}

// advanceLane gives a place that has become free to the next job that is still wanted.
func (in *Inputs) advanceLane(owner assignment.Ref) {
	s := &in.jobs
	l := s.lanes[owner]
	// Many may have started before any was known to be slow.
	for len(l.queue) > 0 && l.running <= laneWidth {
		next := l.queue[0]
		l.queue = l.queue[1:]
		if in.readers.any(keyOf(next.Job)) {
			next.inLane = true
			go in.execute(next)
			return
		}
		delete(s.byKey, keyOf(next.Job))
	}
	if l.running--; l.running == 0 {
		delete(s.lanes, owner)
	}
}

func (in *Inputs) tidyJobs() {
	in.jobs.mu.Lock()
	defer in.jobs.mu.Unlock()
	maps.DeleteFunc(in.jobs.byKey, func(k jobKey, j *job) bool { return !j.ended.IsZero() && !in.readers.any(k) })
}
