package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/wording"
)

func overviewText(o *fleetview.Overview) string {
	clusters := "No clusters found. 'pennant register' adds one.\n"
	if len(o.Clusters) > 0 {
		clusters = clusterTable(o.Clusters...)
	}
	var warnings []string
	for i := range o.Rollouts {
		for _, warning := range o.Rollouts[i].Warnings {
			warnings = append(warnings, o.Rollouts[i].Key()+": "+warning)
		}
	}
	for _, kind := range o.Forbidden {
		warnings = append(warnings, kind+"s are not shown: you may not list them")
	}
	return sections(clusters, rolloutTable(o.Rollouts), list("Warnings:", warnings), failureList(o.Failures, o.FailureCount))
}

func detailText(d *fleetview.Detail) string {
	var notes []string
	if d.Cluster.Message != "" {
		notes = append(notes, "Connection: "+d.Cluster.Message)
	}
	if hidden := int(d.Cluster.Bundles) - len(d.Bundles); hidden > 0 {
		notes = append(notes, fmt.Sprintf("%d more bundles do not fit in the AgentReport, which lists those that are not ready first.", hidden))
	}
	if d.OrphanCount > 0 {
		notes = append(notes, "Deployed, but unknown to the hub and left alone: "+wording.Some(d.Orphans, int(d.OrphanCount)))
	}
	return sections(clusterTable(d.Cluster), bundleTable(d.Bundles), list("Notes:", notes), failureList(d.Failures, len(d.Failures)))
}

func clusterTable(clusters ...fleetview.Cluster) string {
	var rows [][]string
	for i := range clusters {
		c := &clusters[i]
		ready, failed, paused := "?", "?", "no"
		if c.Results != nil {
			ready, failed = count(c.Results.Ready), count(c.Results.Failed)
		}
		if c.Paused {
			paused = "yes"
		}
		rows = append(rows, []string{c.Key(), c.Mode, c.Connection, cmp.Or(c.Version, "-"), paused, ready + "/" + count(c.Bundles), failed})
	}
	return table([]string{"CLUSTER", "MODE", "CONNECTION", "VERSION", "PAUSED", "READY", "FAILED"}, cleanRows(rows))
}

func rolloutTable(rollouts []fleetview.Rollout) string {
	var rows [][]string
	for i := range rollouts {
		r := &rollouts[i]
		rows = append(rows, []string{
			r.Key(), string(r.Ready), count(r.ReadyClusters) + "/" + count(r.MatchedClusters), count(r.FailedClusters), shorten(r.Message),
		})
	}
	return table([]string{"ROLLOUT", "READY", "CLUSTERS", "FAILED", "STATUS"}, cleanRows(rows))
}

// bundleTable prints a message once, on the innermost row that has it.
func bundleTable(bundles []fleetview.Bundle) string {
	var rows [][]string
	add := func(indent, name string, outcome fleetview.Outcome, inner []string) {
		state, message := outcome.State, outcome.Message
		if outcome.LastState != "" {
			state += " (was " + outcome.LastState + ")"
		}
		if slices.ContainsFunc(inner, func(m string) bool { return m != "" && strings.HasSuffix(message, m) }) {
			message = ""
		}
		rows = append(rows, []string{indent + printable(name), printable(state), printable(message)})
	}
	for _, bundle := range bundles {
		var ofFeatures []string
		for _, feature := range bundle.Features {
			ofFeatures = append(ofFeatures, feature.Message)
		}
		add("", bundle.Name, bundle.Outcome, ofFeatures)
		for _, feature := range bundle.Features {
			var ofReleases []string
			for _, release := range feature.Releases {
				ofReleases = append(ofReleases, release.Message)
			}
			add("  ", feature.Name, feature.Outcome, ofReleases)
			for _, release := range feature.Releases {
				add("    ", release.Namespace+"/"+release.Name+" "+release.ChartVersion, release.Outcome, nil)
			}
		}
	}
	return table([]string{"BUNDLE", "STATE", "MESSAGE"}, rows)
}

func failureList(failures []fleetview.Failure, total int) string {
	var items []string
	for _, f := range failures {
		items = append(items, fmt.Sprintf("%s on %s: %s", f.Source, wording.Some(f.Clusters, f.ClusterCount), f.Message))
	}
	if total > len(failures) {
		items = append(items, fmt.Sprintf("and %d more; narrow the view with -n, -l or a cluster's name", total-len(failures)))
	}
	return list("Failures:", items)
}
