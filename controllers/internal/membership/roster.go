package membership

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/ptr"

	"github.com/pennant-fleet/pennant/internal/names"
)

// State is how a replica stands.
type State int

const (
	// Alive replicas renew their Leases.
	Alive State = iota
	// Late ones have missed some renewals, or their Lease is gone, and may still be writing.
	Late
	// Lapsed ones have stopped writing if they still run, but a last write may be on its way.
	Lapsed
	// Left ones have ended their work and said so.
	Left
)

// roster is what the watch of the namespace's Leases has shown.
type roster struct {
	mu   sync.Mutex
	seen map[string]sighting
}

type sighting struct {
	// lease is nil for one that does not exist.
	lease    *coordinationv1.Lease
	at       time.Time
	duration time.Duration
}

func (m *Member) watch(ctx context.Context) error {
	m.roster.seen = map[string]sighting{}
	_, controller := toolscache.NewInformerWithOptions(toolscache.InformerOptions{
		ObjectType: &coordinationv1.Lease{},
		ListerWatcher: &toolscache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return m.leases.List(ctx, o) },
			WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
				return m.leases.Watch(ctx, o)
			},
		},
		Handler: toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { m.see(object, true) },
			UpdateFunc: func(_, object any) { m.see(object, true) },
			DeleteFunc: func(object any) { m.see(object, false) },
		},
	})
	go controller.RunWithContext(ctx)
	if !toolscache.WaitForCacheSync(ctx.Done(), controller.HasSynced) {
		return ctx.Err()
	}
	return nil
}

func (m *Member) see(object any, exists bool) {
	if lost, ok := object.(toolscache.DeletedFinalStateUnknown); ok {
		object = lost.Obj
	}
	lease, ok := object.(*coordinationv1.Lease)
	if !ok {
		return
	}
	r := &m.roster
	r.mu.Lock()
	defer r.mu.Unlock()
	id, replica := strings.CutPrefix(lease.Name, leasePrefix)
	switch before := r.seen[id]; {
	case !replica || (exists && before.lease != nil && before.lease.ResourceVersion == lease.ResourceVersion):
	case !exists && (before.lease == nil || before.state() == Left):
		// It was evicted, or has nothing to finish.
	default:
		now := sighting{at: time.Now(), duration: time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second}
		if exists {
			now.lease = lease
		}
		r.seen[id] = now
	}
}

func (s sighting) state() State {
	switch silence := time.Since(s.at); {
	case s.lease != nil && ptr.Deref(s.lease.Spec.HolderIdentity, "") == "":
		return Left
	case silence > s.duration:
		return Lapsed
	case s.lease == nil || silence > s.duration/3:
		return Late
	}
	return Alive
}

// Known lists, in order, the replicas that have a Lease or were asked about.
func (m *Member) Known() []string {
	m.roster.mu.Lock()
	defer m.roster.mu.Unlock()
	return slices.Sorted(maps.Keys(m.roster.seen))
}

// State returns how a replica stands, and its sharding key. One without a Lease is Late for a duration from now.
func (m *Member) State(id string) (state State, key string) {
	m.roster.mu.Lock()
	defer m.roster.mu.Unlock()
	s, known := m.roster.seen[id]
	if !known {
		s = sighting{at: time.Now(), duration: time.Duration(m.Timing)}
		m.roster.seen[id] = s
	}
	if s.lease != nil {
		key = s.lease.Annotations[names.ShardKeyAnnotation]
	}
	return s.state(), key
}

// Evict deletes the Lease of a replica that has Lapsed or Left. It fails if the watch has missed a renewal.
func (m *Member) Evict(ctx context.Context, id string) (err error) {
	m.roster.mu.Lock()
	s := m.roster.seen[id]
	m.roster.mu.Unlock()
	if s.state() < Lapsed {
		return fmt.Errorf("replica %s has just renewed its Lease", id)
	}
	if s.lease != nil {
		err = m.leases.Delete(ctx, s.lease.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &s.lease.ResourceVersion}})
	} else if _, err = m.leases.Get(ctx, leasePrefix+id, metav1.GetOptions{}); err == nil {
		return fmt.Errorf("the watch has yet to show the Lease of replica %s", id)
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting the Lease of replica %s: %w", id, err)
	}
	m.roster.mu.Lock()
	defer m.roster.mu.Unlock()
	m.roster.seen[id] = sighting{}
	return nil
}

// Forget drops a replica of which nothing is left.
func (m *Member) Forget(id string) {
	m.roster.mu.Lock()
	defer m.roster.mu.Unlock()
	delete(m.roster.seen, id)
}

// AwaitNone returns when every replica has left or lapsed, and its Lease is deleted.
func AwaitNone(ctx context.Context, config Config) error {
	m, err := New(config)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := m.watch(ctx); err != nil {
		return err
	}
	return wait.PollUntilContextCancel(ctx, m.Timing.Retry()/4, true, func(ctx context.Context) (bool, error) {
		for _, id := range m.Known() {
			// Whatever keeps it from being evicted is a reason to wait.
			if m.Evict(ctx, id) == nil {
				m.Forget(id)
			}
		}
		return len(m.Known()) == 0, nil
	})
}
