package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
)

// reviewClusterRefs reads the spec.clusterRefs of an object, whose namespace overrides theirs.
func reviewClusterRefs(namespace string, refs []corev1.ObjectReference) (named []assignment.Cluster, unsupported, warnings []string) {
	for i, ref := range refs {
		ref.Namespace = cmp.Or(namespace, ref.Namespace)
		switch id, err := clusterNamed(ref); {
		case err != nil:
			unsupported = append(unsupported, fmt.Sprintf("spec.clusterRefs[%d].kind: %s", i, ref.Kind))
		case ref.Namespace == "":
			warnings = append(warnings, fmt.Sprintf("spec.clusterRefs[%d] has no namespace and matches nothing", i))
		default:
			named = append(named, id)
		}
	}
	return named, unsupported, warnings
}

func clusterNamed(ref corev1.ObjectReference) (assignment.Cluster, error) {
	if ref.Kind != "" && ref.Kind != libv1.SveltosClusterKind && !namesClusterAPI(ref) {
		return "", fmt.Errorf("kind %q is not supported; use %s or Cluster API's %s", ref.Kind, libv1.SveltosClusterKind, clusterapi.Kind)
	}
	return assignment.ClusterOf(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}), nil
}

// namesClusterAPI tells Cluster API's Cluster from the kinds of that name in other groups.
func namesClusterAPI(ref corev1.ObjectReference) bool {
	return ref.Kind == clusterapi.Kind && (ref.APIVersion == "" || ref.GroupVersionKind().Group == clusterapi.Group)
}

// fits reports whether a registration is of the kind that ref asks for. One that
// only shares its name with a Cluster may be another cluster altogether.
func fits(ref corev1.ObjectReference, c *libv1.SveltosCluster) bool {
	return ref.Kind == "" || ref.Kind == libv1.SveltosClusterKind || (namesClusterAPI(ref) && clusterapi.Registers(c))
}

// refersTo reports whether the clusterRefs of an object in namespace name a registration.
func refersTo(namespace string, refs []corev1.ObjectReference, c *libv1.SveltosCluster) bool {
	return slices.ContainsFunc(refs, func(ref corev1.ObjectReference) bool {
		return ref.Name == c.Name && cmp.Or(namespace, ref.Namespace) == c.Namespace && fits(ref, c)
	})
}

// names reports whether the owner's clusterRefs name the cluster.
func (o *Owner) names(c *cluster) bool {
	return o.profile != nil && refersTo(o.Ref.Namespace, o.profile.ClusterRefs, c.SveltosCluster)
}

// namedDestination returns the cluster that a trigger's destinationCluster names for an event, if it has one.
func (p *pass) namedDestination(trigger *Owner, r *renderer) (assignment.Cluster, error) {
	if trigger.trigger.DestinationCluster == nil {
		return "", nil
	}
	ref := *trigger.trigger.DestinationCluster
	if err := renderAll(r.first, &ref.APIVersion, &ref.Kind, &ref.Namespace, &ref.Name); err != nil {
		return "", err
	}
	if ref.Name == "" {
		return "", errors.New("the name is empty")
	}
	ref.Namespace = cmp.Or(ref.Namespace, r.event.source.Namespace)
	id, err := clusterNamed(ref)
	if err != nil {
		return "", err
	}
	if c := p.cluster(id); c != nil && !fits(ref, c.SveltosCluster) {
		return "", fmt.Errorf("SveltosCluster %s does not register the Cluster of that name", id)
	}
	return id, nil
}
