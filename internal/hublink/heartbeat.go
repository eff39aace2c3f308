package hublink

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/names"
)

// PeriodAnnotation on an agent's Lease is the time between heartbeats that the hub asks for, unless that is the default.
// The agent says in leaseDurationSeconds what it goes by, so that a shorter period takes no cluster down before it has heard.
const PeriodAnnotation = "pennant.dev/heartbeat-period"

// The times between two heartbeats that a hub can ask for.
const (
	ShortestPeriod = 10 * time.Second
	DefaultPeriod  = 30 * time.Second
	LongestPeriod  = time.Hour
)

// leaseBox remembers what the last heartbeat returned.
type leaseBox struct {
	mu sync.Mutex
	// lease is nil after a failure.
	lease  *coordinationv1.Lease
	period time.Duration
}

// Heartbeat renews the agent's Lease, and returns when to do so again. A large fleet sends hundreds a second, so each
// takes the API server's cheapest path: an update of what the last one returned, without managedFields to keep up.
func (l *Link) Heartbeat(ctx context.Context) (next time.Duration, err error) {
	box := &l.lease
	box.mu.Lock()
	defer box.mu.Unlock()
	lease, period, now := box.lease, cmp.Or(box.period, DefaultPeriod), metav1.NowMicro()
	seconds := int32(period / time.Second)
	if box.lease = nil; lease != nil {
		lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds = &now, &seconds
		err = l.hub.Update(ctx, lease)
	}
	if lease == nil || apierrors.IsConflict(err) {
		lease = &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.cluster.Namespace, Name: names.Agent(l.cluster.Name)}}
		// One empty entry ends the tracking of fields for good.
		err = l.hub.Patch(ctx, lease, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
			`{"metadata":{"managedFields":[{}]},"spec":{"renewTime":%q,"leaseDurationSeconds":%d}}`, now.UTC().Format(metav1.RFC3339Micro), seconds)))
	}
	if err != nil {
		return 0, fmt.Errorf("renewing the agent's Lease: %w", err)
	}
	box.lease, box.period = lease, DefaultPeriod
	if asked, err := time.ParseDuration(lease.Annotations[PeriodAnnotation]); err == nil {
		box.period = min(max(asked, ShortestPeriod), LongestPeriod)
	}
	// Jitter keeps a fleet from sending them together.
	return wait.Jitter(period*5/6, 0.2), nil
}
