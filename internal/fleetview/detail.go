package fleetview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// Detail is the state of one cluster. Scripts rely on its JSON, so fields are only ever added.
type Detail struct {
	Cluster      Cluster `json:"cluster"`
	AgentVersion string  `json:"agentVersion,omitempty"`
	// Bundles holds all of Cluster.Bundles, unless they outgrew the AgentReport;
	// then it holds the first few that are not ready.
	Bundles []Bundle `json:"bundles"`
	// Failures holds what profiles and triggers say of this cluster beyond that.
	Failures []Failure `json:"failures"`
	// Orphans names the first few deployed bundles that the hub does not know.
	Orphans     []string `json:"orphans,omitempty"`
	OrphanCount int32    `json:"orphanCount,omitempty"`
}

// Outcome says how far a bundle, feature or release has come.
type Outcome struct {
	// State is one of the AgentReport's states, or Unknown when the cluster is out of touch.
	State string `json:"state"`
	// LastState is what was last reported, when State is Unknown.
	LastState string `json:"lastState,omitempty"`
	Message   string `json:"message,omitempty"`
}

// Bundle is one profile, or one event match of a trigger, on a cluster.
type Bundle struct {
	Owner    assignment.Ref `json:"-"`
	Name     string         `json:"name"`
	Revision string         `json:"revision"`
	Outcome
	Features []Feature `json:"features,omitempty"`
}

// Feature is a bundle's Resources, Helm or Kustomize.
type Feature struct {
	Name string `json:"name"`
	Outcome
	Releases []Release `json:"releases,omitempty"`
	// Applied is when it was last applied in full, or nil.
	Applied *metav1.Time `json:"-"`
}

// Release is a Helm release.
type Release struct {
	Namespace    string `json:"namespace"`
	Name         string `json:"name"`
	ChartVersion string `json:"chartVersion,omitempty"`
	Outcome
}

// Detail describes the one cluster that the View's scope names.
func (v *View) Detail() (*Detail, error) {
	m, err := v.onlyMember()
	if err != nil {
		return nil, err
	}
	detail := &Detail{
		Cluster: m.Cluster, AgentVersion: m.report.AgentVersion, Bundles: []Bundle{}, Failures: []Failure{},
		Orphans: m.report.Orphans, OrphanCount: m.report.OrphanCount,
	}
	for i := range m.report.Bundles {
		detail.Bundles = append(detail.Bundles, m.bundle(&m.report.Bundles[i]))
	}
	slices.SortStableFunc(detail.Bundles, func(a, b Bundle) int { return cmp.Compare(a.Name, b.Name) })
	for _, c := range notAmong(m.causes(), hubCauses(v.rollouts())[m.Key()]) {
		detail.Failures = append(detail.Failures, Failure{Source: c.source, Message: c.message, Clusters: []string{m.Key()}, ClusterCount: 1})
	}
	return detail, nil
}

func (v *View) onlyMember() (*member, error) {
	members := v.members()
	switch {
	case len(members) == 1:
		return &members[0], nil
	case len(members) > 1:
		var keys []string
		for i := range min(len(members), maxFailureClusters) {
			keys = append(keys, members[i].Key())
		}
		return nil, fmt.Errorf("%d clusters are named %q; give the namespace too, as in %s", len(members), v.scope.Name, strings.Join(keys, " or "))
	case v.scope.Namespace != "":
		return nil, fmt.Errorf("no cluster %q is registered in namespace %q", v.scope.Name, v.scope.Namespace)
	default:
		return nil, fmt.Errorf("no cluster %q is registered in any namespace", v.scope.Name)
	}
}

func (m *member) bundle(report *pennantv1.BundleReport) Bundle {
	bundle := Bundle{Owner: ParseKey(report.Key).Owner, Name: report.Name, Revision: report.Revision, Outcome: m.outcome(report.State, report.Message)}
	for _, f := range report.Features {
		feature := Feature{Name: f.Name, Applied: f.LastAppliedTime, Outcome: m.outcome(f.State, f.Message)}
		for _, r := range f.Releases {
			feature.Releases = append(feature.Releases, Release{
				Namespace: r.Namespace, Name: r.Name, ChartVersion: r.ChartVersion, Outcome: m.outcome(r.State, r.Message),
			})
		}
		bundle.Features = append(bundle.Features, feature)
	}
	return bundle
}

func (m *member) outcome(state pennantv1.State, message string) Outcome {
	if m.Results == nil {
		return Outcome{State: "Unknown", LastState: string(state)}
	}
	return Outcome{State: string(state), Message: message}
}
