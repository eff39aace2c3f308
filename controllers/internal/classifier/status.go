package classifier

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/classify"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	// statusGap lets one write cover the answers of many clusters.
	statusGap = 500 * time.Millisecond
	maxListed = 20

	conflictReason = "Conflict"
)

// tally sums up one rule's outcomes.
type tally struct {
	// behind counts the clusters that have yet to be judged by this revision.
	behind, matching                     int32
	pending, holding, conflicts, failure sample
}

// sample counts clusters, and keeps the first by name.
type sample struct {
	count int32
	first []libv1.ClusterFailure
}

func (s *sample) addIf(applies bool, id assignment.Cluster, message string) {
	if !applies {
		return
	}
	s.count++
	at, _ := slices.BinarySearchFunc(s.first, string(id), func(f libv1.ClusterFailure, id string) int { return strings.Compare(f.Cluster, id) })
	if at < maxListed {
		s.first = slices.Insert(s.first[:min(len(s.first), maxListed-1)], at, libv1.ClusterFailure{Cluster: string(id), Message: message})
	}
}

// say puts the count into format, and adds the first cluster.
func (s *sample) say(format string) string {
	text := fmt.Sprintf(format, wording.Count(s.count, "cluster")) + ": cluster " + s.first[0].Cluster
	if s.first[0].Message != "" {
		text += ": " + s.first[0].Message
	}
	return text
}

// describe looks after a Classifier's finalizer and status.
func (c *Controller) describe(ctx context.Context, name string) error {
	// Asked first, so that no cluster is missing from the tally.
	warm := c.Fleet.Warm()
	stored, r, sum := c.sumUp(name)
	switch {
	case stored == nil:
		return nil
	case !r.Deleting && !r.Finalized:
		return catalog.SetFinalizer(ctx, c.Client, stored, true)
	case !warm:
		c.toDescribe.AddAfter(name, statusGap)
		return nil
	case sum.behind > 0:
		return nil
	case r.Deleting && sum.holding.count == 0:
		return catalog.SetFinalizer(ctx, c.Client, stored, false)
	}

	updated := stored.DeepCopy()
	sum.describe(&updated.Status, r)
	if equality.Semantic.DeepEqual(updated.Status, stored.Status) {
		return nil
	}
	return client.IgnoreNotFound(c.Client.Status().Update(ctx, updated))
}

func (c *Controller) sumUp(name string) (*libv1.Classifier, *classify.Rule, *tally) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := slices.IndexFunc(c.rules, func(r *classify.Rule) bool { return r.Name == name })
	if at < 0 {
		return nil, nil, nil
	}
	sum := &tally{}
	for id, m := range c.members {
		if o := m.outcomes[name]; o.rule == c.rules[at] {
			sum.add(id, o)
		} else {
			sum.behind++
		}
	}
	return c.objects[name], c.rules[at], sum
}

func (t *tally) add(id assignment.Cluster, o outcome) {
	if o.matching {
		t.matching++
	}
	t.pending.addIf(o.pending && o.rule.Invalid == nil, id, "")
	t.holding.addIf(o.holding, id, o.failure)
	t.conflicts.addIf(o.conflict != "", id, o.conflict)
	t.failure.addIf(o.failure != "", id, o.failure)
}

func (t *tally) describe(status *libv1.ClassifierStatus, r *classify.Rule) {
	*status = libv1.ClassifierStatus{
		ObservedGeneration: r.Generation, Conditions: status.Conditions,
		MatchingClusterCount: t.matching, PendingClusterCount: t.pending.count,
		ConflictCount: t.conflicts.count, Conflicts: t.conflicts.first,
		FailureCount: t.failure.count, Failures: t.failure.first,
	}
	holds, reason, message := t.condition(r)
	for _, kind := range []string{pennantv1.ReadyCondition, pennantv1.ReconcilingCondition, pennantv1.StalledCondition} {
		condition := metav1.Condition{
			Type: kind, Status: metav1.ConditionTrue, Reason: reason, Message: assignment.Brief(message), ObservedGeneration: r.Generation,
		}
		if kind != holds {
			condition.Status = metav1.ConditionFalse
		}
		if kind == holds || kind == pennantv1.ReadyCondition {
			meta.SetStatusCondition(&status.Conditions, condition)
		} else {
			meta.RemoveStatusCondition(&status.Conditions, kind)
		}
	}
}

// condition returns the one of Ready, Reconciling and Stalled that holds.
func (t *tally) condition(r *classify.Rule) (kind, reason, message string) {
	switch {
	case r.Deleting:
		return pennantv1.ReconcilingCondition, pennantv1.DeletingReason, t.holding.say("its labels are still on %s")
	case r.Invalid != nil:
		return pennantv1.StalledCondition, pennantv1.InvalidSpecReason, r.Invalid.Error()
	case t.failure.count > 0:
		return pennantv1.ReconcilingCondition, pennantv1.FailedReason, t.failure.say("failed on %s")
	case t.conflicts.count > 0:
		return pennantv1.StalledCondition, conflictReason, t.conflicts.say("in conflict on %s")
	case t.pending.count > 0:
		return pennantv1.ReconcilingCondition, pennantv1.ProgressingReason, t.pending.say("waiting for the answer of %s")
	}
	return pennantv1.ReadyCondition, pennantv1.SucceededReason, "matches " + wording.Count(t.matching, "cluster")
}
