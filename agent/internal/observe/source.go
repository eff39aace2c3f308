package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/pause"
)

const (
	// After an evaluation, changes gather for as long as it took, within these bounds.
	shortestPause = 10 * time.Millisecond
	longestPause  = 2 * time.Second
	// Timers spend at most one part in so many of the time on running scripts again.
	recheckShare = 20
)

// source connects the watches of one EventSource or Question to its Tracker.
type source struct {
	tracker *eventframework.Tracker
	inputs  []*input
	wake    chan struct{}
}

// input is the watch of one resource selector.
type input struct {
	index        int
	subscription *kube.Subscription
	state        error // as of the last List

	mu      sync.Mutex
	relist  bool
	changed map[types.NamespacedName]struct{}
}

func openSource(watcher *kube.Watcher, matcher *eventframework.Matcher) *source {
	s := &source{tracker: matcher.NewTracker(), wake: make(chan struct{}, 1)}
	for i, selection := range matcher.Selections() {
		in := &input{index: i, state: kube.ErrNotSynced}
		query := kube.Query{
			GVK: selection.GVK, Namespace: selection.Namespace, Name: selection.Name,
			LabelSelector: selection.LabelSelector, MetadataOnly: selection.MetadataOnly, ManagedFields: selection.ManagedFields,
		}
		in.subscription = watcher.Subscribe(query, func(namespace, name string) {
			in.note(namespace, name)
			select {
			case s.wake <- struct{}{}:
			default:
			}
		})
		s.inputs = append(s.inputs, in)
	}
	return s
}

func (s *source) close() {
	for _, in := range s.inputs {
		in.subscription.Close()
	}
}

func (s *source) run(ctx context.Context, recheck time.Duration, publish func(Result)) {
	var expiry <-chan time.Time
	for ctx.Err() == nil {
		started := time.Now()
		result, timed := s.evaluate(ctx)
		took := time.Since(started)
		if timed && expiry == nil {
			expiry = time.After(max(recheck, recheckShare*took))
		}
		if !errors.Is(result.Err, kube.ErrNotSynced) {
			publish(result)
			pause.For(ctx, min(max(took, shortestPause), longestPause))
		}

		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-expiry:
			expiry = nil
			s.tracker.Expire()
		}
	}
}

// evaluate also says whether time alone may change the result.
func (s *source) evaluate(ctx context.Context) (result Result, timed bool) {
	var warnings []string
	for _, in := range s.inputs {
		in.feed(s.tracker)
		switch {
		case in.state == nil:
		case errors.Is(in.state, kube.ErrKindAbsent):
			warnings = append(warnings, fmt.Sprintf("resourceSelectors[%d] selects nothing: %v", in.index, in.state))
		case result.Err == nil || errors.Is(result.Err, kube.ErrNotSynced):
			result.Err = fmt.Errorf("resourceSelectors[%d]: %w", in.index, in.state)
		}
	}
	if result.Err != nil {
		return result, false
	}

	evaluation, err := s.tracker.Evaluate(ctx)
	result = Result{
		Matches: evaluation.Matches,
		answer:  evaluation.Answer,
		Err:     err,
		Warning: strings.Join(slices.Concat(warnings, evaluation.Warnings), "; "),
	}
	return result, err != nil || evaluation.UsesClock
}

func (in *input) note(namespace, name string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if name == "" {
		in.relist = true
		return
	}
	if in.changed == nil {
		in.changed = map[types.NamespacedName]struct{}{}
	}
	in.changed[types.NamespacedName{Namespace: namespace, Name: name}] = struct{}{}
}

// feed tells tracker what changed since the last call.
func (in *input) feed(tracker *eventframework.Tracker) {
	in.mu.Lock()
	relist, changed := in.relist || in.state != nil, in.changed
	in.relist, in.changed = false, nil
	in.mu.Unlock()

	for key := range changed {
		if relist {
			break
		}
		if object, err := in.subscription.Get(key.Namespace, key.Name); err != nil {
			relist = true
		} else {
			tracker.Put(in.index, key.Namespace, key.Name, object)
		}
	}
	if !relist {
		return
	}
	objects, err := in.subscription.List()
	in.state = err
	if err == nil || errors.Is(err, kube.ErrKindAbsent) {
		tracker.Replace(in.index, objects)
	}
}
