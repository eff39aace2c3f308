package agent

import (
	"context"
	"maps"
	"strings"
	"time"

	"github.com/pennant-fleet/pennant/agent/internal/bus"
	"github.com/pennant-fleet/pennant/agent/internal/observe"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// observationGap bounds the rate at which a busy cluster writes to the hub. The first change goes at once.
const observationGap = 100 * time.Millisecond

// watchesOf returns the EventSources to evaluate, and the objects that the hub needs to see.
func watchesOf(a *assignment.Assignment) assignment.Watches {
	watches := assignment.Watches{}
	maps.Copy(watches, a.Header().Watches)
	for _, b := range a.Entries().All() {
		maps.Copy(watches, b.Lookups)
	}
	return watches
}

// observe has the observation kept current.
func (a *agent) observe(ctx context.Context) {
	var last time.Time
	gather := func() { pause.For(ctx, observationGap-time.Since(last)) }
	a.observing.serve(ctx, gather, func(ctx context.Context) error {
		a.mu.Lock()
		watches, results := a.watches, a.observer.Results()
		a.mu.Unlock()
		defer func() { last = time.Now() }()
		var heard bus.Snapshot
		err := a.link.Observe(ctx, func(stored *assignment.Observation) (assignment.ObservationHeader, map[string]*eventframework.Match) {
			heard = a.bus.Snapshot(stored)
			header, matches := compose(watches, results, heard, stored)
			a.answer(header, stored)
			return header, matches
		})
		if err == nil {
			a.bus.Stored(heard)
		}
		return err
	})
}

// compose keeps the stored matches of a watch that has no complete answer, so that none seems to have gone.
func compose(watches assignment.Watches, results map[string]observe.Result, heard bus.Snapshot, stored *assignment.Observation) (assignment.ObservationHeader, map[string]*eventframework.Match) {
	header := assignment.ObservationHeader{Watches: map[string]assignment.WatchState{}}
	matches := map[string]*eventframework.Match{}
	maps.Copy(matches, heard.Events)
	unanswered := map[string]bool{}
	for name, spec := range watches {
		result, evaluated := results[name]
		if len(spec.MessagingMatchCriteria) > 0 {
			warning, tried := heard.Warnings[name]
			// Without selectors, all that the observer has to say is that there are none.
			if len(spec.ResourceSelectors) > 0 {
				warning = strings.Trim(warning+"; "+result.Warning, "; ")
			}
			result.Warning, evaluated = warning, evaluated && tried
		}
		unanswered[name] = !evaluated || result.Err != nil
		if !evaluated {
			if state, known := stored.Header().Watches[name]; known {
				header.Watches[name] = state
			}
			continue
		}
		state := assignment.WatchState{Spec: result.Spec.Digest(), Warning: assignment.Brief(result.Warning)}
		if result.Err != nil {
			state.Error = assignment.Brief(result.Err.Error())
		} else {
			for _, match := range result.Matches {
				matches[assignment.MatchKey(name, match)] = match
			}
		}
		header.Watches[name] = state
	}
	for key, match := range stored.Entries().All() {
		if unanswered[assignment.WatchOf(key)] && match.CloudEvent == nil {
			matches[key] = match
		}
	}
	return header, matches
}
