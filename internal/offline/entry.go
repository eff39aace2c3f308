package offline

import (
	"encoding/base64"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/apischema"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	snapshotAnnotation = fileset.SnapshotAnnotation
	snapshotVersion    = "1"
)

// InSnapshot reports whether an object was written by an export.
func InSnapshot(o *fileset.Object) bool {
	_, marked, _ := unstructured.NestedFieldNoCopy(o.Object, "metadata", "annotations", snapshotAnnotation)
	return marked
}

// Withheld reports whether an object is a Secret or ConfigMap whose values an export left out.
func Withheld(o *fileset.Object) bool {
	if !holdsData(IDOf(o.Unstructured)) {
		return false
	}
	for _, field := range []string{"data", "binaryData"} {
		values, _ := o.Object[field].(compile.Object)
		for _, value := range values {
			if value == apischema.Withheld {
				return true
			}
		}
	}
	return false
}

func holdsData(id ID) bool {
	return id.Group == "" && (id.Kind == libv1.ConfigMapKind || id.Kind == libv1.SecretKind)
}

func isSecret(id ID) bool { return id.Group == "" && id.Kind == libv1.SecretKind }

// entry is an object of the management cluster, in the forms that are read of it.
type entry struct {
	*fileset.Object
	id       ID
	withheld bool
	// secret is true for a Secret, and for a live ConfigMap that may have been rendered from one.
	secret bool
	// live is true if the object was found on a hub, rather than written by somebody.
	live bool
	// visible is the object as templates see it, and data as references do.
	visible func() *unstructured.Unstructured
	data    func() *compile.Data
}

func newEntry(o *fileset.Object, variation Variation) *entry {
	e := &entry{Object: o, id: IDOf(o.Unstructured), withheld: Withheld(o)}
	e.secret = isSecret(e.id)
	e.visible = sync.OnceValue(func() *unstructured.Unstructured {
		switch {
		case e.withheld:
			return withValues(o.Unstructured, func([]byte) []byte { return []byte(variation.placeholder()) })
		case variation == VarySecrets && e.secret:
			return decoySecret(o.Unstructured)
		}
		return o.Unstructured
	})
	e.data = sync.OnceValue(e.prepare)
	return e
}

func (e *entry) prepare() *compile.Data {
	object := e.visible()
	if e.withheld && (!isSecret(e.id) || object.Object["type"] == string(names.SourceSecret)) {
		// A comment reads as no manifests and as no values.
		object = withValues(object, func(value []byte) []byte { return append([]byte("# "), value...) })
	}
	// What does not have the form of its kind has been reported by the world.
	if isSecret(e.id) {
		secret, _ := typed[corev1.Secret](object)
		return compile.SecretData(secret)
	}
	configMap, _ := typed[corev1.ConfigMap](object)
	return compile.ConfigMapData(configMap)
}

// withValues returns a copy of a Secret or ConfigMap with each value changed. change works without base64.
func withValues(o *unstructured.Unstructured, change func([]byte) []byte) *unstructured.Unstructured {
	changed := maps.Clone(o.Object)
	for _, field := range []string{"data", "binaryData", "stringData"} {
		values, isMap := changed[field].(compile.Object)
		if !isMap {
			continue
		}
		encoded := field == "binaryData" || (field == "data" && o.GetKind() == libv1.SecretKind)
		values = maps.Clone(values)
		for key, value := range values {
			text, _ := value.(string)
			if !encoded {
				values[key] = string(change([]byte(text)))
				continue
			}
			plain, _ := base64.StdEncoding.DecodeString(text)
			values[key] = base64.StdEncoding.EncodeToString(change(plain))
		}
		changed[field] = values
	}
	return &unstructured.Unstructured{Object: changed}
}

func typed[T any](o *unstructured.Unstructured) (*T, error) {
	out := new(T)
	return out, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, out)
}

// untyped returns one of Pennant's own objects in JSON types.
func untyped(object any, apiVersion, kind string) *unstructured.Unstructured {
	// A type that was decoded from JSON always converts.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	fields["apiVersion"], fields["kind"] = apiVersion, kind
	return &unstructured.Unstructured{Object: fields}
}

// replaced returns an object with the same place and other content.
func replaced(o *fileset.Object, content compile.Object) *fileset.Object {
	other := *o
	other.Unstructured = &unstructured.Unstructured{Object: content}
	return &other
}

// merged returns what applying over leaves of base, when another manager wrote base.
func merged(base, over compile.Object) compile.Object {
	result := maps.Clone(base)
	for key, value := range over {
		inner, isMap := value.(compile.Object)
		if old, wasMap := base[key].(compile.Object); isMap && wasMap {
			value = merged(old, inner)
		}
		result[key] = value
	}
	return result
}
