package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RolloutPhase says where a revision stands.
type RolloutPhase string

const (
	// RolloutProgressing means that some clusters have yet to take the revision, or to report it healthy.
	RolloutProgressing RolloutPhase = "Progressing"
	// RolloutPaused means that no further cluster takes it until the rollout is resumed.
	RolloutPaused RolloutPhase = "Paused"
	// RolloutComplete means that it has been healthy on every cluster that is neither offline nor paused.
	RolloutComplete RolloutPhase = "Complete"
	// RolloutSuperseded means that a newer revision came before it was complete.
	RolloutSuperseded RolloutPhase = "Superseded"
	// RolloutRollingBack means that it is rejected, and that some clusters have yet to recover.
	RolloutRollingBack RolloutPhase = "RollingBack"
	// RolloutRolledBack means that it is rejected, and that the clusters which it reached have returned.
	RolloutRolledBack RolloutPhase = "RolledBack"
)

// Rollout is the progress of a profile or trigger from revision to revision.
type Rollout struct {
	// revision is the number of the latest revision. A change of any input
	// that changes what a cluster has makes a new one.
	// +optional
	Revision int64 `json:"revision,omitempty"`

	// phase is Progressing, Paused, Complete, RollingBack or RolledBack.
	// +optional
	Phase RolloutPhase `json:"phase,omitempty"`

	// limit is maxUpdate as a number of clusters. It is absent if there is no limit.
	// +optional
	Limit int32 `json:"limit,omitempty"`

	// updated counts the clusters that have taken their latest change and reported it healthy.
	// +optional
	Updated int32 `json:"updated,omitempty"`

	// updating counts the clusters that have taken a change and have yet to report it healthy.
	// +optional
	Updating int32 `json:"updating,omitempty"`

	// waiting counts the clusters from which a change is kept.
	// +optional
	Waiting int32 `json:"waiting,omitempty"`

	// skipped counts the clusters that are offline or paused. Any that lacks a change catches up later.
	// +optional
	Skipped int32 `json:"skipped,omitempty"`

	// blocking lists the first clusters that hold a slot, each with what keeps it from being healthy.
	// +optional
	// +listType=atomic
	Blocking []ClusterFailure `json:"blocking,omitempty"`

	// rejected is the revision that was rolled back. No change goes out while it is set.
	// +optional
	Rejected *Rejection `json:"rejected,omitempty"`

	// heldWithdrawal is a removal that waits for approval.
	// +optional
	HeldWithdrawal *HeldWithdrawal `json:"heldWithdrawal,omitempty"`

	// holds counts the withdrawals that have been held, so that no approval serves twice.
	// +optional
	Holds int64 `json:"holds,omitempty"`

	// history lists the last revisions, oldest first.
	// +optional
	// +listType=atomic
	History []Revision `json:"history,omitempty"`
}

// Revision is one entry of a rollout's history.
type Revision struct {
	// number counts up from 1.
	Number int64 `json:"number"`

	// phase is where the revision stands, or how it ended.
	Phase RolloutPhase `json:"phase"`

	// startedAt is when the hub noticed the change.
	StartedAt metav1.Time `json:"startedAt"`

	// finishedAt is when it was complete, superseded or rolled back.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// causes lists the first inputs that changed.
	// +optional
	// +listType=atomic
	Causes []string `json:"causes,omitempty"`

	// clusters counts the clusters for which it changed something.
	// +optional
	Clusters int32 `json:"clusters,omitempty"`

	// message says why it was rejected.
	// +optional
	Message string `json:"message,omitempty"`
}

// Rejection is a revision that is not tried again until an input changes.
type Rejection struct {
	// revision is its number.
	Revision int64 `json:"revision"`

	// message says why it was rejected.
	Message string `json:"message"`

	// cluster is the one whose inputs have to change, as namespace/name.
	// +optional
	Cluster string `json:"cluster,omitempty"`

	// source is the cluster in which a trigger's event occurred, if it is another.
	// +optional
	Source string `json:"source,omitempty"`

	// bundle is the key of the bundle in that cluster, as in its AgentReport.
	// +optional
	Bundle string `json:"bundle,omitempty"`

	// inputs is a digest of the rejected inputs of that bundle.
	// +optional
	Inputs string `json:"inputs,omitempty"`
}

// HeldWithdrawal is a removal so large that it waits for approval.
type HeldWithdrawal struct {
	// id is the value of the annotation pennant.dev/approve-withdrawal that releases exactly this removal.
	ID string `json:"id"`

	// count is the number of clusters, or for a trigger of matches, that would lose something.
	Count int32 `json:"count"`

	// gone is the number that had been withdrawn just before the threshold was reached.
	// +optional
	Gone int32 `json:"gone,omitempty"`

	// of is the number that there were before the change.
	Of int32 `json:"of"`

	// clusters lists the first clusters that would lose something, as namespace/name.
	// +optional
	// +listType=atomic
	Clusters []string `json:"clusters,omitempty"`

	// objects lists the first objects and releases that would go from one of them.
	// +optional
	// +listType=atomic
	Objects []string `json:"objects,omitempty"`
}
