package offline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/release"
)

// releaseGroup tells a release of the builtin engine, which is named as Helm names it, from a HelmRelease object.
const releaseGroup = "helm.sh"

// The annotations that say, on the HelmRelease that stands for a release, what its spec has no place for.
const (
	repositoryAnnotation = "pennant.dev/chart-repository"
	digestAnnotation     = "pennant.dev/chart-digest"
	optionsAnnotation    = "pennant.dev/helm-options"
)

// Content is one object, or one release of the builtin engine.
type Content struct {
	assignment.Item
	// ID has the namespace that the cluster would give the object, as far as its kind is known.
	ID ID
}

// Item is some Content as a bundle delivers it.
type Item struct {
	*Content
	Bundle  *assignment.Bundle
	Feature *assignment.Feature
	Unit    *assignment.Unit
	// Index is its place in the unit.
	Index int
	// Left is true if it stays in the cluster although its owner has let go.
	Left bool
}

// Contents returns a unit's items. Equal units share them.
func (e *Engine) Contents(unit *assignment.Unit) []*Content {
	return e.contents.Get(unit.Content.Digest, func() []*Content {
		data, _ := unit.Content.Held()
		// The compiler has just encoded it.
		items, _ := assignment.DecodeItems(data)
		decoded := make([]*Content, len(items))
		for i, item := range items {
			decoded[i] = e.NewContent(item)
		}
		return decoded
	})
}

// NewContent gives an item its identity.
func (e *Engine) NewContent(item assignment.Item) *Content {
	if r := item.Release; r != nil {
		return &Content{item, ID{releaseGroup, helmv2.HelmReleaseKind, r.Ref().Namespace, r.Ref().Name}}
	}
	kind := schema.FromAPIVersionAndKind(item.APIVersion, item.Kind).GroupKind()
	id := ID{kind.Group, kind.Kind, item.Namespace, item.Name}
	// Namespace default and none are the same to a kind of either scope.
	scope := e.scopes.Get(kind, func() string {
		sample := &unstructured.Unstructured{}
		sample.SetGroupVersionKind(kind.WithVersion("v1"))
		fileset.Normalize(sample, metav1.NamespaceDefault)
		if fileset.ClusterScoped(kind) {
			return clusterScope
		}
		return sample.GetNamespace()
	})
	switch {
	case scope == clusterScope:
		id.Namespace = ""
	case cmp.Or(id.Namespace, metav1.NamespaceDefault) == metav1.NamespaceDefault:
		id.Namespace = scope
	}
	return &Content{item, id}
}

// clusterScope is no namespace's name.
const clusterScope = "-"

// Equal reports whether two contents would be deployed alike.
func (c *Content) Equal(other *Content) bool {
	return c == other || (bytes.Equal(c.Object, other.Object) && reflect.DeepEqual(c.Release, other.Release))
}

// Uninstalls reports whether the content asks for a release to be absent.
func (c *Content) Uninstalls() bool { return c.Release != nil && c.Release.Options.Uninstall }

// HelmRelease returns the namespace/name by which both engines know a release, or "" for any other object.
func (c *Content) HelmRelease() string {
	switch {
	case c.Release != nil:
		return assignment.ReleaseID(c.Release.Namespace, c.Release.Name)
	case c.ID.Group == helmv2.GroupVersion.Group && c.ID.Kind == helmv2.HelmReleaseKind:
		return assignment.ReleaseID(c.ID.Namespace, c.ID.Name)
	}
	return ""
}

// ChartOf returns the chart of an item that is a release.
func (e *Engine) ChartOf(item Item) Chart {
	wanted := item.Release.Chart.Digest
	if known, ok := e.charts.Load(wanted); ok {
		return known.(Chart)
	}
	if at := slices.IndexFunc(item.Unit.Charts, func(c assignment.Chart) bool { return c.Archive.Digest == wanted }); at >= 0 {
		return Chart{Digest: wanted, Archive: item.Unit.Charts[at].Archive.Unstored}
	}
	return Chart{}
}

// Manifest returns a new copy of an item's object. A release becomes a HelmRelease.
func (e *Engine) Manifest(item Item) compile.Object {
	body := item.Object
	if item.Release != nil {
		// A type that was decoded from JSON always encodes.
		body, _ = json.Marshal(helmRelease(item.Release, e.ChartOf(item)))
	}
	var object compile.Object
	_ = utiljson.Unmarshal(body, &object)
	return object
}

func helmRelease(r *release.Release, chart Chart) compile.Object {
	annotations := map[string]string{names.HelmEngineAnnotation: "builtin"}
	if chart.Repository != "" {
		annotations[repositoryAnnotation] = chart.Repository
	}
	if chart.Digest != "" {
		annotations[digestAnnotation] = "sha256:" + chart.Digest
	}
	if options, _ := json.Marshal(r.Options); string(options) != "{}" {
		annotations[optionsAnnotation] = string(options)
	}
	var spec compile.Object
	encoded, _ := json.Marshal(r.Spec)
	_ = utiljson.Unmarshal(encoded, &spec)
	if r.Spec.Interval.Duration == 0 {
		delete(spec, "interval")
	}
	spec["chart"] = compile.Object{"spec": compile.Object{"chart": r.Chart.Name, "version": cmp.Or(r.Chart.Version, "*")}}
	return compile.Object{
		"apiVersion": helmv2.GroupVersion.String(), "kind": helmv2.HelmReleaseKind, "spec": spec,
		"metadata": compile.Object{"namespace": r.Namespace, "name": r.Name, "annotations": annotations},
	}
}

// From says where an item is written.
func (i Item) From() string {
	switch source := i.Unit.Source; {
	case i.File == "":
		return source.String()
	case holdsData(ID{Kind: source.Kind}):
		return fmt.Sprintf("%s, key %s", source, i.File)
	default:
		return fmt.Sprintf("%s, path %s", source, i.File)
	}
}

// deployed returns the objects that a cluster gets, as it would store them.
func (e *Evaluation) deployed(cluster assignment.Cluster) map[ID]*fileset.Object {
	objects := map[ID]*fileset.Object{}
	for _, item := range e.Delivery(cluster).Items {
		// A manifest for a subresource creates nothing.
		if item.Release != nil || len(item.Unit.Options.Subresources) > 0 {
			continue
		}
		o := &unstructured.Unstructured{Object: e.engine.Manifest(item)}
		fileset.Normalize(o, metav1.NamespaceDefault)
		if causes := item.Feature.Policy.CausedBy; causes != "" && !e.isGiven(cluster, IDOf(o)) {
			_ = unstructured.SetNestedField(o.Object, causes, "metadata", "annotations", names.CausedByAnnotation)
		}
		objects[IDOf(o)] = &fileset.Object{Unstructured: o}
	}
	return objects
}

// isGiven tells an object that a trigger amends from one that it creates, which must not match it again.
func (e *Evaluation) isGiven(cluster assignment.Cluster, id ID) bool {
	if cluster == Management() && e.given[id] != nil {
		return true
	}
	return slices.ContainsFunc(e.fleet.ClusterObjects[cluster], func(o *fileset.Object) bool { return IDOf(o.Unstructured) == id })
}
