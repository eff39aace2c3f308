package fileset

import (
	"bytes"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-fleet/pennant/internal/manifest"
)

// Object is an object and where it is written. For one that Kustomize built,
// that is its manifest in a base, or else the kustomization.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int

	// written is the object before any defaults.
	written []byte
	// locator is nil if the object is written nowhere.
	locator *manifest.Locator
	// builtBy is the kustomization that gave the object, if any.
	builtBy string
}

// Title returns "Kind namespace/name".
func (o *Object) Title() string {
	return o.GetKind() + " " + strings.TrimPrefix(o.GetNamespace()+"/"+o.GetName(), "/")
}

// Place returns where the object starts.
func (o *Object) Place() Place { return Place{File: o.File, Line: o.Line} }

// At returns the place of a field such as spec.items[0].name or data[a.yaml],
// or of the nearest one around it that is written.
func (o *Object) At(field string) Place { return o.Within(field, 0, 0) }

// Within returns the place of a line, and a column unless that is 0, within a field's text.
func (o *Object) Within(field string, line, column int) Place {
	if o.locator == nil {
		return o.Place()
	}
	if key, isData := strings.CutPrefix(field, "data"); isData && isSecret(o.Unstructured) {
		if _, found := o.locator.Find("stringData" + key); found {
			field = "stringData" + key
		} else {
			line = 0 // Lines do not show in base64.
		}
	}
	line, column = o.locator.FindWithin(field, line, column)
	return Place{File: o.File, Line: line, Column: column}
}

// origin is Place, with the kustomization that tells two builds of one base apart.
func (o *Object) origin() string {
	if o.builtBy == "" || o.builtBy == o.File {
		return o.Place().String()
	}
	return fmt.Sprintf("%s (built by %s)", o.Place(), o.builtBy)
}

func newObject(file string, located *manifest.Located) *Object {
	return &Object{File: file, Line: located.Line, written: located.JSON, locator: &located.Locator}
}

// SnapshotAnnotation marks each object of an export. Its value is the version of the format.
const SnapshotAnnotation = "pennant.dev/snapshot"

// identity is what no two objects of a cluster share. An export and the files that were applied may each have one.
type identity struct {
	kind            schema.GroupKind
	namespace, name string
	exported        bool
}

// add stores an object as an API server would.
func (r *reader) add(o *Object) {
	o.Unstructured = &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(o.written, &o.Object); err != nil {
		r.fail(o.Place(), err.Error())
		return
	}
	Normalize(o.Unstructured, r.Namespace)
	if _, encrypted, _ := unstructured.NestedString(o.Object, "sops", "mac"); encrypted {
		r.warn(o.Place(), o.Title()+" is encrypted with SOPS and is left out; to include it, pipe it decrypted to -f -")
		return
	}
	_, exported, _ := unstructured.NestedFieldNoCopy(o.Object, "metadata", "annotations", SnapshotAnnotation)
	id := identity{o.GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName(), exported}
	switch first := r.objects[id]; {
	case first == nil:
		r.objects[id] = o
		r.set.Objects = append(r.set.Objects, o)
	case bytes.Equal(first.written, o.written):
		r.warn(o.Place(), fmt.Sprintf("%s repeats %s", o.Title(), first.origin()))
	case o.builtBy != "":
		r.fail(Place{File: o.builtBy}, fmt.Sprintf("%s is also at %s; a cluster can hold only one, so name one overlay at a time", o.Title(), first.origin()))
	default:
		r.fail(o.Place(), fmt.Sprintf("%s is also at %s; a cluster can hold only one, so rename it or read the files apart", o.Title(), first.origin()))
	}
}
