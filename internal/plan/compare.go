package plan

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/mask"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// clusterWork is what is found in one cluster.
type clusterWork struct {
	pairs       []pair
	occurrences []occurrence
	problems    []offline.Problem
}

// pair is an object before and after. It has no Content on a side where it is absent.
type pair struct {
	before, after offline.Item
	// action is set if it does not follow from the contents.
	action Action
	note   string
}

// bundle is the one that the object belongs to at last.
func (p pair) bundle() *assignment.Bundle { return cmp.Or(p.after.Bundle, p.before.Bundle) }

func (p *planner) compare(id assignment.Cluster) clusterWork {
	w := clusterWork{problems: p.originProblems(id)}
	// The compiler hands back the very bundles that did not change.
	if slices.Equal(p.base.Bundles(id), p.head.Bundles(id)) {
		return w
	}
	before, after := p.base.Delivery(id), p.head.Delivery(id)
	w.problems = append(w.problems, p.newProblems(before.Conflicts, after.Conflicts)...)
	former := make(map[offline.ID]int, len(before.Items))
	for i, item := range before.Items {
		former[item.ID] = i
	}
	for _, item := range after.Items {
		next := pair{after: item}
		if at, was := former[item.ID]; was {
			next.before = before.Items[at]
			delete(former, item.ID)
		}
		p.consider(&w, next)
	}
	for _, item := range before.Items {
		if _, gone := former[item.ID]; gone {
			p.consider(&w, p.removal(item))
		}
	}
	p.compareSettings(&w, id)
	return w
}

// consider keeps a pair if something happens to it that was asked about.
func (p *planner) consider(w *clusterWork, next pair) {
	before, after := next.before, next.after
	switch {
	case after.Content == nil && before.Uninstalls():
		return
	case after.Content == nil:
	case after.Left:
		next = pair{before: cmp.Or(before, after), action: Leave, note: "its owner has LeavePolicies"}
	case after.Uninstalls() && before.Content != nil && before.Uninstalls():
		return
	case after.Uninstalls() && before.Content == nil:
		next.action, next.note = Remove, "if it is installed"
	case after.Uninstalls():
		next = pair{before: before, action: Remove}
	case before.Content == nil || before.Uninstalls():
		if next.before = (offline.Item{}); p.wasUnknown(after) {
			next.action, next.note = Unknown, "what the base has in its place is not known"
		}
	case before.Equal(after.Content) && before.Bundle.Owner == after.Bundle.Owner:
		return
	}
	b := next.bundle()
	if (p.wantsOwner(b.Owner) || (before.Content != nil && p.wantsOwner(before.Bundle.Owner))) && p.wantsCluster(p.subject(b)) {
		if now := p.head.Bundle(b.Origin, b.Executor, b.Key); now != nil && now.Paused != "" && next.note == "" {
			next.note = "waits while " + now.Paused
		}
		w.pairs = append(w.pairs, next)
	}
}

// removal tells an object that goes from one that only leaves the plan.
func (p *planner) removal(item offline.Item) pair {
	switch b := item.Bundle; {
	case !p.registered(b.Executor):
		return pair{before: item, action: Leave, note: "the cluster leaves the fleet, and keeps its add-ons"}
	case item.Release != nil && item.Release.Spec.Suspend:
		return pair{before: item, action: Leave, note: "the release is suspended"}
	case p.changesEngine(item):
		return pair{before: item, action: Leave, note: "the other Helm engine takes the release over"}
	case len(item.Unit.Options.Subresources) > 0:
		return pair{before: item, action: Leave, note: "only a subresource was written"}
	}
	return pair{before: item}
}

func (p *planner) changesEngine(item offline.Item) bool {
	id := item.HelmRelease()
	return id != "" && slices.ContainsFunc(p.head.Result(item.Bundle.Origin).Bundles, func(b *assignment.Bundle) bool {
		return b.Key == item.Bundle.Key && b.Tombstone == nil && slices.ContainsFunc(p.engine.Items(b), func(now offline.Item) bool {
			return now.HelmRelease() == id && (now.Release == nil) != (item.Release == nil)
		})
	})
}

// subject returns the cluster that a bundle is for, which for the management cluster's part is often another.
func (p *planner) subject(b *assignment.Bundle) assignment.Cluster {
	if b.Executor != offline.Management() {
		return b.Executor
	}
	if matched, found := strings.CutPrefix(b.Match, libv1.GroupVersion.Group+"/"+libv1.SveltosClusterKind+"/"); found && p.head.Cluster(assignment.Cluster(matched)) != nil {
		return assignment.Cluster(matched)
	}
	return cmp.Or(b.Target, b.Origin)
}

// compareSettings finds the bundles whose objects are applied in another way.
func (p *planner) compareSettings(w *clusterWork, id assignment.Cluster) {
	seen := map[assignment.Ref]bool{}
	for _, after := range p.head.Bundles(id) {
		before := p.base.Bundle(after.Origin, id, after.Key)
		if before == nil || before == after || after.Tombstone != nil || after.Target != id || seen[after.Owner] ||
			!p.wantsOwner(after.Owner) || !p.wantsCluster(id) {
			continue
		}
		if plainlyAlike(before, after) {
			continue
		}
		old, now := settingsOf(before, after), settingsOf(after, before)
		if reflect.DeepEqual(old, now) {
			continue
		}
		if fields := diff(old.tree(), now.tree()); len(fields) > 0 {
			owner := after.Owner
			change := &Change{Action: Configure, Kind: owner.Kind, Namespace: owner.Namespace, Name: owner.Name, Owner: owner.String(), Fields: fields}
			w.occurrences, seen[owner] = append(w.occurrences, newOccurrence(id, newForm(change))), true
		}
	}
}

// plainlyAlike reports whether two bundles have the same settings in the same places, as most do whose content changes.
func plainlyAlike(a, b *assignment.Bundle) bool {
	return a.Paused == b.Paused && slices.Equal(a.DependsOn, b.DependsOn) && slices.EqualFunc(a.Features, b.Features, func(f, g assignment.Feature) bool {
		return f.Name == g.Name && f.Checks.Empty() && g.Checks.Empty() && reflect.DeepEqual(f.Policy, g.Policy) &&
			slices.EqualFunc(f.Units, g.Units, func(u, v assignment.Unit) bool {
				return u.ID == v.ID && u.Source == v.Source && reflect.DeepEqual(u.Options, v.Options)
			})
	})
}

// settings is how a bundle is applied.
type settings struct {
	assignment.Policy
	DependsOn []string                          `json:"dependsOn,omitempty"`
	Paused    bool                              `json:"paused,omitempty"`
	Checks    map[string]assignment.Checks      `json:"checks,omitempty"`
	Sources   map[string]assignment.UnitOptions `json:"sources,omitempty"`
}

// settingsOf leaves out the units that the other version lacks, since their objects speak for them.
func settingsOf(b, other *assignment.Bundle) settings {
	s := settings{Paused: b.Paused != "", Checks: map[string]assignment.Checks{}, Sources: map[string]assignment.UnitOptions{}}
	for _, prerequisite := range b.DependsOn {
		s.DependsOn = append(s.DependsOn, prerequisite.Name)
	}
	for _, f := range b.Features {
		if !f.Checks.Empty() {
			s.Checks[string(f.Name)] = f.Checks
		}
		counterpart := other.Feature(f.Name)
		if counterpart == nil {
			continue
		}
		s.Policy, s.CausedBy = f.Policy, ""
		for _, u := range f.Units {
			if slices.ContainsFunc(counterpart.Units, func(o assignment.Unit) bool { return o.ID == u.ID }) {
				u.Options.Sensitive = false
				s.Sources[u.Source.String()] = u.Options
			}
		}
	}
	return s
}

func (s settings) tree() (tree map[string]any) {
	// These types always encode.
	encoded, _ := json.Marshal(s)
	_ = utiljson.Unmarshal(encoded, &tree)
	hideJobs(tree["checks"])
	return tree
}

// hideJobs hides the manifests of checks, which may come from Secrets.
func hideJobs(value any) {
	switch typed := value.(type) {
	case []any:
		for _, inner := range typed {
			hideJobs(inner)
		}
	case map[string]any:
		for key, inner := range typed {
			if key == "job" {
				typed[key] = mask.Differences(inner, nil, mask.Secret)
			} else {
				hideJobs(inner)
			}
		}
	}
}
