package lean

import (
	"encoding/json"
	"fmt"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// packedKey marks the one entry that stands for all. It is not UTF-8, so no stored report can have it.
const packedKey = "\xff"

// Results are the status.bundles of an AgentReport, at about a tenth of their size. The zero value holds none.
type Results string

// ResultsOf returns the results of a report, whether or not it came from the cache.
func ResultsOf(report *pennantv1.AgentReport) Results {
	switch bundles := report.Status.Bundles; {
	case len(bundles) == 0:
		return ""
	case bundles[0].Key == packedKey:
		return Results(bundles[0].Message)
	}
	// What was decoded from JSON always encodes.
	plain, _ := json.Marshal(report.Status.Bundles)
	return Results(paging.Compress(plain))
}

func pack(report *pennantv1.AgentReport) {
	if results := ResultsOf(report); results != "" {
		report.Status.Bundles = []pennantv1.BundleReport{{Key: packedKey, Message: string(results)}}
	}
}

// Open decodes the results.
func (r Results) Open() ([]pennantv1.BundleReport, error) {
	if r == "" {
		return nil, nil
	}
	plain, err := paging.Decompress([]byte(r))
	var bundles *[]pennantv1.BundleReport
	if err == nil {
		bundles, err = paging.Decode[[]pennantv1.BundleReport](plain)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking its results: %w", err)
	}
	return *bundles, nil
}
