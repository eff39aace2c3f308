package v1beta1

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// HelmOptions tunes the Helm operations on one release.
type HelmOptions struct {
	// wait holds the release back from being ready until its objects are.
	// +optional
	// +kubebuilder:default=false
	Wait bool `json:"wait,omitempty"`

	// waitForJobs makes wait include the completion of Jobs.
	// +optional
	// +kubebuilder:default=false
	WaitForJobs bool `json:"waitForJobs,omitempty"`

	// atomic undoes an install or upgrade that fails. It implies wait.
	// +optional
	// +kubebuilder:default=false
	Atomic bool `json:"atomic,omitempty"`

	// skipCRDs leaves out the chart's crds folder.
	// +optional
	// +kubebuilder:default=false
	SkipCRDs bool `json:"skipCRDs,omitempty"`

	// skipSchemaValidation does not check values against the chart's schema.
	// +optional
	// +kubebuilder:default=false
	SkipSchemaValidation bool `json:"skipSchemaValidation,omitempty"`

	// disableHooks runs no hooks in any operation.
	// +optional
	// +kubebuilder:default=false
	DisableHooks bool `json:"disableHooks,omitempty"`

	// disableOpenAPIValidation does not check rendered objects against the cluster's schema.
	// +optional
	// +kubebuilder:default=false
	DisableOpenAPIValidation bool `json:"disableOpenAPIValidation,omitempty"`

	// dependencyUpdate has no effect: a chart has to contain its dependencies.
	// +optional
	// +kubebuilder:default=false
	DependencyUpdate bool `json:"dependencyUpdate,omitempty"`

	// enableClientCache asks for downloads to be cached. The hub always caches them.
	// +optional
	// +kubebuilder:default=false
	EnableClientCache bool `json:"enableClientCache,omitempty"`

	// runTests runs the chart's tests after an install or upgrade.
	// +optional
	// +kubebuilder:default=false
	RunTests bool `json:"runTests,omitempty"`

	// timeout limits each wait and hook. It defaults to 5m.
	// +optional
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:Pattern=`^(0|(\d{1,6}(\.\d+)?h)?(\d{1,7}(\.\d+)?m)?(\d{1,9}(\.\d+)?s)?(\d{1,9}(\.\d+)?(ms|us|µs|ns))?)$`
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// passCredentialsAll sends the repository's credentials also to other hosts
	// that its index points at.
	// +optional
	PassCredentialsAll bool `json:"passCredentialsAll,omitempty"`

	// labels is set on the release record.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// description is stored in the release record.
	// +optional
	Description string `json:"description,omitempty"`

	// postRenderStrategy says whether patches see hooks together with the other
	// objects (combined, the default), apart from them (separate) or not at all (nohooks).
	// +optional
	// +kubebuilder:validation:Enum=combined;separate;nohooks
	PostRenderStrategy string `json:"postRenderStrategy,omitempty"`

	// installOptions applies to installs only.
	// +optional
	InstallOptions HelmInstallOptions `json:"installOptions,omitzero"`

	// upgradeOptions applies to upgrades only.
	// +optional
	UpgradeOptions HelmUpgradeOptions `json:"upgradeOptions,omitzero"`

	// uninstallOptions applies to uninstalls only.
	// +optional
	UninstallOptions HelmUninstallOptions `json:"uninstallOptions,omitzero"`
}

// GetTimeout returns timeout or its default.
func (o *HelmOptions) GetTimeout() time.Duration { return durationOr(o.Timeout, 5*time.Minute) }

// HelmInstallOptions tunes installs.
type HelmInstallOptions struct {
	// disableHooks runs no install hooks.
	// +optional
	// +kubebuilder:default=false
	DisableHooks bool `json:"disableHooks,omitempty"`

	// takeOwnership adopts existing objects that do not belong to the release.
	// +optional
	// +kubebuilder:default=false
	TakeOwnership bool `json:"takeOwnership,omitempty"`

	// createNamespace creates the release's namespace if it is missing.
	// +optional
	// +kubebuilder:default=true
	CreateNamespace *bool `json:"createNamespace,omitempty"`

	// replace reuses the name of an uninstalled release whose history was kept.
	// +optional
	// +kubebuilder:default=true
	Replace *bool `json:"replace,omitempty"`

	// recoverAfterConsecutiveFailures is the number of failed attempts after
	// which a release that was never deployed is cleared away and installed afresh.
	// +optional
	// +kubebuilder:default=5
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	RecoverAfterConsecutiveFailures *int32 `json:"recoverAfterConsecutiveFailures,omitempty"`
}

// GetCreateNamespace returns createNamespace or its default.
func (o HelmInstallOptions) GetCreateNamespace() bool { return valueOr(o.CreateNamespace, true) }

// GetReplace returns replace or its default.
func (o HelmInstallOptions) GetReplace() bool { return valueOr(o.Replace, true) }

// GetRecoverAfterConsecutiveFailures returns recoverAfterConsecutiveFailures or its default.
func (o HelmInstallOptions) GetRecoverAfterConsecutiveFailures() int32 {
	return valueOr(o.RecoverAfterConsecutiveFailures, 5)
}

// HelmUpgradeOptions tunes upgrades.
type HelmUpgradeOptions struct {
	// force replaces objects instead of patching them.
	// +optional
	// +kubebuilder:default=false
	Force bool `json:"force,omitempty"`

	// resetValues discards the values of the previous revision.
	// +optional
	// +kubebuilder:default=false
	ResetValues bool `json:"resetValues,omitempty"`

	// reuseValues merges the new values over those of the previous revision and its chart.
	// +optional
	// +kubebuilder:default=false
	ReuseValues bool `json:"reuseValues,omitempty"`

	// resetThenReuseValues does likewise, but takes defaults from the new chart.
	// +optional
	// +kubebuilder:default=false
	ResetThenReuseValues bool `json:"resetThenReuseValues,omitempty"`

	// cleanupOnFail deletes the objects that a failed upgrade created.
	// +optional
	// +kubebuilder:default=false
	CleanupOnFail bool `json:"cleanupOnFail,omitempty"`

	// subNotes includes the notes of subcharts in the release record.
	// +optional
	// +kubebuilder:default=false
	SubNotes bool `json:"subNotes,omitempty"`

	// upgradeCRDs applies the chart's crds folder on upgrades too.
	// +optional
	// +kubebuilder:default=false
	UpgradeCRDs bool `json:"upgradeCRDs,omitempty"`

	// disableHooks runs no upgrade hooks.
	// +optional
	// +kubebuilder:default=false
	DisableHooks bool `json:"disableHooks,omitempty"`

	// takeOwnership adopts existing objects that do not belong to the release.
	// +optional
	// +kubebuilder:default=false
	TakeOwnership bool `json:"takeOwnership,omitempty"`

	// recreate has no effect, because Helm 4 has no such option.
	// +optional
	// +kubebuilder:default=false
	Recreate bool `json:"recreate,omitempty"`

	// maxHistory is the number of revisions to keep. Zero keeps all.
	// +optional
	// +kubebuilder:default=2
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	MaxHistory *int32 `json:"maxHistory,omitempty"`
}

// GetMaxHistory returns maxHistory or its default.
func (o HelmUpgradeOptions) GetMaxHistory() int32 { return valueOr(o.MaxHistory, 2) }

// HelmUninstallOptions tunes uninstalls.
type HelmUninstallOptions struct {
	// disableHooks runs no delete hooks.
	// +optional
	// +kubebuilder:default=false
	DisableHooks bool `json:"disableHooks,omitempty"`

	// keepHistory keeps the release's records.
	// +optional
	KeepHistory bool `json:"keepHistory,omitempty"`

	// deletionPropagation says how the dependents of the release's objects are
	// deleted. It defaults to background.
	// +optional
	// +kubebuilder:validation:Enum=orphan;foreground;background
	DeletionPropagation string `json:"deletionPropagation,omitempty"`
}

// GetDeletionPropagation returns deletionPropagation or its default.
func (o HelmUninstallOptions) GetDeletionPropagation() string {
	return cmp.Or(o.DeletionPropagation, "background")
}
