package rollup

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

func newOwner() *compile.Owner {
	owner := compile.NewOwner(&configv1.ClusterProfile{})
	owner.Warnings = nil
	return owner
}

// fleet puts the rows on clusters eu/0, eu/1 and so on.
func fleet(list []Row) []cell {
	var rows column
	for i, row := range list {
		row.Cluster = assignment.Cluster(fmt.Sprint("eu/", i))
		rows.set(row.Cluster, &row)
	}
	return rows.snapshot()
}

func TestVerdicts(t *testing.T) {
	selected := func(state pennantv1.State, message string) Row {
		return Row{Selected: true, Bundles: 1, State: state, Message: message}
	}
	ready, applying := selected(pennantv1.StateReady, ""), selected(pennantv1.StateProgressing, "applying")
	failed, stalled := selected(pennantv1.StateFailed, "denied"), selected(pennantv1.StateStalled, "broken")
	leaving := Row{Bundles: 1, State: pennantv1.StateRemoving, Message: "removing"}
	unsupported := func(o *compile.Owner) { o.Unsupported = []string{"spec.setRefs"} }

	for name, c := range map[string]struct {
		owner func(*compile.Owner)
		rows  []Row
		// want is the progress, the conditions that are true, and Ready's reason and message.
		want string
	}{
		"none selected": {want: "0/0 [Ready] NoClusters: no cluster is selected"},
		"all ready":     {rows: []Row{ready, ready}, want: "2/2 [Ready] Succeeded: ready on 2 clusters"},
		"a note": {
			rows: []Row{ready, selected(pennantv1.StateReady, "kept it")},
			want: "2/2 [Ready] Succeeded: ready on 2 clusters: cluster eu/1: kept it",
		},
		"at work": {rows: []Row{ready, applying}, want: "1/2 [Reconciling] Progressing: 1 of 2 clusters not ready: cluster eu/1: applying"},
		"waiting": {
			rows: []Row{applying, selected(pennantv1.StateWaiting, "for base")},
			want: "0/2 [Reconciling] Waiting: 2 of 2 clusters not ready: cluster eu/1: for base",
		},
		"paused": {
			rows: []Row{{Selected: true, Paused: true, State: pennantv1.StateWaiting, Message: "paused"}},
			want: "0/1 [Reconciling] Paused: 1 of 1 cluster not ready: cluster eu/0: paused",
		},
		"left to withdraw": {rows: []Row{ready, leaving}, want: "1/1 [Reconciling] Progressing: 1 of 2 clusters not ready: cluster eu/1: removing"},
		"retried":          {rows: []Row{applying, failed}, want: "0/2 [Reconciling] Failed: 1 of 2 clusters failed: cluster eu/1: denied"},
		"stalled":          {rows: []Row{failed, stalled}, want: "0/2 [Stalled] Failed: 2 of 2 clusters failed: cluster eu/1: broken"},
		"a named cluster is absent": {
			owner: func(o *compile.Owner) { o.Named = []assignment.Cluster{"eu/0", "eu/new", "eu/new"} }, rows: []Row{ready},
			want: "1/2 [Reconciling] Waiting: cluster eu/new, named in spec.clusterRefs, is not registered or not ready",
		},
		"invalid":     {owner: func(o *compile.Owner) { o.Invalid = errors.New("a cycle") }, want: "0/0 [Stalled] InvalidSpec: a cycle"},
		"unsupported": {owner: unsupported, rows: []Row{ready}, want: "1/1 [Stalled Unsupported] UnsupportedField: not supported: spec.setRefs"},
		"unsupported hides no failure": {
			owner: unsupported, rows: []Row{failed}, want: "0/1 [Reconciling Unsupported] Failed: 1 of 1 cluster failed: cluster eu/0: denied",
		},
		"deleting": {
			owner: func(o *compile.Owner) { o.SetDeletionTimestamp(new(metav1.Now())) }, rows: []Row{leaving},
			want: "0/0 [Reconciling] Deleting: withdrawing from 1 cluster: cluster eu/0: removing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Nothing of an earlier status may linger.
			var status libv1.RolloutStatus
			earlier, owner := newOwner(), newOwner()
			unsupported(earlier)
			sumUp(earlier, fleet([]Row{stalled})).describe(&status, 1)
			if c.owner != nil {
				c.owner(owner)
			}
			sumUp(owner, fleet(c.rows)).describe(&status, 2)

			var holding []string
			for _, condition := range status.Conditions {
				if condition.ObservedGeneration != 2 {
					t.Errorf("%s describes generation %d", condition.Type, condition.ObservedGeneration)
				}
				if condition.Status == metav1.ConditionTrue {
					holding = append(holding, condition.Type)
				}
			}
			slices.Sort(holding)
			ready := meta.FindStatusCondition(status.Conditions, pennantv1.ReadyCondition)
			if got := fmt.Sprintf("%s %v %s: %s", status.Progress, holding, ready.Reason, ready.Message); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestStatusOfALargeFleetStaysSmall(t *testing.T) {
	const size, limit = 15000, 96 << 10
	list := make([]Row, size)
	for i := range list {
		list[i] = Row{Selected: true, State: pennantv1.StateReady, Targets: []assignment.Cluster{assignment.Cluster(fmt.Sprint("us/", i))}}
		if i%3 > 0 {
			message := assignment.Brief(fmt.Sprint(i, strings.Repeat("x", 1024)))
			list[i].State, list[i].Message, list[i].Undelivered, list[i].Warnings = pennantv1.StateFailed, message, message, []string{message}
			list[i].Observation = Finding{State: pennantv1.StateFailed, Message: message}
		}
	}
	sum := sumUp(newOwner(), fleet(list))
	var profile configv1.ProfileStatus
	var trigger libv1.EventTriggerStatus
	sum.describe(sum.describeProfile(&profile), 1)
	sum.describe(sum.describeTrigger(&trigger, true), 1)

	for field, c := range map[string]struct{ got, want int }{
		"matchedClusters":                {int(profile.MatchedClusters), size},
		"readyClusters":                  {int(profile.ReadyClusters), size / 3},
		"failedClusterCount":             {int(profile.FailedClusterCount), size * 2 / 3},
		"failures":                       {len(profile.Failures), 10},
		"warnings":                       {len(profile.Warnings), 10},
		"failedClusters":                 {len(profile.FailedClusters), 10},
		"matchingClusters":               {len(profile.MatchingClusters), 50},
		"updatedClusters":                {len(profile.UpdatedClusters.Clusters), 50},
		"updatingClusters":               {len(profile.UpdatingClusters.Clusters), 50},
		"clusterInfo":                    {len(trigger.ClusterInfo), 50},
		"destinationMatchingClusterRefs": {len(trigger.DestinationMatchingClusterRefs), 50},
	} {
		if c.got != c.want {
			t.Errorf("%s: %d, want %d", field, c.got, c.want)
		}
	}
	for _, status := range []any{profile, trigger} {
		if text, err := json.Marshal(status); err != nil || len(text) > limit {
			t.Errorf("%T: %d bytes (%v), want at most %d", status, len(text), err, limit)
		}
	}
}

func TestOnlyANewCauseIsWorthAnEvent(t *testing.T) {
	known := []libv1.ClusterFailure{{Cluster: "eu/0", Message: "denied"}}
	for message, want := range map[string]bool{"denied": false, "broken": true} {
		if got := hasNewCause([]libv1.ClusterFailure{known[0], {Cluster: "eu/1", Message: message}}, known); got != want {
			t.Errorf("%q on another cluster: new = %t", message, got)
		}
	}
}
