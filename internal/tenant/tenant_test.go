package tenant_test

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

func TestLabelsNameATenantOrNoneOrAreRefused(t *testing.T) {
	const namespace, name = names.TenantNamespaceLabel, names.TenantNameLabel
	for _, tc := range []struct {
		labels map[string]string
		want   string
	}{
		{nil, "/"},
		{map[string]string{name: "kubernetes-admin"}, "/"},
		{map[string]string{namespace: "shop", name: "ci"}, "shop/ci"},
		{map[string]string{name: "ci"}, "refused"},
		{map[string]string{namespace: "shop"}, "refused"},
		{map[string]string{namespace: "", name: ""}, "refused"},
		{map[string]string{namespace: "shop", name: "CI"}, "refused"},
	} {
		account, err := tenant.Of(&metav1.ObjectMeta{Labels: tc.labels})
		got := account.String()
		if err != nil {
			got = "refused"
		}
		if got != tc.want {
			t.Errorf("%v gives %s, want %s", tc.labels, got, tc.want)
		}
	}
}

func TestNoTwoTenantsShareAnAccount(t *testing.T) {
	edge := types.NamespacedName{Namespace: "fleet", Name: "edge"}
	parts := []string{"a", "b", "a-b", "a--b", "b--a", "a---b", "a--b--a", "tenant"}
	owners := map[types.NamespacedName]types.NamespacedName{}
	for _, namespace := range parts {
		for _, name := range parts {
			own := types.NamespacedName{Namespace: namespace, Name: name}
			account := tenant.Account(own, edge)
			if other, taken := owners[account]; taken || len(validation.IsDNS1123Subdomain(account.Name)) > 0 {
				t.Errorf("%s gets %s, which is invalid or that of %s", own, account, other)
			}
			owners[account] = own
		}
	}
	// Bindings in managed clusters hold these names, so they never change.
	for own, want := range map[types.NamespacedName]string{
		{Namespace: "shop", Name: "ci"}: "system:serviceaccount:projectsveltos:shop--ci",
		{Namespace: "a--b", Name: "c"}:  "system:serviceaccount:projectsveltos:tenant-b78899b86a55d9520ce8106d77f573a4",
	} {
		if got := tenant.User(own, edge); got != want {
			t.Errorf("%s acts as %s, want %s", own, got, want)
		}
	}
}
