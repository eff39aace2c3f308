// Package tenant says whose an object is, and as which user that tenant acts in each cluster.
package tenant

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

// administrator is the name by which an object says that it is no tenant's.
const administrator = "kubernetes-admin"

// Of returns the ServiceAccount that an object's labels name. It is zero for an administrator's object.
// With an error comes a tenant to whom nothing can be granted, because no tenant at all would have every right.
func Of(object metav1.Object) (types.NamespacedName, error) {
	name, named := object.GetLabels()[names.TenantNameLabel]
	namespace, placed := object.GetLabels()[names.TenantNamespaceLabel]
	if name == administrator || (!named && !placed) {
		return types.NamespacedName{}, nil
	}
	tenant := types.NamespacedName{Namespace: namespace, Name: name}
	if err := Validate(tenant); err != nil {
		return types.NamespacedName{Namespace: "?", Name: "?"},
			fmt.Errorf("the labels %s and %s name no tenant: %w", names.TenantNamespaceLabel, names.TenantNameLabel, err)
	}
	return tenant, nil
}

// Validate returns nil for a ServiceAccount that labels can name.
func Validate(tenant types.NamespacedName) error {
	switch {
	case len(validation.IsDNS1123Label(tenant.Namespace)) > 0:
		return fmt.Errorf("%q is not the name of a namespace", tenant.Namespace)
	case len(validation.IsDNS1123Subdomain(tenant.Name)) > 0:
		return fmt.Errorf("%q is not the name of a ServiceAccount", tenant.Name)
	case len(tenant.Name) > validation.LabelValueMaxLength:
		return fmt.Errorf("the name is longer than the %d characters that a label holds", validation.LabelValueMaxLength)
	case tenant.Name == administrator:
		return errors.New("the name " + administrator + " stands for no tenant")
	}
	return nil
}

// Account returns the ServiceAccount that stands for a tenant in a cluster. No two tenants get the same.
func Account(tenant, cluster types.NamespacedName) types.NamespacedName {
	const separator = "--"
	if cluster == names.Management() {
		return tenant
	}
	name := tenant.Namespace + separator + tenant.Name
	if strings.Contains(tenant.Namespace, separator) {
		// It would be that of a tenant with a shorter namespace. This form has no separator, so it is nobody else's.
		name = "tenant-" + digest.Bytes([]byte(tenant.String()))[:32]
	}
	return types.NamespacedName{Namespace: names.SveltosNamespace, Name: name}
}

// User returns the user name of a tenant's Account. It is empty for no tenant.
func User(tenant, cluster types.NamespacedName) string {
	if tenant.Name == "" {
		return ""
	}
	account := Account(tenant, cluster)
	return "system:serviceaccount:" + account.Namespace + ":" + account.Name
}
