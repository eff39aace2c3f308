package shard

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// elsewhere names a cluster as a record does.
func elsewhere(cluster, origin assignment.Cluster) assignment.Cluster {
	if cluster == origin {
		return ""
	}
	return cluster
}

// storedRow splits a row into what other origins may have too, and what is this one's own.
func storedRow(origin assignment.Cluster, r *rollup.Row) (*sharding.Row, []sharding.Mark) {
	stored := &sharding.Row{
		Selected: r.Selected, Bundles: r.Bundles, State: r.State, Message: r.Message, Cluster: elsewhere(r.Cluster, origin), Warnings: r.Warnings,
		Undelivered: r.Undelivered, Paused: r.Paused, Features: slices.Clone(r.Features), Dependencies: r.Dependencies,
		Observation: sharding.Finding(r.Observation),
	}
	for _, target := range r.Targets {
		stored.Targets = append(stored.Targets, elsewhere(target, origin))
	}
	var marks []sharding.Mark
	for i := range stored.Features {
		f := &stored.Features[i]
		if marks = append(marks, sharding.Mark{Revision: f.Revision}); f.LastAppliedTime != nil {
			marks[i].Applied = f.LastAppliedTime.Unix()
		}
		f.Revision, f.LastAppliedTime = "", nil
	}
	return stored, marks
}

// boardRow joins them again. The board takes an empty cluster for the origin, as a record does.
func boardRow(r *sharding.Row, marks []sharding.Mark) *rollup.Row {
	row := &rollup.Row{
		Selected: r.Selected, Bundles: r.Bundles, State: r.State, Message: r.Message, Cluster: r.Cluster, Warnings: r.Warnings,
		Undelivered: r.Undelivered, Paused: r.Paused, Features: slices.Clone(r.Features), Dependencies: r.Dependencies,
		Observation: rollup.Finding(r.Observation), Targets: r.Targets,
	}
	for i, mark := range marks[:min(len(marks), len(row.Features))] {
		if row.Features[i].Revision = mark.Revision; mark.Applied != 0 {
			row.Features[i].LastAppliedTime = new(metav1.Unix(mark.Applied, 0))
		}
	}
	return row
}
