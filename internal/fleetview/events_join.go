package fleetview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/facts"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/template"
)

// sighting is what is known of one EventSource in one cluster.
type sighting struct {
	report   *libv1.EventReport
	triggers []*libv1.EventTrigger
}

// eventJoin finds, for each report, the triggers that use it and their bundles.
type eventJoin struct {
	*eventView
	clusters  map[string]*member
	bundles   bundleIndex
	templates *template.Engine
	// paged holds the clusters whose AgentReport leaves bundles out.
	paged []*member
	// sightings is keyed by EventSource, then by cluster.
	sightings map[string]map[string]*sighting
	// users holds the triggers of each EventSource.
	users map[string][]string
}

func (v *eventView) events(ctx context.Context) (*Events, error) {
	sandbox := script.New()
	defer sandbox.Close()
	j := &eventJoin{
		eventView: v, clusters: map[string]*member{}, bundles: bundleIndex{}, templates: template.New(sandbox),
		sightings: map[string]map[string]*sighting{}, users: map[string][]string{},
	}
	for _, m := range v.members() {
		j.clusters[m.Key()] = &m
		j.bundles.add(&m)
		if len(m.report.Pages) > 0 {
			j.paged = append(j.paged, &m)
		}
	}
	clusters := slices.DeleteFunc(all[*libv1.SveltosCluster](&v.View), func(c *libv1.SveltosCluster) bool {
		return (v.Namespace != "" && c.Namespace != v.Namespace) || (v.Selector != nil && !v.Selector.Matches(labels.Set(c.Labels)))
	})
	for _, trigger := range v.triggers() {
		j.addTrigger(ctx, trigger, clusters)
	}
	j.addReports(clusters)

	events := &Events{Sources: []SourceEvents{}, Triggers: []Rollout{}, Notes: j.notes()}
	for _, name := range slices.Sorted(maps.Keys(j.sightings)) {
		if v.Source == "" || name == v.Source {
			events.Sources = append(events.Sources, j.source(name))
		}
	}
	for _, trigger := range v.triggers() {
		if v.Source == "" || slices.Contains(j.users[v.Source], trigger.Name) {
			events.Triggers = append(events.Triggers, newRollout(libv1.EventTriggerKind, trigger, &trigger.Status.RolloutStatus))
		}
	}
	switch {
	case v.Source == "" || len(events.Sources) > 0:
		return events, nil
	case v.Trigger != "":
		return nil, fmt.Errorf("EventTrigger %s does not use an EventSource %q in these clusters", v.Trigger, v.Source)
	default:
		return nil, fmt.Errorf("no EventTrigger or EventReport names an EventSource %q in these clusters", v.Source)
	}
}

func (j *eventJoin) sighting(source, cluster string) *sighting {
	if j.sightings[source] == nil {
		j.sightings[source] = map[string]*sighting{}
	}
	if j.sightings[source][cluster] == nil {
		j.sightings[source][cluster] = &sighting{}
	}
	return j.sightings[source][cluster]
}

func (j *eventJoin) addTrigger(ctx context.Context, trigger *libv1.EventTrigger, clusters []*libv1.SveltosCluster) {
	use := func(source string) {
		if !slices.Contains(j.users[source], trigger.Name) {
			j.users[source] = append(j.users[source], trigger.Name)
		}
		if j.sightings[source] == nil {
			j.sightings[source] = map[string]*sighting{}
		}
	}
	if name := trigger.Spec.EventSourceName; !strings.Contains(name, "{{") {
		use(name)
	}
	selector, err := metav1.LabelSelectorAsSelector(&trigger.Spec.SourceClusterSelector)
	if err != nil || selector.Empty() {
		selector = labels.Nothing()
	}
	for _, cluster := range clusters {
		key := cluster.Namespace + "/" + cluster.Name
		// Status also tells of the clusters that sets select, and bundles of those that are being left.
		listed := slices.ContainsFunc(trigger.Status.MatchingClusters, func(ref corev1.ObjectReference) bool {
			return ref.Namespace == cluster.Namespace && ref.Name == cluster.Name
		})
		if listed || selector.Matches(labels.Set(cluster.Labels)) || j.bundles[bundleOrigin{trigger.Name, key}] != nil {
			source := j.sourceName(ctx, trigger, cluster)
			use(source)
			s := j.sighting(source, key)
			s.triggers = append(s.triggers, trigger)
		}
	}
}

// sourceName returns a name that does not render as it is written; the trigger's status says why.
func (j *eventJoin) sourceName(ctx context.Context, trigger *libv1.EventTrigger, cluster *libv1.SveltosCluster) string {
	name := trigger.Spec.EventSourceName
	if !strings.Contains(name, "{{") {
		return name
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(cluster)
	if err != nil {
		return name
	}
	object["apiVersion"], object["kind"] = libv1.GroupVersion.String(), libv1.SveltosClusterKind
	output, err := j.templates.Render(ctx, name, template.NameData{
		Cluster: object, Facts: facts.ForTemplates(cluster), ClusterNamespace: cluster.Namespace, ClusterName: cluster.Name,
	})
	if err != nil {
		return name
	}
	return output.Text
}

func (j *eventJoin) addReports(clusters []*libv1.SveltosCluster) {
	inScope := map[string]bool{}
	for _, cluster := range clusters {
		inScope[cluster.Namespace+"/"+cluster.Name] = true
	}
	for _, report := range all[*libv1.EventReport](&j.View) {
		source, cluster := report.Spec.EventSourceName, report.Spec.ClusterNamespace+"/"+report.Spec.ClusterName
		// The management cluster's reports have a copy in another namespace.
		original := report.Namespace == report.Spec.ClusterNamespace && report.Spec.ClusterType == libv1.ClusterTypeSveltos
		if original && inScope[cluster] && (j.Trigger == "" || j.sightings[source][cluster] != nil) {
			j.sighting(source, cluster).report = report
		}
	}
}

func (j *eventJoin) source(name string) SourceEvents {
	s := SourceEvents{Name: name, Triggers: append([]string{}, j.users[name]...), Clusters: []ClusterEvents{}}
	for cluster, seen := range j.sightings[name] {
		c := j.cluster(j.clusters[cluster], seen)
		s.MatchCount += c.MatchCount
		if c.Error != "" || len(c.Failures) > 0 {
			s.ErrorCount++
		}
		s.Clusters = append(s.Clusters, c)
	}
	slices.SortFunc(s.Clusters, func(a, b ClusterEvents) int {
		return cmp.Or(cmp.Compare(b.urgency, a.urgency), cmp.Compare(min(b.MatchCount, 1), min(a.MatchCount, 1)), cmp.Compare(a.Cluster, b.Cluster))
	})
	s.ClusterCount, s.Clusters = len(s.Clusters), limited(s.Clusters, j.Limit)
	return s
}

func (j *eventJoin) notes() []string {
	if j.withoutTriggers {
		return []string{"Triggers and their bundles are not shown: you may not list EventTriggers."}
	}
	var notes []string
	if j.confined && j.scope.Namespace != "" {
		notes = append(notes, "Bundles outside namespace "+j.Namespace+" are not shown.")
	} else if j.confined {
		notes = append(notes, "Bundles outside namespace "+j.Namespace+" are not shown: you may not list SveltosClusters and AgentReports there.")
	}
	shown := limited(j.paged, j.Limit)
	for _, m := range shown {
		notes = append(notes, fmt.Sprintf("The AgentReport of %s is paged, and lists only the first bundles that are not ready. Of all %d, it last counted %d ready and %d failed.",
			m.Key(), m.report.Total, m.report.Ready, m.report.Failed))
	}
	if hidden := len(j.paged) - len(shown); hidden > 0 {
		notes = append(notes, fmt.Sprintf("%d more AgentReports are paged.", hidden))
	}
	return notes
}

func limited[T any](items []T, limit int) []T {
	if limit > 0 && len(items) > limit {
		return slices.Clone(items[:limit])
	}
	return items
}
