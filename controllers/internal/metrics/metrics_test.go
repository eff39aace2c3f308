package metrics

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

func TestOnlyLostClustersAreTakenFromAnOwnersFailures(t *testing.T) {
	down := map[string]bool{"a": true, "b": true, "c": true}
	for name, test := range map[string]struct {
		named           []string
		failed, skipped int32
		want            int64
	}{
		"all are lost":                       {[]string{"a", "b"}, 2, 2, 2},
		"one is lost while it holds a slot":  {[]string{"a", "x"}, 2, 0, 1},
		"a paused cluster excuses none":      {[]string{"x"}, 1, 5, 0},
		"the lost ones are another owner's":  {[]string{"x"}, 9, 0, 0},
		"beyond the list, skipped ones tell": {[]string{"a"}, 9, 2, 2},
		"no more than the fleet has lost":    {[]string{"a"}, 9, 9, 3},
	} {
		status := &libv1.RolloutStatus{FailedClusterCount: test.failed, Rollout: libv1.Rollout{Skipped: test.skipped}}
		for _, cluster := range test.named {
			status.Failures = append(status.Failures, libv1.ClusterFailure{Cluster: cluster})
		}
		if got := disconnectedOf(status, down); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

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
