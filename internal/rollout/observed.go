// Package rollout decides when each cluster takes a change.
package rollout

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// AnnotationsDigest is the value of status.observedAnnotations that describes an owner as it is.
func AnnotationsDigest(owner metav1.Object) string {
	ours := map[string]string{}
	for key, value := range owner.GetAnnotations() {
		if strings.HasPrefix(key, "pennant.dev/") {
			ours[key] = value
		}
	}
	if len(ours) == 0 {
		return ""
	}
	return digest.Of(ours)
}

// Observed reports whether a status describes the owner's present spec and annotations.
func Observed(owner metav1.Object, status *libv1.RolloutStatus) bool {
	return status.ObservedGeneration == owner.GetGeneration() && status.ObservedAnnotations == AnnotationsDigest(owner)
}
