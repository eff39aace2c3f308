package sets

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

func TestConditions(t *testing.T) {
	byLabel := metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}
	two := libv1.SetSpec{ClusterSelector: byLabel, MaxReplicas: 2}
	for name, tc := range map[string]struct {
		spec                libv1.SetSpec
		candidates, members string
		holding, says       string
	}{
		"full":         {two, "a b c", "a b", "Ready", "Succeeded: selected 2 of"},
		"short":        {two, "a b!", "a", "Ready", "selected 1 of at most 2"},
		"no match":     {two, "", "", "Ready", "NoClusters: no cluster matches"},
		"none healthy": {two, "a!", "", "Reconciling", "Waiting: no cluster that matches is healthy"},
		"down":         {two, "a b!", "a b", "Reconciling", "Unreachable: 1 of 2 selected clusters down, with no healthy replacement: cluster b"},
		"unready":      {two, "a b?", "a b", "Reconciling", "cluster b is not ready"},
		"no limit":     {libv1.SetSpec{ClusterSelector: byLabel}, "a", "", "Ready", "spec.maxReplicas is zero or unset"},
		"no selector":  {libv1.SetSpec{MaxReplicas: 1}, "", "", "Ready", "spec.clusterSelector is empty"},
		"bad selector": {
			libv1.SetSpec{ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": "a b"}}}, "", "a",
			"Stalled", "InvalidSpec: spec.clusterSelector",
		},
		"another kind": {
			libv1.SetSpec{ClusterRefs: []corev1.ObjectReference{{Kind: "Machine", Namespace: "a", Name: "b"}}, MaxReplicas: 1}, "", "",
			"Stalled Unsupported", "spec.clusterRefs[0].kind: Machine",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := selection{set: compile.NewSet(&libv1.ClusterSet{Spec: tc.spec}), candidates: parseCandidates(tc.candidates), members: parseMembers(tc.members)}
			var status libv1.SetStatus
			s.describe(&status, 1)
			var holding []string
			for _, condition := range status.Conditions {
				if condition.Status == metav1.ConditionTrue {
					holding = append(holding, condition.Type)
				}
			}
			ready := status.Conditions[0].Reason + ": " + status.Conditions[0].Message
			if strings.Join(holding, " ") != tc.holding || !strings.Contains(ready, tc.says) {
				t.Errorf("%v hold, and Ready says %q; want %s and %q", holding, ready, tc.holding, tc.says)
			}
		})
	}
}

func TestTheLargestSelectionOfALargeFleetFitsAnObject(t *testing.T) {
	const fleet, objectLimit = 15000, 1 << 20
	definitions, err := crd.Objects()
	if err != nil {
		t.Fatal(err)
	}
	set := &libv1.ClusterSet{Spec: libv1.SetSpec{ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}}}
	for _, definition := range definitions {
		if definition.Spec.Names.Kind == libv1.ClusterSetKind {
			set.Spec.MaxReplicas = int32(*definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties["maxReplicas"].Maximum)
		}
	}
	c := &Controller{clusters: clusters{}}
	for n := range fleet {
		cluster := &libv1.SveltosCluster{Status: libv1.SveltosClusterStatus{Ready: true}}
		cluster.Namespace, cluster.Name, cluster.Labels = strings.Repeat("n", 63), fmt.Sprintf("%0253d", n), set.Spec.ClusterSelector.MatchLabels
		c.clusters[assignment.Cluster(cluster.Namespace+"/"+cluster.Name)] = cluster
	}
	set.Status.SelectedClusterRefs = []corev1.ObjectReference{{Namespace: "gone", Name: "gone"}}

	next, err := c.selectFor(t.Context(), compile.NewSet(set))
	if err != nil {
		t.Fatal(err)
	}
	next.describe(&set.Status, 1)
	stored, err := json.Marshal(set)
	if err != nil {
		t.Fatal(err)
	}
	if status := set.Status; status.MatchingClusterCount != fleet || len(status.SelectedClusterRefs) != int(set.Spec.MaxReplicas) || len(stored) > objectLimit {
		t.Errorf("%d match and %d are listed as selected, in %d bytes", status.MatchingClusterCount, len(status.SelectedClusterRefs), len(stored))
	}
}
