package fileset

import (
	"cmp"
	"encoding/base64"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pennant-fleet/pennant/internal/apischema"
)

// Normalize makes an object what an API server would store. namespace is for one that needs it and has none.
func Normalize(o *unstructured.Unstructured, namespace string) {
	kind := o.GroupVersionKind().GroupKind()
	if isOwnGroup(kind.Group) {
		apischema.Embedded().Default(o)
	}
	if namespaced, known := scopeOf(kind); namespaced {
		o.SetNamespace(cmp.Or(o.GetNamespace(), namespace))
	} else if known {
		o.SetNamespace("")
	}
	emptyNulls(o.Object, "metadata", "labels")
	emptyNulls(o.Object, "metadata", "annotations")
	if kind.Group == "" && (kind.Kind == "ConfigMap" || kind.Kind == "Secret") {
		emptyNulls(o.Object, "data")
		emptyNulls(o.Object, "stringData")
	}
	if isSecret(o) {
		storeSecret(o.Object)
	}
}

// ClusterScoped says whether a kind is known to have no namespace.
func ClusterScoped(kind schema.GroupKind) bool {
	namespaced, known := scopeOf(kind)
	return known && !namespaced
}

func scopeOf(kind schema.GroupKind) (namespaced, known bool) {
	switch {
	case isOwnGroup(kind.Group):
		return apischema.Embedded().Scope(kind)
	case strings.HasSuffix(kind.Group, ".toolkit.fluxcd.io"), kind.Group == "cluster.x-k8s.io":
		return true, true
	}
	// Kustomize lists the built-in kinds by version, but a kind's scope is the same in all.
	for _, version := range []string{"v1", "v2", "v1beta1"} {
		apiVersion := schema.GroupVersion{Group: kind.Group, Version: version}.String()
		if namespaced, known = openapi.IsNamespaceScoped(kyaml.TypeMeta{APIVersion: apiVersion, Kind: kind.Kind}); known {
			break
		}
	}
	return namespaced, known
}

func isSecret(o *unstructured.Unstructured) bool {
	return o.GetAPIVersion() == "v1" && o.GetKind() == "Secret"
}

func isOwnGroup(group string) bool {
	return strings.HasSuffix(group, "projectsveltos.io") || group == "pennant.dev"
}

// emptyNulls makes the nulls in a mapping of texts empty, as decoding it does.
func emptyNulls(object map[string]any, path ...string) {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	texts, _ := value.(map[string]any)
	for key, text := range texts {
		if text == nil {
			texts[key] = ""
		}
	}
}

// storeSecret moves stringData into data. What is of the wrong type stays, for Check to find.
func storeSecret(secret map[string]any) {
	if secret["type"] == nil {
		secret["type"] = string(corev1.SecretTypeOpaque)
	}
	texts, _ := secret["stringData"].(map[string]any)
	if len(texts) > 0 && secret["data"] == nil {
		secret["data"] = map[string]any{}
	}
	data, _ := secret["data"].(map[string]any)
	for key, value := range texts {
		if text, ok := value.(string); ok && data != nil {
			data[key] = base64.StdEncoding.EncodeToString([]byte(text))
			delete(texts, key)
		}
	}
	if texts != nil && len(texts) == 0 {
		delete(secret, "stringData")
	}
}
