package lean

import (
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// PackedResults returns the results that a report itself holds, whether or not it came from the cache.
// Packed, they take about a tenth of the memory.
func PackedResults(report *pennantv1.AgentReport) string {
	status := &report.Status
	if status.Packed != "" || len(status.Bundles) == 0 {
		return status.Packed
	}
	results := make(map[string]*pennantv1.BundleReport, len(status.Bundles))
	for i := range status.Bundles {
		results[status.Bundles[i].Key] = &status.Bundles[i]
	}
	// What was decoded from JSON always encodes.
	packed, _ := assignment.PackResults(results, nil)
	return packed
}
