package offline

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

// layer lays the written objects over those that were found on a hub.
func (e *Evaluation) layer() error {
	var live, written []*fileset.Object
	if e.fleet.Hub != nil {
		live = e.fleet.Hub.Objects()
	}
	for _, o := range e.fleet.Objects {
		if !InSnapshot(o) {
			written = append(written, o)
			continue
		}
		annotations := o.GetAnnotations()
		if version := annotations[snapshotAnnotation]; version != snapshotVersion {
			return fmt.Errorf("%s: the snapshot has format %q, and this release reads %q: upgrade pennant", o.Place(), version, snapshotVersion)
		}
		unmarked := replaced(o, o.DeepCopy().Object)
		if delete(annotations, snapshotAnnotation); len(annotations) == 0 {
			annotations = nil
		}
		unmarked.SetAnnotations(annotations)
		live = append(live, unmarked)
	}

	e.given = make(map[ID]*entry, len(live)+len(written))
	for _, o := range live {
		if found := newEntry(o, e.variation); !e.deleted[found.id] {
			found.live = true
			e.given[found.id] = found
		}
	}
	for _, o := range written {
		id := IDOf(o.Unstructured)
		if under := e.given[id]; under != nil && under.live {
			o = replaced(o, merged(hubsPart(under), o.Object))
		}
		e.given[id] = newEntry(o, e.variation)
	}
	return nil
}

// hubsPart returns what stays of a live object when its manifest is applied again.
func hubsPart(live *entry) compile.Object {
	kept := &unstructured.Unstructured{Object: compile.Object{}}
	kept.SetUID(live.GetUID())
	kept.SetGeneration(live.GetGeneration())
	kept.SetFinalizers(live.GetFinalizers())
	kept.SetCreationTimestamp(live.GetCreationTimestamp())
	if status, found := live.Object.Object["status"]; found {
		kept.Object["status"] = status
	}
	if live.id.groupKind() == libKind(libv1.SveltosClusterKind) {
		labels, annotations := hubsMetadata(live.GetLabels(), live.GetAnnotations())
		kept.SetLabels(labels)
		kept.SetAnnotations(annotations)
	}
	return kept.Object
}

// withDerived lays the objects that are deployed to the management cluster over the given ones.
func (e *Evaluation) withDerived() map[ID]*entry {
	objects := maps.Clone(e.given)
	for id, o := range e.derived {
		switch under := objects[id]; {
		case under == nil:
		case under.live && wasDeployed(under.Unstructured):
			o = replaced(o, merged(hubsPart(under), o.Object))
		default:
			o = replaced(under.Object, merged(under.Object.Object, o.Object))
		}
		objects[id] = newEntry(o, e.variation)
	}
	return objects
}

func wasDeployed(o *unstructured.Unstructured) bool {
	return o.GetAnnotations()[ownerKindAnnotation] != ""
}

// The annotations by which an agent says where an object came from.
const (
	ownerKindAnnotation     = "projectsveltos.io/owner-kind"
	ownerNameAnnotation     = "projectsveltos.io/owner-name"
	referenceKindAnnotation = "projectsveltos.io/reference-kind"
)
