package names

import corev1 "k8s.io/api/core/v1"

// Types of the Secrets that Pennant stores. A Secret's type cannot be changed,
// so an agent cannot turn one that it may write into a service account token.
const (
	AssignmentSecret  corev1.SecretType = "pennant.dev/assignment"
	ObservationSecret corev1.SecretType = "pennant.dev/observation"
	PageSecret        corev1.SecretType = "pennant.dev/page"
	ChunkSecret       corev1.SecretType = "pennant.dev/chunk"
	InventorySecret   corev1.SecretType = "pennant.dev/inventory"
)

// SourceSecret is the type that a Secret must have to be used as a source.
const SourceSecret corev1.SecretType = "addons.projectsveltos.io/cluster-profile"

// Finalizer holds a cluster, profile or trigger until what it caused is cleaned up.
const Finalizer = "pennant.dev/cleanup"

// ClusterLabel marks the hub objects that belong to one cluster of their
// namespace. Its value is LabelValue of the cluster's name.
const ClusterLabel = "pennant.dev/cluster"

// ClusterAnnotation gives a registration in full, as namespace/name. On a
// deployed object it says whose agent applied it.
const ClusterAnnotation = "pennant.dev/cluster"

// CausedByAnnotation lists, on a trigger's output, that trigger and those whose output led to its match.
const CausedByAnnotation = "pennant.dev/caused-by"

// Annotations that users set.
const (
	HelmEngineAnnotation    = "pennant.dev/helm-engine"
	RemoveCRDsAnnotation    = "pennant.dev/remove-crds"
	WithdrawAnnotation      = "pennant.dev/withdraw"
	TemplateAnnotation      = "projectsveltos.io/template"
	InstantiateAnnotation   = "projectsveltos.io/instantiate"
	LuaAnnotation           = "projectsveltos.io/lua"
	SubresourcesAnnotation  = "projectsveltos.io/subresources"
	ForceRecreateAnnotation = "projectsveltos.io/forceRecreate"
	IgnoreDriftAnnotation   = "projectsveltos.io/driftDetectionIgnore"
	PausedAnnotation        = "profile.projectsveltos.io/paused"
	ShardKeyAnnotation      = "sharding.projectsveltos.io/key"
)

// Labels that Sveltos defines.
const (
	// FeatureLabel is on every object that an agent applied outside a Helm release.
	FeatureLabel         = "projectsveltos.io/reason"
	VersionLabel         = "projectsveltos.io/k8s-version"
	TenantNameLabel      = "projectsveltos.io/serviceaccount-name"
	TenantNamespaceLabel = "projectsveltos.io/serviceaccount-namespace"
)
