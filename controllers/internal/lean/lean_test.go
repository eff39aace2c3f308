package lean_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/lean"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

func stored(team, owner string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Labels: map[string]string{"team": team}, Annotations: map[string]string{names.ClusterAnnotation: "eu/one"},
		OwnerReferences: []metav1.OwnerReference{{Name: owner, Controller: new(true)}},
		ManagedFields:   []metav1.ManagedFieldsEntry{{Manager: names.FieldManager}},
	}
}

func TestOnlyEqualMarksAreShared(t *testing.T) {
	transform := lean.NewTransform()
	var secrets []*corev1.Secret
	for n := range 12 {
		secret := &corev1.Secret{ObjectMeta: stored(fmt.Sprint(n/2), fmt.Sprint(n/3))}
		want := secret.DeepCopy()
		want.ManagedFields = nil
		if _, err := transform(secret); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, secret); diff != "" {
			t.Errorf("object %d has changed:\n%s", n, diff)
		}
		secrets = append(secrets, secret)
	}
	first, second := secrets[0], secrets[1]
	if reflect.ValueOf(first.Labels).Pointer() != reflect.ValueOf(second.Labels).Pointer() || &first.OwnerReferences[0] != &second.OwnerReferences[0] {
		t.Error("equal marks are held twice")
	}
}

func TestOnlyEqualPartsOfRulesAreShared(t *testing.T) {
	transform := lean.NewTransform()
	var roles []*rbacv1.Role
	for n := range 100 {
		role := &rbacv1.Role{Rules: []rbacv1.PolicyRule{{Verbs: []string{"get", fmt.Sprint(n / 2)}, Resources: []string{"secrets"}}}}
		want := role.DeepCopy()
		if _, err := transform(role); err != nil || !cmp.Equal(want, role) {
			t.Errorf("role %d has changed (%v):\n%s", n, err, cmp.Diff(want, role))
		}
		roles = append(roles, role)
	}
	if &roles[0].Rules[0].Verbs[0] != &roles[1].Rules[0].Verbs[0] {
		t.Error("equal verbs are held twice")
	}
}

func TestPackedResultsReadAsTheyWereStored(t *testing.T) {
	transform := lean.NewTransform()
	for _, count := range []int{0, 1, 50} {
		report := &pennantv1.AgentReport{ObjectMeta: stored("a", "one")}
		for n := range count {
			report.Status.Bundles = append(report.Status.Bundles, pennantv1.BundleReport{
				Key: fmt.Sprintf("key %02d", n), State: pennantv1.StateFailed, Message: "<é>\n",
				Features: []pennantv1.FeatureReport{{Name: "Helm", LastAppliedTime: new(metav1.Unix(int64(n+1), 0))}},
			})
		}
		want := report.DeepCopy().Status.Bundles
		for passes := range 3 {
			got := pennantv1.AgentReportStatus{Packed: lean.PackedResults(report)}
			assignment.ListResults(&got)
			if diff := cmp.Diff(want, got.Bundles); diff != "" {
				t.Errorf("%d results after %d transforms:\n%s", count, passes, diff)
			}
			if _, err := transform(report); err != nil || len(report.Status.Bundles) > 0 {
				t.Errorf("%d results are left unpacked (%v)", len(report.Status.Bundles), err)
			}
		}
	}
}
