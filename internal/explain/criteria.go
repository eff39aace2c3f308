package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/promotion"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// findWanted collects the owners that select the cluster or have a bundle for it, and all that those depend on.
func (s *subject) findWanted() {
	s.wanted = map[assignment.Ref]bool{}
	var add func(owner *compile.Owner, deploys bool)
	brought := map[assignment.Ref]bool{}
	add = func(owner *compile.Owner, deploys bool) {
		if owner == nil || owner.Deleting() || brought[owner.Ref] {
			return
		}
		s.wanted[owner.Ref], brought[owner.Ref] = true, deploys
		if deploys && !owner.DryRun() && !s.query.ManualPrerequisites {
			for _, ref := range owner.Prerequisites() {
				if prerequisite := s.catalog.Owner(ref); owner.Brings(prerequisite) && !prerequisite.Staged() {
					add(prerequisite, true)
				}
			}
		}
	}
	for _, owner := range s.catalog.Owners() {
		trigger := owner.Ref.Kind == libv1.EventTriggerKind
		if deploys := trigger && s.hasBundle(owner); deploys || (owner.Selects(s.cluster) && s.otherStage(owner) == "") || s.isDestination(owner) {
			// A trigger brings its prerequisites only with an event.
			add(owner, deploys || !trigger)
		} else if s.redirection(owner) != nil {
			add(owner, false)
		}
	}
}

func (s *subject) hasBundle(owner *compile.Owner) bool {
	return slices.ContainsFunc(s.standings[owner.Ref], func(b standing) bool { return !b.withdrawn && !b.redirected })
}

// redirection is the criterion of an owner that reaches the cluster from the management cluster, if it does.
func (s *subject) redirection(owner *compile.Owner) []Criterion {
	for _, b := range s.standings[owner.Ref] {
		if b.redirected && !b.withdrawn {
			return []Criterion{{Field: "kubeConfig", Holds: true, Message: b.name + " has a HelmRelease with the cluster's kubeconfig"}}
		}
	}
	return nil
}

func (s *subject) isDestination(owner *compile.Owner) bool {
	trigger, _ := owner.Object.(*libv1.EventTrigger)
	if trigger == nil {
		return false
	}
	terms := s.terms("", trigger.Spec.DestinationClusterSelector)
	named, _ := s.namedDestination(trigger)
	return named.Holds || (len(terms) > 0 && !slices.ContainsFunc(terms, func(c Criterion) bool { return !c.Holds }))
}

// criteria lists first what rules the cluster out whatever else holds.
func (s *subject) criteria(owner *compile.Owner) []Criterion {
	criteria := s.vetoes(owner)
	switch object := owner.Object.(type) {
	case *configv1.ClusterProfile:
		criteria = append(criteria, s.profileCriteria(owner, &object.Spec)...)
	case *configv1.Profile:
		criteria = append(criteria, s.profileCriteria(owner, &object.Spec)...)
	case *libv1.EventTrigger:
		criteria = slices.Concat(criteria, s.terms("sourceClusterSelector", &object.Spec.SourceClusterSelector),
			s.sets("clusterSetRefs", owner, object.Spec.ClusterSetRefs), s.terms("destinationClusterSelector", object.Spec.DestinationClusterSelector))
		if named, has := s.namedDestination(object); has {
			criteria = append(criteria, named)
		}
	}
	if criteria = append(criteria, s.redirection(owner)...); len(criteria) == 0 {
		criteria = append(criteria, Criterion{Field: "spec", Message: "it has no selector and names no cluster or set, so it selects nothing"})
	}
	return criteria
}

func (s *subject) vetoes(owner *compile.Owner) (criteria []Criterion) {
	if owner.Deleting() {
		criteria = append(criteria, Criterion{Field: "metadata", Message: "it is being deleted"})
	}
	if own := owner.Ref.Namespace; own != "" && own != s.cluster.Namespace {
		criteria = append(criteria, Criterion{Field: "namespace", Message: "a Profile reaches only the clusters in its own namespace, " + own})
	}
	if s.cluster.Annotations[names.WithdrawAnnotation] == "true" {
		criteria = append(criteria, Criterion{Field: "cluster", Message: "its annotation " + names.WithdrawAnnotation + " withdraws everything"})
	}
	if home := s.otherStage(owner); home != "" && owner.Selects(s.cluster) {
		criteria = append(criteria, Criterion{Field: "promotion", Message: "a cluster belongs to the first stage that selects it, whose profile is " + home})
	}
	return criteria
}

// otherStage returns the profile of the stage that has the cluster, if owner is of another in the same promotion.
func (s *subject) otherStage(owner *compile.Owner) string {
	layout := promotion.LayoutOf(owner)
	if home := layout.Home(s.cluster.Labels); home != cmp.Or(layout.Checks, owner.Ref.Name) {
		return home
	}
	return ""
}

func (s *subject) profileCriteria(owner *compile.Owner, spec *configv1.ProfileSpec) []Criterion {
	criteria := s.terms("clusterSelector", &spec.ClusterSelector)
	if len(spec.ClusterRefs) > 0 {
		var named []string
		for _, id := range owner.Named {
			named = append(named, string(id))
		}
		c := Criterion{Field: "clusterRefs", Holds: owner.Names(s.cluster), Message: "it names the cluster"}
		if !c.Holds {
			c.Message = "it does not name the cluster"
			if near := suggest.Nearest(string(s.id), named); near != "" {
				c.Message += "; the closest is " + near
			}
		}
		criteria = append(criteria, c)
	}
	criteria = append(criteria, s.sets("setRefs", owner, spec.SetRefs)...)
	for _, dependent := range s.catalog.Owners() {
		if !s.wanted[dependent.Ref] || !slices.Contains(dependent.Prerequisites(), owner.Ref) {
			continue
		}
		c := Criterion{Field: "dependsOn", Message: dependent.Ref.String() + " depends on it"}
		switch {
		case owner.Staged():
			c.Message += ", but a stage's profile goes only to that stage's clusters"
		case s.query.ManualPrerequisites:
			c.Message += ", but --auto-deploy-dependencies is off"
		case !dependent.Brings(owner):
			c.Message += ", but a tenant brings only its own prerequisites"
		case dependent.DryRun():
			c.Message += ", but a dry run brings no prerequisites"
		case dependent.Ref.Kind == libv1.EventTriggerKind && !s.hasBundle(dependent):
			c.Message += ", but has no event for the cluster"
		default:
			c.Holds = true
		}
		criteria = append(criteria, c)
	}
	return criteria
}

// terms holds each term of a selector against the cluster's labels.
func (s *subject) terms(field string, selector *metav1.LabelSelector) (criteria []Criterion) {
	if selector == nil {
		return nil
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return []Criterion{{Field: field, Message: err.Error()}}
	}
	requirements, _ := parsed.Requirements()
	for _, term := range requirements {
		c := Criterion{Field: field, Holds: term.Matches(labels.Set(s.cluster.Labels))}
		if value, has := s.cluster.Labels[term.Key()]; has {
			c.Message = fmt.Sprintf("%s: the cluster has %s=%s", term.String(), term.Key(), value)
		} else {
			c.Message = fmt.Sprintf("%s: the cluster has no label %s", term.String(), term.Key())
			if near := suggest.Nearest(term.Key(), slices.Sorted(maps.Keys(s.cluster.Labels))); near != "" && !c.Holds {
				c.Message += ", but has " + near
			}
		}
		criteria = append(criteria, c)
	}
	return criteria
}

func (s *subject) sets(field string, owner *compile.Owner, setNames []string) (criteria []Criterion) {
	for _, name := range setNames {
		at := slices.IndexFunc(owner.Sets(), func(set *compile.Set) bool { return set.Ref.Name == name })
		if at < 0 {
			criteria = append(criteria, Criterion{Field: field, Message: "set " + name + " does not exist"})
			continue
		}
		set := owner.Sets()[at]
		c := Criterion{Field: field, Holds: set.Selects(s.cluster), Message: set.Ref.String()}
		switch {
		case c.Holds:
			c.Message += " has selected the cluster"
		case set.Invalid != nil:
			c.Message += " is invalid: " + set.Invalid.Error()
		case !set.Matches(s.cluster):
			c.Message += " does not match the cluster"
		case len(set.Members) >= set.MaxReplicas:
			c.Message += fmt.Sprintf(" matches the cluster, but is full: maxReplicas is %d", set.MaxReplicas)
		default:
			c.Message += " matches the cluster, and has not selected it; a set takes only healthy clusters"
		}
		criteria = append(criteria, c)
	}
	return criteria
}

func (s *subject) namedDestination(trigger *libv1.EventTrigger) (c Criterion, has bool) {
	ref := trigger.Spec.DestinationCluster
	if ref == nil {
		return c, false
	}
	c.Field = "destinationCluster"
	switch {
	case strings.Contains(ref.Namespace+ref.Name, "{{"):
		c.Holds = s.hasBundle(s.catalog.Owner(assignment.Ref{Kind: libv1.EventTriggerKind, Name: trigger.Name}))
		c.Message = "it is a template, so each event decides"
	case ref.Name == s.cluster.Name && cmp.Or(ref.Namespace, s.cluster.Namespace) == s.cluster.Namespace:
		c.Holds, c.Message = true, "it names the cluster"
	default:
		c.Message = "it names " + strings.TrimPrefix(ref.Namespace+"/"+ref.Name, "/")
	}
	return c, true
}
