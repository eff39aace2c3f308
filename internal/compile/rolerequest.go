package compile

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

const (
	roleKind        = "Role"
	clusterRoleKind = "ClusterRole"
)

// reviewRoleRequest makes a RoleRequest a profile of its roleRefs, whose drift is corrected.
func (o *Owner) reviewRoleRequest(spec *libv1.RoleRequestSpec) {
	profile := &configv1.ProfileSpec{ClusterSelector: spec.ClusterSelector}
	profile.SyncMode = libv1.SyncModeContinuousWithDriftDetection
	for n, ref := range spec.RoleRefs {
		if !slices.Contains(spec.RoleRefs[:n], ref) {
			profile.PolicyRefs = append(profile.PolicyRefs, libv1.PolicyRef{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	o.reviewProfile(profile)
	o.idleIf(spec.ExpirationSeconds != nil, "spec.expirationSeconds", "where tenants are impersonated: no token is issued")
	if err := tenant.Validate(tenantIn(spec)); err != nil {
		o.Invalid = fmt.Errorf("spec.serviceAccountNamespace and spec.serviceAccountName: %w", err)
	}
}

// roleRequest returns nil for any other kind of owner.
func (o *Owner) roleRequest() *libv1.RoleRequestSpec {
	if request, ok := o.Object.(*libv1.RoleRequest); ok {
		return &request.Spec
	}
	return nil
}

func tenantIn(spec *libv1.RoleRequestSpec) types.NamespacedName {
	return types.NamespacedName{Namespace: spec.ServiceAccountNamespace, Name: spec.ServiceAccountName}
}

// firstRoleRequest returns the first by name that is in force on a cluster and passes a test, or nil.
func (c *Catalog) firstRoleRequest(on *cluster, test func(*libv1.RoleRequestSpec) bool) *Owner {
	for _, o := range c.roleRequests {
		if test(o.roleRequest()) && !o.Deleting() && o.Invalid == nil && o.selects(on) {
			return o
		}
	}
	return nil
}

// provider returns the RoleRequest that deploys the roles of a source, which several may bind.
func (i *instance) provider(ref libv1.PolicyRef) *Owner {
	source := libv1.RoleRef{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
	first := i.request.Catalog.firstRoleRequest(i.target, func(spec *libv1.RoleRequestSpec) bool { return slices.Contains(spec.RoleRefs, source) })
	return cmp.Or(first, i.owner)
}

// markGrant tells the agent whose rights a RoleRequest's bundle holds. It does not depend
// on those that deploy its roles, since a fault in one of them must not delay a revocation.
func (i *instance) markGrant(b *assignment.Bundle) {
	if spec := i.owner.roleRequest(); spec != nil {
		b.Grants = tenant.User(tenantIn(spec), b.Executor.Key())
	}
}

// grantUnits returns the tenant's account, and for each source its roles and their bindings. A faulty
// source is a placeholder at the end, so that it holds up none of the rest, which others may rely on.
func (i *instance) grantUnits() ([]placed, error) {
	finish, err := i.finishing()
	if err != nil {
		return nil, err
	}
	own := tenantIn(i.owner.roleRequest())
	account := tenant.Account(own, i.target.id.Key())
	list := i.newUnitList(libv1.FeatureResources, len(i.owner.addons.PolicyRefs)+1)
	first := i.request.Catalog.firstRoleRequest(i.target, func(spec *libv1.RoleRequestSpec) bool { return tenantIn(spec) == own })
	if first == i.owner && i.target.id != management() {
		list.add(withAccount(list.start(i.owner.Ref, libv1.DeploymentTypeRemote, ""), account))
	}
	for _, entry := range i.owner.addons.PolicyRefs {
		r := reference{entry.Kind, entry.Namespace, entry.Name, nil, false, i.originNamespace()}
		ref, err := i.identify(r)
		u := list.start(ref, libv1.DeploymentTypeRemote, "")
		u.Options.Tier = entry.GetTier()
		if err == nil {
			err = i.renderPolicy(&u, r, "", finish)
		}
		if err == nil {
			err = i.bindRoles(&u, account, i.provider(entry) == i.owner)
		}
		if err != nil && stateOf(err) == pennantv1.StateStalled {
			err = missingError{err}
		}
		list.add(u, err)
	}
	if err := list.err(); err != nil {
		return nil, err
	}
	faulty := slices.DeleteFunc(slices.Clone(list.units), func(u placed) bool { return u.Missing == "" })
	return append(slices.DeleteFunc(list.units, func(u placed) bool { return u.Missing != "" }), faulty...), nil
}

func withAccount(u placed, account types.NamespacedName) (placed, error) {
	item, err := itemOf(&corev1.ServiceAccount{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: rbacv1.ServiceAccountKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: account.Namespace, Name: account.Name}, AutomountServiceAccountToken: new(false),
	})
	if err == nil {
		u.Content, err = assignment.Encode([]assignment.Item{item}, false)
	}
	return u, err
}

func (i *instance) bindRoles(u *placed, account types.NamespacedName, withRoles bool) error {
	roles, err := i.readItems(u.Content)
	if err != nil {
		return err
	}
	var items []assignment.Item
	for _, role := range roles {
		if role.APIVersion != rbacv1.SchemeGroupVersion.String() || (role.Kind != roleKind && role.Kind != clusterRoleKind) {
			return fmt.Errorf("%s: %s %s is neither a Role nor a ClusterRole", place(u.Source, role.File), role.Kind, role.Name)
		}
		binding, err := itemOf(i.binding(role, account))
		if err != nil {
			return err
		}
		if binding.File = role.File; withRoles {
			items = append(items, role)
		}
		items = append(items, binding)
	}
	return i.setItems(u, items)
}

// binding is named after its role, because the role of a binding cannot be changed.
func (i *instance) binding(role assignment.Item, account types.NamespacedName) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{
		TypeMeta:   metav1.TypeMeta{APIVersion: role.APIVersion, Kind: role.Kind + "Binding"},
		ObjectMeta: metav1.ObjectMeta{Name: names.Joined("pennant", i.owner.Ref.Name, role.Name)},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
	}
	if role.Kind == roleKind {
		binding.Namespace = role.Namespace
	}
	return binding
}

func itemOf(object runtime.Object) (assignment.Item, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return assignment.Item{}, err
	}
	items, err := itemsOfObjects([]*unstructured.Unstructured{{Object: fields}})
	if err != nil {
		return assignment.Item{}, err
	}
	return items[0], nil
}
