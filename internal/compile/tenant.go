package compile

import (
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/internal/names"
)

func (o *Owner) reviewTenant() {
	if err := RefuseTenant(o.Object); err != nil {
		o.Invalid = err
		o.Unsupported = append(o.Unsupported, "label "+names.TenantNameLabel)
	}
}

// RefuseTenant fails closed, since acting for a tenant with the hub's own rights would be an escalation.
func RefuseTenant(object metav1.Object) error {
	if name := object.GetLabels()[names.TenantNameLabel]; name != "" && name != "kubernetes-admin" {
		return errors.New("the label " + names.TenantNameLabel + " asks for a tenant's identity, which is not supported")
	}
	return nil
}
