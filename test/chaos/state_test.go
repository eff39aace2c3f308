package chaos_test

import (
	"fmt"
	"slices"
)

const (
	clusterCount = 2
	profileCount = 5
	itemCount    = 10
	labelCount   = 3
	eventCount   = 3

	// push and pull index the clusters.
	push, pull = 0, 1
	// pulse indexes the profile that is on every cluster, and is edited to make hub and agents write.
	pulse = 0
	// pulseObjects is how many of its objects each beat rewrites.
	pulseObjects = 3
)

func clusterName(c int) string { return [...]string{"push", "pull"}[c] }

// state is all that decides what the clusters should run: that of Git, of the hub, or of a backup.
type state struct {
	clusters [clusterCount]registration
	profiles [profileCount]profile
	// sources[i] is the ConfigMap that profiles[i] refers to.
	sources [profileCount]source
	// trigger is the value that the trigger deploys for each event, or zero if there is no trigger.
	trigger int
	events  [clusterCount][eventCount]bool
}

type registration struct {
	exists bool
	labels [labelCount]bool
}

type profile struct {
	exists bool
	// selects is the label that it asks for, or everywhere.
	selects int
	// dependsOn is a profile of a lower index, or zero.
	dependsOn           int
	paced, driftWatched bool
	// chartVersion is 1 or 2, or zero for no chart.
	chartVersion, chartValue int
}

const everywhere = labelCount

type source struct {
	exists, templated bool
	// items holds the value of each object, or zero for one that is not in this source.
	items [itemCount]int
	// beat is the value of the pulse's own objects.
	beat int
}

// object is "Kind/name" in the namespace of add-ons. A Helm release has the kind Release.
type object string

// bundle is a bundle's name, as an AgentReport gives it.
type bundle string

type set[T comparable] map[T]bool

func profileName(p int) string   { return fmt.Sprintf("p%d", p) }
func profileBundle(p int) bundle { return bundle("ClusterProfile " + profileName(p)) }
func eventName(e int) string     { return fmt.Sprintf("e%d", e) }

func eventBundle(e int) bundle {
	return bundle(fmt.Sprintf("EventTrigger %s for ConfigMap %s/%s", triggerName, eventNamespace, eventName(e)))
}

// itemObject makes every third item a Secret.
func itemObject(i int) object {
	if i%3 == 2 {
		return object(fmt.Sprintf("Secret/item-%d", i))
	}
	return object(fmt.Sprintf("ConfigMap/item-%d", i))
}

// beatObjects end with one that only this beat has, so that each beat also deletes.
func beatObjects(beat int) (objects []object) {
	if beat == 0 {
		return nil
	}
	for i := range pulseObjects {
		objects = append(objects, object(fmt.Sprintf("ConfigMap/pulse-%d", i)))
	}
	return append(objects, object(fmt.Sprintf("ConfigMap/beat-%d", beat)))
}

// runs reports whether a profile goes to a cluster, by its own selector or as a prerequisite.
func (s *state) runs(p, c int) bool {
	if !s.profiles[p].exists || !s.clusters[c].exists {
		return false
	}
	if label := s.profiles[p].selects; label == everywhere || s.clusters[c].labels[label] {
		return true
	}
	for dependent := p + 1; dependent < profileCount; dependent++ {
		if s.profiles[dependent].dependsOn == p && s.runs(dependent, c) {
			return true
		}
	}
	return false
}

// wants returns a cluster's bundles with their objects. It stands in for pennant render
// in the many states that a round passes through, and is held to it at the end of each.
func (s *state) wants(c int) map[bundle][]object {
	wants := map[bundle][]object{}
	for p, profile := range s.profiles {
		if !s.runs(p, c) {
			continue
		}
		objects := beatObjects(s.sources[p].beat)
		for i, value := range s.sources[p].items {
			if value != 0 {
				objects = append(objects, itemObject(i))
			}
		}
		if name := profileName(p); profile.chartVersion != 0 {
			objects = append(objects, object("Release/"+name), object("ConfigMap/"+name+"-chart"),
				object(fmt.Sprintf("ConfigMap/%s-only-in-%d", name, profile.chartVersion)))
		}
		wants[profileBundle(p)] = objects
	}
	for e, present := range s.events[c] {
		if present && s.trigger != 0 && s.clusters[c].exists {
			wants[eventBundle(e)] = []object{object("ConfigMap/for-" + eventName(e))}
		}
	}
	return wants
}

// undecided returns the bundles of which the state removes nothing, because one of their inputs is absent.
func (s *state) undecided() set[bundle] {
	undecided := set[bundle]{}
	for p, profile := range s.profiles {
		if profile.exists && !s.sources[p].exists {
			undecided[profileBundle(p)] = true
		}
	}
	return undecided
}

// home returns the first source that holds an item, or -1.
func (s *state) home(item int) int {
	return slices.IndexFunc(s.sources[:], func(s source) bool { return s.items[item] != 0 })
}

// watchesDrift reports whether a cluster should have an item, and only from profiles that correct drift.
func (s *state) watchesDrift(item, c int) (watched bool) {
	for p := range s.profiles {
		if s.sources[p].items[item] != 0 && s.runs(p, c) {
			if watched = s.profiles[p].driftWatched; !watched {
				return false
			}
		}
	}
	return watched
}
