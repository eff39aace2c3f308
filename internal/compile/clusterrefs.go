package compile

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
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
	if ref.Kind != "" && ref.Kind != libv1.SveltosClusterKind {
		return "", fmt.Errorf("kind %q is not supported; use %s", ref.Kind, libv1.SveltosClusterKind)
	}
	return assignment.ClusterOf(types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}), nil
}
