package rollout

import (
	"cmp"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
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

// StatusOf returns the status of a *ClusterProfile, *Profile or *EventTrigger, and nil for anything else.
func StatusOf(owner metav1.Object) *libv1.RolloutStatus {
	switch typed := owner.(type) {
	case *configv1.ClusterProfile:
		return &typed.Status.RolloutStatus
	case *configv1.Profile:
		return &typed.Status.RolloutStatus
	case *libv1.EventTrigger:
		return &typed.Status.RolloutStatus
	}
	return nil
}

// DescribeHold says what a held withdrawal of an owner of that kind would remove, naming so many of each.
func DescribeHold(kind string, held *libv1.HeldWithdrawal, named int) string {
	unit := "clusters"
	if kind == libv1.EventTriggerKind {
		unit = "matches"
	}
	some := func(names []string, more bool) string {
		text := strings.Join(names[:min(len(names), named)], ", ")
		if more || len(names) > named {
			text += ", ..."
		}
		return text
	}
	text := fmt.Sprintf("%d of %d %s (on %s) would lose ", held.Count, held.Of, unit, some(held.Clusters, unit == "clusters" && int(held.Count) > len(held.Clusters)))
	text += cmp.Or(some(held.Objects, len(held.Objects) == maxListed), "what it deployed for them")
	if held.Gone > 0 {
		text += fmt.Sprintf(", after %d that just did", held.Gone)
	}
	return text
}
