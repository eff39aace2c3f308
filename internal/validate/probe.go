package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// probe compiles the profiles that no cluster in the files gets, each for a
// made-up cluster with just the labels that it asks for. A real one may differ,
// so what goes wrong is a warning, and nothing if it is for want of data.
func (v *validator) probe(ctx context.Context, fleet *offline.Fleet, given *offline.Evaluation) error {
	compiled := map[assignment.Ref]bool{}
	for _, id := range given.Clusters() {
		for ref := range given.Result(id).Outcomes {
			compiled[ref] = true
		}
	}
	clusters, descriptions := madeUpClusters(given.Owners(), compiled)
	if len(clusters) == 0 {
		return nil
	}
	madeUp := *fleet
	madeUp.ClusterObjects = nil
	madeUp.Objects = slices.Concat(clusters, slices.DeleteFunc(slices.Clone(fleet.Objects), func(o *fileset.Object) bool {
		return o.GetKind() == libv1.SveltosClusterKind || o.GetKind() == clusterapi.Kind
	}))
	evaluation, err := v.engine.Evaluate(ctx, &madeUp)
	if err != nil {
		return ctx.Err()
	}
	seen := map[string]bool{}
	for _, id := range evaluation.Clusters() {
		for _, p := range problemsOn(evaluation, id) {
			s, problem, fresh := v.judge(evaluation, p)
			key := problem.Place.String() + withoutWord(problem.Message, p.Origin.Key().Name)
			if !fresh || s == asUnchecked || seen[key] || descriptions[p.Origin] == "" || !tellsAnything(p, id, compiled) {
				continue
			}
			if seen[key] = true; s == asError {
				problem.Message += " (on " + descriptions[p.Origin] + ")"
			}
			v.add(asWarning, problem, "")
		}
	}
	return nil
}

func tellsAnything(p offline.Problem, executor assignment.Cluster, compiled map[assignment.Ref]bool) bool {
	if p.Item != nil {
		// Two made-up clusters may be one real one.
		return executor == p.Origin && !compiled[p.Owner]
	}
	// What is unsupported has been said of the profile itself.
	return !compiled[p.Owner] && !slices.ContainsFunc([]string{": at <", "<no value>", " is supported"}, func(words string) bool { return strings.Contains(p.Message, words) })
}

// madeUpClusters returns one for each distinct selector, and words for each.
func madeUpClusters(owners []*compile.Owner, compiled map[assignment.Ref]bool) (clusters []*fileset.Object, descriptions map[assignment.Cluster]string) {
	descriptions = map[assignment.Cluster]string{}
	seen := map[string]bool{}
	for _, owner := range owners {
		var selector metav1.LabelSelector
		switch profile := owner.Object.(type) {
		case *configv1.ClusterProfile:
			selector = profile.Spec.ClusterSelector
		case *configv1.Profile:
			selector = profile.Spec.ClusterSelector
		}
		wanted, namespace := labelsFor(selector), cmp.Or(owner.Ref.Namespace, metav1.NamespaceDefault)
		key := namespace + " " + wanted.String()
		if compiled[owner.Ref] || seen[key] || len(wanted) == 0 {
			continue
		}
		seen[key] = true
		cluster := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
		cluster.SetGroupVersionKind(libv1.GroupVersion.WithKind(libv1.SveltosClusterKind))
		cluster.SetName(fmt.Sprintf("cluster-%d", len(clusters)+1))
		cluster.SetLabels(wanted)
		fileset.Normalize(cluster, namespace)
		clusters = append(clusters, &fileset.Object{Unstructured: cluster})
		descriptions[assignment.ClusterOf(types.NamespacedName{Namespace: namespace, Name: cluster.GetName()})] = "a cluster with only " + wanted.String()
	}
	return clusters, descriptions
}

func labelsFor(selector metav1.LabelSelector) labels.Set {
	wanted := labels.Merge(selector.MatchLabels, nil)
	for _, requirement := range selector.MatchExpressions {
		switch _, present := wanted[requirement.Key]; {
		case present:
		case requirement.Operator == metav1.LabelSelectorOpIn && len(requirement.Values) > 0:
			wanted[requirement.Key] = requirement.Values[0]
		case requirement.Operator == metav1.LabelSelectorOpExists:
			wanted[requirement.Key] = "any"
		}
	}
	return wanted
}
