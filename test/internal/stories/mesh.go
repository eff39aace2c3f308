package stories

import (
	"testing"

	"github.com/pennant-fleet/pennant/internal/harness"
)

// ServiceMesh runs examples/service-mesh.
func ServiceMesh(t *testing.T, w *harness.World, flux Flux) {
	const (
		root, shop     = "ClusterProfile/mesh-root", "ClusterProfile/shop"
		istiod, policy = "Deployment/istio-system/istiod", "PeerAuthentication/istio-system/default"
		app, route     = "Deployment/shop/storefront", "VirtualService/shop/storefront"
	)
	e := load(t, w, "service-mesh", flux.GitURL())
	publish(w, "base", "1.30.3", definition("security.istio.io", "PeerAuthentication")+definition("networking.istio.io", "VirtualService"))
	meshed := w.Cluster("meshed", harness.Push, harness.Labelled("mesh", "istio"), harness.Labelled("shop", "open"))
	plain := w.Cluster("plain", harness.Pull, harness.Labelled("shop", "open"))
	flux.Install(w)

	w.Hub.Apply(e.files["manifests.yaml"])
	flux.Push(w, "mesh", e.repository)

	// Without a control plane, nothing that depends on it may start.
	w.WaitNotReady("ClusterProfile/istio", "istiod")
	w.WaitNotReady(shop, "mesh-policy")
	for _, c := range []*harness.Cluster{meshed, plain} {
		c.ExpectAbsent(policy, app)
	}

	publish(w, "istiod", "1.30.3", workload)
	w.WaitProgress(shop, "2/2")
	w.WaitReady(root)
	for _, c := range []*harness.Cluster{meshed, plain} {
		c.WaitField(policy, ".spec.mtls.mode", "STRICT")
		c.WaitField(route, ".spec.http[0].timeout", "5s")
	}

	// The shop's team changes its route and then leaves, without touching the mesh.
	mesh := meshed.Snapshot(istiod, policy, "Release/istio-system/istio-base", "Release/istio-system/istiod")
	e.repository["shop/shop.yaml"] = edit(t, e.repository["shop/shop.yaml"], "timeout: 5s", "timeout: 9s")
	flux.Push(w, "mesh", e.repository)
	for _, c := range []*harness.Cluster{meshed, plain} {
		c.WaitField(route, ".spec.http[0].timeout", "9s")
		w.Hub.Label(c.Ref, "shop", "")
	}
	plain.WaitAbsent(app, route, policy, istiod)
	meshed.WaitAbsent(app, route)
	w.WaitProgress("ClusterProfile/istio", "1/1")
	mesh.ExpectUntouched()

	w.Hub.Delete(root)
	w.Hub.WaitAbsent(root, shop, "ClusterProfile/mesh-policy", "ClusterProfile/istio")
	meshed.ExpectAbsent(istiod, policy)
	w.Hub.Delete("GitRepository/flux-system/mesh")
}
