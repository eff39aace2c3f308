package e2e_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
)

const clusterCRD = "CustomResourceDefinition/clusters.cluster.x-k8s.io"

// standInCRD returns a CRD that takes any content, status included.
func standInCRD(group, kind, labels string, versions ...string) string {
	var served []string
	for i, name := range versions {
		served = append(served, fmt.Sprintf(
			"{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}", name, i == 0))
	}
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s, labels: {%[4]s}}
spec: {group: %[1]s, scope: Namespaced, names: {kind: %[2]s, plural: %[3]s}, versions: [%[5]s]}
`, group, kind, strings.ToLower(kind)+"s", labels, strings.Join(served, ", "))
}

// clusterAPI plays Cluster API in one version, with Clusters that all are the sandbox's push cluster.
type clusterAPI struct {
	*harness.World
	version string
	target  *harness.API
}

func newClusterAPI(t *testing.T, version string) clusterAPI {
	w := harness.Exclusive(t)
	w.Hub.Apply(standInCRD("cluster.x-k8s.io", "Cluster", "", version) +
		standInCRD("infrastructure.cluster.x-k8s.io", "BoxCluster", "cluster.x-k8s.io/v1beta1: v1alpha1_v1beta1", "v1alpha1", "v1beta1", "v1") +
		standInCRD("controlplane.cluster.x-k8s.io", "BoxControlPlane", "", "v1beta1"))
	t.Cleanup(func() {
		w.Hub.Delete(clusterCRD)
		w.Hub.WaitAbsent(clusterCRD)
		for _, mirror := range w.Hub.List("SveltosCluster") {
			if mirror.GetLabels()["fleet"] != "" {
				w.Hub.Delete("SveltosCluster/" + mirror.GetName())
			}
		}
	})
	return clusterAPI{World: w, version: version, target: w.Cluster("neighbour", harness.Push).API}
}

// apply creates or replaces a Cluster and what belongs to it.
func (c clusterAPI) apply(name, metadata string, initialized, paused bool) {
	reference, status := "apiGroup: %s.cluster.x-k8s.io", "initialization: {controlPlaneInitialized: true}"
	if c.version == "v1beta1" {
		reference, status = "apiVersion: %s.cluster.x-k8s.io/v1beta1", `controlPlaneReady: false, conditions: [{type: ControlPlaneInitialized, status: "True"}]`
	}
	if !initialized {
		status = ""
	}
	kubeconfig, err := os.ReadFile(c.target.Server.Kubeconfig)
	c.Must(err)
	c.Hub.Apply(fmt.Sprintf(`---
{apiVersion: v1, kind: Secret, metadata: {name: %[1]s-kubeconfig}, type: cluster.x-k8s.io/secret, stringData: {value: %[2]q}}
---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: BoxCluster, metadata: {name: %[1]s}, spec: {rack: one}}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: BoxControlPlane, metadata: {name: %[1]s}, spec: {replicas: 3}}
---
apiVersion: cluster.x-k8s.io/%[3]s
kind: Cluster
metadata: {name: %[1]s, %[4]s}
spec:
  paused: %[5]t
  infrastructureRef: {%[6]s, kind: BoxCluster, name: %[1]s}
  controlPlaneRef: {%[7]s, kind: BoxControlPlane, name: %[1]s}
status: {%[8]s}`, name, kubeconfig, c.version, metadata, paused, fmt.Sprintf(reference, "infrastructure"), fmt.Sprintf(reference, "controlplane"), status))
}

// remove deletes a Cluster in this version, which the harness would remember across CRDs.
func (c clusterAPI) remove(t *testing.T, name string) {
	cluster := &unstructured.Unstructured{}
	cluster.SetGroupVersionKind(schema.GroupVersionKind{Group: "cluster.x-k8s.io", Version: c.version, Kind: "Cluster"})
	cluster.SetNamespace(c.Name)
	cluster.SetName(name)
	c.Must(c.Hub.Client.Delete(t.Context(), cluster))
}

const inFleet = "labels: {fleet: $NS}"

func TestClusterAPIClustersAreFoundAndFollowed(t *testing.T) {
	for _, version := range []string{"v1beta1", "v1beta2"} {
		t.Run(version, func(t *testing.T) {
			c := newClusterAPI(t, version)
			c.Source("app", harness.ConfigMap("{{ .Cluster.metadata.name }}", "{{ .Cluster.apiVersion }} {{ .Cluster.metadata.labels.tier }} "+
				"{{ .InfrastructureProvider.apiVersion | base }} {{ .InfrastructureProvider.spec.rack }} {{ .KubeadmControlPlane.spec.replicas }}"), names.TemplateAnnotation)
			profile := c.ClusterProfile("app", "clusterSelector: {matchLabels: {fleet: $NS}, matchExpressions: [{key: tier, operator: Exists}]}\n"+harness.PolicyRefs("app"))
			const gold = "labels: {fleet: $NS, tier: gold}"
			c.apply("young", gold, false, false)
			c.apply("shop", gold, true, false)
			c.target.WaitValue("shop", "cluster.x-k8s.io/"+version+" gold v1beta1 one 3")
			c.Hub.ExpectAbsent("SveltosCluster/young")

			c.Hub.Patch("BoxControlPlane/shop", "spec: {replicas: 5}")
			c.target.WaitValue("shop", "cluster.x-k8s.io/"+version+" gold v1beta1 one 5")
			c.Hub.Delete("BoxCluster/shop")
			c.WaitNotReady(profile, "BoxCluster $NS/shop does not exist")

			c.apply("shop", gold, true, true)
			c.Hub.WaitField("SveltosCluster/shop", ".spec.paused", "true")
			c.apply("shop", inFleet, true, true)
			c.WaitNotReady(profile, "paused")
			c.target.Get("ConfigMap/shop")
			c.apply("shop", inFleet, true, false)
			c.target.WaitAbsent("ConfigMap/shop")

			// A label of the mirror's own, as a Classifier sets it, selects and shows like any other.
			c.Hub.Label("SveltosCluster/shop", "tier", "silver")
			c.apply("shop", "labels: {fleet: $NS, other: change}", true, false)
			c.Hub.WaitField("SveltosCluster/shop", ".metadata.labels.other", "change")
			c.target.WaitValue("shop", "cluster.x-k8s.io/"+version+" silver v1beta1 one 3")

			c.remove(t, "shop")
			c.Hub.WaitAbsent("SveltosCluster/shop")
		})
	}
}

func TestOnlyADeletedClusterWithdrawsAnything(t *testing.T) {
	c := newClusterAPI(t, "v1beta2")
	c.Source("record", harness.ConfigMap("record-{{ .Cluster.metadata.name }}", "x"), names.TemplateAnnotation)
	c.ClusterProfile("record", "clusterSelector: {matchLabels: {fleet: $NS}}\n"+
		"policyRefs: [{kind: ConfigMap, namespace: $NS, name: record, deploymentType: Local}]")
	for _, name := range []string{"deleted", "moved", "unseen", "stranded", "neighbour"} {
		c.apply(name, inFleet, true, false)
	}
	c.Hub.WaitPresent("ConfigMap/record-deleted")
	kept := c.Hub.Snapshot("ConfigMap/record-moved", "ConfigMap/record-unseen", "ConfigMap/record-stranded")

	c.Eventually("an Event about the name that is taken", func() error {
		for _, event := range c.Hub.List("Event.events.k8s.io") {
			if event.Object["reason"] == "NameTaken" {
				return nil
			}
		}
		return errors.New("there is none")
	})
	c.remove(t, "neighbour")
	c.remove(t, "deleted")
	c.Hub.WaitAbsent("ConfigMap/record-deleted", "SveltosCluster/deleted")

	c.apply("moved", inFleet+", annotations: {clusterctl.cluster.x-k8s.io/delete-for-move: ''}", true, false)
	c.remove(t, "moved")
	c.WaitReason("SveltosCluster/moved", "ClusterMissing")
	c.StopHub()
	c.remove(t, "unseen")
	c.StartHub()
	c.WaitReason("SveltosCluster/unseen", "ClusterMissing")
	c.apply("moved", inFleet, true, false)
	c.WaitReady("SveltosCluster/moved")
	c.Hub.Delete(clusterCRD)
	c.WaitReason("SveltosCluster/stranded", "ClusterMissing")

	c.Management().Barrier()
	kept.ExpectUntouched()
	if own := c.Hub.Get("SveltosCluster/neighbour"); own.GetLabels()["fleet"] != "" || own.GetDeletionTimestamp() != nil {
		t.Errorf("the user's own SveltosCluster was taken over: %v", own.Object["metadata"])
	}
}
