package summary

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

// view is a kind of object that shows one pair.
type view interface {
	kind() string
	resource() string
	// separator stands between the parts of an object's name.
	separator() string
	// wanted says whether the profile's pairs are shown in this way.
	wanted(p *profile, summaries bool) bool
	// build returns the object without its name. It shares memory with p and pair.
	build(p *profile, pair *Pair) client.Object
}

func views() []view { return []view{summaryView{}, reportView{}} }

// contents returns the spec and status of an object of any view.
func contents(object client.Object) (spec, status any) {
	switch o := object.(type) {
	case *configv1.ClusterSummary:
		return &o.Spec, &o.Status
	case *configv1.ClusterReport:
		return &o.Spec, &o.Status
	default:
		return nil, nil
	}
}

type summaryView struct{}

func (summaryView) kind() string                           { return configv1.ClusterSummaryKind }
func (summaryView) resource() string                       { return "clustersummaries" }
func (summaryView) separator() string                      { return "-" }
func (summaryView) wanted(_ *profile, summaries bool) bool { return summaries }

func (summaryView) build(p *profile, pair *Pair) client.Object {
	status := configv1.ClusterSummaryStatus{Dependencies: pair.Dependencies, FailureMessage: pair.Message}
	switch {
	case p.paused:
		status.ReconciliationSuspended, status.SuspensionReason = true, "the profile is paused"
	case pair.Paused:
		status.ReconciliationSuspended, status.SuspensionReason = true, "the cluster is paused"
	}
	for i := range pair.Features {
		addFeature(&status, &pair.Features[i])
	}
	return &configv1.ClusterSummary{
		ObjectMeta: p.meta(pair.Cluster),
		Spec: configv1.ClusterSummarySpec{
			ClusterNamespace: pair.Cluster.Namespace, ClusterName: pair.Cluster.Name,
			ClusterType: libv1.ClusterTypeSveltos, ClusterProfileSpec: p.spec,
		},
		Status: status,
	}
}

func addFeature(status *configv1.ClusterSummaryStatus, feature *pennantv1.FeatureReport) {
	id := libv1.FeatureID(feature.Name)
	summary := configv1.FeatureSummary{
		FeatureID: id, Hash: []byte(feature.Revision), Status: featureStatus(feature.State), ConsecutiveFailures: feature.Failures,
	}
	if feature.LastAppliedTime != nil {
		// Only seconds are stored, and anything finer would never compare equal.
		summary.LastAppliedTime = new(feature.LastAppliedTime.Rfc3339Copy())
	}
	if failed(feature.State) || feature.State == pennantv1.StateWaiting {
		summary.FailureMessage = feature.Message
	}
	status.FeatureSummaries = append(status.FeatureSummaries, summary)
	if len(feature.Kinds) > 0 {
		status.DeployedGVKs = append(status.DeployedGVKs, configv1.FeatureKinds{FeatureID: id, DeployedGroupVersionKind: feature.Kinds})
	}
	for _, release := range feature.Releases {
		entry := configv1.HelmReleaseSummary{
			ReleaseName: release.Name, ReleaseNamespace: release.Namespace, ChartVersion: release.ChartVersion,
			Status: configv1.HelmReleaseManaging,
		}
		switch {
		case release.Conflict:
			entry.Status, entry.ConflictMessage = configv1.HelmReleaseConflict, release.Message
		case failed(release.State):
			entry.FailureMessage = release.Message
		}
		status.HelmReleaseSummaries = append(status.HelmReleaseSummaries, entry)
	}
}

func failed(state pennantv1.State) bool {
	return state == pennantv1.StateFailed || state == pennantv1.StateStalled
}

func featureStatus(state pennantv1.State) libv1.FeatureStatus {
	switch state {
	case pennantv1.StateReady:
		return libv1.FeatureStatusProvisioned
	case pennantv1.StateFailed:
		return libv1.FeatureStatusFailed
	case pennantv1.StateStalled:
		return libv1.FeatureStatusFailedNonRetriable
	case pennantv1.StateRemoving:
		return libv1.FeatureStatusRemoving
	case pennantv1.StateRemoved:
		return libv1.FeatureStatusRemoved
	default:
		return libv1.FeatureStatusProvisioning
	}
}

type reportView struct{}

func (reportView) kind() string                   { return configv1.ClusterReportKind }
func (reportView) resource() string               { return "clusterreports" }
func (reportView) separator() string              { return "--" }
func (reportView) wanted(p *profile, _ bool) bool { return p.spec.SyncMode == libv1.SyncModeDryRun }

func (reportView) build(p *profile, pair *Pair) client.Object {
	var status configv1.ClusterReportStatus
	for i := range pair.Features {
		feature := &pair.Features[i]
		status.Omitted += max(0, feature.ChangeCount-int32(len(feature.Changes)))
		for _, change := range feature.Changes {
			addChange(&status, libv1.FeatureID(feature.Name), change)
		}
	}
	return &configv1.ClusterReport{
		ObjectMeta: p.meta(pair.Cluster),
		Spec:       configv1.ClusterReportSpec{ClusterNamespace: pair.Cluster.Namespace, ClusterName: pair.Cluster.Name},
		Status:     status,
	}
}

func addChange(status *configv1.ClusterReportStatus, feature libv1.FeatureID, change pennantv1.Change) {
	if change.Kind == "" {
		status.ReleaseReports = append(status.ReleaseReports, configv1.ReleaseReport{
			ReleaseName: change.Name, ReleaseNamespace: change.Namespace, ChartVersion: change.ChartVersion,
			Action: change.Action, Message: change.Message,
		})
		return
	}
	kind := schema.FromAPIVersionAndKind(change.APIVersion, change.Kind)
	report := configv1.ResourceReport{
		Resource: configv1.Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Namespace: change.Namespace, Name: change.Name},
		Action:   change.Action, Message: change.Message,
	}
	if feature == libv1.FeatureKustomize {
		status.KustomizeResourceReports = append(status.KustomizeResourceReports, report)
	} else {
		status.ResourceReports = append(status.ResourceReports, report)
	}
}
