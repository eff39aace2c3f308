// Package deploy makes a cluster run the bundles of its Assignment.
//
// Each feature of a live bundle has a track, which brings it to its revision,
// and each bundle has a withdrawal, which carries out its tombstone. Tracks and
// withdrawals run side by side and only while they have work. What one has to
// wait for, it names as a topic, and is woken when that is signalled.
package deploy

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/check"
	"github.com/pennant-fleet/pennant/agent/internal/helm"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/script"
)

// Config is what a Deployer works with.
type Config struct {
	Cluster   assignment.Cluster
	Client    *kube.Client
	Watcher   *kube.Watcher
	Scripts   *script.Sandbox
	Inventory *inventory.Inventory
	// Network, if set, limits the URLs of the checks that are Guarded.
	Network *netguard.Guard
	// Read returns content that the Assignment holds or refers to.
	Read func(context.Context, assignment.Content) ([]byte, error)
	// Changed is called when Results or Busy may answer differently, other than through Assign. It must not block.
	Changed func()
}

// Deployer serves one cluster.
type Deployer struct {
	Config
	// ctx is for writes, which a newer revision never cancels: a cancelled write may still arrive.
	ctx context.Context
	// applier and helm act as the agent, and never with a tenant's content.
	applier     *apply.Applier
	helm        *helm.Engine
	actors      actors
	checks      *check.Runner
	locks       locks
	workers     sync.WaitGroup
	corrections atomic.Int64

	// mu guards all that follows, and the fields of bundles, tracks and workers that say so.
	mu         sync.Mutex
	bundles    map[string]*bundle
	dependents map[string]map[*bundle]bool
	wants      wants
	// unread holds the tracks whose wants are not known yet.
	unread  map[*track]bool
	waiters map[topic]map[*worker]bool
	running map[*worker]time.Time
	// starting is set during Assign.
	starting *cohort
	// releases holds the track that has brought each HelmRelease to readiness.
	releases map[readyRelease]*track
	guarded  map[string]protection
	// grants holds the bundles of RoleRequests.
	grants map[*bundle]bool
	// reserved is the Assignment's.
	reserved []assignment.Reservation
}

// bundle is the agent's side of one assignment.Bundle.
type bundle struct {
	key string
	// turn is shared by the tracks, and exclusive to the withdrawal.
	turn       sync.RWMutex
	withdrawal *withdrawal

	// Under Deployer.mu. spec is nil once the hub has no instruction for the bundle.
	spec   *assignment.Bundle
	tracks map[libv1.FeatureID]*track
	report *pennantv1.BundleReport
}

// New returns a Deployer that works until ctx ends.
func New(ctx context.Context, config Config) *Deployer {
	d := &Deployer{
		Config: config, ctx: ctx,
		actors:  actors{byUser: map[string]*actor{}},
		checks:  check.New(config.Client, config.Watcher, config.Scripts),
		bundles: map[string]*bundle{}, dependents: map[string]map[*bundle]bool{},
		wants: wants{}, unread: map[*track]bool{},
		waiters: map[topic]map[*worker]bool{}, running: map[*worker]time.Time{},
		releases: map[readyRelease]*track{}, guarded: map[string]protection{}, grants: map[*bundle]bool{},
	}
	d.applier, d.helm = d.as("").applier, d.as("").helm
	return d
}

// Wait returns when ctx has ended and nothing writes to the cluster any more.
func (d *Deployer) Wait() {
	<-d.ctx.Done()
	// Workers start under the lock, and not once ctx has ended.
	d.mu.Lock()
	bundles := d.bundles
	d.bundles = map[string]*bundle{}
	d.mu.Unlock()
	d.workers.Wait()
	for _, b := range bundles {
		for _, t := range b.tracks {
			t.endAttempt()
		}
		b.withdrawal.endRemoval()
	}
}

// Assign makes next the Assignment in force. A bundle that it lacks stays in the cluster as it is.
func (d *Deployer) Assign(next *assignment.Assignment) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.starting = &cohort{complete: make(chan struct{})}
	for key, spec := range next.Entries().All() {
		if spec.Orphaned {
			continue
		}
		b := d.bundles[key]
		if b == nil {
			b = &bundle{key: key, tracks: map[libv1.FeatureID]*track{}}
			b.withdrawal = newWithdrawal(d, b)
			d.bundles[key] = b
		}
		d.instruct(b, spec)
	}
	for key, b := range d.bundles {
		if spec := next.Entries().Get(key); spec == nil || spec.Orphaned {
			d.instruct(b, nil)
		}
	}
	if len(d.unread) == 0 {
		d.signal(allRead{})
	}
	d.starting = nil
	if reserved := next.Header().Reserved; !reflect.DeepEqual(reserved, d.reserved) {
		d.reserved = reserved
		d.signal(reservations{})
	}
}

func (d *Deployer) instruct(b *bundle, spec *assignment.Bundle) {
	previous := b.spec
	if previous == spec {
		return
	}
	d.link(b, false)
	b.spec, b.report = spec, nil
	d.link(b, true)

	if b.live() {
		for _, name := range d.featuresOf(spec) {
			if b.tracks[name] == nil {
				b.tracks[name] = newTrack(d, b, name)
			}
		}
	}
	for _, t := range b.tracks {
		t.aim()
	}
	b.withdrawal.aim(previous)
	for _, owner := range d.Inventory.Owners(b.key) {
		d.signal(holdings(owner))
	}
	d.announce(b)
}

// featuresOf lists the features that a bundle has or had. One without any still has prerequisites to wait for.
func (d *Deployer) featuresOf(spec *assignment.Bundle) []libv1.FeatureID {
	var features []libv1.FeatureID
	for _, f := range spec.Features {
		features = append(features, f.Name)
	}
	for _, owner := range d.Inventory.Owners(spec.Key) {
		features = append(features, owner.Feature)
	}
	if len(features) == 0 {
		return []libv1.FeatureID{libv1.FeatureResources}
	}
	slices.Sort(features)
	return slices.Compact(features)
}

func (b *bundle) live() bool { return b != nil && b.spec != nil && b.spec.Tombstone == nil }

// deleting reports whether the bundle's objects are about to be deleted.
func (b *bundle) deleting() bool {
	return b != nil && b.spec != nil && b.spec.Paused == "" && b.spec.Tombstone != nil && b.spec.Tombstone.Mode == assignment.Delete
}

// Busy reports whether work is going on, and when the latest of it began.
func (d *Deployer) Busy() (began time.Time, busy bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, since := range d.running {
		if since.After(began) {
			began = since
		}
	}
	return began, len(d.running) > 0
}
