package release

import (
	"cmp"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
)

// RunByFlux returns the names and settings of the release that Flux keeps for a
// live HelmRelease. What Flux last deployed counts before what the spec now asks.
func RunByFlux(hr *helmv2.HelmRelease) *Release {
	r := &Release{Namespace: hr.Namespace, Name: hr.Name, Spec: hr.Spec}
	r.Spec.ReleaseName, r.Spec.StorageNamespace = shorten(hr.GetReleaseName()), cmp.Or(hr.Status.StorageNamespace, hr.GetStorageNamespace())
	if made := hr.Status.History.Latest(); made != nil {
		r.Spec.ReleaseName = made.Name
	}
	return r
}
