package assignment

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// Results is what an agent says of its bundles, by their keys.
type Results = paging.Entries[pennantv1.BundleReport]

// PackResults returns the text of an AgentReport's status.packed. known may hold results that are encoded already.
func PackResults(results map[string]*pennantv1.BundleReport, known *Results) (string, error) {
	packed, err := paging.Pack(results, known)
	return base64.StdEncoding.EncodeToString(packed), err
}

// OpenResults undoes PackResults. A result that known has too keeps its pointer.
func OpenResults(text string, known *Results) (results *Results, err error) {
	packed, err := base64.StdEncoding.DecodeString(text)
	if err == nil {
		results, err = paging.Unpack(packed, known)
	}
	if err != nil {
		return nil, fmt.Errorf("status.packed: %w", err)
	}
	return results, nil
}

// ListResults moves a report's packed results to its list. If they cannot be
// read, which the hub says in the status of their owners, the list stays as it is.
func ListResults(status *pennantv1.AgentReportStatus) {
	if status.Packed == "" {
		return
	}
	results, err := OpenResults(status.Packed, nil)
	if status.Packed = ""; err != nil {
		return
	}
	byKey := maps.Collect(results.All())
	status.Bundles = make([]pennantv1.BundleReport, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		status.Bundles = append(status.Bundles, *byKey[key])
	}
}
