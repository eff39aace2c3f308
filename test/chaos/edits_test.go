package chaos_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// author edits Git at random. Whatever it leaves can become Ready.
type author struct {
	rand *rand.Rand
	git  state
	// values counts the values given out, so that none returns by chance.
	values int
	// deleted are the profiles that may still be terminating, whose names cannot be used yet.
	deleted [profileCount]bool
	// commit is called after each change of git.
	commit func(what string)
}

func (a *author) value() int {
	a.values++
	return a.values
}

func (a *author) coin() bool { return a.rand.IntN(2) == 0 }

// begin makes the first commit, which uses every feature.
func (a *author) begin() {
	for c := range clusterCount {
		a.git.clusters[c] = registration{exists: true, labels: [labelCount]bool{true, a.coin(), a.coin()}}
		a.git.events[c][0] = true
	}
	for p := range profileCount {
		a.git.sources[p] = source{exists: true, templated: p%2 == 1}
	}
	a.git.profiles = [profileCount]profile{
		{exists: true, selects: everywhere, chartVersion: 1},
		{exists: true, selects: 1, driftWatched: true},
		{exists: true, selects: 0, dependsOn: 1},
		{exists: true, selects: everywhere, paced: true, chartVersion: 1},
	}
	for i := range itemCount {
		a.git.sources[1+i%(profileCount-1)].items[i] = a.value()
	}
	a.git.sources[pulse].beat, a.git.trigger = 1, a.value()
	a.commit("the first commit")
}

// beat changes what the pulse deploys. It draws no random number, since it may have to be repeated.
func (a *author) beat(chart bool) {
	if chart {
		a.git.profiles[pulse].chartValue++
		a.commit("new values for the pulse's chart")
	} else {
		a.git.sources[pulse].beat++
		a.commit("a beat of the pulse")
	}
}

func (a *author) edit(count int) {
	for range count {
		edits := []func(){a.editItem, a.editItem, a.moveItem, a.moveItem, a.editProfile, a.editProfile, a.editProfile, a.editLabel, a.editEvent}
		edits[a.rand.IntN(len(edits))]()
	}
}

func (a *author) editItem() {
	item := a.rand.IntN(itemCount)
	switch home := a.git.home(item); {
	case home < 0:
		home = a.rand.IntN(profileCount)
		a.git.sources[home].items[item] = a.value()
		a.commit(fmt.Sprintf("%s joins source %s", itemObject(item), profileName(home)))
	case a.rand.IntN(3) == 0:
		a.git.sources[home].items[item] = 0
		a.commit(fmt.Sprintf("%s leaves source %s", itemObject(item), profileName(home)))
	default:
		a.git.sources[home].items[item] = a.value()
		a.commit(fmt.Sprintf("%s changes in source %s", itemObject(item), profileName(home)))
	}
}

// moveItem adds before it removes, so that the item is wanted throughout where both profiles run.
func (a *author) moveItem() {
	item := a.rand.IntN(itemCount)
	from := a.git.home(item)
	if from < 0 {
		return
	}
	to := (from + 1 + a.rand.IntN(profileCount-1)) % profileCount
	a.git.sources[to].items[item] = a.value()
	a.commit(fmt.Sprintf("%s moves to source %s", itemObject(item), profileName(to)))
	a.git.sources[from].items[item] = 0
	a.commit(fmt.Sprintf("%s has moved from source %s", itemObject(item), profileName(from)))
}

func (a *author) editProfile() {
	index := 1 + a.rand.IntN(profileCount-1)
	p := &a.git.profiles[index]
	if !p.exists {
		if !a.deleted[index] {
			*p = profile{exists: true, selects: a.rand.IntN(everywhere + 1), paced: a.coin(), driftWatched: a.coin(), chartVersion: a.rand.IntN(3)}
			a.commit(fmt.Sprintf("profile %s is made: %+v", profileName(index), *p))
		}
		return
	}
	switch a.rand.IntN(8) {
	case 0:
		a.deleteProfile(index)
		return
	case 1:
		a.git.sources[index].templated = !a.git.sources[index].templated
		a.commit(fmt.Sprintf("source %s has templated: %t", profileName(index), a.git.sources[index].templated))
		return
	case 2, 3:
		p.selects = (p.selects + 1 + a.rand.IntN(everywhere)) % (everywhere + 1)
	case 4:
		if p.dependsOn = a.rand.IntN(index); !a.git.profiles[p.dependsOn].exists {
			p.dependsOn = 0
		}
	case 5:
		p.paced = !p.paced
	case 6:
		p.driftWatched = !p.driftWatched
	case 7:
		p.chartVersion, p.chartValue = a.rand.IntN(3), a.value()
	}
	a.commit(fmt.Sprintf("profile %s changes: %+v", profileName(index), *p))
}

func (a *author) deleteProfile(index int) {
	if slices.ContainsFunc(a.git.profiles[:], func(p profile) bool { return p.dependsOn == index }) {
		return
	}
	a.git.profiles[index], a.deleted[index] = profile{}, true
	a.commit("profile " + profileName(index) + " is deleted")
}

func (a *author) editLabel() {
	c, label := a.rand.IntN(clusterCount), a.rand.IntN(labelCount)
	labels := &a.git.clusters[c].labels
	labels[label] = !labels[label]
	a.commit(fmt.Sprintf("cluster %s has l%d: %t", clusterName(c), label, labels[label]))
}

func (a *author) editEvent() {
	if a.rand.IntN(4) == 0 {
		a.git.trigger = a.value()
		a.commit("the trigger's template changes")
		return
	}
	c, e := a.rand.IntN(clusterCount), a.rand.IntN(eventCount)
	a.git.events[c][e] = !a.git.events[c][e]
	a.commit(fmt.Sprintf("cluster %s has event %s: %t", clusterName(c), eventName(e), a.git.events[c][e]))
}
