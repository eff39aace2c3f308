package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// expectAnnotation lists, with commas, exactly the EventSources that must match an object.
const expectAnnotation = "pennant.dev/expect-matches"

// trial is what 'events test' was given.
type trial struct {
	sources []*trialSource
	objects []*trialObject
}

type trialSource struct {
	*fileset.Object
	spec libv1.EventSourceSpec
	// expectedCount is nil unless --expect-count names the source.
	expectedCount *int
}

type trialObject struct {
	*fileset.Object
	// expected is nil for an object without the annotation.
	expected map[string]bool
}

// newTrial sorts the files' objects into EventSources and the rest.
func newTrial(files *fileset.Set) (*trial, error) {
	t := &trial{}
	for _, o := range files.Objects {
		if err := t.add(o); err != nil {
			return nil, err
		}
	}
	switch {
	case len(t.sources) == 0:
		return nil, fmt.Errorf("the files hold no EventSource of %s; add one with -f", libv1.GroupVersion)
	case len(t.objects) == 0:
		return nil, errors.New("the files hold no object besides EventSources; add the objects to test with -f")
	}
	for _, o := range t.objects {
		for _, name := range slices.Sorted(maps.Keys(o.expected)) {
			if t.source(name) == nil {
				return nil, fmt.Errorf("%s: %s names the EventSource %q, which is not in the files", o.At("metadata.annotations"), expectAnnotation, name)
			}
		}
	}
	return t, nil
}

func (t *trial) add(o *fileset.Object) error {
	if o.GroupVersionKind().GroupKind() == libv1.GroupVersion.WithKind("EventSource").GroupKind() {
		source, err := newTrialSource(o)
		t.sources = append(t.sources, source)
		return err
	}
	object, err := newTrialObject(o)
	t.objects = append(t.objects, object)
	return err
}

func (t *trial) source(name string) *trialSource {
	for _, source := range t.sources {
		if source.GetName() == name {
			return source
		}
	}
	return nil
}

// expectCounts takes the arguments of --expect-count.
func (t *trial) expectCounts(arguments []string) error {
	for _, argument := range arguments {
		name, number, _ := strings.Cut(argument, "=")
		n, err := strconv.Atoi(number)
		source := t.source(name)
		switch {
		case err != nil || n < 0:
			return fmt.Errorf("--expect-count %q is not EVENTSOURCE=NUMBER", argument)
		case source == nil:
			return fmt.Errorf("--expect-count names the EventSource %q, which is not in the files", name)
		case source.expectedCount != nil:
			return fmt.Errorf("--expect-count names the EventSource %q twice", name)
		}
		source.expectedCount = &n
	}
	return nil
}

// newTrialSource is strict, because a misspelt filter would select too much.
func newTrialSource(o *fileset.Object) (*trialSource, error) {
	if faults := o.Check().Errors(); len(faults) > 0 {
		return nil, faults
	}
	var source libv1.EventSource
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.UnstructuredContent(), &source); err != nil {
		return nil, fmt.Errorf("%s: %s: %w", o.Place(), o.Title(), err)
	}
	return &trialSource{Object: o, spec: source.Spec}, nil
}

func newTrialObject(d *fileset.Object) (*trialObject, error) {
	o := &trialObject{Object: d}
	if misspeltSource(o.Unstructured) {
		return nil, fmt.Errorf("%s: %q of %q has resourceSelectors, but is no EventSource of %s", d.Place(), d.GetKind(), d.GetAPIVersion(), libv1.GroupVersion)
	}
	// A time that does not parse would read as an object that is not being deleted.
	if value, _, _ := unstructured.NestedFieldNoCopy(o.UnstructuredContent(), "metadata", "deletionTimestamp"); value != nil {
		if _, err := time.Parse(time.RFC3339, fmt.Sprint(value)); err != nil {
			return nil, fmt.Errorf("%s: metadata.deletionTimestamp must be a time such as 2026-01-31T12:00:00Z", d.At("metadata.deletionTimestamp"))
		}
	}
	return o, o.takeExpectation()
}

// misspeltSource spots an EventSource that would otherwise go untested, as one of the objects.
func misspeltSource(object *unstructured.Unstructured) bool {
	gvk := object.GroupVersionKind()
	_, selects, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "resourceSelectors")
	return selects && (gvk.Kind == "EventSource" || gvk.Group == libv1.GroupVersion.Group) && !scheme.New().Recognizes(gvk)
}

// takeExpectation removes the annotation, so that scripts see the object as it would be without the test.
func (o *trialObject) takeExpectation() error {
	annotations := o.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		if key != expectAnnotation && strings.HasPrefix(key, "pennant.dev/expect") {
			return fmt.Errorf("%s: the annotation %s is unknown; write %s", o.At("metadata.annotations"), key, expectAnnotation)
		}
	}
	names, found := annotations[expectAnnotation]
	if !found {
		return nil
	}
	o.expected = map[string]bool{}
	for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
		o.expected[name] = true
	}
	if delete(annotations, expectAnnotation); len(annotations) == 0 {
		annotations = nil
	}
	o.SetAnnotations(annotations)
	return nil
}
