package classifier

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/classify"
)

// ClaimedLabels lists the keys of a cluster's labels that a Classifier holds.
func ClaimedLabels(cluster *metav1.ObjectMeta) []string {
	return slices.Collect(maps.Keys(classify.ClaimsOf(cluster)))
}
