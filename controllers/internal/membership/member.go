// Package membership knows which replicas of a sharded hub are alive. Each renews a
// Lease of its own. No replica compares its clock with another's: a Lease has
// lapsed for whoever has watched it stay the same for its duration.
package membership

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	leasePrefix = "pennant-replica-"
	idLength    = 12
)

// Timing is the duration of a Lease, from which the other times follow.
type Timing time.Duration

// Retry is the time between two renewals.
func (t Timing) Retry() time.Duration { return min(time.Duration(t)/10, 2*time.Second) }

// Request lets a renewal be tried again after a request that hangs.
func (t Timing) Request() time.Duration { return time.Duration(t) / 5 }

// Deadline is how long a holder works without a renewal. The rest of the duration is for its last writes to land.
func (t Timing) Deadline() time.Duration { return time.Duration(t) * 3 / 5 }

// Config is what a Member works with.
type Config struct {
	// Hub must not be guarded by the Member's own Fence.
	Hub       *rest.Config
	Namespace string
	// Key is the sharding key that the replica is dedicated to, if any.
	Key    string
	Timing Timing
}

// Member is this process among the replicas. A restart makes a new one.
type Member struct {
	Config
	Fence
	// ID is short and fit for the name of an object. Identity also names the host.
	ID, Identity string

	leases coordinationv1client.LeaseInterface
	// lease is as it was last renewed.
	lease  *coordinationv1.Lease
	roster roster
}

// New makes no request.
func New(config Config) (*Member, error) {
	client, err := coordinationv1client.NewForConfig(config.Hub)
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("naming this replica in its Lease: %w", err)
	}
	id := strings.ToLower(rand.Text()[:idLength])
	return &Member{Config: config, ID: id, Identity: host + "_" + id, leases: client.Leases(config.Namespace)}, nil
}

// Join creates the Lease, and watches those of the others until ctx ends. Keep has to follow.
func (m *Member) Join(ctx context.Context) (err error) {
	if err := m.watch(ctx); err != nil {
		return err
	}
	now := time.Now()
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: leasePrefix + m.ID},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity: &m.Identity, LeaseDurationSeconds: new(int32(math.Ceil(time.Duration(m.Timing).Seconds()))),
			AcquireTime: new(metav1.NewMicroTime(now)), RenewTime: new(metav1.NewMicroTime(now)),
		},
	}
	if m.Key != "" {
		lease.Annotations = map[string]string{names.ShardKeyAnnotation: m.Key}
	}
	if m.lease, err = m.leases.Create(ctx, lease, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("creating the Lease %s: %w", m.describe(), err)
	}
	m.extend(now.Add(m.Timing.Deadline()))
	return nil
}

func (m *Member) describe() string { return m.Namespace + "/" + leasePrefix + m.ID }

// Keep renews the Lease until ctx ends. After an error the Fence is closed, and the process has to exit.
func (m *Member) Keep(ctx context.Context) error {
	ticker := time.NewTicker(m.Timing.Retry())
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		began := time.Now()
		var lost string
		if m.open() {
			var renewed bool
			if renewed, lost = m.store(ctx, m.Identity); renewed {
				m.extend(began.Add(m.Timing.Deadline()))
			}
		}
		if lost == "" && !m.open() {
			lost = fmt.Sprintf("it was not renewed for %s", m.Timing.Deadline())
		}
		if lost != "" {
			m.close()
			return fmt.Errorf("lost the Lease %s: %s", m.describe(), lost)
		}
	}
}

// store writes the Lease with that holder. lost says why there is no point in trying again.
func (m *Member) store(ctx context.Context, holder string) (stored bool, lost string) {
	ctx, cancel := context.WithTimeout(ctx, m.Timing.Request())
	defer cancel()
	update := func(base *coordinationv1.Lease) (*coordinationv1.Lease, error) {
		lease := base.DeepCopy()
		lease.Spec.HolderIdentity, lease.Spec.RenewTime = &holder, new(metav1.NowMicro())
		return m.leases.Update(ctx, lease, metav1.UpdateOptions{})
	}
	lease, err := update(m.lease)
	if apierrors.IsConflict(err) {
		// An earlier renewal may have landed without an answer.
		if lease, err = m.leases.Get(ctx, m.lease.Name, metav1.GetOptions{}); err == nil {
			if lease.UID != m.lease.UID || informer.Older(lease.ResourceVersion, m.lease.ResourceVersion) {
				return false, "it was replaced or restored"
			}
			lease, err = update(lease)
		}
	}
	switch {
	case apierrors.IsNotFound(err) || (err == nil && lease.UID != m.lease.UID):
		return false, "it was deleted"
	case err == nil:
		m.lease = lease
	}
	return err == nil, ""
}

// Leave spares the others the wait for the Lease to lapse. Call it when all work has ended and Keep has returned.
func (m *Member) Leave(ctx context.Context) error {
	m.close()
	if stored, lost := m.store(ctx, ""); !stored && lost == "" {
		return fmt.Errorf("the Lease %s could not be freed, and is left to lapse", m.describe())
	}
	return nil
}
