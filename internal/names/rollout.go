package names

// Annotations that steer the rollouts of a profile or trigger.
const (
	// RollbackAfterAnnotation is how long a revision may stay unhealthy, as a duration.
	RollbackAfterAnnotation = "pennant.dev/rollback-after"
	// PauseRolloutAnnotation, if true, keeps changes from the clusters that do not have them yet.
	PauseRolloutAnnotation = "pennant.dev/pause-rollout"
	// UndoAnnotation is the number of a revision to roll back.
	UndoAnnotation = "pennant.dev/undo-revision"
	// RetryAnnotation is the number of a rejected revision to try again.
	RetryAnnotation = "pennant.dev/retry-revision"
	// ApproveAnnotation is the ID of the held withdrawal that may go ahead.
	ApproveAnnotation = "pennant.dev/approve-withdrawal"
	// GuardCountAnnotation and GuardPercentAnnotation override the hub's thresholds for holding a withdrawal.
	GuardCountAnnotation   = "pennant.dev/guard-count"
	GuardPercentAnnotation = "pennant.dev/guard-percent"
)
