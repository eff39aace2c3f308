package v1beta1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SveltosCluster registers a cluster. Profiles and triggers select it by its labels.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Namespaced,categories=pennant
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Connection",type=string,JSONPath=`.status.connectionStatus`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`
// +kubebuilder:printcolumn:name="Pull",type=boolean,JSONPath=`.spec.pullMode`,priority=1
// +kubebuilder:printcolumn:name="Paused",type=boolean,JSONPath=`.spec.paused`,priority=1
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type SveltosCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says how the cluster is reached, and when it may be changed.
	// +optional
	// +kubebuilder:default={}
	Spec SveltosClusterSpec `json:"spec"`

	// status says whether the cluster answers.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status SveltosClusterStatus `json:"status,omitzero"`
}

// SveltosClusterList is a list of SveltosClusters.
// +kubebuilder:object:root=true
type SveltosClusterList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []SveltosCluster `json:"items"`
}

// GetKubeconfigName returns spec.kubeconfigName or its default.
func (c *SveltosCluster) GetKubeconfigName() string {
	return cmp.Or(c.Spec.KubeconfigName, c.Name+"-sveltos-kubeconfig")
}

// SveltosClusterSpec says how a cluster is reached, and when it may be changed.
// +kubebuilder:validation:XValidation:rule="!has(self.workloadIdentity) || !self.pullMode",message="workloadIdentity cannot be combined with pullMode"
type SveltosClusterSpec struct {
	// kubeconfigName names the Secret in this namespace that holds the cluster's
	// kubeconfig. It defaults to the cluster's name followed by -sveltos-kubeconfig.
	// +optional
	KubeconfigName string `json:"kubeconfigName,omitempty"`

	// kubeconfigKeyName is the key of the kubeconfig in that Secret. Unset means
	// kubeconfig, else value, else config, else the first key in alphabetical order.
	// +optional
	KubeconfigKeyName string `json:"kubeconfigKeyName,omitempty"`

	// pullMode says that an agent in the cluster dials the hub, which then needs
	// no kubeconfig. It cannot be changed.
	// +optional
	// +kubebuilder:default=false
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="pullMode cannot be changed; register the cluster anew"
	PullMode bool `json:"pullMode,omitempty"`

	// paused holds back deployments and removals. The cluster is still selected.
	// +optional
	Paused bool `json:"paused,omitempty"`

	// activeWindow sets and clears paused on a schedule.
	// +optional
	ActiveWindow *ActiveWindow `json:"activeWindow,omitempty"`

	// consecutiveFailureThreshold is the number of failed probes or missed
	// heartbeats in a row after which the cluster is Down. A failing liveness check
	// counts at once, and again every minute.
	// +optional
	// +kubebuilder:default=3
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	ConsecutiveFailureThreshold *int32 `json:"consecutiveFailureThreshold,omitempty"`

	// data holds facts about the cluster for templates to read.
	// +optional
	Data map[string]string `json:"data,omitempty"`

	// readinessChecks must pass before the cluster first becomes ready. They are
	// not evaluated after that.
	// +optional
	// +listType=atomic
	ReadinessChecks []ClusterCheck `json:"readinessChecks,omitempty"`

	// livenessChecks must keep passing for a ready cluster to stay Healthy.
	// +optional
	// +listType=atomic
	LivenessChecks []ClusterCheck `json:"livenessChecks,omitempty"`

	// tokenRequestRenewalOption has the hub replace the kubeconfig's credentials
	// with a ServiceAccount token, and renew that before it expires.
	// +optional
	TokenRequestRenewalOption *TokenRequestRenewalOption `json:"tokenRequestRenewalOption,omitempty"`

	// workloadIdentity reaches the cluster with a cloud identity. It is not
	// supported: a cluster that sets it does not become ready.
	// +optional
	WorkloadIdentity *WorkloadIdentity `json:"workloadIdentity,omitempty"`
}

// GetConsecutiveFailureThreshold returns consecutiveFailureThreshold or its
// default. It is at least one.
func (s *SveltosClusterSpec) GetConsecutiveFailureThreshold() int32 {
	return max(1, valueOr(s.ConsecutiveFailureThreshold, 3))
}

// ActiveWindow is the recurring time in which a cluster may be changed.
type ActiveWindow struct {
	// from is when the window opens, as a five-field cron expression in UTC.
	// +kubebuilder:validation:MinLength=1
	From string `json:"from"`

	// to is when the window closes, as a five-field cron expression in UTC.
	// +kubebuilder:validation:MinLength=1
	To string `json:"to"`
}

// ClusterCheck is a condition over objects in a cluster.
type ClusterCheck struct {
	// name identifies the check in messages.
	Name string `json:"name"`

	// resourceSelectors selects the objects.
	// +listType=atomic
	ResourceSelectors []ResourceSelector `json:"resourceSelectors"`

	// condition is Lua whose evaluate() judges the global resources, and returns a
	// table with pass and message. An empty condition passes.
	Condition string `json:"condition"`
}

// TokenRequestRenewalOption describes the renewal of a ServiceAccount token.
type TokenRequestRenewalOption struct {
	// renewTokenRequestInterval is the time between renewals. Above ten minutes,
	// they come ten minutes early. No token is kept beyond four fifths of its life.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:Pattern=`^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$`
	RenewTokenRequestInterval metav1.Duration `json:"renewTokenRequestInterval"`

	// tokenDuration is the lifetime to ask for, which is at least ten minutes. It
	// defaults to the interval plus 30 minutes.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:Pattern=`^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$`
	TokenDuration *metav1.Duration `json:"tokenDuration,omitempty"`

	// saNamespace is the namespace of the ServiceAccount. It defaults to that of
	// the ServiceAccount that the kubeconfig signs in as.
	// +optional
	SANamespace string `json:"saNamespace,omitempty"`

	// saName is the name of the ServiceAccount. It defaults to the one that the
	// kubeconfig signs in as.
	// +optional
	SAName string `json:"saName,omitempty"`

	// kubeconfigKeyName is the Secret key that receives the renewed kubeconfig,
	// and that spec.kubeconfigKeyName is then set to. It defaults to re-kubeconfig.
	// +optional
	KubeconfigKeyName string `json:"kubeconfigKeyName,omitempty"`
}

// WorkloadIdentity describes access to a cluster through a cloud provider's identity.
type WorkloadIdentity struct {
	// provider is the cloud.
	// +kubebuilder:validation:Enum=AWS;GCP;Azure
	Provider string `json:"provider"`

	// endpoint is the address of the cluster's API server.
	Endpoint string `json:"endpoint"`

	// caSecretRef names a Secret with the API server's certificate authority.
	// +optional
	CASecretRef *corev1.LocalObjectReference `json:"caSecretRef,omitempty"`

	// aws describes an EKS cluster.
	// +optional
	AWS *AWSIdentity `json:"aws,omitempty"`

	// gcp describes a GKE cluster.
	// +optional
	GCP *GCPIdentity `json:"gcp,omitempty"`

	// azure describes an AKS cluster.
	// +optional
	Azure *AzureIdentity `json:"azure,omitempty"`
}

// AWSIdentity describes an EKS cluster.
type AWSIdentity struct {
	// clusterName is the cluster's name in EKS.
	ClusterName string `json:"clusterName"`

	// region is the cluster's region.
	// +optional
	Region string `json:"region,omitempty"`

	// roleARN is the role to assume.
	// +optional
	RoleARN string `json:"roleARN,omitempty"`
}

// GCPIdentity describes a GKE cluster.
type GCPIdentity struct {
	// projectID is the cluster's project.
	ProjectID string `json:"projectID"`

	// clusterName is the cluster's name in GKE.
	ClusterName string `json:"clusterName"`

	// location is the cluster's region or zone.
	Location string `json:"location"`
}

// AzureIdentity describes an AKS cluster.
type AzureIdentity struct {
	// tenantID is the directory of the identity.
	TenantID string `json:"tenantID"`

	// clientID is the identity.
	ClientID string `json:"clientID"`

	// subscriptionID is the cluster's subscription.
	// +optional
	SubscriptionID string `json:"subscriptionID,omitempty"`

	// resourceGroup is the cluster's resource group.
	// +optional
	ResourceGroup string `json:"resourceGroup,omitempty"`

	// clusterName is the cluster's name in AKS.
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
}

// ConnectionStatus says whether a cluster answers.
// +kubebuilder:validation:Enum=Healthy;Down
type ConnectionStatus string

const (
	// ConnectionHealthy means that the cluster answers.
	ConnectionHealthy ConnectionStatus = "Healthy"
	// ConnectionDown means that the cluster has failed to answer, or a liveness check, several times in a row.
	ConnectionDown ConnectionStatus = "Down"
)

// ClusterFacts is what a cluster's Nodes and version tell about it.
type ClusterFacts struct {
	// provider is what runs the Nodes, such as aws, azure or gcp.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Provider string `json:"provider,omitempty"`

	// region is the region that all Nodes are in.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Region string `json:"region,omitempty"`

	// distribution is the make of Kubernetes, such as eks, k3s or openshift.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Distribution string `json:"distribution,omitempty"`

	// architectures lists the processor architectures of the Nodes, in alphabetical order.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=63
	Architectures []string `json:"architectures,omitempty"`
}

// SveltosClusterStatus says whether a cluster answers. It is written only when it changes.
type SveltosClusterStatus struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions holds Ready, which is true while the cluster is ready and
	// answers; TokenRenewal, which is false while the token cannot be renewed;
	// and Unsupported, which names fields that have no effect.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// ready turns true once the cluster answers and passes its readiness checks. It
	// stays true, so that an outage never makes the cluster stop matching.
	// +optional
	Ready bool `json:"ready,omitempty"`

	// version is the version of the cluster's API server.
	// +optional
	Version string `json:"version,omitempty"`

	// facts is what has been observed of the cluster. A fact stays once it is known.
	// +optional
	Facts ClusterFacts `json:"facts,omitzero"`

	// lastReconciledTokenRequestAt is when the token was last renewed, in RFC 3339.
	// +optional
	LastReconciledTokenRequestAt string `json:"lastReconciledTokenRequestAt,omitempty"`

	// connectionStatus is Healthy or Down.
	// +optional
	ConnectionStatus ConnectionStatus `json:"connectionStatus,omitempty"`

	// failureMessage says why the cluster is Down.
	// +optional
	FailureMessage string `json:"failureMessage,omitempty"`

	// lastContactTime is when a cluster that is Down last answered, if that is known.
	// +optional
	LastContactTime *metav1.Time `json:"lastContactTime,omitempty"`

	// agentLastReportTime is the last heartbeat of a pull agent at the time that
	// connectionStatus last changed. The agent's Lease has the latest one.
	// +optional
	AgentLastReportTime *metav1.Time `json:"agentLastReportTime,omitempty"`

	// nextPause is when activeWindow next closes.
	// +optional
	NextPause *metav1.Time `json:"nextPause,omitempty"`

	// nextUnpause is when activeWindow next opens.
	// +optional
	NextUnpause *metav1.Time `json:"nextUnpause,omitempty"`
}
