package promotion_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// visit is one revision in one stage.
type visit struct {
	stage    int
	revision int64
}

// witness keeps its own account of what was reported and approved.
type witness struct {
	*fleet
	random *rand.Rand
	// healthyAt is when a visit was first reported healthy.
	healthyAt         map[visit]time.Time
	checked, approved map[visit]bool
}

func (w *witness) act() {
	i := w.random.IntN(len(w.p.Spec.Stages))
	stage, trigger := w.p.Status.Stages[i], w.p.Spec.Stages[i].Trigger
	isManual := trigger != nil && trigger.Manual != nil
	switch roll := w.random.IntN(24); {
	case roll == 0:
		w.revise()
	case roll == 1:
		w.p.Annotations[names.PauseRolloutAnnotation] = fmt.Sprint(w.random.IntN(4) == 0)
	case roll == 2 && w.random.IntN(3) == 0:
		delete(w.Profiles, stage.Profile)
	case roll < 5 && isManual:
		now := trigger.Manual.Approved == nil || !*trigger.Manual.Approved
		w.setApproved(i, now)
		if _, seen := w.healthyAt[visit{i, stage.Revision}]; now && seen {
			w.approved[visit{i, stage.Revision}] = true
		}
	case roll < 7 && isManual:
		number := max(1, stage.Revision+w.random.Int64N(4)-1)
		w.p.Annotations[promotion.ApproveAnnotation] = promotion.Approval(w.p, stage.Name, number)
		w.approved[visit{i, number}] = number <= w.Latest || w.approved[visit{i, number}]
	case roll < 11:
		w.Now = w.Now.Add(time.Duration(w.random.Int64N(int64(8 * time.Minute))))
	default:
		w.reportOn(i, []string{stage.Profile, stage.ChecksProfile}[w.random.IntN(2)])
	}
}

func (w *witness) reportOn(i int, name string) {
	profile := w.Profiles[name]
	if profile == nil {
		return
	}
	if roll := w.random.IntN(12); roll < 3 {
		w.setStatus(name, []func(*libv1.RolloutStatus){failing, progressing, rejected}[roll])
		return
	}
	w.setStatus(name, healthy)
	if at := (visit{i, promotion.RevisionOf(profile).Number}); at.revision == 0 {
		w.checked[visit{i, w.p.Status.Stages[i].Revision}] = true
	} else if w.healthyAt[at].IsZero() {
		w.healthyAt[at] = w.Now
	}
}

// objection says why a revision should not have left a stage just now.
func (w *witness) objection(at visit) string {
	trigger, profile := w.p.Spec.Stages[at.stage].Trigger, w.Profiles[w.p.Status.Stages[at.stage].Profile]
	switch {
	case profile == nil || promotion.RevisionOf(profile).Number != at.revision || !rollout.Observed(profile, &profile.Status.RolloutStatus):
		return "there is no report on it"
	case !meta.IsStatusConditionTrue(profile.Status.Conditions, "Ready"):
		return "it is not healthy"
	case w.p.Annotations[names.PauseRolloutAnnotation] == "true":
		return "the promotion is paused"
	case trigger == nil:
	case trigger.Manual != nil && !w.approved[at]:
		return "nobody approved it"
	case trigger.Auto != nil && w.Now.Before(w.healthyAt[at].Add(trigger.Auto.Delay.Duration)):
		return "its delay has not passed"
	case trigger.Auto != nil && len(trigger.Auto.PostDelayHealthChecks) > 0 && !w.checked[at]:
		return "its checks have not passed"
	}
	return ""
}

func (w *witness) judge(before []configv1.StageStatus) (promotions int) {
	w.t.Helper()
	for i, stage := range w.p.Status.Stages {
		if stage.Revision < before[i].Revision || (i > 0 && stage.Revision > w.p.Status.Stages[i-1].Revision) {
			w.t.Fatalf("the revisions are out of order: %s", w)
		}
		if i > 0 && stage.Revision > before[i].Revision {
			promotions++
			if why := w.objection(visit{i - 1, stage.Revision}); why != "" {
				w.t.Fatalf("revision %d reached %s although %s: %s", stage.Revision, stage.Name, why, w)
			}
		}
		if profile := w.Profiles[stage.Profile]; profile != nil {
			if number := promotion.RevisionOf(profile).Number; number > stage.Revision || profile.Spec.ExtraLabels["revision"] != fmt.Sprint(number) {
				w.t.Fatalf("%s names revision %d and deploys %v: %s", profile.Name, number, profile.Spec.ExtraLabels, w)
			}
		}
	}
	return promotions
}

// finish gives the promotion all that it can wait for.
func (w *witness) finish() {
	w.t.Helper()
	delete(w.p.Annotations, names.PauseRolloutAnnotation)
	if w.p.Status.History[len(w.p.Status.History)-1].Phase == libv1.RolloutRolledBack {
		w.revise()
	}
	for _, stage := range w.p.Spec.Stages {
		w.p.Annotations[promotion.ApproveAnnotation] = promotion.Approval(w.p, stage.Name, w.Latest)
	}
	for range len(w.p.Spec.Stages) + 1 {
		w.heal()
		w.wait(time.Hour)
	}
	w.heal()
	w.expectReady("Succeeded", fmt.Sprintf("revision %d", w.Latest))
	if len(w.Profiles) != len(w.p.Spec.Stages) {
		w.t.Errorf("the profiles are %v", slices.Sorted(maps.Keys(w.Profiles)))
	}
}

func TestNoSequenceLetsARevisionThroughUnearnedAndEachCanFinish(t *testing.T) {
	promotions := 0
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			var stages []string
			for i := range 2 + random.IntN(3) {
				stages = append(stages, fmt.Sprint("s", i, []string{"", manual, delayed, checked}[random.IntN(4)]))
			}
			w := &witness{fleet: newFleet(t, stages...), random: random, healthyAt: map[visit]time.Time{}, checked: map[visit]bool{}, approved: map[visit]bool{}}
			w.step()
			for range 150 {
				w.act()
				before := w.p.Status.Stages
				decision := w.decide()
				promotions += w.judge(before)
				// Otherwise the hub stops between storing status and acting on it.
				if random.IntN(6) > 0 {
					w.carryOut(decision)
				}
			}
			w.finish()
		})
	}
	if promotions < 40 {
		t.Errorf("only %d promotions happened, which proves little", promotions)
	}
}
