package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// A pull agent can write any status, and a single one that does not decode stops
// the hub's cache for the whole fleet. The formats int32 and date-time admit such
// values, so every number here has bounds, and every time a pattern or a rule
// that parses it.

// AgentReport is what a cluster's agent says about the work assigned to it.
// It has the namespace and name of its SveltosCluster. The hub creates it, and
// only the agent writes its status.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Bundles",type=integer,JSONPath=`.status.total`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.failed`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Agent",type=string,JSONPath=`.status.agentVersion`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AgentReport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// status is the agent's latest answer.
	// +optional
	Status AgentReportStatus `json:"status,omitzero"`
}

// AgentReportStatus describes one cluster's bundles. A bundle is one profile,
// or one event match of a trigger, on that cluster.
type AgentReportStatus struct {
	// agentVersion is the version of the agent that wrote this report.
	// +optional
	AgentVersion string `json:"agentVersion,omitempty"`

	// kubernetesVersion is the version of the cluster's API server.
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`

	// facts is what the agent sees of the cluster's Nodes.
	// +optional
	Facts libv1.ClusterFacts `json:"facts,omitzero"`

	// conditions holds Ready, which is true when every bundle is ready.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(c, c.lastTransitionTime >= timestamp('1970-01-01T00:00:00Z'))",message="lastTransitionTime must be an RFC 3339 time from 1970 on"
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// total counts the bundles assigned to the cluster.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Total int32 `json:"total"`

	// ready counts the bundles whose every feature is ready.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Ready int32 `json:"ready"`

	// failed counts the bundles with a failed feature.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Failed int32 `json:"failed"`

	// bundles holds the result of each bundle. When packed or pages is set, it
	// holds only the first few that are not ready.
	// +optional
	// +listType=atomic
	Bundles []BundleReport `json:"bundles,omitempty"`

	// packed holds all results when there are over 20, unless pages is set: lines of key
	// and JSON, compressed with Zstandard and in base64. `pennant status` shows them.
	// +optional
	Packed string `json:"packed,omitempty"`

	// pages lists the Secrets that hold all results, when they outgrow this object.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1024
	Pages []Page `json:"pages,omitempty"`

	// pagesWanted asks the hub for overflow pages, which an agent may not create.
	// +optional
	PagesWanted PageCounts `json:"pagesWanted,omitzero"`

	// orphans names the first few bundles that are deployed in the cluster but
	// unknown to the hub. They are left as they are.
	// +optional
	// +listType=atomic
	Orphans []string `json:"orphans,omitempty"`

	// orphanCount counts all such bundles.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	OrphanCount int32 `json:"orphanCount,omitempty"`

	// driftCorrections counts the objects that were put back after an edit or a deletion in the cluster.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	DriftCorrections int32 `json:"driftCorrections,omitempty"`

	// audit is the answer to the latest request in the annotation pennant.dev/audit.
	// +optional
	Audit *Audit `json:"audit,omitempty"`
}

// Page points at one part of a document that outgrew its object.
type Page struct {
	// name is the Secret that holds the page.
	Name string `json:"name"`

	// digest is the SHA-256 of the page. A page that differs is from another
	// version of the document.
	Digest string `json:"digest"`

	// continued is true when the next page has to be appended to this one.
	// +optional
	Continued bool `json:"continued,omitempty"`
}

// PageCounts gives a number of pages for each document that an agent writes.
type PageCounts struct {
	// report is the number of pages for bundle results.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Report int32 `json:"report,omitempty"`

	// observation is the number of pages for event matches.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1024
	Observation int32 `json:"observation,omitempty"`
}

// BundleReport is the result of one bundle.
type BundleReport struct {
	// key identifies the bundle in the cluster's Assignment.
	Key string `json:"key"`

	// name is the bundle's owner, and for a trigger its match, in words.
	Name string `json:"name"`

	// revision is the revision of the bundle that this result describes.
	Revision string `json:"revision"`

	// state is the worst state among the features.
	State State `json:"state"`

	// message says why the bundle is not ready, or what its removal kept.
	// +optional
	Message string `json:"message,omitempty"`

	// features holds the result of each feature.
	// +optional
	// +listType=atomic
	Features []FeatureReport `json:"features,omitempty"`
}

// FeatureReport is the result of one feature of a bundle. Features progress independently.
type FeatureReport struct {
	// name is Resources, Helm or Kustomize.
	Name string `json:"name"`

	// revision is the revision of the feature that this result describes.
	// +optional
	Revision string `json:"revision,omitempty"`

	// state says how far the feature has come.
	State State `json:"state"`

	// message says why the feature is not ready, or what was kept on removal.
	// +optional
	Message string `json:"message,omitempty"`

	// failures counts the attempts at this revision that failed in a row.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Failures int32 `json:"failures,omitempty"`

	// lastAppliedTime is when the feature was last applied in full.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`
	LastAppliedTime *metav1.Time `json:"lastAppliedTime,omitempty"`

	// kinds lists the kinds of the deployed objects, as Kind.version.group.
	// +optional
	// +listType=atomic
	Kinds []string `json:"kinds,omitempty"`

	// releases holds the result of each Helm release.
	// +optional
	// +listType=atomic
	Releases []ReleaseReport `json:"releases,omitempty"`

	// changes lists the first changes that a dry run would make.
	// +optional
	// +listType=atomic
	Changes []Change `json:"changes,omitempty"`

	// changeCount counts all entries of the dry run.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	ChangeCount int32 `json:"changeCount,omitempty"`
}

// ReleaseReport is the result of one Helm release.
type ReleaseReport struct {
	// namespace is where the release is stored.
	Namespace string `json:"namespace"`

	// name is the name of the release.
	Name string `json:"name"`

	// chartVersion is the version of the chart that is wanted.
	// +optional
	ChartVersion string `json:"chartVersion,omitempty"`

	// state says how far the release has come.
	State State `json:"state"`

	// conflict is true when another bundle owns the release.
	// +optional
	Conflict bool `json:"conflict,omitempty"`

	// message says why the release is not ready.
	// +optional
	Message string `json:"message,omitempty"`
}

// Change is what a dry run would do to one object or Helm release.
type Change struct {
	// action is Create, Update, Delete, No Action, Conflict or Error; for a
	// release also Install, Upgrade or Update Values.
	Action string `json:"action"`

	// apiVersion is the object's group and version. It is empty for a release.
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// kind is the object's kind. It is empty for a release.
	// +optional
	Kind string `json:"kind,omitempty"`

	// namespace is the namespace of the object or release.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is the name of the object or release.
	Name string `json:"name"`

	// chartVersion is the version of a release's chart.
	// +optional
	ChartVersion string `json:"chartVersion,omitempty"`

	// message gives the cause of a conflict or error, or the fields that would change.
	// +optional
	Message string `json:"message,omitempty"`
}

// State says how far a bundle, feature or release has come.
type State string

const (
	// StateReady means that the revision is applied and its checks pass.
	StateReady State = "Ready"
	// StateProgressing means that the agent is at work on the revision.
	StateProgressing State = "Progressing"
	// StateWaiting means that something else has to happen first.
	StateWaiting State = "Waiting"
	// StateFailed means that the last attempt failed and another will follow.
	StateFailed State = "Failed"
	// StateStalled means that it failed, and that an input has to change.
	StateStalled State = "Stalled"
	// StateRemoving means that a withdrawal is under way.
	StateRemoving State = "Removing"
	// StateRemoved confirms a withdrawal.
	StateRemoved State = "Removed"
)

// AgentReportList is a list of AgentReports.
// +kubebuilder:object:root=true
type AgentReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AgentReport `json:"items"`
}
