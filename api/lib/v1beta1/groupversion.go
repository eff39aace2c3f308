// Package v1beta1 holds the Sveltos-compatible kinds for clusters and events,
// and the types that triggers share with profiles.
//
// The API server fills in defaults, but a file read from disk has none. Read a
// field that has a Get method through that method.
//
// One stored value that Go cannot decode would break the listing of its whole
// kind. So every duration in a spec has a pattern, and every integer a maximum.
// +kubebuilder:object:generate=true
// +groupName=lib.projectsveltos.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "lib.projectsveltos.io", Version: "v1beta1"}

// The kinds in this package.
const (
	SveltosClusterKind = "SveltosCluster"
	EventSourceKind    = "EventSource"
	EventTriggerKind   = "EventTrigger"
)

// AddToScheme registers the kinds in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&SveltosCluster{}, &SveltosClusterList{},
		&EventSource{}, &EventSourceList{},
		&EventTrigger{}, &EventTriggerList{},
		&EventReport{}, &EventReportList{},
		&Classifier{}, &ClassifierList{},
		&HealthCheck{}, &HealthCheckList{}, &ClusterHealthCheck{}, &ClusterHealthCheckList{},
		&ClusterSet{}, &ClusterSetList{},
		&Set{}, &SetList{},
		&RoleRequest{}, &RoleRequestList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
