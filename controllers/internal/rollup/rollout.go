package rollup

import (
	"fmt"
	"math/bits"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// stopped is the verdict on a rollout that will not go on until somebody acts.
func (s *sum) stopped() (verdict, bool) {
	switch r := s.rollout; {
	case r.HeldWithdrawal != nil:
		return verdict{reason: pennantv1.ApprovalNeededReason, stalled: true, message: fmt.Sprintf(
			"%s, or set the annotation %s: %s", s.heldMessage(), names.ApproveAnnotation, r.HeldWithdrawal.ID)}, true
	case r.Rejected != nil && !s.owner.Deleting() && s.owner.Invalid == nil:
		return verdict{reason: pennantv1.RolledBackReason, stalled: true, message: s.rejectedMessage()}, true
	}
	return verdict{}, false
}

func (s *sum) heldMessage() string {
	ref := s.owner.Ref
	command := "pennant approve " + strings.ToLower(ref.Kind) + "/" + ref.Name
	if ref.Namespace != "" {
		command += " -n " + ref.Namespace
	}
	return fmt.Sprintf("a withdrawal waits for approval: %s; undo the change, run '%s'", rollout.DescribeHold(ref.Kind, s.rollout.HeldWithdrawal, 3), command)
}

func (s *sum) rejectedMessage() string {
	r, verb := s.rollout, "was"
	if r.Phase == libv1.RolloutRollingBack {
		verb = "is being"
	}
	message := fmt.Sprintf("revision %d %s rolled back, and nothing goes out until an input changes: %s", r.Rejected.Revision, verb, r.Rejected.Message)
	if r.Phase == libv1.RolloutRollingBack && len(r.Blocking) > 0 {
		message += "; " + s.blockers()
	}
	return message
}

// blockers names the clusters that hold the slots.
func (s *sum) blockers() string {
	first, others := s.rollout.Blocking[0], ""
	if more := int(s.rollout.Updating) - 1; more > 0 {
		others = fmt.Sprintf(" and %d more", more)
	}
	message := "waiting for cluster " + first.Cluster + others
	if first.Message != "" {
		message += ": " + first.Message
	}
	return message
}

// paced is the verdict on clusters that are behind because the rollout says so.
func (s *sum) paced() (verdict, bool) {
	behind := fmt.Sprintf("%d of %s not ready: ", s.unready, clusters(len(s.rows)))
	switch r := s.rollout; {
	case r.Waiting == 0:
	case r.Phase == libv1.RolloutPaused:
		return verdict{reason: pennantv1.PausedReason, message: behind + "the rollout is paused"}, true
	case len(r.Blocking) > 0:
		return verdict{reason: pennantv1.ProgressingReason, message: behind + s.blockers()}, true
	}
	return verdict{}, false
}

// announce records an Event for a rejection or a hold that the stored status did not have.
func (b *Board) announce(owner client.Object, s *sum, known libv1.Rollout) {
	if now := s.rollout.Rejected; now != nil && (known.Rejected == nil || known.Rejected.Revision != now.Revision) {
		b.Recorder.Eventf(owner, nil, corev1.EventTypeWarning, pennantv1.RolledBackReason, "RollBack", "%s", note(s.rejectedMessage()))
	}
	// A burst is announced again each time that it passes a power of two.
	if now := s.rollout.HeldWithdrawal; now != nil && (known.HeldWithdrawal == nil ||
		bits.Len32(uint32(now.Count)) > bits.Len32(uint32(known.HeldWithdrawal.Count))) {
		b.Recorder.Eventf(owner, nil, corev1.EventTypeWarning, pennantv1.ApprovalNeededReason, "Withdraw", "%s", note(s.heldMessage()))
	}
}

func (s *sum) underWay() verdict {
	return verdict{reason: pennantv1.ProgressingReason, message: fmt.Sprintf("revision %d is on its way", s.rollout.Revision)}
}
