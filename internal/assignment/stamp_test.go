package assignment_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// stampedV1 stands for what is stored in running fleets. It is never written again.
const stampedV1 = `{"key":"k","stamp":{"revision":7,"spec":"s2","layers":{"ConfigMap a/b":"l2"},"matches":3,"serial":4,"slot":true,"proven":true,
"fallback":{"revision":6,"spec":"s1","layers":{"ConfigMap a/b":"l1"},"matches":2,"absent":true,"dependsOn":[{"key":"base","name":"Base"}],
"features":[{"name":"Helm","revision":"r1","units":[{"id":"u","content":{"digest":"earlier"}}]}]}}}`

func TestStampOfFormatVersionOneStillOpens(t *testing.T) {
	var b assignment.Bundle
	must(0, json.Unmarshal([]byte(stampedV1), &b))
	want := assignment.Stamp{
		Provenance: assignment.Provenance{Revision: 7, Spec: "s2", Layers: map[string]string{"ConfigMap a/b": "l2"}, Matches: 3},
		Serial:     4, Slot: true, Proven: true,
		Fallback: &assignment.Fallback{
			Provenance: assignment.Provenance{Revision: 6, Spec: "s1", Layers: map[string]string{"ConfigMap a/b": "l1"}, Matches: 2},
			Absent:     true, DependsOn: []assignment.Prerequisite{{Key: "base", Name: "Base"}},
			Features: []assignment.Feature{{Name: "Helm", Revision: "r1", Units: []assignment.Unit{{ID: "u", Content: assignment.Content{Digest: "earlier"}}}}},
		},
	}
	if diff := cmp.Diff(want, b.Stamp); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !slices.ContainsFunc(slices.Collect(b.Contents()), func(c *assignment.Content) bool { return c.Digest == "earlier" }) {
		t.Error("the fallback's content is not listed, so its chunks would be collected")
	}
}
