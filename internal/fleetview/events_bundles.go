package fleetview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/digest"
)

const (
	stateUnknown     = "Unknown"
	stateNotReported = "NotReported"

	// fullReport is how many matches an EventReport lists at most.
	fullReport = 1000

	// oneCloudEvent starts the match of a bundle that one CloudEvent gave rise to.
	oneCloudEvent = "cloudevent:"
)

// How early something is listed.
const (
	settled = iota
	unseen
	unsettled
	failing
)

// bundleOrigin is a trigger, and the cluster in which its events occur.
type bundleOrigin struct{ trigger, cluster string }

// bundleIndex holds the reported bundles of triggers by match key. That is empty for all matches together.
type bundleIndex map[bundleOrigin]map[string][]EventBundle

func (index bundleIndex) add(executor *member) {
	for i := range executor.report.Bundles {
		report := &executor.report.Bundles[i]
		key := ParseKey(report.Key)
		if key.Owner.Kind != libv1.EventTriggerKind {
			continue
		}
		at := bundleOrigin{key.Owner.Name, key.Origin}
		if index[at] == nil {
			index[at] = map[string][]EventBundle{}
		}
		bundle := EventBundle{
			Trigger: key.Owner.Name, Name: report.Name, Executor: executor.Key(), Target: key.Target, Generators: key.Target == "",
			Contents: contentsOf(report), Outcome: executor.outcome(report.State, report.Message),
		}
		if executor.Results == nil {
			bundle.Message = "the executor is out of touch"
		}
		index[at][key.Match] = append(index[at][key.Match], bundle)
	}
}

func contentsOf(report *pennantv1.BundleReport) (contents []string) {
	for i := range report.Features {
		feature := &report.Features[i]
		for _, release := range feature.Releases {
			contents = append(contents, strings.TrimSpace("release "+release.Namespace+"/"+release.Name+" "+release.ChartVersion))
		}
		for _, qualified := range feature.Kinds {
			if kindName, _, _ := strings.Cut(qualified, "."); !slices.Contains(contents, kindName) {
				contents = append(contents, kindName)
			}
		}
	}
	return contents
}

// matchKey returns what the keys of a match's bundles end in. A CloudEvent whose
// source or subject the report cuts short gets another, so its bundles show as unlisted.
func matchKey(source string, ref corev1.ObjectReference) string {
	if ref.APIVersion == "" && ref.Kind == "CloudEvent" {
		return oneCloudEvent + source + "/" + digest.Of(ref.Namespace, ref.Name)
	}
	return (&eventframework.Match{APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}).Key()
}

func (j *eventJoin) cluster(origin *member, seen *sighting) ClusterEvents {
	c := ClusterEvents{Cluster: origin.Key(), Paused: origin.Paused, Matches: []EventMatch{}}
	if origin.Results == nil {
		c.Connection = cmp.Or(origin.Message, "its agent has not reported")
	}
	if report := seen.report; report != nil {
		for _, ref := range report.Spec.MatchingResources {
			key := matchKey(report.Spec.EventSourceName, ref)
			c.Matches = append(c.Matches, EventMatch{Key: key, APIVersion: ref.APIVersion, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
		// The count is written after the list, so it is believed only of a list that is full.
		c.ListedMatches, c.MatchCount = len(c.Matches), len(c.Matches)
		if c.ListedMatches >= fullReport {
			c.MatchCount = max(c.MatchCount, int(report.Status.MatchCount))
		}
		c.Reported, c.Error = true, report.Status.FailureMessage
		c.Stale = c.Error != "" || c.Connection != ""
	}
	for _, trigger := range seen.triggers {
		j.addBundles(&c, trigger, origin)
	}
	c.arrange(j.Limit)
	for _, trigger := range seen.triggers {
		c.addFailure(trigger)
	}
	switch {
	case c.Error != "" || len(c.Failures) > 0:
		c.urgency = failing
	case c.Stale || !c.Reported:
		c.urgency = max(c.urgency, unsettled)
	}
	return c
}

func (j *eventJoin) addBundles(c *ClusterEvents, trigger *libv1.EventTrigger, origin *member) {
	left := maps.Clone(j.bundles[bundleOrigin{trigger.Name, c.Cluster}])
	take := func(match string, expected bool) []EventBundle {
		bundles := left[match]
		delete(left, match)
		if expected && !slices.ContainsFunc(bundles, func(b EventBundle) bool { return !b.Generators }) {
			return append(slices.Clip(bundles), j.missing(trigger, origin))
		}
		return bundles
	}
	c.Bundles = append(c.Bundles, take("", !trigger.Spec.OneForEvent && c.MatchCount > 0)...)
	for i := range c.Matches {
		m := &c.Matches[i]
		m.Bundles = append(m.Bundles, take(m.Key, trigger.Spec.OneForEvent && !m.Unlisted)...)
	}
	for _, key := range slices.Sorted(maps.Keys(left)) {
		m := EventMatch{Key: key, Unlisted: true, Bundles: slices.Clone(left[key])}
		if parts := strings.SplitN(key, "/", 4); len(parts) == 4 && isKind(parts[1]) {
			m.Kind, m.Namespace, m.Name = parts[1], parts[2], parts[3]
		}
		c.Matches = append(c.Matches, m)
	}
}

func isKind(text string) bool { return text != "" && text[0] >= 'A' && text[0] <= 'Z' }

// missing stands for the bundle of an event that no visible report lists.
func (j *eventJoin) missing(trigger *libv1.EventTrigger, origin *member) EventBundle {
	elsewhere := trigger.Spec.DestinationCluster != nil || trigger.Spec.DestinationClusterSelector != nil
	bundle := EventBundle{Trigger: trigger.Name, Outcome: Outcome{State: stateUnknown}}
	switch {
	case !elsewhere && len(origin.report.Pages) > 0:
		bundle.Message = "the AgentReport is paged"
	case elsewhere && len(j.paged) > 0:
		bundle.Message = "it may be in a paged AgentReport"
	case elsewhere && j.confined:
		bundle.Message = "it may be in another namespace"
	default:
		bundle.State = stateNotReported
	}
	return bundle
}

// arrange puts first what needs attention, and then applies the limit.
func (c *ClusterEvents) arrange(limit int) {
	order := func(bundles []EventBundle) ([]EventBundle, int) {
		slices.SortStableFunc(bundles, func(a, b EventBundle) int { return cmp.Compare(b.urgency(), a.urgency()) })
		c.urgency = max(c.urgency, firstUrgency(bundles))
		return limited(bundles, limit), len(bundles)
	}
	c.Bundles, c.BundleCount = order(c.Bundles)
	for i := range c.Matches {
		c.Matches[i].Bundles, c.Matches[i].BundleCount = order(c.Matches[i].Bundles)
	}
	slices.SortStableFunc(c.Matches, func(a, b EventMatch) int { return cmp.Compare(firstUrgency(b.Bundles), firstUrgency(a.Bundles)) })
	shown := limited(c.Matches, limit)
	c.Matches, c.OmittedMatches = shown, len(c.Matches)-len(shown)
}

// addFailure leaves out a failure that only quotes what is shown already.
func (c *ClusterEvents) addFailure(trigger *libv1.EventTrigger) {
	known := []cause{{message: c.Error}}
	bundles := slices.Clone(c.Bundles)
	for i := range c.Matches {
		bundles = append(bundles, c.Matches[i].Bundles...)
	}
	for i := range bundles {
		if bundles[i].Trigger == trigger.Name {
			known = append(known, cause{message: bundles[i].Message})
		}
	}
	for _, failure := range newRollout(libv1.EventTriggerKind, trigger, &trigger.Status.RolloutStatus).failures {
		if failure.Cluster == c.Cluster && len(notAmong(known, []cause{{message: failure.Message}})) > 0 {
			c.Failures = append(c.Failures, TriggerFailure{Trigger: trigger.Name, Message: failure.Message})
		}
	}
}

func firstUrgency(bundles []EventBundle) int {
	if len(bundles) == 0 {
		return settled
	}
	return bundles[0].urgency()
}

func (b *EventBundle) urgency() int {
	switch state := pennantv1.State(b.State); {
	case assignment.Failing(state):
		return failing
	case state == pennantv1.StateReady || state == pennantv1.StateRemoved:
		return settled
	case state == stateUnknown && b.Executor == "":
		return unseen
	default:
		return unsettled
	}
}
