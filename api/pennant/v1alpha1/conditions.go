package v1alpha1

// Condition types. The first three follow kstatus, so that kubectl, Flux and
// Argo CD can wait on any kind.
const (
	// ReadyCondition is true when the current generation is fully in effect.
	ReadyCondition = "Ready"
	// ReconcilingCondition is present while work on the current generation goes on.
	ReconcilingCondition = "Reconciling"
	// StalledCondition is present when nothing will improve until an input changes.
	StalledCondition = "Stalled"
	// UnsupportedCondition is present when the spec sets fields that have no effect, and names them.
	UnsupportedCondition = "Unsupported"
)

// Reasons for the conditions of any kind.
const (
	// SucceededReason means that all is as wanted.
	SucceededReason = "Succeeded"
	// ProgressingReason means that work is under way.
	ProgressingReason = "Progressing"
	// WaitingReason means that something else has to happen first.
	WaitingReason = "Waiting"
	// FailedReason means that the last attempt failed.
	FailedReason = "Failed"
	// PausedReason means that changes are held back on purpose.
	PausedReason = "Paused"
	// RolledBackReason means that the latest revision was rejected.
	RolledBackReason = "RolledBack"
	// ApprovalNeededReason means that a withdrawal or a promotion waits for somebody's approval.
	ApprovalNeededReason = "ApprovalNeeded"
	// DeletingReason means that the object waits for its add-ons to be withdrawn.
	DeletingReason = "Deleting"
	// NoClustersReason means that no cluster is selected.
	NoClustersReason = "NoClusters"
	// InvalidSpecReason means that the spec has a fault which the schema cannot catch.
	InvalidSpecReason = "InvalidSpec"
	// UnsupportedFieldReason means that the spec sets a field that is not implemented.
	UnsupportedFieldReason = "UnsupportedField"
)

// Reasons for the Ready condition of a SveltosCluster.
const (
	// ConnectedReason means that the cluster answers.
	ConnectedReason = "Connected"
	// ConnectingReason means that there has been no contact yet.
	ConnectingReason = "Connecting"
	// UnreachableReason means that the cluster or its agent does not answer.
	UnreachableReason = "Unreachable"
	// InvalidKubeconfigReason means that the kubeconfig is missing, malformed or refused.
	InvalidKubeconfigReason = "InvalidKubeconfig"
)
