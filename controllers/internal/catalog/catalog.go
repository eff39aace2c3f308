// Package catalog follows the profiles, triggers, EventSources and sets, and checks each once for all clusters.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// Epoch counts the changes that can affect what is deployed.
type Epoch uint64

// Listener hears of changes, one at a time. It must not call the Catalog.
type Listener struct {
	// Advanced is called with each new Epoch.
	Advanced func(Epoch)
	// Touched is called for any change of an owner or EventSource, that of its status
	// included, and for an owner when a set or profile that it names has changed.
	Touched func(assignment.Ref)
}

// Catalog is safe for concurrent use.
type Catalog struct {
	compiler *compile.Compiler
	listener Listener

	mu      sync.Mutex
	epoch   Epoch
	entries map[assignment.Ref]*entry
	sets    map[assignment.Ref]*compile.Set
	// snapshot is nil when it has to be made again.
	snapshot *compile.Catalog
}

type entry struct {
	// object is the latest version. The owner or source was made of one that differs in nothing that counts.
	object client.Object
	owner  *compile.Owner
	source *compile.EventSource
	since  Epoch
	// references are the sets and profiles that the owner names.
	references []assignment.Ref
}

// New returns a Catalog that fills once Watch has been called and the cache runs.
func New(compiler *compile.Compiler) *Catalog {
	return &Catalog{compiler: compiler, entries: map[assignment.Ref]*entry{}, sets: map[assignment.Ref]*compile.Set{}}
}

// Watch attaches the Catalog to the cache.
func (c *Catalog) Watch(ctx context.Context, handlers *informer.Set, listener Listener) error {
	c.listener = listener
	return errors.Join(
		informer.On(ctx, handlers, handler[configv1.ClusterProfile](c, configv1.ClusterProfileKind)),
		informer.On(ctx, handlers, handler[configv1.Profile](c, configv1.ProfileKind)),
		informer.On(ctx, handlers, handler[libv1.EventTrigger](c, libv1.EventTriggerKind)),
		informer.On(ctx, handlers, handler[libv1.RoleRequest](c, libv1.RoleRequestKind)),
		informer.On(ctx, handlers, handler[libv1.EventSource](c, libv1.EventSourceKind)),
		informer.On(ctx, handlers, setHandler[libv1.ClusterSet](c)),
		informer.On(ctx, handlers, setHandler[libv1.Set](c)),
	)
}

func handler[T any, P interface {
	*T
	client.Object
}](c *Catalog, kind string) func(before, after P) {
	return func(before, after P) {
		known := cmp.Or(after, before)
		ref := assignment.Ref{Kind: kind, Namespace: known.GetNamespace(), Name: known.GetName()}
		c.mu.Lock()
		defer c.mu.Unlock()
		if after == nil {
			delete(c.entries, ref)
			c.advance()
		} else {
			c.put(ref, after)
		}
		c.listener.Touched(ref)
		if before == nil || after == nil {
			// Its dependents warn of its absence.
			for dependent := range c.referrers(ref) {
				c.listener.Touched(dependent)
			}
		}
	}
}

// referrers yields the owners that name a set or profile.
func (c *Catalog) referrers(ref assignment.Ref) iter.Seq2[assignment.Ref, *entry] {
	return func(yield func(assignment.Ref, *entry) bool) {
		for referrer, e := range c.entries {
			if slices.Contains(e.references, ref) && !yield(referrer, e) {
				return
			}
		}
	}
}

func (c *Catalog) put(ref assignment.Ref, object client.Object) {
	previous := c.entries[ref]
	if previous != nil && equivalent(previous.object, object) {
		previous.object = object
		return
	}
	e := &entry{object: object, since: c.epoch + 1}
	c.entries[ref], c.snapshot = e, nil
	if source, ok := object.(*libv1.EventSource); ok {
		e.source = c.compiler.NewEventSource(source)
	} else {
		e.owner = compile.NewOwner(object)
		e.references = e.owner.References()
		// Nothing is deployed for an owner that could vanish without a withdrawal.
		if e.owner.Held = !Finalized(object); e.owner.Held && previous == nil && !e.owner.Deleting() {
			return // its finalizer is a moment away
		}
	}
	c.advance()
}

func (c *Catalog) advance() {
	c.epoch++
	c.snapshot = nil
	c.listener.Advanced(c.epoch)
}

func equivalent(a, b client.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetGeneration() == b.GetGeneration() && Finalized(a) == Finalized(b) &&
		(a.GetDeletionTimestamp() == nil) == (b.GetDeletionTimestamp() == nil) &&
		maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

// Snapshot returns the present content, which includes all changes up to the Epoch.
func (c *Catalog) Snapshot() (*compile.Catalog, Epoch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current(), c.epoch
}

func (c *Catalog) current() *compile.Catalog {
	if c.snapshot == nil {
		var owners []*compile.Owner
		var sources []*compile.EventSource
		for _, e := range c.entries {
			if e.owner != nil {
				owners = append(owners, e.owner)
			} else {
				sources = append(sources, e.source)
			}
		}
		c.snapshot = compile.NewCatalog(owners, sources, slices.Collect(maps.Values(c.sets))...)
	}
	return c.snapshot
}

// Entry is one object as the compiler sees it. Nothing in it may be changed.
type Entry struct {
	Object client.Object
	// Owner is nil for an EventSource, and Source for anything else.
	Owner  *compile.Owner
	Source *compile.EventSource
	// Since is the first Epoch that includes the object, and the sets that it names, as they are.
	Since Epoch
}

// Get returns an object, if it exists.
func (c *Catalog) Get(ref assignment.Ref) (Entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[ref]
	if e == nil {
		return Entry{}, false
	}
	return Entry{Object: e.object, Owner: c.current().Owner(ref), Source: e.source, Since: e.since}, true
}
