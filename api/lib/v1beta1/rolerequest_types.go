package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RoleRequestKind is the kind of a RoleRequest.
const RoleRequestKind = "RoleRequest"

// RoleRequest gives a tenant rights in managed clusters. Profiles, triggers and
// checks with the tenant's labels act with those rights and no others.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=pennant
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Clusters",type=string,JSONPath=`.status.progress`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type RoleRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says who is to have which rights, and where.
	Spec RoleRequestSpec `json:"spec"`

	// status says where the rights are in place.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status RoleRequestStatus `json:"status,omitzero"`
}

// RoleRequestList is a list of RoleRequests.
// +kubebuilder:object:root=true
type RoleRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []RoleRequest `json:"items"`
}

// RoleRequestSpec says who is to have which rights, and where.
type RoleRequestSpec struct {
	// clusterSelector selects the clusters by label.
	// +optional
	ClusterSelector metav1.LabelSelector `json:"clusterSelector,omitzero"`

	// serviceAccountName names the tenant's ServiceAccount in the management cluster.
	ServiceAccountName string `json:"serviceAccountName"`

	// serviceAccountNamespace is the namespace of that ServiceAccount.
	ServiceAccountNamespace string `json:"serviceAccountNamespace"`

	// roleRefs lists sources of Roles and ClusterRoles, which are deployed and bound to the tenant.
	// +optional
	// +listType=atomic
	RoleRefs []RoleRef `json:"roleRefs,omitempty"`

	// expirationSeconds has no effect: tenants are impersonated, and no token is issued.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4294967296
	ExpirationSeconds *int64 `json:"expirationSeconds,omitempty"`
}

// RoleRef is an object of the management cluster that holds Roles and ClusterRoles.
type RoleRef struct {
	// kind is ConfigMap or Secret.
	// +kubebuilder:validation:Enum=Secret;ConfigMap
	Kind string `json:"kind"`

	// namespace is the object's namespace.
	Namespace string `json:"namespace"`

	// name is the object's name.
	Name string `json:"name"`
}

// RoleRequestStatus says where the rights are in place.
type RoleRequestStatus struct {
	RolloutStatus `json:",inline"`
}
