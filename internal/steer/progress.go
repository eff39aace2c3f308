package steer

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Outcome is how a rollout stands for a pipeline.
type Outcome string

const (
	// Running means that it may still finish unaided.
	Running Outcome = "Running"
	// Succeeded means that every cluster is healthy on the latest revision, or is offline or paused.
	Succeeded Outcome = "Succeeded"
	// Failed means that it was rolled back, or cannot go on until an input changes.
	Failed Outcome = "Failed"
	// Held means that it waits for somebody to approve or resume it.
	Held Outcome = "Held"
)

// Progress is a rollout at one moment. Its JSON is the output of 'pennant rollout status'.
type Progress struct {
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace,omitempty"`
	Name      string  `json:"name"`
	Revision  int64   `json:"revision"`
	Outcome   Outcome `json:"outcome"`
	Message   string  `json:"message"`
	// Stages has one nameless entry, unless this is a promotion.
	Stages []Stage `json:"stages"`

	History []libv1.Revision `json:"-"`
	object  client.Object
	// observed is false until the hub has described the object as it is.
	observed bool
}

// Stage is the rollout of one profile or trigger.
type Stage struct {
	Name    string `json:"name,omitempty"`
	Profile string `json:"profile,omitempty"`
	// Revision and Phase are the promotion's, if there is one.
	Revision int64  `json:"revision"`
	Phase    string `json:"phase"`
	Message  string `json:"message,omitempty"`

	Limit          int32                  `json:"limit,omitempty"`
	Updated        int32                  `json:"updated"`
	Updating       int32                  `json:"updating"`
	Waiting        int32                  `json:"waiting"`
	Skipped        int32                  `json:"skipped"`
	Blocking       []libv1.ClusterFailure `json:"blocking,omitempty"`
	Rejected       *libv1.Rejection       `json:"rejected,omitempty"`
	HeldWithdrawal *libv1.HeldWithdrawal  `json:"heldWithdrawal,omitempty"`

	// history is that of the stage's own profile.
	history   []libv1.Revision
	returning bool
}

func (s *Stage) fill(r libv1.Rollout) {
	s.Limit, s.Updated, s.Updating, s.Waiting, s.Skipped = r.Limit, r.Updated, r.Updating, r.Waiting, r.Skipped
	s.Blocking, s.Rejected, s.HeldWithdrawal, s.history = r.Blocking, r.Rejected, r.HeldWithdrawal, r.History
	s.returning = r.Phase == libv1.RolloutRollingBack
}

// Read returns the target's progress.
func (t Target) Read(ctx context.Context) (*Progress, error) {
	object, err := t.get(ctx)
	if err != nil {
		return nil, err
	}
	p := &Progress{Kind: t.Kind, Namespace: t.Namespace, Name: t.Name, object: object}
	if promoted, ok := object.(*configv1.ClusterPromotion); ok {
		return p, t.readPromotion(ctx, p, promoted)
	}

	status := rollout.StatusOf(object)
	r := status.Rollout
	stage := Stage{Revision: r.Revision, Phase: string(r.Phase)}
	stage.fill(r)
	p.Revision, p.History, p.Stages, p.observed = r.Revision, r.History, []Stage{stage}, rollout.Observed(object, status)
	p.judge(status.Conditions)
	_, frozen := object.GetAnnotations()[names.PausedAnnotation]
	if p.Outcome == Held && r.HeldWithdrawal == nil && r.Phase != libv1.RolloutPaused && !frozen {
		// Only a cluster is paused, and the others go on.
		p.Outcome = Running
	}
	// Ready also waits for the clusters that are away, which a pipeline need not.
	if p.observed && p.Outcome == Running && status.FailedClusterCount <= r.Skipped && r.Phase == libv1.RolloutComplete && r.Skipped > 0 && r.Updated > 0 &&
		status.ReadyClusters+r.Skipped >= status.MatchedClusters {
		p.Outcome = Succeeded
	}
	return p, nil
}

func (t Target) readPromotion(ctx context.Context, p *Progress, promoted *configv1.ClusterPromotion) error {
	p.Revision, p.History, p.Stages, p.observed = promoted.Status.Revision, promoted.Status.History, []Stage{}, promotion.Observed(promoted)
	for _, status := range promoted.Status.Stages {
		stage := Stage{Name: status.Name, Profile: status.Profile, Revision: status.Revision, Phase: string(status.Phase), Message: status.Message}
		profile, err := t.stage(&stage).get(ctx)
		if err == nil {
			stage.fill(rollout.StatusOf(profile).Rollout)
			p.observed = p.observed && rollout.Observed(profile, rollout.StatusOf(profile))
		} else if !errors.As(err, new(*goneError)) {
			return err
		}
		p.Stages = append(p.Stages, stage)
	}
	p.judge(promoted.Status.Conditions)
	return nil
}

func (p *Progress) judge(conditions []metav1.Condition) {
	ready := meta.FindStatusCondition(conditions, pennantv1.ReadyCondition)
	if ready == nil || !p.observed {
		p.Outcome, p.Message = Running, "the hub has yet to see the latest edit"
		return
	}
	p.Outcome, p.Message = Running, ready.Message
	switch {
	case ready.Status == metav1.ConditionTrue:
		p.Outcome = Succeeded
	case p.some(func(s *Stage) bool { return s.returning }):
		// A pipeline that goes on at once would meet clusters that are still returning.
	case ready.Reason == pennantv1.ApprovalNeededReason || ready.Reason == pennantv1.PausedReason:
		p.Outcome = Held
	case meta.IsStatusConditionTrue(conditions, pennantv1.StalledCondition):
		p.Outcome = Failed
	}
}

func (p *Progress) some(holds func(*Stage) bool) bool { return len(p.where(holds)) > 0 }

func (p *Progress) where(holds func(*Stage) bool) (stages []*Stage) {
	for i := range p.Stages {
		if holds(&p.Stages[i]) {
			stages = append(stages, &p.Stages[i])
		}
	}
	return stages
}

// Observed reports whether the hub has described the object as it is. Until then, the stages tell of an earlier edit.
func (p *Progress) Observed() bool { return p.observed }

// Stalled reports whether the inputs are at fault, and not a revision that was made of them.
func (p *Progress) Stalled() bool { return p.Outcome == Failed && !p.some(isRejected) }
