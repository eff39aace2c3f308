package rollup

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

func TestOnlyCountsMayWaitToBeWritten(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*libv1.RolloutStatus)
		waits  bool
	}{
		"more clusters are ready": {func(s *libv1.RolloutStatus) {
			s.ReadyClusters, s.Progress, s.Rollout.Updated, s.Rollout.History[0].Clusters, s.Conditions[0].Message = 9, "9/20", 9, 20, "11 not ready"
		}, true},
		"all are ready":        {func(s *libv1.RolloutStatus) { s.Conditions[0].Reason = pennantv1.SucceededReason }, false},
		"a new generation":     {func(s *libv1.RolloutStatus) { s.ObservedGeneration++ }, false},
		"a new revision":       {func(s *libv1.RolloutStatus) { s.Rollout.Revision++ }, false},
		"a failure":            {func(s *libv1.RolloutStatus) { s.FailedClusterCount++ }, false},
		"a warning":            {func(s *libv1.RolloutStatus) { s.Warnings = []string{"odd"} }, false},
		"a rejection":          {func(s *libv1.RolloutStatus) { s.Rollout.Rejected = &libv1.Rejection{} }, false},
		"a held withdrawal":    {func(s *libv1.RolloutStatus) { s.Rollout.HeldWithdrawal = &libv1.HeldWithdrawal{} }, false},
		"clusters await slots": {func(s *libv1.RolloutStatus) { s.Rollout.Waiting++ }, false},
	} {
		before := libv1.RolloutStatus{
			Conditions: []metav1.Condition{{Type: pennantv1.ReadyCondition, Reason: pennantv1.ProgressingReason, Message: "20 not ready"}},
			Rollout:    libv1.Rollout{Revision: 1, History: []libv1.Revision{{Number: 1, Clusters: 5}}},
		}
		after := before.DeepCopy()
		test.change(after)
		if got := onlyProgress(before, *after); got != test.waits {
			t.Errorf("%s: got %t", name, got)
		}
		if after.Conditions[0].Message == "" || after.Rollout.History[0].Clusters == 0 {
			t.Errorf("%s: comparing changed the status", name)
		}
	}
}
