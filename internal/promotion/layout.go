package promotion

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
)

const layoutVersion = 1

// Layout says which stage a cluster belongs to. Each generated profile carries
// it, because no selector can leave out the clusters of earlier stages.
type Layout struct {
	Version   int    `json:"version"`
	Promotion string `json:"promotion"`
	// Checks, on a profile that runs a stage's checks, names that stage's profile.
	Checks string  `json:"checks,omitempty"`
	Stages []Place `json:"stages"`
}

// Place is one stage of a Layout.
type Place struct {
	Name     string               `json:"name"`
	Profile  string               `json:"profile"`
	Selector metav1.LabelSelector `json:"selector"`
}

func newLayout(p *configv1.ClusterPromotion, stages []configv1.StageStatus) Layout {
	l := Layout{Version: layoutVersion, Promotion: p.Name}
	for i, stage := range p.Spec.Stages {
		l.Stages = append(l.Stages, Place{Name: stage.Name, Profile: stages[i].Profile, Selector: stage.ClusterSelector})
	}
	return l
}

// LayoutOf returns what a profile carries. It is empty for one that belongs to no promotion.
func LayoutOf(profile metav1.Object) (l Layout) {
	text, set := profile.GetAnnotations()[StagesAnnotation]
	if !set || json.Unmarshal([]byte(text), &l) != nil {
		return Layout{}
	}
	return l
}

// String returns the value of StagesAnnotation.
func (l Layout) String() string {
	// Strings, and maps and lists of them, always encode.
	text, _ := json.Marshal(l)
	return string(text)
}

// Home returns the profile of the first stage that selects a cluster with these labels, or "".
func (l Layout) Home(cluster labels.Set) string {
	for _, place := range l.Stages {
		if selectorOf(place.Selector).Matches(cluster) {
			return place.Profile
		}
	}
	return ""
}

// StageOf returns the name of the stage that has the profile, or "".
func (l Layout) StageOf(profile string) string {
	if at := slices.IndexFunc(l.Stages, func(p Place) bool { return p.Profile == profile }); at >= 0 {
		return l.Stages[at].Name
	}
	return ""
}

func selectsNothing(selector metav1.LabelSelector) bool {
	return len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// selectorOf follows profiles, whose empty selector matches nothing.
func selectorOf(selector metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil || selectsNothing(selector) {
		return labels.Nothing()
	}
	return parsed
}
