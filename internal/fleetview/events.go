package fleetview

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// EventScope narrows Events. The zero value is everything.
type EventScope struct {
	// Namespace and Selector limit the clusters in which events occur, not those that are deployed to.
	Namespace string
	Selector  labels.Selector
	// Source and Trigger name one EventSource and one EventTrigger.
	Source, Trigger string
	// Limit bounds each list, unless it is zero. Counts stay whole.
	Limit int
}

// Events says what matches where, and what that deployed. Each list puts
// failures first. Scripts rely on its JSON, so fields are only ever added.
type Events struct {
	Sources []SourceEvents `json:"sources"`
	// Triggers sums up the triggers of Sources, across the whole fleet.
	Triggers []Rollout `json:"triggers"`
	// Notes says what the picture lacks.
	Notes []string `json:"notes,omitempty"`
}

// SourceEvents is one EventSource across the clusters in scope.
type SourceEvents struct {
	Name     string   `json:"name"`
	Triggers []string `json:"triggers"`
	// MatchCount sums all ClusterCount clusters, and ErrorCount counts those with an Error or Failures.
	ClusterCount int             `json:"clusterCount"`
	MatchCount   int             `json:"matchCount"`
	ErrorCount   int             `json:"errorCount"`
	Clusters     []ClusterEvents `json:"clusters"`
}

// ClusterEvents is one EventSource in one cluster.
type ClusterEvents struct {
	// Cluster is NAMESPACE/NAME.
	Cluster string `json:"cluster"`
	// Reported is false while there is no EventReport, so that the matches are not known.
	Reported bool `json:"reported"`
	// Stale means that the matches are the last known ones, because of Connection or Error.
	Stale bool `json:"stale,omitempty"`
	// Connection says why the cluster is out of touch.
	Connection string `json:"connection,omitempty"`
	Paused     bool   `json:"paused,omitempty"`
	// Error says why the EventSource cannot be evaluated.
	Error string `json:"error,omitempty"`
	// Failures holds what triggers say of this cluster beyond that and beyond their bundles.
	Failures []TriggerFailure `json:"failures,omitempty"`

	// MatchCount counts all matches, and ListedMatches those that the EventReport names.
	MatchCount    int          `json:"matchCount"`
	ListedMatches int          `json:"listedMatches"`
	Matches       []EventMatch `json:"matches"`
	// OmittedMatches counts those that the limit cut from Matches.
	OmittedMatches int `json:"omittedMatches,omitempty"`
	// Bundles are those of triggers that deploy once for all matches together.
	Bundles     []EventBundle `json:"bundles,omitempty"`
	BundleCount int           `json:"bundleCount,omitempty"`

	// urgency is that of the most urgent thing here.
	urgency int
}

// TriggerFailure is an EventTrigger's word on a cluster.
type TriggerFailure struct {
	Trigger string `json:"trigger"`
	Message string `json:"message"`
}

// EventMatch is one match, and what triggers with oneForEvent made of it.
type EventMatch struct {
	// Key tells the match from others. If it is not an object's, Kind and Name may be empty.
	Key        string `json:"key"`
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	// Unlisted means that only a bundle tells of the match: it has ended, or the EventReport does not name it.
	Unlisted    bool          `json:"unlisted,omitempty"`
	Bundles     []EventBundle `json:"bundles,omitempty"`
	BundleCount int           `json:"bundleCount,omitempty"`
}

// Title names the match in words.
func (m *EventMatch) Title() string {
	if m.Kind == "" {
		return m.Key
	}
	return assignment.Ref{Kind: m.Kind, Namespace: m.Namespace, Name: m.Name}.String()
}

// EventBundle is what one trigger deploys for an event through one cluster's
// agent. If no agent reports any, it has no Name or Executor, and its State is
// NotReported, or Unknown if the bundle may be in a report that was not seen in full.
type EventBundle struct {
	Trigger string `json:"trigger"`
	Name    string `json:"name,omitempty"`
	// Executor applies the bundle, which was rendered for Target.
	Executor string `json:"executor,omitempty"`
	Target   string `json:"target,omitempty"`
	// Generators marks the output of configMapGenerator and secretGenerator, which has no Target.
	Generators bool `json:"generators,omitempty"`
	// Contents names its Helm releases, and the kinds of its other objects.
	Contents []string `json:"-"`
	Outcome
}
