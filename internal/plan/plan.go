package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/preview"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Options narrow a plan, and say how the hub is set up.
type Options struct {
	// Selector, if set, keeps the clusters that it matches before or after.
	Selector labels.Selector
	// Profiles, if set, keeps the owners of these names, each as NAME or KIND/NAME.
	Profiles     []string
	ExpandCharts bool
	Guard        rollout.Guard
	// Sides is what Change.Fill said of the two fleets.
	Sides offline.Sides
	// Warnings are doubts about how the two fleets were read.
	Warnings []string
}

// planner makes one plan.
type planner struct {
	Options
	engine     *offline.Engine
	base, head *offline.Evaluation
	// before and after show the items of base and head.
	before, after *preview.Previewer
	// owners is nil unless Profiles is set.
	owners map[assignment.Ref]bool
	// edited holds the owners that the change may affect.
	edited map[assignment.Ref]bool
	// clusters are those of either side, in order.
	clusters     []assignment.Cluster
	described    offline.Memo[pairKey, *description]
	baseProblems offline.Memo[assignment.Cluster, []offline.Problem]
}

// Make compares two fleets.
func Make(ctx context.Context, engine *offline.Engine, base, head *offline.Fleet, options Options) (*Plan, error) {
	p := &planner{Options: options, engine: engine}
	var err error
	if p.base, err = engine.Evaluate(ctx, base); err != nil {
		return nil, fmt.Errorf("base: %w", err)
	}
	if p.head, err = p.base.Next(ctx, head); err != nil {
		return nil, fmt.Errorf("head: %w", err)
	}
	if err := p.selectOwners(); err != nil {
		return nil, err
	}
	p.clusters = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.base.Clusters(), p.head.Clusters()))))
	if !slices.ContainsFunc(p.clusters, p.wantsCluster) {
		// A misspelt label would otherwise pass for a change that does nothing.
		return nil, fmt.Errorf("-l %s: no cluster has these labels, before or after", p.Selector)
	}
	p.edited = p.editedOwners()

	work := make([]clusterWork, len(p.clusters))
	offline.Parallel(len(work), func(i int) { work[i] = p.compare(p.clusters[i]) })
	if err := p.preview(ctx, work); err != nil {
		return nil, err
	}
	offline.Parallel(len(work), func(i int) { p.describe(ctx, &work[i]) })
	return p.assemble(work), ctx.Err()
}

func (p *planner) selectOwners() error {
	if len(p.Profiles) == 0 {
		return nil
	}
	p.owners = map[assignment.Ref]bool{}
	for _, wanted := range p.Profiles {
		kind, name, hasKind := strings.Cut(wanted, "/")
		found := false
		// The head also has those that it deletes.
		for _, owner := range p.head.Owners() {
			ref, promoted := owner.Ref, owner.GetLabels()[promotion.NameLabel]
			if wanted == ref.Name || wanted == ref.Namespace+"/"+ref.Name || (promoted != "" && wanted == promoted) ||
				(hasKind && strings.EqualFold(kind, ref.Kind) && (name == ref.Name || name == ref.Namespace+"/"+ref.Name)) {
				p.owners[ref], found = true, true
			}
		}
		if !found {
			return fmt.Errorf("--profile %s: neither base nor head has a profile or trigger of that name", wanted)
		}
	}
	return nil
}

func (p *planner) wantsOwner(ref assignment.Ref) bool { return p.owners == nil || p.owners[ref] }

func (p *planner) wantsCluster(id assignment.Cluster) bool {
	if p.Selector == nil {
		return true
	}
	return slices.ContainsFunc([]*offline.Evaluation{p.base, p.head}, func(e *offline.Evaluation) bool {
		return e.Cluster(id) != nil && p.Selector.Matches(labels.Set(e.Cluster(id).Labels))
	})
}

func (p *planner) preview(ctx context.Context, work []clusterWork) (err error) {
	var before, after []*assignment.Bundle
	for _, w := range work {
		for _, pair := range w.pairs {
			if pair.before.Content != nil {
				before = append(before, pair.before.Bundle)
			}
			if pair.after.Content != nil {
				after = append(after, pair.after.Bundle)
			}
		}
	}
	options := preview.Options{ExpandCharts: p.ExpandCharts}
	if p.before, err = preview.New(ctx, p.engine, p.base, before, options); err == nil {
		p.after, err = preview.New(ctx, p.engine, p.head, after, options)
	}
	return err
}

func (p *planner) assemble(work []clusterWork) *Plan {
	plan := &Plan{FormatVersion: formatVersion, Holds: p.holds()}
	var occurrences []occurrence
	problems := p.fleetProblems()
	for _, w := range work {
		occurrences, problems = append(occurrences, w.occurrences...), append(problems, w.problems...)
	}
	plan.Groups, plan.Problems = groupChanges(occurrences), groupProblems(problems)

	s, touched := &plan.Summary, map[assignment.Cluster]bool{}
	counts := map[Action]*int{Add: &s.Added, Update: &s.Changed, Remove: &s.Removed, Move: &s.Moved, Leave: &s.Left, Unknown: &s.Unknown, Configure: &s.Configured}
	for _, o := range occurrences {
		*counts[o.forms[0].change.Action]++
		touched[o.cluster] = true
	}
	s.ClustersTouched = len(touched)
	for _, id := range p.clusters {
		if p.wantsCluster(id) {
			s.Clusters++
		}
	}
	for _, problem := range plan.Problems {
		if problem.Severity == offline.Error {
			s.Errors++
		}
	}
	return plan
}

func (p *planner) registered(id assignment.Cluster) bool {
	c := p.head.Cluster(id)
	return c != nil && c.DeletionTimestamp == nil
}
