package metrics

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

func TestEachRevisionConvergesOnce(t *testing.T) {
	const running, complete = libv1.RolloutProgressing, libv1.RolloutComplete
	type phases = []libv1.RolloutPhase
	history := func(all phases) (revisions []libv1.Revision) {
		for i, phase := range all {
			revisions = append(revisions, libv1.Revision{Number: int64(i + 1), Phase: phase, FinishedAt: &metav1.Time{}})
		}
		return revisions
	}
	for name, test := range map[string]struct {
		before, after phases
		want          []int64
	}{
		"it finishes":             {phases{complete, running}, phases{complete, complete}, []int64{2}},
		"it was never seen going": {phases{complete}, phases{complete, complete, complete}, []int64{2, 3}},
		"something else changed":  {phases{complete}, phases{complete}, nil},
		"it ended otherwise":      {phases{running, running}, phases{libv1.RolloutSuperseded, libv1.RolloutRolledBack}, nil},
	} {
		var got []int64
		for _, revision := range completed(history(test.before), history(test.after)) {
			got = append(got, revision.Number)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
