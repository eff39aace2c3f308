// Package apischema does to an object what an API server with Pennant's CRDs
// would: it fills in defaults, and finds what the server would refuse.
//
// The server's own packages are not used, because they link most of the server.
package apischema

import (
	"encoding/json"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/pennant-fleet/pennant/config/crd"
)

type props = apiextensionsv1.JSONSchemaProps

// definition is one kind.
type definition struct {
	version    string
	namespaced bool
	// ownStatus says that the server drops the status of an applied object.
	ownStatus bool
	schema    *props
}

// Schemas holds the kinds that Pennant defines. It is safe for concurrent use.
type Schemas struct {
	kinds    map[schema.GroupKind]definition
	programs sync.Map // CEL rule → cel.Program
	patterns sync.Map // pattern → *regexp.Regexp
}

// embedded is a constant of the program, but too slow to make for commands that do not need it.
var embedded = sync.OnceValue(load)

// Embedded returns the schemas of the CRDs that this program was built with.
func Embedded() *Schemas { return embedded() }

func load() *Schemas {
	definitions, err := crd.Objects()
	utilruntime.Must(err) // They are generated, and tested.
	s := &Schemas{kinds: map[schema.GroupKind]definition{}}
	for _, d := range definitions {
		version := d.Spec.Versions[0]
		s.kinds[schema.GroupKind{Group: d.Spec.Group, Kind: d.Spec.Names.Kind}] = definition{
			version:    version.Name,
			namespaced: d.Spec.Scope == apiextensionsv1.NamespaceScoped,
			ownStatus:  version.Subresources != nil && version.Subresources.Status != nil,
			schema:     version.Schema.OpenAPIV3Schema,
		}
	}
	return s
}

// Scope says whether Pennant defines a kind, and whether its objects have a namespace.
func (s *Schemas) Scope(kind schema.GroupKind) (namespaced, known bool) {
	d, known := s.kinds[kind]
	return d.namespaced, known
}

// Default drops an object's nulls and fills in its defaults, if Pennant defines its kind.
func (s *Schemas) Default(object *unstructured.Unstructured) {
	if d, known := s.kinds[object.GroupVersionKind().GroupKind()]; known {
		fillDefaults(object.Object, d.schema)
	}
}

func fillDefaults(value any, p *props) {
	switch v := value.(type) {
	case []any:
		for i := 0; p.Items != nil && i < len(v); i++ {
			fillDefaults(v[i], p.Items.Schema)
		}
	case map[string]any:
		for name := range p.Properties {
			if fallback := p.Properties[name].Default; fallback != nil && v[name] == nil {
				v[name] = decode(fallback.Raw)
			}
		}
		for name, child := range v {
			if childProps := propsOf(p, name); childProps != nil && child == nil {
				delete(v, name)
			} else if childProps != nil {
				fillDefaults(child, childProps)
			}
		}
	}
}

// propsOf returns the schema of a mapping's key, or nil.
func propsOf(p *props, name string) *props {
	if child, found := p.Properties[name]; found {
		return &child
	}
	if p.AdditionalProperties != nil {
		return p.AdditionalProperties.Schema
	}
	return nil
}

// decode reads a value of a generated schema, which is valid JSON.
func decode(raw json.RawMessage) (value any) {
	_ = utiljson.Unmarshal(raw, &value)
	return value
}
