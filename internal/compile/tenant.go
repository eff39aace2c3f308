package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

func (o *Owner) reviewTenant() {
	var err error
	switch o.Tenant, err = tenant.Of(o); {
	case err != nil || !o.isTenants():
	case o.roleRequest() != nil:
		err = errors.New("a RoleRequest cannot be a tenant's own: remove the label " + names.TenantNameLabel)
	case o.trigger != nil && len(o.trigger.ConfigMapGenerator)+len(o.trigger.SecretGenerator) > 0:
		err = errors.New("a tenant's trigger cannot have generators, since all their output shares the namespace " + names.SveltosNamespace)
	}
	o.Invalid = cmp.Or(o.Invalid, err)
}

// RefuseTenant fails closed for what can only be done with the hub's own rights.
func RefuseTenant(object metav1.Object) error {
	if account, err := tenant.Of(object); err != nil || account.Name == "" {
		return err
	}
	return errors.New("the label " + names.TenantNameLabel + " asks for a tenant's identity, which is not supported here")
}

func (o *Owner) isTenants() bool { return o.Tenant.Name != "" }

const nameTakenMessage = "what an earlier owner of this name deployed is still here, and is not this tenant's: choose another name"

// owns reports whether a bundle under the owner's name is its to change or withdraw. Anybody
// can take a name that is free, so a tenant gets only what this very object, or the same tenant, left.
// An object that is read from a file has no UID, and stands for the stored one.
func (o *Owner) owns(b *assignment.Bundle) bool {
	uid := string(o.GetUID())
	return !o.isTenants() || uid == "" || uid == b.OwnerUID || b.User == o.userOn(b.Executor)
}

// ownerOf returns a bundle's owner, or nil if that is gone.
func (p *pass) ownerOf(b *assignment.Bundle) *Owner {
	if owner := p.request.Catalog.Owner(b.Owner); owner != nil && owner.owns(b) {
		return owner
	}
	return nil
}

// brings reports whether depending on a profile deploys it. A tenant does not decide where another's profile goes.
func (o *Owner) brings(prerequisite *Owner) bool {
	return !o.isTenants() || prerequisite == nil || prerequisite.Tenant == o.Tenant
}

// userOn returns whom the agent of a cluster impersonates for the owner, if anybody.
func (o *Owner) userOn(cluster assignment.Cluster) string {
	return tenant.User(o.Tenant, cluster.Key())
}

// actsOnTarget is false for an owner whose references are all Local.
func (o *Owner) actsOnTarget() bool {
	a := o.addons
	return len(a.HelmCharts)+len(a.PreDeployChecks)+len(a.ValidateHealths)+len(a.PreDeleteChecks)+len(a.PostDeleteChecks) > 0 ||
		len(a.PolicyRefs)+len(a.KustomizationRefs) == 0 ||
		slices.ContainsFunc(a.PolicyRefs, func(r libv1.PolicyRef) bool { return r.GetDeploymentType() != libv1.DeploymentTypeLocal }) ||
		slices.ContainsFunc(a.KustomizationRefs, func(r libv1.KustomizationRef) bool { return r.GetDeploymentType() != libv1.DeploymentTypeLocal })
}

// requireGrant returns nil if a RoleRequest gives the tenant rights in a cluster, or if there is no tenant.
func (p *pass) requireGrant(account types.NamespacedName, c *cluster) error {
	if account.Name == "" || p.request.Catalog.firstRoleRequest(c, func(spec *libv1.RoleRequestSpec) bool { return tenantIn(spec) == account }) != nil {
		return nil
	}
	return fmt.Errorf("no RoleRequest gives tenant %s rights in cluster %s", account, c.id)
}

// admitTenant returns why the instance may not act on its target, and has status say so.
func (i *instance) admitTenant() error {
	// Even Local templates read the target's registration, which has to be within the owner's reach.
	readable := i.target.Namespace == i.owner.home() || i.target.id == management()
	if !i.owner.isTenants() || (readable && !i.owner.actsOnTarget()) {
		return nil
	}
	err := i.requireGrant(i.owner.Tenant, i.target)
	if err != nil {
		i.outcome.fail(pennantv1.StateStalled, err.Error())
	}
	return err
}

// standStill holds all that the instance has deployed, so that nothing is applied or pruned.
func (i *instance) standStill(reason error) {
	for _, previous := range i.previous[i.key] {
		if previous.Tombstone != nil || !i.cluster(previous.Executor).registered() {
			continue
		}
		b := *previous
		b.Orphaned, b.Lookups, b.Features = false, nil, nil
		for _, feature := range previous.Features {
			b.Features = append(b.Features, i.held(feature.Name, &feature, reason))
		}
		i.emit(b)
	}
}

// watchFor returns what the origin has to observe for a trigger's EventSource.
func (p *pass) watchFor(trigger *Owner, s *EventSource, origin *cluster) (assignment.Watch, error) {
	if trigger.isTenants() && s.tenant != trigger.Tenant {
		return assignment.Watch{}, fmt.Errorf("a trigger of tenant %s may use only an EventSource with the same tenant labels", trigger.Tenant)
	}
	return assignment.Watch{EventSourceSpec: s.Spec, User: tenant.User(s.tenant, origin.id.Key())}, p.requireGrant(s.tenant, origin)
}
