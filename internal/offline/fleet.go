// Package offline runs the hub's compiler on a fleet that is given as objects,
// and finds what a hub would deliver once it had converged: every cluster is
// ready, every prerequisite is met, and whatever is deployed to the management
// cluster is an input in its turn.
//
// What only a running cluster could tell is reported as unknown, never guessed.
package offline

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/source"
)

// Fleet is all that an evaluation reads. Nothing in it is changed.
type Fleet struct {
	// Objects are those of the management cluster. One from a snapshot yields to any other of its name.
	Objects []*fileset.Object
	// Hub, if set, supplies the objects that are not among Objects.
	Hub *Hub
	// Deleted are objects of a snapshot or of Hub that count as absent.
	Deleted []ID
	// Sources holds the content of Flux sources. A key without a Kind stands for any kind.
	Sources map[assignment.Ref]*source.Files
	// Charts stand in for the charts of their names, in any repository.
	Charts []*source.Chart
	// ClusterObjects is what clusters hold beside their add-ons. Of a cluster without an entry, that is unknown.
	ClusterObjects map[assignment.Cluster][]*fileset.Object
}

// Options are the settings of an Engine.
type Options struct {
	Compile compile.Options
	// Network allows fetching charts and remote URLs. Without it, a chart keeps
	// the version that was asked for and has no archive, and a URL's content is unknown.
	Network bool
}

// Engine evaluates fleets, and shares renders and downloads among them. It is safe for concurrent use.
type Engine struct {
	Scripts  *script.Sandbox
	Compiler *compile.Compiler

	// network is nil unless it is allowed.
	network *network
	stop    context.CancelFunc

	renders  Memo[string, rendered]
	contents Memo[string, []*Content]
	features Memo[featuresKey, []assignment.Feature]
	// scopes holds, for each kind, the namespace of an object that names none.
	scopes Memo[schema.GroupKind, string]
	// charts holds a Chart for each digest that a release may name.
	charts sync.Map
	// volatile holds the owners that had a render which depends on the clock or on chance.
	volatile sync.Map
	// secretive holds the owners that had a render with a Secret in it.
	secretive sync.Map
}

// NewEngine returns an Engine, which must be closed.
func NewEngine(ctx context.Context, options Options) *Engine {
	e := &Engine{Scripts: script.New()}
	options.Compile.Converged = true
	e.Compiler = compile.New(e.Scripts, options.Compile)
	if ctx, e.stop = context.WithCancel(ctx); options.Network {
		e.network = newNetwork(ctx)
	}
	return e
}

// Close stops the Engine's child processes and downloads.
func (e *Engine) Close() {
	e.stop()
	e.Compiler.Close()
	e.Scripts.Close()
}

// ID is what no two objects of a cluster share.
type ID struct {
	Group, Kind, Namespace, Name string
}

// IDOf returns an object's identity.
func IDOf(o *unstructured.Unstructured) ID {
	kind := o.GroupVersionKind()
	return ID{kind.Group, kind.Kind, o.GetNamespace(), o.GetName()}
}

// Ref drops the group.
func (id ID) Ref() assignment.Ref {
	return assignment.Ref{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

func (id ID) String() string { return id.Ref().String() }

// Compare orders identities by kind, namespace and name.
func (id ID) Compare(other ID) int {
	return cmp.Or(strings.Compare(id.Kind, other.Kind), strings.Compare(id.Group, other.Group),
		strings.Compare(id.Namespace, other.Namespace), strings.Compare(id.Name, other.Name))
}

func (id ID) groupKind() schema.GroupKind { return schema.GroupKind{Group: id.Group, Kind: id.Kind} }

// anyName stands for all objects of the kind.
func (id ID) anyName() ID { return ID{Group: id.Group, Kind: id.Kind} }

// Management is the registration of the hub's own cluster.
func Management() assignment.Cluster { return assignment.ClusterOf(names.Management()) }

// Memo computes each value once, however many ask for it at a time.
type Memo[K comparable, V any] struct {
	mu    sync.Mutex
	cells map[K]*cell[V]
}

type cell[V any] struct {
	computed sync.Once
	value    V
}

// Get returns the value of a key, which compute gives the first time.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	m.mu.Lock()
	c := m.cells[key]
	if c == nil {
		if m.cells == nil {
			m.cells = map[K]*cell[V]{}
		}
		c = &cell[V]{}
		m.cells[key] = c
	}
	m.mu.Unlock()
	c.computed.Do(func() { c.value = compute() })
	return c.value
}
