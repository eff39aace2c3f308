package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/wording"
)

func eventsText(e *fleetview.Events) string {
	remarks := sections(list("Triggers, across the fleet:", triggerRemarks(e.Triggers)), list("Notes:", e.Notes))
	if len(e.Sources) == 0 {
		return sections("No events found. An EventSource is watched where an EventTrigger selects a cluster.\n", remarks)
	}
	var rows [][]string
	var blocks []string
	for i := range e.Sources {
		s := &e.Sources[i]
		rows = append(rows, []string{
			s.Name, strconv.Itoa(s.ClusterCount), strconv.Itoa(s.MatchCount), strconv.Itoa(s.ErrorCount), cmp.Or(strings.Join(s.Triggers, ", "), "-"),
		})
		for j := range s.Clusters {
			blocks = append(blocks, clusterEventsText(s.Name, &s.Clusters[j]))
		}
		if hidden := s.ClusterCount - len(s.Clusters); hidden > 0 {
			blocks = append(blocks, printable(fmt.Sprintf("%s in %d more clusters: raise --limit, or narrow the view with -n or -l", s.Name, hidden))+"\n")
		}
	}
	summary := table([]string{"EVENTSOURCE", "CLUSTERS", "MATCHES", "ERRORS", "TRIGGERS"}, cleanRows(rows))
	return sections(summary, sections(blocks...), remarks)
}

// triggerRemarks tells of what belongs to no match, such as a missing EventSource.
func triggerRemarks(triggers []fleetview.Rollout) []string {
	var remarks []string
	for i := range triggers {
		t := &triggers[i]
		if t.Ready != metav1.ConditionTrue {
			remarks = append(remarks, t.Name+" is not ready: "+t.Message)
		}
		for _, warning := range t.Warnings {
			remarks = append(remarks, t.Name+" warns: "+warning)
		}
	}
	return remarks
}

func clusterEventsText(source string, c *fleetview.ClusterEvents) string {
	title := source + " in " + c.Cluster + ": "
	switch {
	case !c.Reported:
		title += "no report"
	case c.Stale:
		title += wording.Count(c.MatchCount, "match") + ", as last known"
	default:
		title += wording.Count(c.MatchCount, "match")
	}

	var rows [][]string
	addRows := func(match string, bundles []fleetview.EventBundle, total int) {
		if len(bundles) == 0 {
			rows = append(rows, []string{match, "-", "-", "-", ""})
		}
		for i := range bundles {
			rows = append(rows, bundleRow(match, &bundles[i]))
			match = ""
		}
		if total > len(bundles) {
			rows = append(rows, []string{"", fmt.Sprintf("and %d more", total-len(bundles)), "", "", ""})
		}
	}
	if len(c.Bundles) > 0 {
		addRows("(all together)", c.Bundles, c.BundleCount)
	}
	for i := range c.Matches {
		match := c.Matches[i].Title()
		if c.Matches[i].Unlisted {
			match += " (unlisted)"
		}
		addRows(match, c.Matches[i].Bundles, c.Matches[i].BundleCount)
	}
	return block(title, table([]string{"MATCH", "TRIGGER", "EXECUTOR", "STATE", "MESSAGE"}, cleanRows(rows)), clusterEventNotes(c))
}

func bundleRow(match string, b *fleetview.EventBundle) []string {
	trigger, executor, state := b.Trigger, cmp.Or(b.Executor, "-"), b.State
	if b.Generators {
		trigger += " (generators)"
	}
	if b.Target != "" && b.Target != b.Executor {
		executor += " (for " + b.Target + ")"
	}
	if b.LastState != "" {
		state += " (was " + b.LastState + ")"
	}
	return []string{match, trigger, executor, state, b.Message}
}

func clusterEventNotes(c *fleetview.ClusterEvents) []string {
	var notes []string
	if c.OmittedMatches > 0 {
		notes = append(notes, fmt.Sprintf("and %d more; raise --limit to see them", c.OmittedMatches))
	}
	if c.ListedMatches < c.MatchCount {
		notes = append(notes, fmt.Sprintf("The EventReport lists only the first %d matches. Triggers act on all of them.", c.ListedMatches))
	}
	if c.Connection != "" {
		notes = append(notes, "Out of touch: "+c.Connection)
	}
	if c.Paused {
		notes = append(notes, "The cluster is paused, so its bundles stay as they are.")
	}
	if c.Error != "" {
		notes = append(notes, "Error: "+c.Error)
	}
	for _, failure := range c.Failures {
		notes = append(notes, "Trigger "+failure.Trigger+": "+failure.Message)
	}
	return notes
}
