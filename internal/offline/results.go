package offline

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

// Clusters lists the registered clusters, the management cluster among them, in order.
func (e *Evaluation) Clusters() []assignment.Cluster { return e.world.ids }

// Cluster returns a registration with the labels that the hub would give it, or nil.
func (e *Evaluation) Cluster(id assignment.Cluster) *libv1.SveltosCluster {
	return e.world.clusters[id]
}

// Catalog returns the profiles, triggers, EventSources and sets, however they came to be there.
func (e *Evaluation) Catalog() *compile.Catalog { return e.world.catalog }

// Owners returns the profiles and triggers as the Catalog has them.
func (e *Evaluation) Owners() []*compile.Owner {
	owners := make([]*compile.Owner, len(e.world.owners))
	for i, owner := range e.world.owners {
		owners[i] = e.world.catalog.Owner(owner.Ref)
	}
	return owners
}

// Objects returns the objects of the management cluster, in order. Those that were deployed there have no File.
func (e *Evaluation) Objects() []*fileset.Object {
	var objects []*fileset.Object
	for _, id := range slices.SortedFunc(maps.Keys(e.world.objects), ID.Compare) {
		objects = append(objects, e.world.objects[id].Object)
	}
	return objects
}

// Object returns one of Objects that is a ConfigMap, a Secret, a Flux source or of Pennant's kinds, or nil.
func (e *Evaluation) Object(ref assignment.Ref) *fileset.Object {
	for _, kind := range []schema.GroupKind{{Kind: ref.Kind}, configKind(ref.Kind), libKind(ref.Kind), fluxKind(ref.Kind)} {
		if found := e.world.objects[ID{kind.Group, kind.Kind, ref.Namespace, ref.Name}]; found != nil {
			return found.Object
		}
	}
	return nil
}

// Result returns what the compiler made of an origin. It is empty for one that was not compiled.
func (e *Evaluation) Result(origin assignment.Cluster) compile.Result {
	if c := e.origins[origin]; c != nil {
		return c.Result
	}
	return compile.Result{}
}

// Bundles returns what a cluster's Assignment would hold.
func (e *Evaluation) Bundles(executor assignment.Cluster) []*assignment.Bundle {
	return e.executed[executor]
}

// Inputs returns the fleet as the compiler read it, for one goroutine. It answers no watch.
func (e *Evaluation) Inputs(ctx context.Context) compile.Inputs { return e.newView(ctx) }
