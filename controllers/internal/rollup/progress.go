package rollup

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Mere progress is written the more rarely, the less one cluster matters to it.
const (
	progressGapPerRow  = 50 * time.Millisecond
	longestProgressGap = 5 * time.Second
)

// onlyProgress reports whether two statuses differ in nothing but how far an unhindered rollout has come.
func onlyProgress(before, after libv1.RolloutStatus) bool {
	for _, status := range []*libv1.RolloutStatus{&before, &after} {
		ready := meta.FindStatusCondition(status.Conditions, pennantv1.ReadyCondition)
		if ready == nil || ready.Reason != pennantv1.ProgressingReason || status.Rollout.Waiting > 0 {
			return false
		}
		status.MatchedClusters, status.ReadyClusters, status.Progress, status.MatchingClusters = 0, 0, "", nil
		status.Conditions = slices.Clone(status.Conditions)
		for i := range status.Conditions {
			status.Conditions[i].Message = ""
		}
		r := &status.Rollout
		r.Updated, r.Updating, r.Blocking, r.History = 0, 0, nil, slices.Clone(r.History)
		for i := range r.History {
			r.History[i].Clusters = 0
		}
	}
	return equality.Semantic.DeepEqual(before, after)
}

// postponeProgress reports whether it is too early to write mere progress. The owner is then looked at again in time.
func (b *Board) postponeProgress(ref assignment.Ref, rows int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	wait := time.Until(b.written[ref].Add(min(progressGapPerRow*time.Duration(rows), longestProgressGap)))
	if wait <= 0 {
		return false
	}
	b.resting[ref] = b.resting[ref].Add(writeGap)
	b.queue.AddAfter(ref, wait)
	return true
}
