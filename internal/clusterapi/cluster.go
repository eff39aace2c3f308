// Package clusterapi reads Cluster API's Clusters, and derives the
// SveltosCluster that mirrors each. It talks to no server.
package clusterapi

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	// Group is the API group of a Cluster.
	Group = "cluster.x-k8s.io"
	// Kind is the kind of a Cluster.
	Kind = "Cluster"

	// IgnoreAnnotation keeps a Cluster on which it is "true" from being mirrored.
	IgnoreAnnotation = "pennant.dev/ignore"

	pausedAnnotation = Group + "/paused"
	moveAnnotation   = "clusterctl." + Group + "/delete-for-move"

	kubeconfigSuffix = "-kubeconfig"
	kubeconfigKey    = "value"
)

// Versions lists the versions of the group that can be read, the preferred one first.
func Versions() []string { return []string{"v1beta2", "v1beta1"} }

// Initialized reports whether the Cluster's control plane has ever answered.
func Initialized(cluster *unstructured.Unstructured) bool {
	if flag(cluster, "status", "initialization", "controlPlaneInitialized") || flag(cluster, "status", "controlPlaneReady") {
		return true
	}
	// In v1beta1, controlPlaneReady can wait for the network plugin, which may be an add-on.
	field, _, _ := unstructured.NestedFieldNoCopy(cluster.Object, "status", "conditions")
	conditions, _ := field.([]any)
	for _, entry := range conditions {
		if condition, _ := entry.(map[string]any); condition["type"] == "ControlPlaneInitialized" {
			return condition["status"] == "True"
		}
	}
	return false
}

// Paused reports whether the Cluster asks controllers to leave it as it is.
func Paused(cluster *unstructured.Unstructured) bool {
	_, annotated := cluster.GetAnnotations()[pausedAnnotation]
	return annotated || flag(cluster, "spec", "paused")
}

// Moving reports whether a deletion of the Cluster would leave the cluster
// itself running. clusterctl move pauses a Cluster and marks it before it deletes it.
func Moving(cluster *unstructured.Unstructured) bool {
	_, marked := cluster.GetAnnotations()[moveAnnotation]
	return marked || Paused(cluster)
}

// Ignored reports whether the Cluster is to get no mirror.
func Ignored(cluster *unstructured.Unstructured) bool {
	return cluster.GetAnnotations()[IgnoreAnnotation] == "true"
}

// Reference names an object in a Cluster's namespace.
type Reference struct {
	Group string `json:"group"`
	// Version is empty while none is known to be served.
	Version string `json:"version,omitempty"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
}

// GroupVersionKind returns the kind of the object.
func (r Reference) GroupVersionKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
}

// referenceIn reads a field of the spec, which gives apiGroup in v1beta2 and apiVersion in v1beta1.
func referenceIn(cluster *unstructured.Unstructured, field string) Reference {
	text := func(key string) string {
		value, _, _ := unstructured.NestedString(cluster.Object, "spec", field, key)
		return value
	}
	kind := schema.FromAPIVersionAndKind(text("apiVersion"), text("kind"))
	if group := text("apiGroup"); group != "" {
		kind.Group = group
	}
	return Reference{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Name: text("name")}
}

func flag(cluster *unstructured.Unstructured, path ...string) bool {
	value, _, _ := unstructured.NestedBool(cluster.Object, path...)
	return value
}
