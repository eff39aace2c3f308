package offline

import (
	"context"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/apischema"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// Snapshot is a hub's objects without the values of its Secrets.
type Snapshot struct {
	Objects []*unstructured.Unstructured
	// Omitted are objects that were rendered from a Secret, and have no form without their values.
	Omitted []ID
}

// Export returns what a hub's profiles and triggers read, and they themselves.
func (e *Engine) Export(ctx context.Context, hub *Hub) (*Snapshot, error) {
	evaluation, err := e.Evaluate(ctx, &Fleet{Hub: hub})
	if err != nil {
		return nil, err
	}
	evaluation.readReferences(ctx)
	if err := hub.failure(); err != nil {
		return nil, err
	}
	objects := map[ID]*fileset.Object{}
	for _, o := range slices.Concat(hub.Objects(), hub.Read()) {
		if id := IDOf(o.Unstructured); id.Kind != configv1.ClusterProfileKind || o.GetLabels()[promotion.NameLabel] == "" {
			objects[id] = o
		}
	}
	snapshot, tainted := &Snapshot{}, evaluation.tainted(objects)
	for _, id := range slices.SortedFunc(maps.Keys(objects), ID.Compare) {
		if tainted[id] && !holdsData(id) {
			snapshot.Omitted = append(snapshot.Omitted, id)
		} else {
			snapshot.Objects = append(snapshot.Objects, exported(objects[id], tainted[id]))
		}
	}
	return snapshot, nil
}

// readReferences reads what is named and that no cluster has needed, such as the sources of a profile that selects none yet.
func (e *Evaluation) readReferences(ctx context.Context) {
	namespaces := map[string]bool{}
	for _, id := range e.world.ids {
		namespaces[id.Key().Namespace] = true
	}
	wanted := map[ID]string{}
	for _, owner := range e.world.owners {
		for _, r := range References(owner) {
			kind, known := kindOf(r)
			if !known || strings.Contains(r.Kind+r.Namespace+r.Name, "{{") {
				continue
			}
			places := slices.Collect(maps.Keys(namespaces))
			if own := owner.Ref.Namespace; own != "" {
				places = []string{own}
			} else if r.Namespace != "" {
				places = []string{r.Namespace}
			}
			for _, namespace := range places {
				wanted[ID{kind.Group, kind.Kind, namespace, r.Name}] = kind.Version
			}
		}
	}
	ids := slices.Collect(maps.Keys(wanted))
	// The Hub keeps the answers and the first error.
	e.parallel(len(ids), func(i int) { _, _ = e.fleet.Hub.get(ctx, wanted[ids[i]], ids[i]) })
}

func kindOf(r Reference) (kind schema.GroupVersionKind, known bool) {
	switch r.Kind {
	case libv1.ConfigMapKind, libv1.SecretKind:
		return corev1.SchemeGroupVersion.WithKind(r.Kind), true
	case libv1.GitRepositoryKind, libv1.OCIRepositoryKind, libv1.BucketKind:
		return sourcev1.GroupVersion.WithKind(r.Kind), true
	}
	kind = schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
	return kind, r.APIVersion != "" && r.Kind != "" && !concernsAll(ID{Group: kind.Group, Kind: kind.Kind})
}

// tainted returns the Secrets, and the objects that an owner deployed which may have seen one, at first or second hand.
func (e *Evaluation) tainted(objects map[ID]*fileset.Object) map[ID]bool {
	tainted := map[ID]bool{}
	for id, o := range objects {
		if isSecret(id) || o.GetAnnotations()[referenceKindAnnotation] == libv1.SecretKind {
			tainted[id] = true
		}
	}
	for grown := true; grown; {
		grown = false
		exposed := map[assignment.Ref]bool{}
		for _, owner := range e.world.owners {
			exposed[owner.Ref] = e.isExposed(owner, tainted)
		}
		for id, o := range objects {
			// Of an owner that has gone, nobody can tell what it saw.
			sees, known := exposed[deployerOf(o.Unstructured)]
			if !tainted[id] && wasDeployed(o.Unstructured) && (sees || (!known && holdsData(id))) && id.Kind != libv1.SveltosClusterKind {
				tainted[id], grown = true, true
			}
		}
	}
	return tainted
}

// liveEntry takes a ConfigMap for a Secret if its owner could see one. Nothing else may be left to show where its values came from.
func (e *Evaluation) liveEntry(o *fileset.Object) *entry {
	found := newEntry(o, e.variation)
	if holdsData(found.id) && wasDeployed(o.Unstructured) && !found.secret {
		var owner *compile.Owner
		if e.world != nil {
			owner = e.world.catalog.Owner(deployerOf(o.Unstructured))
		}
		found.secret = owner == nil || e.isExposed(owner, nil)
	}
	return found
}

func deployerOf(o *unstructured.Unstructured) assignment.Ref {
	annotations := o.GetAnnotations()
	ref := assignment.Ref{Kind: annotations[ownerKindAnnotation], Name: annotations[ownerNameAnnotation]}
	if namespace, name, found := strings.Cut(ref.Name, "/"); found {
		ref.Namespace, ref.Name = namespace, name
	}
	return ref
}

func (e *Evaluation) isExposed(owner *compile.Owner, tainted map[ID]bool) bool {
	return slices.ContainsFunc(References(owner), func(r Reference) bool {
		if r.Kind == libv1.EventSourceKind {
			source := e.world.catalog.EventSource(r.Name)
			return source == nil || (source.Spec.CollectResources &&
				slices.ContainsFunc(source.Spec.ResourceSelectors, func(s libv1.ResourceSelector) bool { return s.Kind == libv1.SecretKind }))
		}
		for id := range tainted {
			if r.Kind == id.Kind && r.MayBe(id.Ref()) {
				return true
			}
		}
		return r.Kind == libv1.SecretKind
	})
}

func exported(live *fileset.Object, withhold bool) *unstructured.Unstructured {
	o, id := live.DeepCopy(), IDOf(live.Unstructured)
	annotations := map[string]string{snapshotAnnotation: snapshotVersion}
	for key, text := range o.GetAnnotations() {
		if key != corev1.LastAppliedConfigAnnotation && (!withhold || !mayQuote(text, live.Unstructured)) {
			annotations[key] = text
		}
	}
	o.SetAnnotations(annotations)
	for _, field := range []string{"data", "binaryData"} {
		if values, _ := o.Object[field].(compile.Object); withhold {
			for key := range values {
				values[key] = apischema.Withheld
			}
		}
	}
	// Of Pennant's own statuses, only these are an input.
	if concernsAll(id) && id.Kind != libv1.SveltosClusterKind && id.Kind != libv1.ClusterSetKind && id.Kind != libv1.SetKind && strings.HasSuffix(id.Group, "projectsveltos.io") {
		delete(o.Object, "status")
	}
	return o
}

// mayQuote reports whether an annotation is a copy of a manifest, as tools keep them, or holds one of the object's values.
func mayQuote(annotation string, o *unstructured.Unstructured) bool {
	// A shorter value would be found by accident, in the annotations that say how to render the object.
	const shortest = 6
	quotes := strings.HasPrefix(annotation, "{") || strings.HasPrefix(annotation, "H4sI")
	withValues(o, func(value []byte) []byte {
		if len(value) >= shortest && (strings.Contains(annotation, string(value)) || strings.Contains(annotation, base64.StdEncoding.EncodeToString(value))) {
			quotes = true
		}
		return nil
	})
	return quotes
}
