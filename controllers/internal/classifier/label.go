package classifier

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/classify"
)

// handoverWait is how long a label outlasts its owner's match if another
// Classifier names the key. An agent answers each question on its own, so one
// change in the cluster reaches the hub as two.
const handoverWait = 3 * time.Second

// outcome is what became of one rule on one cluster.
type outcome struct {
	rule *classify.Rule
	// holding is true while the cluster may have a label of the rule's Classifier.
	matching, pending, holding bool
	conflict, failure          string
}

// label brings a cluster's labels in line with the latest verdicts.
func (c *Controller) label(ctx context.Context, id assignment.Cluster) error {
	c.mu.Lock()
	m := c.members[id]
	if m == nil || m.cluster == nil {
		c.mu.Unlock()
		return nil
	}
	cluster, verdicts := m.cluster, m.verdicts
	c.mu.Unlock()

	cluster, err := c.latest(ctx, m, cluster)
	if cluster == nil {
		return err
	}
	p := c.plan(id, m, cluster, verdicts)
	err = c.write(ctx, m, cluster, p)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return client.IgnoreNotFound(err)
	}

	outcomes, before := make(map[string]outcome, len(verdicts)), classify.ClaimsOf(&cluster.ObjectMeta)
	for _, r := range verdicts {
		o := outcome{
			rule: r.Rule, matching: r.State == classify.Matching, holding: p.Claims.HeldBy(r.Name),
			pending:  r.State == classify.Undecided && r.Failure == "" && cluster.Status.Ready,
			conflict: assignment.Brief(strings.Join(p.Conflicts[r.Name], "; ")), failure: r.Failure,
		}
		if err != nil && (o.holding || before.HeldBy(r.Name)) {
			o.holding, o.failure = true, assignment.Brief(err.Error())
		}
		outcomes[r.Name] = o
	}
	c.record(m, outcomes)
	return err
}

// latest returns the cluster with our last write in it, so that no label is overlooked. It is nil if the cluster has gone.
func (c *Controller) latest(ctx context.Context, m *member, heard *libv1.SveltosCluster) (*libv1.SveltosCluster, error) {
	if m.unsure {
		live := &libv1.SveltosCluster{}
		if err := c.Client.Get(ctx, client.ObjectKeyFromObject(heard), live); err != nil {
			return nil, client.IgnoreNotFound(err)
		}
		m.written, m.unsure = live, false
	}
	if m.written == nil || !informer.Older(heard.ResourceVersion, m.written.ResourceVersion) {
		m.written = nil
		return heard, nil
	}
	if m.written.UID != heard.UID {
		// The verdicts are about its predecessor.
		return nil, nil
	}
	return m.written, nil
}

func (c *Controller) plan(id assignment.Cluster, m *member, cluster *libv1.SveltosCluster, verdicts []classify.Judged) classify.Plan {
	now, earlier := time.Now(), m.leaving
	m.leaving = map[string]time.Time{}
	return classify.PlanLabels(&cluster.ObjectMeta, verdicts, func(key string) bool {
		due, waiting := earlier[key]
		if !waiting {
			due = now.Add(handoverWait)
		}
		if m.leaving[key] = due; due.After(now) {
			c.toLabel.AddAfter(id, due.Sub(now))
		}
		return !due.After(now)
	})
}

// write changes only the version of the cluster that was planned for.
func (c *Controller) write(ctx context.Context, m *member, cluster *libv1.SveltosCluster, p classify.Plan) error {
	metadata := cluster.ObjectMeta
	if changed, err := p.ApplyTo(&metadata); !changed {
		return err
	}
	next := cluster.DeepCopy()
	next.Labels, next.Annotations = maps.Clone(metadata.Labels), metadata.Annotations
	if err := c.Client.Patch(ctx, next, client.MergeFromWithOptions(cluster, client.MergeFromWithOptimisticLock{})); err != nil {
		m.unsure = true
		return fmt.Errorf("changing the cluster's labels: %w", err)
	}
	m.written = next
	return nil
}

func (c *Controller) record(m *member, outcomes map[string]outcome) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, o := range outcomes {
		if m.outcomes[name] != o {
			c.toDescribe.AddAfter(name, statusGap)
		}
	}
	m.outcomes = outcomes
}
