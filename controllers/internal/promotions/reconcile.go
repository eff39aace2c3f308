package promotions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/revisions"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// maxNote is the most that the API server accepts in an Event.
const maxNote = 1024

// pass is one reconcile of one promotion.
type pass struct {
	*Controller
	name      string
	promotion *configv1.ClusterPromotion
	world     promotion.World
	// pinned lists the revisions that its own profiles name.
	pinned []int64
}

func (c *Controller) reconcile(ctx context.Context, name string) error {
	p := &pass{Controller: c, name: name, promotion: &configv1.ClusterPromotion{}}
	if err := p.look(ctx); err != nil {
		return err
	}
	switch err := c.Handlers.Cache.Get(ctx, client.ObjectKey{Name: name}, p.promotion); {
	case apierrors.IsNotFound(err):
		return p.tidy(ctx)
	case err != nil:
		return err
	case p.promotion.DeletionTimestamp != nil:
		return p.finalize(ctx)
	case !catalog.Finalized(p.promotion):
		return catalog.SetFinalizer(ctx, c.Client, p.promotion, true)
	}
	if err := p.validate(); err != nil {
		return p.writeStatus(ctx, promotion.Standstill(p.promotion, pennantv1.InvalidSpecReason, err.Error()))
	}
	if err := p.revise(ctx); err != nil {
		return p.fail(ctx, err)
	}
	return p.step(ctx)
}

func (p *pass) look(ctx context.Context) error {
	var profiles configv1.ClusterProfileList
	var clusters libv1.SveltosClusterList
	if err := errors.Join(
		p.Handlers.Cache.List(ctx, &profiles, client.UnsafeDisableDeepCopy),
		p.Handlers.Cache.List(ctx, &clusters, client.UnsafeDisableDeepCopy),
	); err != nil {
		return err
	}
	p.world = promotion.World{Now: time.Now(), Profiles: map[string]*configv1.ClusterProfile{}, Taken: map[string]bool{}}
	for i := range profiles.Items {
		profile := &profiles.Items[i]
		if promotion.Owns(p.name, profile) {
			p.world.Profiles[profile.Name] = profile
		} else {
			p.world.Taken[profile.Name] = true
		}
		if id := promotion.PinnedBy(profile); id.Promotion == p.name {
			p.pinned = append(p.pinned, id.Number)
		}
	}
	for i := range clusters.Items {
		p.world.Clusters = append(p.world.Clusters, &clusters.Items[i])
	}
	return nil
}

func (p *pass) validate() error {
	for _, name := range slices.Sorted(maps.Keys(p.world.Profiles)) {
		if promotion.Foreign(p.promotion, p.world.Profiles[name]) {
			return fmt.Errorf("ClusterProfile %s was generated for a promotion of this name, and has other tenant labels: "+
				"delete it, or give it this one's if you trust what it deploys", name)
		}
	}
	return promotion.Validate(p.promotion, p.world.Now)
}

func (p *pass) id(number int64) promotion.ID { return promotion.ID{Promotion: p.name, Number: number} }

// revise stores a new revision if one is due, and tells the world of all that are stored.
func (p *pass) revise(ctx context.Context) error {
	w := &p.world
	w.Latest = slices.Max(slices.Concat(p.revisions.Numbers(p.name), p.pinned, []int64{p.promotion.Status.Revision}))
	draft, err := p.draft(ctx)
	if err != nil {
		return err
	}
	if len(draft.Causes) > 0 {
		last := w.Latest
		if w.Latest = promotion.NextNumber(p.promotion, last); w.Latest < last {
			return fmt.Errorf("no revision can follow number %d: correct the annotation %s on its profiles", last, promotion.RevisionAnnotation)
		}
		if err := p.revisions.Create(ctx, p.id(w.Latest), promotion.ContentOf(p.promotion), draft); err != nil {
			return err
		}
	}
	w.Revisions = map[int64]promotion.Content{}
	for _, number := range p.revisions.Numbers(p.name) {
		switch header, err := p.revisions.Header(ctx, p.id(number)); {
		case err == nil:
			w.Revisions[number], w.Causes = header.Content, header.Causes
		case !errors.Is(err, revisions.ErrLost):
			return err
		}
	}
	return nil
}

// draft builds on the newest revision that can be read, so that the loss of one unpins no source.
func (p *pass) draft(ctx context.Context) (*revisions.Draft, error) {
	if p.world.Latest == 0 {
		return &revisions.Draft{Causes: []string{"created"}}, nil
	}
	lost := fmt.Sprintf("revision %d is no longer stored", p.world.Latest)
	for _, number := range slices.Backward(p.revisions.Numbers(p.name)) {
		draft, err := p.draftFrom(ctx, p.id(number))
		if errors.Is(err, revisions.ErrLost) {
			continue
		}
		if err == nil && number != p.world.Latest {
			draft.Causes = slices.Insert(draft.Causes, 0, lost)
		}
		return draft, err
	}
	return &revisions.Draft{Causes: []string{lost}}, nil
}

func (p *pass) draftFrom(ctx context.Context, base promotion.ID) (*revisions.Draft, error) {
	header, err := p.revisions.Header(ctx, base)
	if err != nil {
		return nil, err
	}
	draft, err := p.revisions.Compare(ctx, base, p.Inputs.Present())
	if err != nil {
		return nil, err
	}
	var first string
	stages := p.promotion.Status.Stages
	if len(stages) > 0 {
		first = stages[0].Profile
	}
	content := promotion.ContentOf(p.promotion)
	if content.HelmEngine != header.HelmEngine {
		draft.Respecify("annotation "+names.HelmEngineAnnotation, first)
	}
	if digest.Of(content.Spec) != digest.Of(header.Spec) {
		draft.Respecify("spec.profileSpec", first)
		// Only where every stage is complete is a source that nobody reads known to be out of use.
		unfinished := func(s configv1.StageStatus) bool {
			return s.Phase != configv1.StageComplete || s.Revision != base.Number
		}
		if len(stages) > 0 && !slices.ContainsFunc(stages, unfinished) {
			draft.DropUnread()
		}
	}
	return draft, nil
}

func (p *pass) step(ctx context.Context) error {
	decision := promotion.Step(p.promotion, p.world)
	if !decision.Wake.IsZero() {
		p.queue.AddAfter(p.name, time.Until(decision.Wake))
	}
	if err := p.writeStatus(ctx, decision.Status); err != nil {
		return err
	}
	if err := p.changeProfiles(ctx, decision); err != nil {
		// Status is as the decision left it: changing it here would only have the next pass change it back.
		if !routine(err) {
			p.tell(corev1.EventTypeWarning, pennantv1.FailedReason, err.Error())
		}
		return err
	}
	keep := append([]int64{p.world.Latest}, p.pinned...)
	for _, stage := range decision.Status.Stages {
		keep = append(keep, stage.Revision, stage.PromotedRevision)
	}
	return errors.Join(p.resetApprovals(ctx), p.revisions.Retain(ctx, p.name, keep))
}

// changeProfiles goes on after a failure, so that one stage holds up no other.
func (p *pass) changeProfiles(ctx context.Context, decision promotion.Decision) (failure error) {
	note := func(verb string, profile *configv1.ClusterProfile, err error) {
		if err != nil && (failure == nil || routine(failure)) {
			failure = fmt.Errorf("%s ClusterProfile %s: %w", verb, profile.Name, err)
		}
	}
	for _, profile := range decision.Create {
		note("creating", profile, p.Client.Create(ctx, profile))
	}
	for _, profile := range decision.Update {
		note("updating", profile, p.Client.Update(ctx, profile))
	}
	for _, profile := range decision.Delete {
		note("deleting", profile, p.deleteProfile(ctx, profile))
	}
	return failure
}

func (p *pass) deleteProfile(ctx context.Context, profile *configv1.ClusterProfile) error {
	return client.IgnoreNotFound(p.Client.Delete(ctx, profile.DeepCopy(), client.Preconditions{UID: &profile.UID}))
}

// fail has status say why the promotion cannot go on.
func (p *pass) fail(ctx context.Context, err error) error {
	if routine(err) {
		return err
	}
	return errors.Join(err, p.writeStatus(ctx, promotion.Standstill(p.promotion, pennantv1.FailedReason, err.Error())))
}

// writeStatus is conditional, so that no decision stands that was made on an outdated promotion.
func (p *pass) writeStatus(ctx context.Context, status configv1.ClusterPromotionStatus) error {
	before := p.promotion.Status
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	p.promotion.Status = status
	if err := p.Client.Status().Update(ctx, p.promotion); err != nil {
		return err
	}
	for _, stage := range status.Stages {
		var was configv1.StageStatus
		if at := slices.IndexFunc(before.Stages, func(s configv1.StageStatus) bool { return s.Profile == stage.Profile }); at >= 0 {
			was = before.Stages[at]
		}
		if stage.Revision > was.Revision {
			p.tell(corev1.EventTypeNormal, "Promoted", fmt.Sprintf("revision %d reached stage %s", stage.Revision, stage.Name))
		}
		switch note := fmt.Sprintf("stage %s, revision %d: %s", stage.Name, stage.Revision, stage.Message); stage.Phase {
		case was.Phase:
		case configv1.StageAwaitingApproval:
			p.tell(corev1.EventTypeNormal, pennantv1.ApprovalNeededReason, note)
		case configv1.StageHalted:
			p.tell(corev1.EventTypeWarning, string(configv1.StageHalted), note)
		}
	}
	return nil
}

func (p *pass) tell(kind, reason, note string) {
	p.Recorder.Eventf(p.promotion.DeepCopy(), nil, kind, reason, "Promote", "%s", wording.Clip(note, maxNote))
}

// finalize deletes the profiles, or those of the checks if the others are to be preserved, and waits for them to go.
func (p *pass) finalize(ctx context.Context) error {
	if !catalog.Finalized(p.promotion) {
		return nil
	}
	// This is the last look, and the cache may have yet to show that a profile has come or gone.
	var profiles configv1.ClusterProfileList
	if err := p.Client.List(ctx, &profiles, client.MatchingLabels{promotion.NameLabel: names.LabelValue(p.name)}); err != nil {
		return err
	}
	var waiting *configv1.ClusterProfile
	var keep []int64
	for i := range profiles.Items {
		profile := &profiles.Items[i]
		preserved := p.promotion.Spec.PreserveClusterProfilesOnDelete && promotion.LayoutOf(profile).Checks == ""
		if preserved || promotion.Foreign(p.promotion, profile) {
			keep = append(keep, promotion.RevisionOf(profile).Number)
			continue
		}
		if err := p.withdraw(ctx, profile); err != nil {
			return err
		}
		if waiting == nil || profile.Status.Rollout.HeldWithdrawal != nil {
			waiting = profile
		}
	}
	if waiting != nil {
		return p.writeStatus(ctx, promotion.Deleting(p.promotion, waiting))
	}
	if err := p.revisions.Retain(ctx, p.name, keep); err != nil {
		return err
	}
	return catalog.SetFinalizer(ctx, p.Client, p.promotion, false)
}

// withdraw deletes a profile, with the promotion's approval of that if it has one.
func (p *pass) withdraw(ctx context.Context, profile *configv1.ClusterProfile) error {
	const key = names.ApproveAnnotation
	if p.promotion.Annotations[key] == rollout.ApproveDeletion && profile.Annotations[key] != rollout.ApproveDeletion {
		metav1.SetMetaDataAnnotation(&profile.ObjectMeta, key, rollout.ApproveDeletion)
		if err := p.Client.Update(ctx, profile); err != nil {
			return err
		}
	}
	if profile.DeletionTimestamp != nil {
		return nil
	}
	return p.deleteProfile(ctx, profile)
}

// tidy deletes the revisions that preserved profiles have given up. The mere
// absence of a promotion deletes none: it may be about to be restored.
func (p *pass) tidy(ctx context.Context) error {
	p.mu.Lock()
	unpinned := p.unpinned[p.name]
	delete(p.unpinned, p.name)
	p.mu.Unlock()
	if !unpinned {
		return nil
	}
	err := p.revisions.Retain(ctx, p.name, p.pinned)
	if err != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.unpinned[p.name] = true
	}
	return err
}
