package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AuditAnnotation on an AgentReport asks the cluster's agent for one audit. Each new value asks for another.
const AuditAnnotation = "pennant.dev/audit"

// MaxAuditFindings is the most findings that an Audit lists.
const MaxAuditFindings = 200

// Audit is what an agent found when it last compared its cluster with its bundles.
type Audit struct {
	// request is the value of the annotation pennant.dev/audit that this audit answers.
	// +kubebuilder:validation:MaxLength=253
	Request string `json:"request"`

	// startedAt is when the agent began to examine the cluster.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`
	StartedAt metav1.Time `json:"startedAt"`

	// releases counts the Helm releases in the cluster.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Releases int32 `json:"releases,omitempty"`

	// objects counts the objects that were compared.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Objects int32 `json:"objects,omitempty"`

	// findings lists the first findings of each type.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	Findings []AuditFinding `json:"findings,omitempty"`

	// omitted counts the findings that are not listed.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Omitted int32 `json:"omitted,omitempty"`
}

// AuditFinding is one thing that is not as the profiles and triggers say. It names fields, and never holds their values.
type AuditFinding struct {
	// type is UnownedRelease, ChangedRelease, Drift, Orphan or Unexamined.
	Type AuditFindingType `json:"type"`

	// kind is the kind of an object. It is empty for a Helm release.
	// +optional
	Kind string `json:"kind,omitempty"`

	// namespace is that of the object, or where the release is stored.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is the name of the object or release. It is empty if the finding is about a whole bundle, or the cluster.
	// +optional
	Name string `json:"name,omitempty"`

	// revision is the latest revision of a release.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	Revision int32 `json:"revision,omitempty"`

	// bundle names the profile, or the trigger and match, that deployed it.
	// +optional
	Bundle string `json:"bundle,omitempty"`

	// message says what was found.
	// +optional
	Message string `json:"message,omitempty"`
}

// AuditFindingType says what is wrong.
type AuditFindingType string

const (
	// FindingUnownedRelease is a Helm release that no bundle holds.
	FindingUnownedRelease AuditFindingType = "UnownedRelease"
	// FindingChangedRelease is a bundle's release that somebody else upgraded, rolled back or uninstalled.
	FindingChangedRelease AuditFindingType = "ChangedRelease"
	// FindingDrift is a deployed object that was edited or deleted.
	FindingDrift AuditFindingType = "Drift"
	// FindingOrphan is a bundle that is deployed but not assigned.
	FindingOrphan AuditFindingType = "Orphan"
	// FindingUnexamined is a part of the cluster that could not be compared.
	FindingUnexamined AuditFindingType = "Unexamined"
)
