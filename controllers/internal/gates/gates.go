// Package gates keeps a rollout.Gate for each profile and trigger. Delivery
// passes each compilation through it, and rollup steps it and stores its status.
package gates

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const maxObjects = 10

// Deliverer is what acts on the gates' decisions.
type Deliverer interface {
	Recompile(origin assignment.Cluster)
	// Compiled returns a time before which every change of an input has been compiled.
	Compiled() time.Time
	Items(content assignment.Content) ([]assignment.Item, error)
}

// Gates is safe for concurrent use, once its fields are set.
type Gates struct {
	Catalog   *catalog.Catalog
	Guard     rollout.Guard
	Deliverer Deliverer
	// Touch asks for a Step.
	Touch func(assignment.Ref)
	// Remote, if set, stands for gates that another process keeps. Only Admit and Report may then be called.
	Remote Remote

	mu      sync.Mutex
	byOwner map[assignment.Ref]*gate
}

type gate struct {
	sync.Mutex
	*rollout.Gate
	uid types.UID
	// objects are those that the withdrawal describedID would delete.
	describedID string
	objects     []string
}

// Gated is false for a RoleRequest, since taking a right away must never wait.
func Gated(owner assignment.Ref) bool { return owner.Kind != libv1.RoleRequestKind }

func (g *Gates) of(owner *compile.Owner) *gate {
	g.mu.Lock()
	defer g.mu.Unlock()
	if known := g.byOwner[owner.Ref]; known != nil && known.uid == owner.GetUID() {
		return known
	}
	status := &libv1.RolloutStatus{}
	entry, exists := g.Catalog.Get(owner.Ref)
	current := exists && entry.Object.GetUID() == owner.GetUID()
	if stored := rollout.StatusOf(entry.Object); current && stored != nil {
		status = stored
	}
	fresh := &gate{Gate: rollout.NewGate(status, g.Guard), uid: owner.GetUID()}
	// The gate of an owner that has since been replaced is never stepped, and so grants nothing.
	if current {
		if g.byOwner == nil {
			g.byOwner = map[assignment.Ref]*gate{}
		}
		g.byOwner[owner.Ref] = fresh
	}
	return fresh
}

// use calls do with an owner's gate locked, and asks for a Step if that changed anything.
func (g *Gates) use(owner *compile.Owner, do func(*rollout.Gate)) {
	gate := g.of(owner)
	gate.Lock()
	do(gate.Gate)
	changed := gate.Changed()
	gate.Unlock()
	if changed {
		g.Touch(owner.Ref)
	}
}

// Forget drops the gate of an owner that is gone.
func (g *Gates) Forget(ref assignment.Ref) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, back := g.Catalog.Get(ref); !back {
		delete(g.byOwner, ref)
	}
}

// Step decides for an owner that every cluster has been compiled with. It returns the status to store,
// and when to be called again at the latest.
func (g *Gates) Step(owner *compile.Owner) (status libv1.Rollout, again time.Time) {
	if !Gated(owner.Ref) {
		return status, again
	}
	at := rollout.Moment{Compiled: g.Deliverer.Compiled(), Now: time.Now(), Salt: string(owner.GetUID())}
	gate := g.of(owner)
	gate.Lock()
	defer gate.Unlock()
	again = gate.Step(owner.Rollout, at)
	status = gate.Status(owner.Rollout)
	if held := status.HeldWithdrawal; held != nil {
		if going := gate.Going(); held.ID != gate.describedID && len(going) > 0 {
			gate.describedID, gate.objects = held.ID, rollout.Describe(g.Deliverer.Items, going)
		}
		if held.ID == gate.describedID {
			held.Objects = gate.objects[:min(len(gate.objects), maxObjects)]
		}
	}
	return status, again
}

// Stored lets the decisions of the last Step take effect.
func (g *Gates) Stored(owner *compile.Owner) {
	gate := g.of(owner)
	gate.Lock()
	wake := gate.Stored(owner.Rollout)
	gate.Unlock()
	for _, id := range wake {
		g.Deliverer.Recompile(id.Origin)
	}
}
