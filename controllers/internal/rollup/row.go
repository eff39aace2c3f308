package rollup

import (
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Finding is a state and its cause.
type Finding struct {
	State   pennantv1.State
	Message string
}

// Row is how one owner stands on one origin: a cluster that a profile selects,
// or in which a trigger's events occur.
type Row struct {
	// Selected is false while only earlier bundles are left.
	Selected bool
	// Bundles counts the bundles that exist, tombstones included.
	Bundles int
	// State and Message are the worst finding, and Cluster is where it was made.
	State    pennantv1.State
	Message  string
	Cluster  assignment.Cluster
	Warnings []string
	// Undelivered, if set, is why the cluster's Assignment could not be written.
	Undelivered string
	Paused      bool

	// For a profile.
	Features     []pennantv1.FeatureReport
	Dependencies string

	// For a trigger: how its EventSource is evaluated, and the first destinations.
	Observation Finding
	Targets     []assignment.Cluster
}

// Note keeps the worst finding, and the first of equals.
func (r *Row) Note(cluster assignment.Cluster, found Finding) {
	if assignment.Worse(found.State, r.State) || (found.State == pennantv1.StateReady && r.State == found.State && r.Message == "") {
		r.State, r.Message, r.Cluster = found.State, found.Message, cluster
	}
}

// AddTarget notes a cluster that a bundle was rendered for.
func (r *Row) AddTarget(id assignment.Cluster) {
	if at, known := slices.BinarySearch(r.Targets, id); id != "" && !known && at < maxListed {
		r.Targets = slices.Insert(r.Targets, at, id)
		r.Targets = r.Targets[:min(len(r.Targets), maxListed)]
	}
}
