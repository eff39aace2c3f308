package controllers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/pennant-fleet/pennant/controllers/internal/membership"
)

const leaseName = "pennant-hub"

// DefaultLeaseDuration is the default of ElectionOptions.LeaseDuration.
const DefaultLeaseDuration = 20 * time.Second

// ElectionOptions configures leader election.
type ElectionOptions struct {
	// Enabled makes the hub stand by until it holds the Lease in its namespace.
	Enabled bool
	// LeaseDuration is how long a replica may be silent before others take its work.
	LeaseDuration time.Duration
}

func (o ElectionOptions) timing() membership.Timing {
	return membership.Timing(cmp.Or(o.LeaseDuration, DefaultLeaseDuration))
}

// candidate is one hub's part in the election. The manager's own election is not used,
// because it would fill caches and call their handlers while standing by.
type candidate struct {
	*resourcelock.LeaseLock
	elector *leaderelection.LeaderElector
	timing  membership.Timing
	// won yields the context of the term, which ends when the Lease cannot be renewed.
	won chan context.Context
	// deposed yields who was found holding the Lease during the term.
	deposed chan string
}

func newCandidate(config *rest.Config, namespace string, timing membership.Timing, id string) (*candidate, error) {
	config = rest.CopyConfig(config)
	config.Timeout = timing.Request()
	leases, err := coordinationv1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("naming this hub in the Lease: %w", err)
	}
	c := &candidate{
		LeaseLock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: leaseName}, Client: leases,
			LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + id},
		},
		timing: timing, won: make(chan context.Context, 1), deposed: make(chan string, 1),
	}
	c.elector, err = leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Name: leaseName, Lock: c, LeaseDuration: time.Duration(timing), RenewDeadline: timing.Deadline(), RetryPeriod: timing.Retry(),
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(term context.Context) { c.won <- term },
			OnStoppedLeading: func() {},
		},
	})
	return c, err
}

// Get is how the elector reads the Lease. On finding another holder, it would only keep trying until its deadline.
func (c *candidate) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := c.LeaseLock.Get(ctx)
	if err == nil && c.elector.IsLeader() && record.HolderIdentity != c.Identity() {
		select {
		case c.deposed <- record.HolderIdentity:
		default:
		}
	}
	return record, raw, err
}

// run calls lead once the Lease is won. When ctx ends, it keeps the Lease until lead has returned,
// and then frees it. When the Lease is lost it returns at once, so that the process can exit.
func (c *candidate) run(ctx context.Context, lead func(context.Context) error) error {
	campaign, withdraw := context.WithCancel(context.WithoutCancel(ctx))
	defer withdraw()
	withdrawn := make(chan struct{})
	go func() {
		defer close(withdrawn)
		c.elector.Run(campaign)
	}()

	select {
	case <-ctx.Done():
	case term := <-c.won:
		// After a failure something may still be writing, so the Lease is left to lapse.
		if err := c.serveTerm(ctx, term, lead); err != nil {
			return err
		}
	}
	withdraw()
	<-withdrawn
	return c.release(context.WithoutCancel(ctx))
}

func (c *candidate) serveTerm(ctx, term context.Context, lead func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- lead(ctx) }()
	select {
	case err := <-ended:
		return err
	case <-term.Done():
		return fmt.Errorf("lost the Lease %s: it could not be renewed for %s", c.Describe(), c.timing.Deadline())
	case holder := <-c.deposed:
		return fmt.Errorf("lost the Lease %s to %q", c.Describe(), holder)
	}
}

// release lets a standby take over without waiting for the Lease to lapse.
func (c *candidate) release(ctx context.Context) error {
	if !c.elector.IsLeader() {
		return nil
	}
	record, _, err := c.Get(ctx)
	if err == nil && record.HolderIdentity == c.Identity() {
		record.HolderIdentity = ""
		err = c.Update(ctx, *record)
	}
	if err != nil {
		return fmt.Errorf("freeing the Lease %s: %w", c.Describe(), err)
	}
	return nil
}
