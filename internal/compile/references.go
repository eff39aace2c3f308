package compile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/template"
)

// locate renders a reference's names. An empty namespace means fallback. A
// Profile may name no namespace but its own.
func (i *instance) locate(kind, namespace, name, fallback string) (assignment.Ref, error) {
	written := assignment.Ref{Kind: kind, Namespace: namespace, Name: name}
	if err := renderAll(i.renderer(i.ctx).first, &namespace, &name); err != nil {
		return written, fmt.Errorf("the name of %s: %w", written, err)
	}
	return i.locateForTarget(kind, namespace, name, fallback)
}

// locateForTarget is locate for the references that a trigger does not render with its event.
func (i *instance) locateForTarget(kind, namespace, name, fallback string) (assignment.Ref, error) {
	written := assignment.Ref{Kind: kind, Namespace: namespace, Name: name}
	ref := written
	if err := renderAll(func(text string) (string, error) { return i.renderName(text, i.target) }, &ref.Namespace, &ref.Name); err != nil {
		return written, fmt.Errorf("the name of %s: %w", written, err)
	}
	ref.Namespace = cmp.Or(ref.Namespace, fallback)
	return ref, i.confineRead(ref)
}

// locateOwn is locate for the references whose namespace a Profile overwrites with its own.
func (i *instance) locateOwn(kind, namespace, name, fallback string) (assignment.Ref, error) {
	return i.locate(kind, cmp.Or(i.owner.Ref.Namespace, namespace), name, fallback)
}

// originNamespace is the default for most references: that of a trigger's source cluster, or of a profile's target.
func (i *instance) originNamespace() string { return i.request.Origin.Key().Namespace }

// data returns a ConfigMap or Secret that must exist.
func (i *instance) data(ref assignment.Ref) (*Data, error) {
	data := i.inputs.Data(ref)
	if data == nil {
		return nil, missing("%s does not exist", ref)
	}
	return data, nil
}

// sourceData returns a ConfigMap or Secret that is meant as a source, or nil if it is optional and absent.
func (i *instance) sourceData(ref assignment.Ref, optional bool) (*Data, error) {
	data, err := i.data(ref)
	switch {
	case err != nil && optional:
		return nil, nil
	case err != nil:
		return nil, err
	case ref.Kind == libv1.SecretKind && data.secretType != names.SourceSecret:
		return nil, fmt.Errorf("%s has type %s, and a source must have type %s", ref, data.secretType, names.SourceSecret)
	}
	return data, nil
}

// layers reads a list of valuesFrom or patchesFrom, and returns the plain and the templated ones, each in list order.
func (i *instance) layers(from []libv1.ValueFrom, overwriteNamespace bool) (plain, templated []*Data, err error) {
	locate := i.locate
	if overwriteNamespace {
		locate = i.locateOwn
	}
	for _, entry := range from {
		ref, err := locate(entry.Kind, entry.Namespace, entry.Name, i.originNamespace())
		if err != nil {
			return nil, nil, err
		}
		switch data, err := i.sourceData(ref, entry.Optional); {
		case err != nil:
			return nil, nil, err
		case data == nil:
		case switchesOf(data.annotations).Template:
			templated = append(templated, data)
		default:
			plain = append(plain, data)
		}
	}
	if i.event == nil {
		for _, layer := range slices.Concat(plain, templated) {
			i.outcome.noteLayer(layer)
		}
	}
	return plain, templated, nil
}

func digestsOf(layers []*Data) []string {
	var digests []string
	for _, layer := range layers {
		digests = append(digests, layer.digest)
	}
	return digests
}

// eachKey renders every key of layers as their annotations ask, and hands the text to use.
func (r *renderer) eachKey(layers []*Data, use func(key, text string) error) error {
	for _, layer := range layers {
		on := switchesOf(layer.annotations)
		for _, file := range layer.files {
			earlier := r.memo.Warning
			r.doubt(layer.ref, file.Path, string(file.Data), on)
			text, err := r.stages(string(file.Data), on)
			err = Discreet(layer.ref.Kind, err)
			if err == nil {
				err = use(file.Path, text)
			}
			if err != nil && r.memo.Warning != earlier {
				err = fmt.Errorf("%w (%s)", err, r.memo.Warning)
			}
			if err != nil {
				return fmt.Errorf("%s, key %s: %w", layer.ref, file.Path, err)
			}
		}
	}
	return nil
}

// stageTwo is the data of the second stage.
type stageTwo struct {
	data template.ProfileData
	// watched is data without what ignoreStatusChanges and watchFields disregard.
	watched template.ProfileData
	// narrowed lists the paths of the objects that have watchFields.
	narrowed []string
	err      error

	// fingerprints are the first few of watched, since units tend to read the same paths.
	fingerprints *[]fingerprint
}

// fingerprint is a digest of what some paths hold.
type fingerprint struct {
	reads  []string
	digest string
}

const keptFingerprints = 32

func (s *stageTwo) fingerprint(reads []string) string {
	for _, known := range *s.fingerprints {
		if slices.Equal(known.reads, reads) {
			return known.digest
		}
	}
	fresh := fingerprint{reads, template.Fingerprint(s.watched, slices.Concat(reads, s.triggeredBy(reads)))}
	if len(*s.fingerprints) < keptFingerprints {
		*s.fingerprints = append(*s.fingerprints, fresh)
	}
	return fresh.digest
}

// triggeredBy returns the objects among reads whose watchFields start a render, read or not.
func (s *stageTwo) triggeredBy(reads []string) []string {
	return slices.DeleteFunc(slices.Clone(s.narrowed), func(object string) bool {
		return !slices.ContainsFunc(reads, func(read string) bool { return strings.HasPrefix(read, object+"/") })
	})
}

// readTemplateResources prepares the second stage, once for all features.
func (i *instance) readTemplateResources() error {
	if i.stage != nil {
		return i.stage.err
	}
	data := i.target.profileData()
	i.stage = &stageTwo{data: data, watched: data, fingerprints: &i.target.fingerprints}
	if len(i.owner.addons.TemplateResourceRefs) > 0 {
		i.stage.watched, i.stage.fingerprints = i.target.profileData(), new([]fingerprint)
	}
	for _, ref := range i.owner.addons.TemplateResourceRefs {
		object, err := i.templateResource(ref)
		if err != nil && i.stage.err == nil {
			i.stage.err = fmt.Errorf("templateResourceRefs %s: %w", ref.Identifier, err)
		}
		if object != nil {
			i.stage.data.MgmtResources[ref.Identifier] = object
			i.stage.watched.MgmtResources[ref.Identifier] = watchedPart(object, ref)
		}
		if len(ref.WatchFields) > 0 {
			i.stage.narrowed = append(i.stage.narrowed, resourcesPath+"/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(ref.Identifier))
		}
	}
	return i.stage.err
}

func (i *instance) templateResource(entry libv1.TemplateResourceRef) (Object, error) {
	ref, err := i.locate(entry.Resource.Kind, entry.Resource.Namespace, entry.Resource.Name, i.target.Namespace)
	if err != nil {
		return nil, err
	}
	defer i.watchingOnly(entry.WatchFields)()
	object, err := i.hubObject(schema.FromAPIVersionAndKind(entry.Resource.APIVersion, ref.Kind), ref)
	if err == nil && object == nil && !entry.Optional {
		return nil, missing("%s does not exist", ref)
	}
	return object, err
}

// hubObject returns an object of the management cluster, or nil.
func (i *instance) hubObject(kind schema.GroupVersionKind, ref assignment.Ref) (Object, error) {
	if err := i.confineRead(ref); err != nil {
		return nil, err
	}
	object, err := i.readObject(kind, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	if errors.Is(err, ErrClusterScoped) {
		return nil, i.outside(assignment.Ref{Kind: ref.Kind, Name: ref.Name})
	} else if err != nil {
		return nil, fetchError(ref.String(), err)
	}
	if object != nil {
		// A cluster-scoped object is found whatever namespace was asked for.
		ref.Namespace = (&unstructured.Unstructured{Object: object}).GetNamespace()
	}
	if err := i.confineRead(ref); err != nil {
		return nil, err
	}
	return object, nil
}

func watchedPart(object Object, ref libv1.TemplateResourceRef) Object {
	switch {
	case len(ref.WatchFields) > 0:
		// The identity stays, so that a reference that now names another object counts as a change.
		part := Object{}
		for _, field := range append([]string{"metadata.name", "metadata.namespace"}, ref.WatchFields...) {
			path := strings.Split(field, ".")
			if value, found, _ := unstructured.NestedFieldNoCopy(object, path...); found {
				_ = unstructured.SetNestedField(part, value, path...)
			}
		}
		return part
	case ref.IgnoreStatusChanges:
		part := maps.Clone(object)
		delete(part, "status")
		return part
	}
	return object
}
