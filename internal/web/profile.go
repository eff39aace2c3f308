package web

import (
	"cmp"
	"fmt"
	"slices"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/steer"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const profilesPerPage = 100

// rolloutRow is 'pennant rollout status' of one profile, trigger or promotion.
type rolloutRow struct {
	*steer.Progress
	Ref assignment.Ref
	// Column is nil for a promotion.
	Column *fleetview.Column
	// Promotion names the one that a profile is a stage of.
	Promotion string
}

// State is the outcome, except that a rollout with failing clusters is not shown as merely running.
func (r *rolloutRow) State() string {
	switch {
	case r.Outcome == steer.Succeeded || (r.Outcome == steer.Running && r.onlyAway() && r.Column.ReadyClusters > 0):
		return "Ready"
	case r.Outcome != steer.Running:
		return string(r.Outcome)
	case r.onlyAway():
		return "Unknown"
	case r.Column != nil && r.Failing() > 0:
		return "Failed"
	}
	return "Progressing"
}

// Failing counts the failed clusters that are in touch.
func (r *rolloutRow) Failing() int32 { return r.Column.FailedClusters - r.Column.Away }

func (r *rolloutRow) onlyAway() bool { return r.Column != nil && r.Column.OnlyAway() }

// Summary is the hub's message, unless that would call a ready profile failed.
func (r *rolloutRow) Summary() string {
	if r.State() == "Ready" && r.onlyAway() {
		return fmt.Sprintf("ready on %s; %d out of touch", wording.Count(r.Column.ReadyClusters, "cluster"), r.Column.Away)
	}
	return r.Message
}

func readRollout(q *request, ref assignment.Ref) (*rolloutRow, error) {
	progress, err := steer.Target{Client: q.Client(), Ref: ref}.Read(q.context())
	if err != nil {
		return nil, err
	}
	row := &rolloutRow{Progress: progress, Ref: ref, Column: q.Grid().Column(ref)}
	if owner := q.Catalog().Owner(ref); owner != nil {
		row.Promotion = promotion.LayoutOf(owner).Promotion
	}
	return row, nil
}

// rolloutRows returns all that the user may see, the worst first.
func rolloutRows(q *request) (rows []*rolloutRow) {
	var refs []assignment.Ref
	for _, promoted := range q.Promotions() {
		refs = append(refs, assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: promoted.Name})
	}
	for _, owner := range q.Catalog().Owners() {
		refs = append(refs, owner.Ref)
	}
	for _, ref := range refs {
		// Only a promotion whose stages are forbidden can fail here, and the page's notes say so.
		if row, err := readRollout(q, ref); err == nil {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b *rolloutRow) int {
		return cmp.Or(cmp.Compare(urgency(b.State()), urgency(a.State())), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Ref.String(), b.Ref.String()))
	})
	return rows
}

type profilesView struct {
	Rows  []*rolloutRow
	Pager pager
}

func profilesPage(q *request) (any, error) {
	q.Title, q.Section = "Profiles", "profiles"
	view := &profilesView{}
	view.Rows, view.Pager = paged(q, rolloutRows(q), profilesPerPage)
	return view, nil
}

type profileView struct {
	*rolloutRow
	Failures []libv1.ClusterFailure
	Warnings []string
	// Revisions has the latest first.
	Revisions []libv1.Revision
	Graph     *graph
	// Spec is nil for a promotion.
	Spec *specView
}

// AsksForApproval reports whether a notice says all that the message does.
func (v *profileView) AsksForApproval() bool {
	return v.Outcome == steer.Held && slices.ContainsFunc(v.Stages, func(s steer.Stage) bool {
		return s.HeldWithdrawal != nil || s.Phase == string(configv1.StageAwaitingApproval)
	})
}

// Hold says in words what a held withdrawal would remove.
func (v *profileView) Hold(held *libv1.HeldWithdrawal) string {
	return rollout.DescribeHold(v.Kind, held, max(len(held.Clusters), len(held.Objects)))
}

// OwnerOf returns the profile or trigger that does a stage's work.
func (v *profileView) OwnerOf(stage steer.Stage) assignment.Ref {
	if stage.Profile == "" {
		return v.Ref
	}
	return assignment.Ref{Kind: configv1.ClusterProfileKind, Name: stage.Profile}
}

func profilePage(q *request) (any, error) {
	ref := assignment.Ref{Kind: q.http.PathValue("kind"), Namespace: q.http.PathValue("namespace"), Name: q.http.PathValue("name")}
	owner := q.Catalog().Owner(ref)
	promoted := slices.IndexFunc(q.Promotions(), func(p *configv1.ClusterPromotion) bool { return owner == nil && standsFor(p, ref) })
	if promoted >= 0 {
		ref = assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: q.Promotions()[promoted].Name}
	}
	q.Title, q.Section = ref.String(), "profiles"
	if owner == nil && promoted < 0 {
		return nil, missingOwner(q, ref)
	}
	row, err := readRollout(q, ref)
	if err != nil {
		return nil, err
	}
	view := &profileView{rolloutRow: row, Revisions: slices.Clone(row.History)}
	slices.Reverse(view.Revisions)
	if owner == nil {
		view.Warnings = q.Promotions()[promoted].Status.Warnings
		owner = firstStage(q.Catalog(), view)
	} else if view.Spec, view.Warnings = specOf(owner), row.Column.Warnings; row.Observed() {
		view.Failures = rollout.StatusOf(owner.Object).Failures
	}
	if owner != nil {
		view.Graph = graphOf(q.Catalog(), owner.Ref, func(ref assignment.Ref) string { return stateOf(q, ref) })
	}
	return view, nil
}

// standsFor is also true of a stage's profile, which does not exist until a revision reaches it.
func standsFor(p *configv1.ClusterPromotion, ref assignment.Ref) bool {
	return ref == assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: p.Name} ||
		slices.ContainsFunc(promotion.StageProfiles(p), func(stage *configv1.ClusterProfile) bool {
			return ref == assignment.Ref{Kind: configv1.ClusterProfileKind, Name: stage.Name}
		})
}

// firstStage returns a profile of a promotion, all of whose stages depend on the same.
func firstStage(catalog *compile.Catalog, view *profileView) *compile.Owner {
	if len(view.Stages) == 0 {
		return nil
	}
	return catalog.Owner(view.OwnerOf(view.Stages[0]))
}

func missingOwner(q *request, ref assignment.Ref) error {
	if slices.Contains(q.Forbidden, ref.Kind) {
		return forbidden("%s is not shown: you may not list %ss.", ref, ref.Kind)
	}
	return notFound("There is no %s here.", ref)
}

func stateOf(q *request, ref assignment.Ref) string {
	row, err := readRollout(q, ref)
	switch {
	case err == nil:
		return row.State()
	case slices.Contains(q.Forbidden, ref.Kind):
		return "Unknown"
	}
	return "Missing"
}
