package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

// ClusterPromotionKind is the kind of a ClusterPromotion.
const ClusterPromotionKind = "ClusterPromotion"

// ClusterPromotion takes each change of some add-ons through stages of clusters,
// in order. A stage keeps its revision, sources included, until it is given the next.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster,categories=pennant
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Revision",type=integer,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Stage",type=string,JSONPath=`.status.currentStageName`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterPromotion struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to deploy, and in which stages.
	Spec ClusterPromotionSpec `json:"spec"`

	// status says which revision each stage has, and what it waits for.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status ClusterPromotionStatus `json:"status,omitzero"`
}

// ClusterPromotionList is a list of ClusterPromotions.
// +kubebuilder:object:root=true
type ClusterPromotionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterPromotion `json:"items"`
}

// ClusterPromotionSpec says what to deploy, and in which stages.
type ClusterPromotionSpec struct {
	// profileSpec is what every stage deploys.
	// +optional
	ProfileSpec PromotedSpec `json:"profileSpec,omitzero"`

	// stages lists groups of clusters in the order in which they take a change.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	Stages []Stage `json:"stages"`

	// preserveClusterProfilesOnDelete keeps the stages' add-ons when the promotion is deleted.
	// +optional
	PreserveClusterProfilesOnDelete bool `json:"preserveClusterProfilesOnDelete,omitempty"`
}

// PromotedSpec is a profile's spec without the fields that select clusters.
type PromotedSpec struct {
	// continueOnError goes on to the remaining objects and charts when one fails.
	// +optional
	// +kubebuilder:default=false
	ContinueOnError bool `json:"continueOnError,omitempty"`

	// maxConsecutiveFailures is the number of failures in a row after which a
	// feature is left alone until an input changes. Unset means no limit.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxConsecutiveFailures *int32 `json:"maxConsecutiveFailures,omitempty"`

	libv1.AddonSpec `json:",inline"`
}

// Stage is a group of clusters that take a change together.
type Stage struct {
	// name identifies the stage.
	Name string `json:"name"`

	// clusterSelector selects the stage's clusters by label. A cluster that
	// several stages select belongs to the first.
	// +optional
	ClusterSelector metav1.LabelSelector `json:"clusterSelector,omitzero"`

	// trigger says when the next stage may begin.
	// +optional
	Trigger *StageTrigger `json:"trigger,omitempty"`
}

// StageTrigger says when the next stage may begin.
// +kubebuilder:validation:XValidation:rule="!(has(self.auto) && has(self.manual))",message="auto cannot be combined with manual"
type StageTrigger struct {
	// auto goes on by itself.
	// +optional
	Auto *AutoTrigger `json:"auto,omitempty"`

	// manual waits for approval.
	// +optional
	Manual *ManualTrigger `json:"manual,omitempty"`
}

// StageChecks is what follows the deployment of a stage, whatever its trigger.
type StageChecks struct {
	// delay is how long to wait once the stage is deployed.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:Pattern=`^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$`
	Delay *metav1.Duration `json:"delay,omitempty"`

	// preHealthCheckDeployment lists manifests to apply after the delay.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	PreHealthCheckDeployment []libv1.PolicyRef `json:"preHealthCheckDeployment,omitempty"`

	// postDelayHealthChecks must pass after that.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	PostDelayHealthChecks []libv1.Check `json:"postDelayHealthChecks,omitempty"`
}

// AutoTrigger begins the next stage once the checks pass.
type AutoTrigger struct {
	StageChecks `json:",inline"`

	// promotionWindow is the recurring time in which the next stage may begin.
	// +optional
	PromotionWindow *libv1.ActiveWindow `json:"promotionWindow,omitempty"`
}

// ManualTrigger begins the next stage once the checks pass and somebody approves.
type ManualTrigger struct {
	StageChecks `json:",inline"`

	// approved lets the revision go on that awaits approval at the moment when
	// it becomes true, and no other.
	// +optional
	Approved *bool `json:"approved,omitempty"`

	// automaticReset clears approved once it has been seen, unless a tool such
	// as Flux manages the stages and would set it again.
	// +optional
	// +kubebuilder:default=true
	AutomaticReset *bool `json:"automaticReset,omitempty"`
}

// ClusterPromotionStatus says which revision each stage has, and what it waits for.
type ClusterPromotionStatus struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// observedAnnotations is a digest of the annotations under pennant.dev/
	// that this status describes, since they do not change the generation.
	// +optional
	ObservedAnnotations string `json:"observedAnnotations,omitempty"`

	// conditions holds Ready, which is true when every stage is complete with the latest revision.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// revision is the number of the latest revision. A change of profileSpec,
	// or of a source that it refers to, makes a new one.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// currentStageName is the last stage that the latest revision has reached.
	// +optional
	CurrentStageName string `json:"currentStageName,omitempty"`

	// stages has an entry for each of spec.stages, in their order.
	// +optional
	// +listType=atomic
	Stages []StageStatus `json:"stages,omitempty"`

	// history lists the last revisions, oldest first.
	// +optional
	// +listType=atomic
	History []libv1.Revision `json:"history,omitempty"`

	// warnings points out likely mistakes that stop nothing.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`
}

// StagePhase says where a stage stands with its revision.
type StagePhase string

const (
	// StagePending means that no revision has reached the stage yet.
	StagePending StagePhase = "Pending"
	// StageDeploying means that some of its clusters are not ready.
	StageDeploying StagePhase = "Deploying"
	// StageSoaking means that its delay is running.
	StageSoaking StagePhase = "Soaking"
	// StageChecking means that its checks have yet to pass.
	StageChecking StagePhase = "Checking"
	// StageAwaitingWindow means that its promotionWindow is closed.
	StageAwaitingWindow StagePhase = "AwaitingWindow"
	// StageAwaitingApproval means that only somebody's approval is missing.
	StageAwaitingApproval StagePhase = "AwaitingApproval"
	// StagePaused means that the revision would go on if the promotion were not paused.
	StagePaused StagePhase = "Paused"
	// StageHalted means that the revision was rolled back, or that a withdrawal
	// is held, in this stage or an earlier one.
	StageHalted StagePhase = "Halted"
	// StageComplete means that the revision has gone on, or that this is the last stage.
	StageComplete StagePhase = "Complete"
)

// StageStatus is one stage's progress.
type StageStatus struct {
	// name is that of the stage.
	Name string `json:"name"`

	// profile names the stage's ClusterProfile, which exists once a revision has reached the stage.
	Profile string `json:"profile"`

	// revision is the promotion's revision that the stage has. Its profile counts revisions of its own.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// phase is Pending, Deploying, Soaking, Checking, AwaitingWindow,
	// AwaitingApproval, Paused, Halted or Complete.
	Phase StagePhase `json:"phase"`

	// message says what the stage waits for.
	// +optional
	Message string `json:"message,omitempty"`

	// progress gives ready and matched clusters, such as 2/3.
	// +optional
	Progress string `json:"progress,omitempty"`

	// deployedAt is when the revision became healthy in the stage. The delay runs from then.
	// +optional
	DeployedAt *metav1.Time `json:"deployedAt,omitempty"`

	// checksProfile names the ClusterProfile that runs the stage's checks, while there is one.
	// +optional
	ChecksProfile string `json:"checksProfile,omitempty"`

	// verifiedRevision is the last revision that passed the stage's delay and checks.
	// +optional
	VerifiedRevision int64 `json:"verifiedRevision,omitempty"`

	// approvedRevision is the last revision that was approved to leave the stage.
	// +optional
	ApprovedRevision int64 `json:"approvedRevision,omitempty"`

	// approvedSeen is true while trigger.manual.approved is true and has been
	// seen to be, so that it approves nothing further.
	// +optional
	ApprovedSeen bool `json:"approvedSeen,omitempty"`

	// promotedRevision is the last revision that the stage handed to the next.
	// +optional
	PromotedRevision int64 `json:"promotedRevision,omitempty"`
}
