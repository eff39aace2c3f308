package v1beta1

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// FeatureID names one of the three lists of add-ons, which progress independently.
// +kubebuilder:validation:Enum=Resources;Helm;Kustomize
type FeatureID string

const (
	// FeatureResources is the content of policyRefs.
	FeatureResources FeatureID = "Resources"
	// FeatureHelm is the content of helmCharts.
	FeatureHelm FeatureID = "Helm"
	// FeatureKustomize is the content of kustomizationRefs.
	FeatureKustomize FeatureID = "Kustomize"
)

// SyncMode says when add-ons are applied.
// +kubebuilder:validation:Enum=OneTime;Continuous;ContinuousWithDriftDetection;DryRun
type SyncMode string

const (
	// SyncModeOneTime deploys once to each cluster and ignores later changes.
	SyncModeOneTime SyncMode = "OneTime"
	// SyncModeContinuous deploys again whenever an input changes.
	SyncModeContinuous SyncMode = "Continuous"
	// SyncModeContinuousWithDriftDetection also reverts changes made in the cluster.
	SyncModeContinuousWithDriftDetection SyncMode = "ContinuousWithDriftDetection"
	// SyncModeDryRun changes nothing and reports what would change.
	SyncModeDryRun SyncMode = "DryRun"
)

// StopMatchingBehavior says what becomes of add-ons whose owner lets go of a cluster.
// +kubebuilder:validation:Enum=WithdrawPolicies;LeavePolicies
type StopMatchingBehavior string

const (
	// WithdrawPolicies removes the add-ons.
	WithdrawPolicies StopMatchingBehavior = "WithdrawPolicies"
	// LeavePolicies keeps the add-ons and removes their ownership marks.
	LeavePolicies StopMatchingBehavior = "LeavePolicies"
)

// AddonSpec says what to deploy and how. Profiles and triggers share it.
type AddonSpec struct {
	// policyRefs lists sources of plain manifests, which are applied in order.
	// +optional
	// +listType=atomic
	PolicyRefs []PolicyRef `json:"policyRefs,omitempty"`

	// helmCharts lists Helm releases, which are installed in order.
	// +optional
	// +listType=atomic
	HelmCharts []HelmChart `json:"helmCharts,omitempty"`

	// kustomizationRefs lists Kustomize folders, which are built and applied in order.
	// +optional
	// +listType=atomic
	KustomizationRefs []KustomizationRef `json:"kustomizationRefs,omitempty"`

	// templateResourceRefs lists objects of the management cluster that templates can read.
	// +optional
	// +listType=atomic
	TemplateResourceRefs []TemplateResourceRef `json:"templateResourceRefs,omitempty"`

	// syncMode is Continuous to follow every input, ContinuousWithDriftDetection
	// to also revert changes made in the cluster, OneTime to deploy once to each
	// cluster, or DryRun to only report what would change.
	// +optional
	// +kubebuilder:default=Continuous
	SyncMode SyncMode `json:"syncMode,omitempty"`

	// stopMatchingBehavior says whether add-ons are removed (WithdrawPolicies) or
	// kept (LeavePolicies) when a cluster stops matching or their owner is deleted.
	// +optional
	// +kubebuilder:default=WithdrawPolicies
	StopMatchingBehavior StopMatchingBehavior `json:"stopMatchingBehavior,omitempty"`

	// tier settles who owns an object or release that several want. The current
	// owner gives way only to a strictly lower tier.
	// +optional
	// +kubebuilder:default=100
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	Tier *int32 `json:"tier,omitempty"`

	// continueOnConflict goes on to the remaining objects and charts when one
	// belongs to somebody else. The conflict is still reported as a failure.
	// +optional
	// +kubebuilder:default=false
	ContinueOnConflict bool `json:"continueOnConflict,omitempty"`

	// dependsOn names profiles that must be ready on a cluster first. They are
	// deployed to that cluster even if they do not select it, and removed last.
	// +optional
	// +listType=atomic
	DependsOn []string `json:"dependsOn,omitempty"`

	// maxUpdate is how many clusters may take a change at once, as a count or a
	// percentage, whatever input caused it. Unset or zero means all.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:Pattern=`^((100|\d{1,2})%|\d{1,9})$`
	// +kubebuilder:validation:XValidation:rule="type(self) == string || (self >= 0 && self <= 2147483647)",message="must be a count from 0 to 2147483647, or a percentage"
	MaxUpdate *intstr.IntOrString `json:"maxUpdate,omitempty"`

	// reloader restarts the deployed Deployments, StatefulSets and DaemonSets
	// when a ConfigMap or Secret that they mount changes.
	// +optional
	// +kubebuilder:default=false
	Reloader bool `json:"reloader,omitempty"`

	// patches changes the rendered objects before they are applied.
	// +optional
	// +listType=atomic
	Patches []Patch `json:"patches,omitempty"`

	// patchesFrom lists ConfigMaps and Secrets with one more patch under each key.
	// +optional
	// +listType=atomic
	PatchesFrom []ValueFrom `json:"patchesFrom,omitempty"`

	// driftExclusions lists fields that are set at creation and then left to others.
	// +optional
	// +listType=atomic
	DriftExclusions []DriftExclusion `json:"driftExclusions,omitempty"`

	// extraLabels is set on every deployed object. Prefer patches.
	// +optional
	ExtraLabels map[string]string `json:"extraLabels,omitempty"`

	// extraAnnotations is set on every deployed object. Prefer patches.
	// +optional
	ExtraAnnotations map[string]string `json:"extraAnnotations,omitempty"`

	// preDeployChecks must pass before their feature is applied.
	// +optional
	// +listType=atomic
	PreDeployChecks []Check `json:"preDeployChecks,omitempty"`

	// validateHealths must pass after their feature is applied, for it to be ready.
	// +optional
	// +listType=atomic
	ValidateHealths []Check `json:"validateHealths,omitempty"`

	// preDeleteChecks must pass before their feature is removed.
	// +optional
	// +listType=atomic
	PreDeleteChecks []Check `json:"preDeleteChecks,omitempty"`

	// postDeleteChecks must pass after their feature is removed, for the removal to finish.
	// +optional
	// +listType=atomic
	PostDeleteChecks []Check `json:"postDeleteChecks,omitempty"`
}

// GetSyncMode returns syncMode or its default.
func (s *AddonSpec) GetSyncMode() SyncMode { return cmp.Or(s.SyncMode, SyncModeContinuous) }

// GetStopMatchingBehavior returns stopMatchingBehavior or its default.
func (s *AddonSpec) GetStopMatchingBehavior() StopMatchingBehavior {
	return cmp.Or(s.StopMatchingBehavior, WithdrawPolicies)
}

// GetTier returns tier or its default.
func (s *AddonSpec) GetTier() int32 { return valueOr(s.Tier, DefaultTier) }

// TemplateResourceRef makes an object of the management cluster readable by templates.
type TemplateResourceRef struct {
	// identifier is the name by which templates ask for the object.
	Identifier string `json:"identifier"`

	// resource is the object. Its name and namespace may be templates, and an
	// empty namespace means the cluster's.
	Resource corev1.ObjectReference `json:"resource"`

	// optional lets rendering go on while the object does not exist.
	// +optional
	// +kubebuilder:default=false
	Optional bool `json:"optional,omitempty"`

	// ignoreStatusChanges keeps changes to the object's status from causing a deployment.
	// +optional
	// +kubebuilder:default=false
	IgnoreStatusChanges bool `json:"ignoreStatusChanges,omitempty"`

	// watchFields lists the only fields, as dotted paths, whose changes cause a deployment.
	// +optional
	// +listType=atomic
	WatchFields []string `json:"watchFields,omitempty"`
}

// Patch changes rendered objects.
type Patch struct {
	// patch is a strategic merge patch or a JSON patch (RFC 6902), as YAML or JSON.
	Patch string `json:"patch"`

	// target selects the objects to change.
	// +optional
	Target *PatchSelector `json:"target,omitempty"`
}

// PatchSelector selects rendered objects. Every field that is set must match.
type PatchSelector struct {
	// group is a regular expression for the API group.
	// +optional
	Group string `json:"group,omitempty"`

	// version is a regular expression for the API version.
	// +optional
	Version string `json:"version,omitempty"`

	// kind is a regular expression for the kind.
	// +optional
	Kind string `json:"kind,omitempty"`

	// namespace is a regular expression for the namespace.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// name is a regular expression for the name.
	// +optional
	Name string `json:"name,omitempty"`

	// labelSelector is matched against labels, in the syntax of kubectl's -l.
	// +optional
	LabelSelector string `json:"labelSelector,omitempty"`

	// annotationSelector is matched against annotations, in the syntax of kubectl's -l.
	// +optional
	AnnotationSelector string `json:"annotationSelector,omitempty"`
}

// DriftExclusion leaves some fields of deployed objects to other writers.
type DriftExclusion struct {
	// paths lists the fields as JSON pointers, such as /spec/replicas.
	// +listType=atomic
	Paths []string `json:"paths"`

	// target selects the objects. Unset means all.
	// +optional
	Target *PatchSelector `json:"target,omitempty"`
}

// RolloutStatus sums up a profile or trigger over the fleet. Its lists are
// capped; its counts are not.
type RolloutStatus struct {
	// observedGeneration is the generation that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// observedAnnotations is a digest of the annotations under pennant.dev/
	// that this status describes, since they do not change the generation.
	// +optional
	ObservedAnnotations string `json:"observedAnnotations,omitempty"`

	// conditions holds Ready, which is true when every matched cluster runs the current revision.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// matchedClusters counts the clusters that are selected.
	// +optional
	MatchedClusters int32 `json:"matchedClusters"`

	// readyClusters counts the clusters where the current revision is ready.
	// +optional
	ReadyClusters int32 `json:"readyClusters"`

	// failedClusterCount counts the clusters where the current revision failed.
	// +optional
	FailedClusterCount int32 `json:"failedClusterCount"`

	// progress gives ready and matched clusters, such as 2/3.
	// +optional
	Progress string `json:"progress,omitempty"`

	// failures gives the cause for the first few clusters that failed.
	// +optional
	// +listType=atomic
	Failures []ClusterFailure `json:"failures,omitempty"`

	// warnings points out likely mistakes that stop nothing.
	// +optional
	// +listType=atomic
	Warnings []string `json:"warnings,omitempty"`

	// matchingClusters lists the first clusters that are selected.
	// +optional
	// +listType=atomic
	MatchingClusters []corev1.ObjectReference `json:"matchingClusters,omitempty"`

	// rollout says how far the latest change has come, and what came before it.
	// +optional
	Rollout Rollout `json:"rollout,omitzero"`
}

// ClusterFailure says what went wrong on one cluster.
type ClusterFailure struct {
	// cluster is the cluster, as namespace/name.
	Cluster string `json:"cluster"`

	// message is the cause.
	Message string `json:"message"`
}
