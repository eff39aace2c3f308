package classifier

import (
	"fmt"
	"testing"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/classify"
)

func TestStatusOfALargeFleetListsItsFirstClusters(t *testing.T) {
	r, sum := classify.Compile(&libv1.Classifier{}), &tally{}
	for i := range 15_000 {
		sum.add(assignment.Cluster(fmt.Sprintf("fleet/c%05d", i*7%15_000)), outcome{rule: r, matching: true, conflict: "taken"})
	}
	var status libv1.ClassifierStatus
	sum.describe(&status, r)
	if status.ConflictCount != 15_000 || len(status.Conflicts) != 20 || status.Conflicts[19].Cluster != "fleet/c00019" ||
		status.Conditions[0].Message != "in conflict on 15000 clusters: cluster fleet/c00000: taken" {
		t.Errorf("got %+v", status)
	}
}
