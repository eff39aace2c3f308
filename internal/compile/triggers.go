package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/template"
)

// event is what the first stage renders with: one match, or all of a source cluster's.
type event struct {
	// together is true for all matches at once. Unless a CloudEvent is among them, match and title are then empty.
	together     bool
	match, title string
	object       template.Reference
	// cloudEvent and its content are set instead of object for one CloudEvent.
	cloudEvent *eventframework.CloudEvent
	content    Object
	source     *cluster
	// eventSource is the name of the EventSource that matched.
	eventSource string
	// secret is true if that EventSource collects Secrets.
	secret bool
	data   template.Data
	// causes are the triggers whose output the event is.
	causes []string

	// rendered keeps a random value the same for all destinations.
	rendered sync.Map
}

// keyPart is empty for all matches together, whose bundle stays the same one whatever they are.
func (e *event) keyPart() string {
	if e == nil || e.together {
		return ""
	}
	return e.match
}

// occurrence tells equal texts apart, since each has to draw its own random values.
type occurrence struct {
	unit, text string
	n          int
}

func (e *event) render(ctx context.Context, engine *template.Engine, at occurrence) (template.Output, error) {
	if known, ok := e.rendered.Load(at); ok {
		return known.(template.Output), nil
	}
	output, err := engine.Render(ctx, at.text, e.data)
	if err != nil {
		return output, err
	}
	known, _ := e.rendered.LoadOrStore(at, output)
	return known.(template.Output), nil
}

func (p *pass) compileTrigger(trigger *Owner, origin *cluster) {
	if trigger.Deleting() {
		return
	}
	if !trigger.selects(origin) {
		if trigger.Undecided != "" {
			p.undecided[scope{owner: trigger.Ref}] = true
		}
		return
	}
	outcome, ok := p.enter(trigger)
	if err := p.requireGrant(trigger.Tenant, origin); err != nil {
		p.leaveUndecided(scope{owner: trigger.Ref}, outcome, err)
		return
	}
	var matches []*eventframework.Match
	name, err := p.renderName(trigger.trigger.EventSourceName, origin)
	if err == nil {
		p.deletions.use(name)
		matches, err = p.matches(trigger, name, origin, outcome)
	} else {
		err = fmt.Errorf("spec.eventSourceName: %w", err)
	}
	if !ok {
		return
	}
	p.reportRestless(trigger, outcome)
	var events []*event
	if err == nil {
		events, err = eventsOf(name, p.reuseSettled(trigger, matches), origin, trigger.trigger.OneForEvent)
	}
	if err != nil {
		p.leaveUndecided(scope{owner: trigger.Ref}, outcome, err)
		return
	}
	if !trigger.trigger.OneForEvent {
		outcome.Matches = len(matches)
	}
	if events = p.keepUnheard(trigger, outcome, name, events); len(events) > 0 {
		p.compileEvents(trigger, outcome, name, events)
	}
	p.noteSettled(trigger, outcome, matches)
}

func (p *pass) compileEvents(trigger *Owner, outcome *Outcome, name string, events []*event) {
	selected := p.selectedDestinations(trigger)
	spec := p.request.Catalog.EventSource(name).Spec
	secret := spec.CollectResources && slices.ContainsFunc(spec.ResourceSelectors, func(s libv1.ResourceSelector) bool { return s.Kind == libv1.SecretKind })
	for _, e := range events {
		e.eventSource, e.secret = name, secret
		if err := p.compileEvent(trigger, outcome, e, selected); err != nil {
			at := scope{owner: trigger.Ref}
			if !e.together {
				at.match, err = e.match, fmt.Errorf("%s: %w", e.title, err)
			}
			p.leaveUndecided(at, outcome, err)
		}
	}
}

func (p *pass) leaveUndecided(s scope, outcome *Outcome, reason error) {
	p.undecided[s] = true
	p.result.Recheck = p.result.Recheck || script.Retryable(reason)
	outcome.fail(stateOf(reason), reason.Error())
}

// matches has the origin watch an EventSource, and returns a complete observation of it.
func (p *pass) matches(trigger *Owner, name string, origin *cluster, outcome *Outcome) ([]*eventframework.Match, error) {
	eventSource := p.request.Catalog.EventSource(name)
	switch {
	case eventSource == nil:
		return nil, waitingError("EventSource " + name + " does not exist")
	case eventSource.Invalid != nil:
		p.holdCloudEvents(eventSource)
		return nil, fmt.Errorf("EventSource %s: %w", name, eventSource.Invalid)
	}
	watch, err := p.watchFor(trigger, eventSource, origin)
	if err != nil {
		return nil, fmt.Errorf("EventSource %s: %w", name, err)
	}
	p.watch(name, watch)

	matches, warning, err := p.observed(origin.id, name, watch.Digest(), "EventSource "+name)
	if warning != "" {
		outcome.warn("EventSource " + name + ": " + warning)
	}
	return matches, err
}

func (p *pass) watch(name string, watch assignment.Watch) {
	if p.result.Watches == nil {
		p.result.Watches = assignment.Watches{}
	}
	p.result.Watches[name] = watch
}

// observed returns a cluster's matches, if they answer the version of the watch that spec identifies.
func (p *pass) observed(cluster assignment.Cluster, watch, spec, what string) (matches []*eventframework.Match, warning string, err error) {
	state, matches, err := p.inputs.Observed(cluster, watch)
	switch {
	case errors.Is(err, ErrPending) || (err == nil && state.Spec != spec):
		return nil, "", pendingError(fmt.Sprintf("waiting for cluster %s to report on %s", cluster, what))
	case err != nil:
		return nil, "", fmt.Errorf("%s: %w", what, err)
	case state.Error != "":
		return nil, "", fmt.Errorf("%s: %s", what, state.Error)
	}
	return matches, state.Warning, nil
}

func eventsOf(eventSource string, matches []*eventframework.Match, source *cluster, oneForEach bool) ([]*event, error) {
	var events []*event
	all := template.EventsData{Cluster: source.data(), Facts: source.facts()}
	objects, cloudEvents := objectsThenCloudEvents(matches)
	for _, match := range objects {
		reference := template.Reference{APIVersion: match.APIVersion, Kind: match.Kind, Namespace: match.Namespace, Name: match.Name}
		var resource Object
		if len(match.Object) > 0 {
			if err := utiljson.Unmarshal(match.Object, &resource); err != nil {
				return nil, fmt.Errorf("the collected %s is not an object", titleOf(match))
			}
		}
		if oneForEach {
			events = append(events, &event{match: match.Key(), title: titleOf(match), object: reference, source: source, causes: causesOf(match),
				data: template.EventData{Cluster: all.Cluster, Facts: all.Facts, MatchingResource: reference, Resource: resource}})
			continue
		}
		all.MatchingResources = append(all.MatchingResources, reference)
		if resource != nil {
			all.Resources = append(all.Resources, resource)
		}
	}
	for _, match := range cloudEvents {
		var content Object
		if err := utiljson.Unmarshal(match.CloudEvent.Body, &content); err != nil || content == nil {
			return nil, fmt.Errorf("%s is not a JSON object", titleOf(match))
		}
		if oneForEach {
			events = append(events, &event{match: cloudEventMatch(eventSource, match.CloudEvent), title: titleOf(match), source: source,
				cloudEvent: match.CloudEvent, content: content, data: template.EventData{Cluster: all.Cluster, Facts: all.Facts, CloudEvent: content}})
		} else {
			all.CloudEvents = append(all.CloudEvents, content)
		}
	}
	if oneForEach || len(matches) == 0 {
		return events, nil
	}
	together := &event{together: true, source: source, data: all, causes: causesOf(matches...)}
	if len(cloudEvents) > 0 {
		together.match, together.title = allCloudEvents+eventSource, "the events of "+eventSource
	}
	return []*event{together}, nil
}

func titleOf(match *eventframework.Match) string {
	return assignment.Ref{Kind: match.Kind, Namespace: match.Namespace, Name: match.Name}.String()
}

func (p *pass) selectedDestinations(trigger *Owner) []assignment.Cluster {
	spec := trigger.trigger
	if spec.DestinationClusterSelector == nil && spec.DestinationCluster == nil {
		return []assignment.Cluster{p.request.Origin}
	}
	var selected []assignment.Cluster
	if trigger.destinations != nil {
		for _, c := range p.inputs.Clusters("", trigger.destinations) {
			id := assignment.ClusterOf(types.NamespacedName{Namespace: c.Namespace, Name: c.Name})
			// Judge it by the version of the cluster that the rest of this pass sees.
			if _, known := p.clusters[id]; !known {
				p.clusters[id] = p.newCluster(id, c)
			}
			selected = append(selected, id)
		}
	}
	slices.Sort(selected)
	return selected
}

func (p *pass) compileEvent(trigger *Owner, outcome *Outcome, e *event, destinations []assignment.Cluster) error {
	if err := p.checkFeedback(trigger, e); err != nil {
		return err
	}
	first := &renderer{Compiler: p.Compiler, ctx: p.ctx, event: e}
	if deletes, err := e.deletes(trigger, first); err != nil {
		return err
	} else if deletes {
		p.deletions.note(e)
		return nil
	}
	name, err := first.first(trigger.trigger.ProfileNameFormat)
	if err != nil {
		return fmt.Errorf("spec.profileNameFormat: %w", err)
	}
	named, err := p.namedDestination(trigger, first)
	if err != nil {
		return fmt.Errorf("spec.destinationCluster: %w", err)
	}
	if named != "" {
		if c := p.cluster(named); !c.usable() && !c.leaving() {
			outcome.fail(pennantv1.StateWaiting, "the destination "+string(named)+" is not a ready cluster")
		}
		if !slices.Contains(destinations, named) {
			destinations = append(slices.Clip(destinations), named)
		}
	}

	p.compileGenerators(trigger, outcome, e)
	for _, id := range destinations {
		if target := p.cluster(id); target.usable() && !target.leaving() {
			i := p.newInstance(trigger, outcome, e, target)
			i.name = assignment.Brief(cmp.Or(name, i.name))
			i.compile()
		}
	}
	return nil
}
