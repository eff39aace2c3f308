// Package drift undoes edits to, and deletions of, the objects that an agent applied.
//
// It watches metadata only. Whoever changes or removes a field takes it out of
// its manager's entry in managedFields, so as long as our entry stays the same
// there is no drift, and no request is made. When the entry changes, a dry run
// tells whether applying would change anything.
package drift

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Target is one object to keep as it was applied.
type Target struct {
	// Object is what was applied, with its namespace resolved.
	Object       *unstructured.Unstructured
	FieldManager string
	// Ignore lists JSON pointers that keep their live value, and are set only when the object is recreated.
	Ignore []string
}

// Guard protects the objects of one cluster. While nothing changes it runs nothing but watches.
type Guard struct {
	// Corrected, if set before the first Protect, is called after each correction. It must not block.
	Corrected func()

	ctx     context.Context
	client  *kube.Client
	watcher *kube.Watcher
	report  func(owner string, err error)
	// contestPause is the time between corrections of an object that keeps drifting.
	contestPause time.Duration

	mu       sync.Mutex
	finished *sync.Cond // signalled when an object leaves running
	objects  map[identity]*guarded
	owners   map[string]map[*guarded]struct{}
	watches  map[kube.Query]*watch
	queue    []*guarded
	running  map[*guarded]struct{}
	workers  int
	reports  reports
}

type identity struct{ group, kind, namespace, name string }

func (id identity) String() string {
	if id.namespace == "" {
		return id.kind + " " + id.name
	}
	return id.kind + " " + id.namespace + "/" + id.name
}

// guarded is one protected object.
type guarded struct {
	id       identity
	owner    string
	manager  string
	ignore   []string
	manifest []byte // JSON: a fraction of the size of the maps
	query    kube.Query

	// Under Guard.mu.
	watch           *watch
	queued, removed bool
	retry           *time.Timer

	// Only for the worker that runs the object.
	progress
}

// New returns a Guard that runs until ctx ends. report is told when objects of
// an owner cannot be kept in shape, and is given nil once that no longer holds.
// Its calls come one at a time, on a goroutine that no method waits for.
func New(ctx context.Context, client *kube.Client, watcher *kube.Watcher, report func(owner string, err error)) *Guard {
	g := &Guard{
		ctx: ctx, client: client, watcher: watcher, report: report,
		contestPause: defaultContestPause,
		objects:      map[identity]*guarded{},
		owners:       map[string]map[*guarded]struct{}{},
		watches:      map[kube.Query]*watch{},
		running:      map[*guarded]struct{}{},
		reports:      newReports(),
	}
	g.finished = sync.NewCond(&g.mu)
	return g
}

// Protect makes targets the objects of owner, taking over any that another
// owner had. It returns once no earlier version of them is being corrected.
func (g *Guard) Protect(owner string, targets []Target) {
	wanted := make(map[identity]*guarded, len(targets))
	skipped := map[identity]bool{}
	for _, target := range targets {
		o := newGuarded(owner, target)
		wanted[o.id], skipped[o.id] = o, ignoresDrift(target.Object)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	for id, o := range wanted {
		current := g.objects[id]
		if current != nil && current.same(o) {
			continue
		}
		if current != nil {
			g.remove(current)
		}
		if !skipped[id] {
			g.add(o)
		}
	}
	for o := range g.owners[owner] {
		if wanted[o.id] == nil {
			g.remove(o)
		}
	}
	g.closeIdleWatches()
	g.awaitRemoved(func(o *guarded) bool { return o.owner == owner || wanted[o.id] != nil })
}

// Release stops protecting the objects of owner. It returns only when no
// correction of them is running or can start.
func (g *Guard) Release(owner string) { g.Protect(owner, nil) }

func newGuarded(owner string, target Target) *guarded {
	object := target.Object
	gvk := object.GroupVersionKind()
	o := &guarded{
		id:    identity{group: gvk.Group, kind: gvk.Kind, namespace: object.GetNamespace(), name: object.GetName()},
		owner: owner, manager: target.FieldManager, ignore: slices.Clone(target.Ignore), query: queryFor(object),
	}
	var err error
	if o.manifest, err = object.MarshalJSON(); err != nil {
		o.invalid = fmt.Errorf("encode the manifest: %w", err)
	}
	return o
}

func (o *guarded) same(other *guarded) bool {
	return o.owner == other.owner && o.manager == other.manager &&
		slices.Equal(o.ignore, other.ignore) && bytes.Equal(o.manifest, other.manifest)
}

func ignoresDrift(object *unstructured.Unstructured) bool {
	_, ignored := object.GetAnnotations()[names.IgnoreDriftAnnotation]
	return ignored
}

func (g *Guard) add(o *guarded) {
	if g.owners[o.owner] == nil {
		g.owners[o.owner] = map[*guarded]struct{}{}
	}
	g.owners[o.owner][o] = struct{}{}
	g.objects[o.id] = o
	g.attach(o)
	g.enqueue(o)
}

func (g *Guard) remove(o *guarded) {
	o.removed = true
	if o.retry != nil {
		o.retry.Stop()
	}
	delete(o.watch.objects, o.id.name)
	delete(g.objects, o.id)
	delete(g.owners[o.owner], o)
	if len(g.owners[o.owner]) == 0 {
		delete(g.owners, o.owner)
	}
	g.setFailure(o, nil)
}

// awaitRemoved waits rather than cancels, because a cancelled write may still reach the server.
func (g *Guard) awaitRemoved(concerns func(*guarded) bool) {
	for {
		busy := false
		for o := range g.running {
			busy = busy || (o.removed && concerns(o))
		}
		if !busy {
			return
		}
		g.finished.Wait()
	}
}
