package offline

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
)

// observation is what a live agent last said of its cluster.
type observation struct {
	states  map[string]assignment.WatchState
	matches map[string][]*eventframework.Match
}

// observation returns an empty one if there is none that can be read: the answers are then unknown.
func (h *Hub) observation(ctx context.Context, cluster types.NamespacedName) *observation {
	return h.observations.Get(cluster, func() *observation {
		var secret corev1.Secret
		if h.reader.Get(ctx, types.NamespacedName{Namespace: cluster.Namespace, Name: names.Observation(cluster.Name)}, &secret) != nil {
			return &observation{}
		}
		stored, err := assignment.ObservationFormat().Open(ctx, secret.Data, nil, hublink.Pages(h.reader, cluster.Namespace))
		if err != nil {
			return &observation{}
		}
		return &observation{states: stored.Header().Watches, matches: assignment.MatchesByWatch(stored)}
	})
}

// reported returns a live agent's answer to that very version of a watch, unless the cluster's objects are given.
func (e *Evaluation) reported(ctx context.Context, at watchName, version string) (assignment.WatchState, []*eventframework.Match, bool) {
	if _, given := e.fleet.ClusterObjects[at.cluster]; given || e.fleet.Hub == nil {
		return assignment.WatchState{}, nil, false
	}
	o := e.fleet.Hub.observation(ctx, at.cluster.Key())
	return o.states[at.name], o.matches[at.name], o.states[at.name].Spec == version
}

// reportedAnswer is nil for the objects of the management cluster, which the fleet itself may change.
func (e *Evaluation) reportedAnswer(ctx context.Context, at watchName, watch assignment.Watch) *answer {
	if at.cluster == Management() && len(watch.MessagingMatchCriteria) == 0 {
		return nil
	}
	state, matches, found := e.reported(ctx, at, watch.Digest())
	if !found {
		return nil
	}
	a := &answer{state: state, matches: slices.Clone(matches)}
	for i, match := range matches {
		secret := &unstructured.Unstructured{}
		if utiljson.Unmarshal(match.Object, &secret.Object) != nil || !isSecret(IDOf(secret)) {
			continue
		}
		collected, varied := newEntry(&fileset.Object{Unstructured: secret}, e.variation), *match
		varied.Object, _ = collected.visible().MarshalJSON()
		a.matches[i], a.secrets = &varied, append(a.secrets, collected)
	}
	return a
}
