package delivery

import (
	"cmp"
	"iter"
	"sync/atomic"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
)

// state is what is kept for one cluster between reconciles.
type state struct {
	// stale is true if an input has changed since the last compilation.
	stale atomic.Bool
	// observed is true if the observation has.
	observed atomic.Bool
	// basis is nil from the start of a compilation until it is delivered.
	basis atomic.Pointer[basis]
	// secret is the Assignment as last read or written. Outside the cluster's reconcile, only shareWithCache touches it.
	secret atomic.Pointer[corev1.Secret]
	// written is the Assignment's resourceVersion after our last write.
	written atomic.Pointer[string]

	// changedAt is the earliest change that waits to be compiled, and compilingFrom the earliest that is being. The Controller's lock covers them.
	changedAt, compilingFrom time.Time

	// Only for the cluster's reconcile.
	uid types.UID
	// paged is the decoded secret, kept only if it is large.
	paged    *assignment.Assignment
	watches  assignment.Watches
	spent    assignment.Spent
	outcomes outcomes
	recheck  *time.Timer
	// settled has been reused so many times since the last whole compilation.
	settled compile.Settled
	reuses  int
	// delivered is what the Assignment was last made of, beside the cluster's own compilation.
	delivered ingredients
	loops     loops
	passage   gates.Passage
}

func (c *Controller) secretChanged(before, after *corev1.Secret) {
	secret := cmp.Or(after, before)
	switch secret.Type {
	case names.AssignmentSecret:
		id := assignment.Cluster(secret.Annotations[names.ClusterAnnotation])
		if id.Key().Namespace != secret.Namespace {
			return
		}
		s := c.state(id)
		if written := s.written.Load(); after == nil || written == nil || *written != after.ResourceVersion {
			c.queue.Add(id)
		} else {
			s.shareWithCache(after)
		}
	case names.ObservationSecret, names.PageSecret:
		if owner := metav1.GetControllerOfNoCopy(secret); owner != nil && owner.Kind == libv1.SveltosClusterKind {
			id := assignment.ClusterOf(types.NamespacedName{Namespace: secret.Namespace, Name: owner.Name})
			if secret.Type == names.ObservationSecret || (after != nil && c.inputs.AwaitsPage(id)) {
				c.queue.Add(id)
			}
		}
	case names.ChunkSecret:
		if after == nil {
			c.recompileAll()
		}
	}
}

// shareWithCache lets go of what we wrote once the cache holds the same, or an edit would leave the whole fleet's Assignments in memory twice.
func (s *state) shareWithCache(cached *corev1.Secret) {
	if own := s.secret.Load(); own != nil && own.UID == cached.UID && own.ResourceVersion == cached.ResourceVersion {
		s.secret.CompareAndSwap(own, cached)
	}
}

// outcomes is what rows need of a compilation's Outcomes. It is kept small, since there is one for each owner and cluster.
type outcomes []outcome

type outcome struct {
	owner unique.Handle[assignment.Ref]
	// notable is nil if the owner's bundles are all there is to say.
	notable *compile.Outcome
}

func outcomesOf(compiled map[assignment.Ref]*compile.Outcome) outcomes {
	all := make(outcomes, 0, len(compiled))
	for ref, found := range compiled {
		kept := outcome{owner: unique.Make(ref)}
		if found.State != pennantv1.StateReady || found.Message != "" || len(found.Warnings) > 0 {
			kept.notable = found
		}
		all = append(all, kept)
	}
	return all
}

func (o outcomes) all() iter.Seq2[assignment.Ref, *compile.Outcome] {
	return func(yield func(assignment.Ref, *compile.Outcome) bool) {
		plain := &compile.Outcome{State: pennantv1.StateReady}
		for _, kept := range o {
			if !yield(kept.owner.Value(), cmp.Or(kept.notable, plain)) {
				return
			}
		}
	}
}
