package plan

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// editedOwners returns the owners that changed, or that name something that did, and any other object that changed.
func (p *planner) editedOwners() map[assignment.Ref]bool {
	edited, objects := map[assignment.Ref]bool{}, p.head.Edited()
	for _, id := range objects {
		edited[id.Ref()] = true
	}
	for _, owner := range p.head.Owners() {
		former := p.base.Catalog().Owner(owner.Ref)
		edited[owner.Ref] = former == nil || former.Deleting() != owner.Deleting() || !reflect.DeepEqual(offline.Spec(former), offline.Spec(owner)) ||
			slices.ContainsFunc(offline.References(owner), func(r offline.Reference) bool {
				return slices.ContainsFunc(objects, func(id offline.ID) bool { return r.MayBe(id.Ref()) })
			})
	}
	return edited
}

// affects reports whether the change may have a part in a problem, or be hidden by it.
func (p *planner) affects(problem offline.Problem) bool {
	if p.edited[problem.Owner] {
		return true
	}
	if problem.Origin == "" || problem.Severity == offline.Error || problem.Owner == (assignment.Ref{}) {
		return false
	}
	before, after := p.base.Cluster(problem.Origin), p.head.Cluster(problem.Origin)
	return before == nil || !maps.Equal(before.Labels, after.Labels) || !reflect.DeepEqual(before.Spec, after.Spec)
}

// newProblems returns the head's problems. One that the base has too, and that the change cannot touch, is only a warning.
func (p *planner) newProblems(before, after []offline.Problem) (problems []offline.Problem) {
	for _, problem := range after {
		if !p.wants(problem) {
			continue
		}
		switch old := containsProblem(before, problem); {
		case !old:
		case problem.Severity == offline.Warning:
			continue
		case !p.affects(problem):
			problem.Severity, problem.Message = offline.Warning, "as in the base: "+problem.Message
		case problem.Missing:
			// It is probably on the hub, and in no file.
			problem.Severity = offline.Unknown
		}
		problems = append(problems, problem)
	}
	return problems
}

func (p *planner) wants(problem offline.Problem) bool {
	cluster := problem.Origin
	if problem.Bundle != nil {
		cluster = p.subject(problem.Bundle)
	}
	isOwner := p.head.Catalog().Owner(problem.Owner) != nil
	return (!isOwner || p.wantsOwner(problem.Owner)) && (cluster == "" || cluster == offline.Management() || p.wantsCluster(cluster))
}

func containsProblem(problems []offline.Problem, wanted offline.Problem) bool {
	return slices.ContainsFunc(problems, func(p offline.Problem) bool {
		return p.Owner == wanted.Owner && p.Origin == wanted.Origin && p.Message == wanted.Message
	})
}

func (p *planner) originProblems(id assignment.Cluster) []offline.Problem {
	before, after := p.base.Problems(id), p.head.Problems(id)
	problems := p.newProblems(before, after)
	for _, problem := range before {
		switch {
		case problem.Severity == offline.Warning || !p.wants(problem) || containsProblem(after, problem):
			continue
		case problem.Severity == offline.Unknown:
			problem.Message = "in the base: " + problem.Message
		case stillFails(after, problem):
			continue
		default:
			// The clusters have its last good revision, which neither side shows.
			problem.Severity, problem.Message = offline.Unknown, "what the clusters have of it, and may lose, is not known, since it fails in the base: "+problem.Message
		}
		problems = append(problems, problem)
	}
	return problems
}

func stillFails(after []offline.Problem, old offline.Problem) bool {
	return slices.ContainsFunc(after, func(p offline.Problem) bool {
		return p.Severity == offline.Error && p.Owner == old.Owner && p.Feature == old.Feature && p.Source == old.Source
	})
}

// wasUnknown reports whether the base may have an item although it does not show it.
func (p *planner) wasUnknown(item offline.Item) bool {
	b := item.Bundle
	return slices.ContainsFunc(p.baseProblems.Get(b.Origin, func() []offline.Problem { return p.base.Problems(b.Origin) }), func(problem offline.Problem) bool {
		return problem.Severity == offline.Unknown && problem.Owner == b.Owner &&
			cmp.Or(problem.Feature, item.Feature.Name) == item.Feature.Name && cmp.Or(problem.Source, item.Unit.Source) == item.Unit.Source
	})
}

func (p *planner) fleetProblems() []offline.Problem {
	problems := p.newProblems(p.base.FleetProblems(), p.head.FleetProblems())
	for _, owner := range p.head.Owners() {
		if remark := p.remarkOn(owner); remark != "" && p.edited[owner.Ref] && p.wantsOwner(owner.Ref) {
			problems = append(problems, offline.Problem{Severity: offline.Warning, Owner: owner.Ref, Message: remark})
		}
	}
	for _, warning := range p.Warnings {
		problems = append(problems, offline.Problem{Severity: offline.Warning, Message: warning})
	}
	for _, id := range p.Sides.Assumed {
		problems = append(problems, offline.Problem{Severity: offline.Warning, Owner: id.Ref(),
			Message: "its values are withheld from the base, so whether they change is not known; the plan takes them to stay"})
	}
	if unpruned := p.Sides.Unpruned; len(unpruned) > 0 {
		problems = append(problems, offline.Problem{Severity: offline.Warning,
			Message: fmt.Sprintf("the head lacks %d of the hub's objects, such as %s; they stay, unless --prune says that they go", len(unpruned), unpruned[0])})
	}
	if len(p.clusters) == 1 && len(p.head.Bundles(offline.Management())) == 0 {
		problems = append(problems, offline.Problem{Severity: offline.Warning,
			Message: "the fleet has no clusters; add SveltosClusters, or the output of 'pennant export', with -f"})
	}
	return problems
}

// remarkOn says why an edit of the owner changes less than one might think.
func (p *planner) remarkOn(owner *compile.Owner) string {
	spec, _ := offline.Spec(owner).(compile.Object)
	switch {
	case owner.Deleting():
		return ""
	case spec["syncMode"] == string(libv1.SyncModeDryRun):
		return "its syncMode is DryRun, so nothing is applied or removed"
	case spec["syncMode"] == string(libv1.SyncModeOneTime) && p.base.Catalog().Owner(owner.Ref) != nil:
		return "its syncMode is OneTime, so the clusters that have it keep what they got"
	}
	return ""
}

// groupProblems joins the messages that differ at most by their clusters' names, and puts errors first.
func groupProblems(problems []offline.Problem) []Problem {
	occurrences := make([]occurrence, len(problems))
	for i, problem := range problems {
		// A Change carries the message, so that it is shared by the same rule.
		carrier := &Change{Kind: string(problem.Severity), Note: problem.Message}
		if problem.Owner != (assignment.Ref{}) {
			carrier.Owner = problem.Owner.String()
		}
		if literal := newForm(carrier); problem.Origin == "" {
			occurrences[i] = occurrence{forms: [3]*form{literal, literal, literal}}
		} else {
			occurrences[i] = newOccurrence(problem.Origin, literal)
		}
	}
	grouped := []Problem{}
	for _, s := range share(occurrences) {
		clusters := slices.DeleteFunc(s.clusters, func(id assignment.Cluster) bool { return id == "" })
		grouped = append(grouped, Problem{Severity: offline.Severity(s.change.Kind), Owner: s.change.Owner, Message: s.change.Note, Clusters: clusters})
	}
	// The severities happen to be in alphabetical order.
	slices.SortStableFunc(grouped, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), len(b.Clusters)-len(a.Clusters), strings.Compare(a.Owner, b.Owner))
	})
	return grouped
}
