package registration

import (
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
)

// longestSilence keeps an absurd threshold from overflowing a Duration.
const longestSilence = 365 * 24 * time.Hour

// heartbeat follows an agent's Lease. The time in the Lease comes from the
// agent's clock, so only a change of it counts, timed by the hub's clock.
type heartbeat struct {
	// mu is held by the cluster's reconcile, or else by absorb.
	mu sync.Mutex
	// steady is true while a further heartbeat would change nothing but the time of the next look.
	steady bool
	// renewal is the time in the Lease.
	renewal time.Time
	// since is when the hub saw it change, or else first looked.
	since time.Time
	// witnessed is true once the hub has seen it change.
	witnessed bool
	// promised is the time within which the agent said that it would renew, if it said so.
	promised time.Duration
}

func (h *heartbeat) observe(lease *coordinationv1.Lease, now time.Time) {
	first := h.since.IsZero()
	if first {
		h.since = now
	}
	h.promised = promiseIn(lease)
	if renewal := lease.Spec.RenewTime; renewal != nil && !renewal.Time.Equal(h.renewal) {
		h.renewal, h.since, h.witnessed = renewal.Time, now, !first
	}
}

func promiseIn(lease *coordinationv1.Lease) time.Duration {
	return min(time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second, hublink.LongestPeriod)
}

// absorb takes a renewal of the Lease, unless it takes a reconcile. A large fleet sends hundreds a second.
func (h *heartbeat) absorb(lease *coordinationv1.Lease, now time.Time) bool {
	if !h.mu.TryLock() {
		return false
	}
	defer h.mu.Unlock()
	// A shorter promise brings the next look forward.
	if h.steady = h.steady && promiseIn(lease) >= h.promised; h.steady {
		h.observe(lease, now)
	}
	return h.steady
}

// last is the time of the last heartbeat, by the hub's clock where possible.
func (h *heartbeat) last() time.Time {
	if h.witnessed {
		return h.since
	}
	return h.renewal
}

// pullContact judges a pull cluster by its agent's report and Lease.
func (r *reconciler) pullContact(
	ctx context.Context, cluster *libv1.SveltosCluster, report *pennantv1.AgentReport, beat *heartbeat, now time.Time,
) (contact, error) {
	beat.mu.Lock()
	defer beat.mu.Unlock()
	beat.steady = false
	version := report.Status.KubernetesVersion
	if version == "" && !cluster.Status.Ready {
		advice, until := r.joinAdvice(ctx, cluster, now)
		return contact{state: doubtful, cause: "its agent has not reported yet; " + advice, validUntil: until}, nil
	}
	read := func(reader client.Reader) error {
		var lease coordinationv1.Lease
		key := types.NamespacedName{Namespace: cluster.Namespace, Name: names.Agent(cluster.Name)}
		if err := reader.Get(ctx, key, &lease); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("reading Lease %s: %w", key, err)
		}
		beat.observe(&lease, now)
		return nil
	}
	if err := read(r.client); err != nil {
		return contact{}, err
	}
	allowed := allowedSilence(cluster.Spec.GetConsecutiveFailureThreshold(), max(r.options.HeartbeatPeriod, beat.promised))
	down := cluster.Status.ConnectionStatus == libv1.ConnectionDown && !downForCheck(&cluster.Status)
	if !down && now.Sub(beat.since) >= allowed {
		// It may be the hub's watch that has stalled, and not the agent.
		if err := read(r.live); err != nil {
			return contact{}, err
		}
	}
	// A hub that has just started gives every agent the full time, but takes a
	// stored Down back only when it sees a heartbeat.
	if now.Sub(beat.since) >= allowed || (down && !beat.witnessed) {
		advice, until := r.joinAdvice(ctx, cluster, now)
		return contact{state: lost, cause: "its agent has stopped sending heartbeats; " + advice, last: beat.last(), validUntil: until}, nil
	}
	beat.steady = true
	last := beat.last()
	if last.IsZero() {
		last = beat.since
	}
	return contact{state: reached, version: version, last: last, validUntil: beat.since.Add(allowed)}, nil
}

// allowedSilence adds half a period, for the jitter of the last heartbeat.
func allowedSilence(threshold int32, period time.Duration) time.Duration {
	beats := min(int64(threshold), int64(longestSilence/period))
	return time.Duration(beats)*period + period/2
}
