package compile

import (
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// ReachesOut reports whether compiling the owner for one cluster can give work to another.
func (o *Owner) ReachesOut() bool {
	if t := o.trigger; t != nil && (t.DestinationCluster != nil || t.DestinationClusterSelector != nil || len(t.ConfigMapGenerator)+len(t.SecretGenerator) > 0) {
		return true
	}
	return slices.ContainsFunc(o.addons.PolicyRefs, func(r libv1.PolicyRef) bool { return r.GetDeploymentType() == libv1.DeploymentTypeLocal }) ||
		slices.ContainsFunc(o.addons.KustomizationRefs, func(r libv1.KustomizationRef) bool { return r.GetDeploymentType() == libv1.DeploymentTypeLocal })
}

// WatchesInPart reports whether the owner's templates can read more than what makes them render again.
func (o *Owner) WatchesInPart() bool {
	return slices.ContainsFunc(o.addons.TemplateResourceRefs, func(r libv1.TemplateResourceRef) bool { return len(r.WatchFields) > 0 })
}

// MaySee reports whether the owner's templates may be given an object, by templateResourceRefs or as an event.
func (o *Owner) MaySee(object assignment.Ref) bool {
	return o.trigger != nil || slices.ContainsFunc(o.addons.TemplateResourceRefs, func(r libv1.TemplateResourceRef) bool {
		return r.Resource.Kind == object.Kind && (r.Resource.Name == object.Name || isTemplate(r.Resource.Name))
	})
}
