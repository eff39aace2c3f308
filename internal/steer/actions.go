package steer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Each action waits until the hub has seen it, and returns what to tell the user.

// SetPaused pauses or resumes the rollout.
func (t Target) SetPaused(ctx context.Context, paused bool) (string, error) {
	p, err := t.Read(ctx)
	if err != nil {
		return "", err
	}
	if name := p.object.GetLabels()[promotion.NameLabel]; name != "" && t.Kind == configv1.ClusterProfileKind {
		return "", fmt.Errorf("%s is a stage of ClusterPromotion %s, which would overwrite this; pause or resume that", t.Ref, name)
	}
	value, said := "", "resumed"
	if paused {
		value, said = "true", "paused; clusters that are taking a change finish it"
	}
	if err := t.annotate(ctx, names.PauseRolloutAnnotation, value); err != nil {
		return "", err
	}
	if p, err = t.answer(ctx); err == nil && !paused && p.some(isRejected) {
		said += ", but its revision was rolled back: change an input, or resume with --retry"
	}
	return t.String() + " " + said, err
}

// rejectedAlone reports whether only a straggler has returned from the latest revision.
func (s *Stage) rejectedAlone() bool {
	last := s.history[len(s.history)-1]
	return last.Number == s.Rejected.Revision && last.Phase == libv1.RolloutComplete
}

func isRejected(s *Stage) bool { return s.Rejected != nil }

// Retry tries a rejected revision again.
func (t Target) Retry(ctx context.Context) (string, error) {
	p, err := t.answer(ctx)
	if err != nil {
		return "", err
	}
	rejected := p.where(isRejected)
	if len(rejected) == 0 {
		return "", fmt.Errorf("%s has no rejected revision to try again", t.Ref)
	}
	for _, s := range rejected {
		if err := t.stage(s).annotate(ctx, names.RetryAnnotation, strconv.FormatInt(s.Rejected.Revision, 10)); err != nil {
			return "", err
		}
	}
	_, err = t.answer(ctx)
	return t.String() + " tries its rejected revision again", err
}

// Undo rolls a revision back, or the latest if that is zero. In a promotion it does so in each stage that has it.
func (t Target) Undo(ctx context.Context, revision int64) (string, error) {
	p, err := t.answer(ctx)
	if err != nil {
		return "", err
	}
	named := revision != 0
	if !named {
		revision = p.Revision
	}
	at := slices.IndexFunc(p.History, func(r libv1.Revision) bool { return r.Number == revision })
	reached := p.where(func(s *Stage) bool {
		return (t.Kind != promotionKind || s.Revision == revision) && len(s.history) > 0 && (s.Rejected == nil || s.rejectedAlone())
	})
	switch {
	case at < 0:
		return "", fmt.Errorf("%s has no revision %d in its history", t.Ref, revision)
	case len(reached) == 0 && p.some(isRejected):
		return "", fmt.Errorf("%s is rolled back already", t.Ref)
	case !named && p.Stalled() && p.History[at].Phase == libv1.RolloutComplete:
		// An edit that does not render makes no revision, so the latest is the good one before it.
		return "", fmt.Errorf("revision %d of %s is complete, and undoing it would not mend this: %s\n"+
			"Mend or revert that input, or give --revision %[1]d to undo the revision all the same", revision, t.Ref, p.Message)
	}

	undone := false
	for _, s := range reached {
		own := revision
		if t.Kind == promotionKind {
			own = s.history[len(s.history)-1].Number
		}
		done, err := t.stage(s).undo(ctx, own)
		if err != nil {
			return "", err
		}
		undone = undone || done
	}
	if !undone {
		return "", fmt.Errorf("nothing to undo: no cluster of %s is up to date with revision %d and has a healthy one before it", t.Ref, revision)
	}
	return fmt.Sprintf("%s returns from revision %d, and takes no change until an input changes", t.Ref, revision), nil
}

func (t Target) undo(ctx context.Context, revision int64) (bool, error) {
	if err := t.annotate(ctx, names.UndoAnnotation, strconv.FormatInt(revision, 10)); err != nil {
		return false, err
	}
	p, err := t.answer(ctx)
	if err != nil || p.some(isRejected) {
		return err == nil, err
	}
	// Left there, it would strike once a cluster had taken the revision.
	return false, t.annotate(ctx, names.UndoAnnotation, "")
}

// Approval is one thing that waits for somebody's word.
type Approval struct {
	// Description says what approving does.
	Description string
	// ID is that of a withdrawal, and empty for a promotion's stage.
	ID string

	target     Target
	stage      string
	key, value string
}

// Pending returns what waits for approval, in one stage if that is named.
func (t Target) Pending(ctx context.Context, stage string) (*Approval, error) {
	p, err := t.answer(ctx)
	if err != nil {
		return nil, err
	}
	if stage != "" && !p.some(func(s *Stage) bool { return s.Name == stage }) {
		return nil, fmt.Errorf("%s has no stage %q", t.Ref, stage)
	}
	var waiting []*Approval
	for _, s := range p.where(func(s *Stage) bool { return stage == "" || s.Name == stage }) {
		switch owner := t.stage(s); {
		case s.HeldWithdrawal != nil:
			waiting = append(waiting, &Approval{
				Description: owner.String() + ": " + rollout.DescribeHold(owner.Kind, s.HeldWithdrawal, len(s.HeldWithdrawal.Objects)+len(s.HeldWithdrawal.Clusters)),
				ID:          s.HeldWithdrawal.ID, target: owner, stage: s.Name, key: names.ApproveAnnotation, value: s.HeldWithdrawal.ID,
			})
		case s.Phase == string(configv1.StageAwaitingApproval):
			waiting = append(waiting, &Approval{
				Description: fmt.Sprintf("%s: revision %d would go on from stage %s", t.Ref, s.Revision, s.Name),
				target:      t, stage: s.Name, key: promotion.ApproveAnnotation, value: promotion.Approval(p.object, s.Name, s.Revision),
			})
		}
	}
	switch len(waiting) {
	case 0:
		return nil, fmt.Errorf("nothing of %s waits for approval: %s", t.Ref, p.Message)
	case 1:
		return waiting[0], nil
	}
	return nil, fmt.Errorf("stages %s and %s of %s both wait for approval; choose with --stage", waiting[0].stage, waiting[1].stage, t.Ref)
}

// Give approves exactly what the Approval describes.
func (a *Approval) Give(ctx context.Context) error {
	if err := a.target.annotate(ctx, a.key, a.value); err != nil {
		return err
	}
	p, err := a.target.answer(ctx)
	switch {
	case errors.As(err, new(*goneError)):
		return nil
	case err == nil && a.ID != "" && p.Stages[0].HeldWithdrawal != nil:
		return errors.New("the withdrawal has changed meanwhile, and is still held; look at it again")
	}
	return err
}
