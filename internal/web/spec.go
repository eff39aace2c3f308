package web

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// specView is the gist of a spec. It has no values and no URLs, which may hold credentials.
type specView struct {
	// Selector is empty if it selects nothing.
	Selector, EventSource string
	// Named counts the clusters that are selected by name.
	Named    int
	Sets     []string
	SyncMode libv1.SyncMode
	Tier     int32
	Content  []string
}

func specOf(owner *compile.Owner) *specView {
	view := &specView{Named: len(owner.Named)}
	switch o := owner.Object.(type) {
	case *configv1.ClusterProfile:
		view.fill(&o.Spec.ClusterSelector, o.Spec.SetRefs, &o.Spec.AddonSpec)
	case *configv1.Profile:
		view.fill(&o.Spec.ClusterSelector, o.Spec.SetRefs, &o.Spec.AddonSpec)
	case *libv1.EventTrigger:
		view.fill(&o.Spec.SourceClusterSelector, o.Spec.ClusterSetRefs, &o.Spec.AddonSpec)
		view.EventSource = o.Spec.EventSourceName
	}
	return view
}

func (v *specView) fill(selector *metav1.LabelSelector, sets []string, spec *libv1.AddonSpec) {
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		v.Selector = parsed.String()
	}
	v.Sets, v.SyncMode, v.Tier = sets, spec.GetSyncMode(), spec.GetTier()
	for _, chart := range spec.HelmCharts {
		v.Content = append(v.Content, strings.TrimSpace("Chart "+chart.ChartName+" "+chart.ChartVersion))
	}
	for _, ref := range spec.PolicyRefs {
		if ref.Name == "" {
			v.Content = append(v.Content, "Manifests from a URL")
		} else {
			v.Content = append(v.Content, ref.Kind+" "+ref.Name)
		}
	}
	for _, ref := range spec.KustomizationRefs {
		v.Content = append(v.Content, strings.TrimSpace("Kustomization "+ref.Name))
	}
}
