// Package observe keeps the matches of a cluster's EventSources current, and its answers to questions.
package observe

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/script"
)

const defaultRecheck = 10 * time.Second

// Result is what is known of one EventSource. It is shared and must not be changed.
type Result struct {
	// Spec is what was evaluated.
	Spec assignment.Watch
	// Matches is sorted by Key. An unchanged match keeps its pointer.
	Matches []*eventframework.Match
	// Err means that the observation is incomplete. Matches is then the last
	// complete one of this Spec, if there was one, and proves no absence.
	Err     error
	Warning string

	answer *eventframework.Answer
}

// Reply is what is known of one Question. It has an Answer or an Err, or neither while the first is on its way.
type Reply struct {
	Question eventframework.Question
	Answer   *eventframework.Answer
	Err      error
}

func (r Result) equal(other Result) bool {
	sameErr := (r.Err == nil) == (other.Err == nil) && (r.Err == nil || r.Err.Error() == other.Err.Error())
	return sameErr && r.Warning == other.Warning && r.answer == other.answer && slices.Equal(r.Matches, other.Matches)
}

// Observer evaluates each EventSource and Question on a goroutine of its own, so that a slow one delays no other.
type Observer struct {
	ctx     context.Context
	watcher *kube.Watcher
	sandbox *script.Sandbox
	changed func()
	// recheck is the least time after which a script that failed or read the clock runs again.
	recheck time.Duration

	mu        sync.Mutex
	sources   map[string]*entry[assignment.Watch]
	questions map[string]*entry[eventframework.Question]
}

// entry is the running evaluation of an EventSource or a Question.
type entry[S any] struct {
	spec   S
	stop   context.CancelFunc
	result *Result
}

// New returns an Observer that runs until ctx ends. changed is called, on any
// goroutine, after a Result or Reply has appeared or become different.
func New(ctx context.Context, watcher *kube.Watcher, sandbox *script.Sandbox, changed func()) *Observer {
	return &Observer{
		ctx: ctx, watcher: watcher, sandbox: sandbox, changed: changed, recheck: defaultRecheck,
		sources:   map[string]*entry[assignment.Watch]{},
		questions: map[string]*entry[eventframework.Question]{},
	}
}

// Set says which EventSources to observe, by any id. An unchanged spec keeps running. None may be changed afterwards.
func (o *Observer) Set(specs assignment.Watches) {
	follow(o, o.sources, specs, func(w assignment.Watch) (*eventframework.Matcher, *kube.Watcher, error) {
		matcher, err := eventframework.Compile(w.EventSourceSpec, o.sandbox)
		return matcher, o.watcher.As(w.User), err
	})
}

// Ask is to questions what Set is to EventSources.
func (o *Observer) Ask(questions map[string]eventframework.Question) {
	follow(o, o.questions, questions, func(q eventframework.Question) (*eventframework.Matcher, *kube.Watcher, error) {
		matcher, err := eventframework.CompileQuestion(q, o.sandbox)
		return matcher, o.watcher.As(q.User), err
	})
}

// Results leaves out an id until its current spec has a complete result or an error.
func (o *Observer) Results() map[string]Result {
	o.mu.Lock()
	defer o.mu.Unlock()
	results := make(map[string]Result, len(o.sources))
	for id, e := range o.sources {
		if e.result != nil {
			result := *e.result
			result.Spec = e.spec
			results[id] = result
		}
	}
	return results
}

// Replies has an entry for every question that is being asked.
func (o *Observer) Replies() map[string]Reply {
	o.mu.Lock()
	defer o.mu.Unlock()
	replies := make(map[string]Reply, len(o.questions))
	for id, e := range o.questions {
		reply := Reply{Question: e.spec}
		if e.result != nil {
			reply.Answer, reply.Err = e.result.answer, e.result.Err
		}
		replies[id] = reply
	}
	return replies
}

// follow makes entries those of specs.
func follow[S any](o *Observer, entries map[string]*entry[S], specs map[string]S, prepare func(S) (*eventframework.Matcher, *kube.Watcher, error)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for id, running := range entries {
		if spec, wanted := specs[id]; !wanted || !equality.Semantic.DeepEqual(spec, running.spec) {
			running.stop()
			delete(entries, id)
		}
	}
	for id, spec := range specs {
		if entries[id] != nil {
			continue
		}
		ctx, stop := context.WithCancel(o.ctx)
		e := &entry[S]{spec: spec, stop: stop}
		entries[id] = e
		go func() {
			matcher, watcher, err := prepare(spec)
			if err != nil {
				e.publish(ctx, o, Result{Err: err})
				return
			}
			s := openSource(watcher, matcher)
			defer s.close()
			s.run(ctx, o.recheck, func(result Result) { e.publish(ctx, o, result) })
		}()
	}
}

func (e *entry[S]) publish(ctx context.Context, o *Observer, result Result) {
	o.mu.Lock()
	if result.Err != nil && e.result != nil {
		result.Matches = e.result.Matches
	}
	differs := ctx.Err() == nil && (e.result == nil || !result.equal(*e.result))
	if differs {
		e.result = &result
	}
	o.mu.Unlock()

	if differs {
		o.changed()
	}
}
