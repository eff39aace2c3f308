package compile

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Set is a ClusterSet or Set, checked once for all clusters. The compiler
// follows the selection that is stored in it, and never makes one.
type Set struct {
	Ref assignment.Ref
	// MaxReplicas is the most clusters to select.
	MaxReplicas int
	// Members is the stored selection, oldest first.
	Members []assignment.Cluster
	// Invalid, if set, is why no selection can be made. The stored one stays.
	Invalid error
	// Unsupported lists the fields that are set and do not work.
	Unsupported []string
	// Warnings lists what is probably a mistake.
	Warnings []string

	// outdated is true if Members was not chosen for this spec.
	outdated bool
	// A nil selector matches nothing.
	selector labels.Selector
	refs     []corev1.ObjectReference
	members  map[assignment.Cluster]bool
}

// NewSet checks a *ClusterSet or *Set.
func NewSet(object metav1.Object) *Set {
	s := &Set{
		Ref:     assignment.Ref{Namespace: object.GetNamespace(), Name: object.GetName()},
		members: map[assignment.Cluster]bool{},
	}
	var spec *libv1.SetSpec
	var status *libv1.SetStatus
	switch typed := object.(type) {
	case *libv1.ClusterSet:
		s.Ref.Kind, spec, status = libv1.ClusterSetKind, &typed.Spec, &typed.Status
	case *libv1.Set:
		s.Ref.Kind, spec, status = libv1.SetKind, &typed.Spec, &typed.Status
	default:
		panic(fmt.Sprintf("%T is no set", object))
	}
	s.review(spec)
	s.outdated = status.ObservedGeneration != object.GetGeneration()
	for _, ref := range status.SelectedClusterRefs {
		if id, err := clusterNamed(ref); err == nil && !s.members[id] {
			s.members[id], s.Members = true, append(s.Members, id)
		}
	}
	return s
}

func (s *Set) review(spec *libv1.SetSpec) {
	s.MaxReplicas = max(0, int(spec.MaxReplicas))
	s.selector, s.Invalid = selectorOf("spec.clusterSelector", &spec.ClusterSelector)
	s.refs = spec.ClusterRefs
	_, s.Unsupported, s.Warnings = reviewClusterRefs(s.Ref.Namespace, spec.ClusterRefs)
	if s.selector == nil && s.Invalid == nil && len(spec.ClusterRefs) == 0 {
		s.Warnings = append(s.Warnings, selectsNothing)
	}
}

// Matches reports whether the spec allows the set to select a cluster.
func (s *Set) Matches(c *libv1.SveltosCluster) bool {
	if c == nil || c.DeletionTimestamp != nil || (s.Ref.Namespace != "" && s.Ref.Namespace != c.Namespace) {
		return false
	}
	return (s.selector != nil && s.selector.Matches(labels.Set(c.Labels))) ||
		refersTo(s.Ref.Namespace, s.refs, c)
}

// SameSelection reports whether two versions of one generation lead to the same bundles.
func (s *Set) SameSelection(other *Set) bool {
	return s.outdated == other.outdated && slices.Equal(s.Members, other.Members)
}

// selects holds an outdated selection to the new spec, so that nothing more
// goes to a cluster which the edit has ruled out.
func (s *Set) selects(c *cluster) bool {
	return s.members[c.id] && (!s.outdated || s.Invalid != nil || (s.MaxReplicas > 0 && s.Matches(c.SveltosCluster)))
}

// linkSets gives an owner the sets that it names.
func (c *Catalog) linkSets(o *Owner, sets map[assignment.Ref]*Set) {
	field := "spec.setRefs"
	if o.trigger != nil {
		field = "spec.clusterSetRefs"
	}
	for _, ref := range o.setRefs {
		s := sets[ref]
		if s != nil {
			o.sets = append(o.sets, s)
		}
		var doubt string
		switch {
		case s == nil:
			doubt = "does not exist"
		case s.Invalid != nil:
			doubt = "is invalid"
		case s.outdated:
			doubt = "has yet to select its clusters"
		case s.MaxReplicas == 0:
			o.warn(fmt.Sprintf("%s: %s selects nothing, since its maxReplicas is zero or unset", field, ref))
		}
		if doubt != "" {
			o.Undecided = fmt.Sprintf("%s: %s %s; meanwhile nothing is withdrawn from a cluster that is not selected", field, ref, doubt)
			o.warn(o.Undecided)
		}
		c.users[ref] = append(c.users[ref], o)
	}
}
