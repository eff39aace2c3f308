package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// The match of a bundle that CloudEvents gave rise to names their EventSource.
// That tells an event that was lost from one that the trigger no longer asks for.
const (
	oneCloudEvent  = "cloudevent:"
	allCloudEvents = "cloudevents:"
)

// maxSpent bounds the Assignment's header. The others follow as those expire.
const maxSpent = 1000

func cloudEventMatch(eventSource string, e *eventframework.CloudEvent) string {
	return oneCloudEvent + eventSource + "/" + e.Identity
}

// objectsThenCloudEvents puts CloudEvents in the order of their source and subject.
func objectsThenCloudEvents(matches []*eventframework.Match) (objects, cloudEvents []*eventframework.Match) {
	isCloudEvent := func(m *eventframework.Match) bool { return m.CloudEvent != nil }
	if !slices.ContainsFunc(matches, isCloudEvent) {
		return matches, nil
	}
	for _, match := range matches {
		if isCloudEvent(match) {
			cloudEvents = append(cloudEvents, match)
		} else {
			objects = append(objects, match)
		}
	}
	slices.SortStableFunc(cloudEvents, func(a, b *eventframework.Match) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return objects, cloudEvents
}

// holdCloudEvents has the agent keep the events of an EventSource that is
// of no use for now. Unlike objects, they could not be looked up again.
func (p *pass) holdCloudEvents(s *EventSource) {
	if len(s.Spec.MessagingMatchCriteria) > 0 && RefuseTenant(s) == nil {
		p.watch(s.Name, assignment.Watch{EventSourceSpec: libv1.EventSourceSpec{MessagingMatchCriteria: s.Spec.MessagingMatchCriteria}})
	}
}

// holdEventsInUse keeps the events of every bundle that stays, also if its trigger could not say what it watches.
func (p *pass) holdEventsInUse() {
	for _, b := range p.result.Bundles {
		name, found := strings.CutPrefix(b.Match, allCloudEvents)
		if !found {
			name, found = strings.CutPrefix(b.Match, oneCloudEvent)
			name, _, _ = strings.Cut(name, "/")
		}
		if !found || b.Tombstone != nil {
			continue
		}
		if _, watched := p.result.Watches[name]; !watched && p.request.Catalog.EventSource(name) != nil {
			p.holdCloudEvents(p.request.Catalog.EventSource(name))
		}
	}
}

// keepUnheard leaves a bundle alone whose CloudEvents are not in the observation:
// only an event withdraws it. It returns the events that can still be compiled.
func (p *pass) keepUnheard(trigger *Owner, outcome *Outcome, eventSource string, events []*event) []*event {
	if len(p.request.Catalog.EventSource(eventSource).Spec.MessagingMatchCriteria) == 0 {
		return events
	}
	if !trigger.trigger.OneForEvent && trigger.trigger.GetCloudEventAction() != libv1.CloudEventActionCreate {
		outcome.warn("spec.cloudEventAction has no effect without oneForEvent")
	}
	heard := make(map[string]bool, len(events))
	for _, e := range events {
		heard[e.match] = true
	}
	each, all := oneCloudEvent+eventSource+"/", allCloudEvents+eventSource
	var first string
	unheard := map[string]bool{}
	for _, b := range p.request.Previous {
		if b.Owner == trigger.Ref && b.Tombstone == nil && !heard[b.Match] && (b.Match == all || strings.HasPrefix(b.Match, each)) {
			p.undecided[scope{b.Owner, b.Match}] = true
			if b.Target != "" {
				unheard[b.Match], first = true, min(cmp.Or(first, b.Name), b.Name)
			}
		}
	}
	if len(unheard) > 0 {
		outcome.warn(fmt.Sprintf("the CloudEvents of %d of its bundles are no longer known, so these stay as they are until their next event; one is %s", len(unheard), first))
	}
	if unheard[all] {
		// A bundle for the objects alone would compete with it.
		return nil
	}
	return events
}

// deletes renders cloudEventAction for one CloudEvent.
func (e *event) deletes(trigger *Owner, r *renderer) (bool, error) {
	if e.cloudEvent == nil {
		return false, nil
	}
	action, err := r.first(trigger.trigger.GetCloudEventAction())
	if err != nil {
		return false, fmt.Errorf("spec.cloudEventAction: %w", err)
	}
	action = strings.TrimSpace(action)
	if action != libv1.CloudEventActionCreate && action != libv1.CloudEventActionDelete {
		return false, fmt.Errorf("spec.cloudEventAction gives %.40q, which is neither Create nor Delete", action)
	}
	return action == libv1.CloudEventActionDelete, nil
}

// cloudEventLabel returns an attribute of the event, if it is a CloudEvent, as a label has it.
func (e *event) cloudEventLabel(attribute string) string {
	text, _ := e.content[attribute].(string)
	return strings.ReplaceAll(text, "/", "-")
}

// deletions finds the CloudEvents that every trigger of their EventSource takes for a Delete.
type deletions struct {
	// users counts the triggers by EventSource, whether or not they can be compiled.
	users map[string]int
	// agreed counts those that rendered Delete, by match.
	agreed map[string]int
	events []*event
}

func (d *deletions) use(eventSource string) {
	if d.users == nil {
		d.users, d.agreed = map[string]int{}, map[string]int{}
	}
	d.users[eventSource]++
}

func (d *deletions) note(e *event) {
	if d.agreed[e.match]++; d.agreed[e.match] == 1 {
		d.events = append(d.events, e)
	}
}

// spent lists those of which nothing is left to withdraw.
func (d *deletions) spent(bundles []*assignment.Bundle) (spent assignment.Spent) {
	if len(d.events) == 0 {
		return nil
	}
	for _, b := range bundles {
		delete(d.agreed, b.Match)
	}
	for _, e := range d.events {
		if d.agreed[e.match] == d.users[e.eventSource] && len(spent[e.eventSource]) < maxSpent {
			if spent == nil {
				spent = assignment.Spent{}
			}
			spent[e.eventSource] = append(spent[e.eventSource], e.cloudEvent.Version())
		}
	}
	return spent
}
