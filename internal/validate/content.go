package validate

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/apischema"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/template"
)

func annotated(o *fileset.Object, key string) bool {
	_, found := o.GetAnnotations()[key]
	return found
}

// checkContent checks each key of a ConfigMap or Secret for each way in which it is used.
func (v *validator) checkContent(o *fileset.Object) {
	if !isSource(o) {
		return
	}
	uses := distinctUses(v.uses[o])
	if len(uses) > 0 && o.GetKind() == libv1.SecretKind && o.Object["type"] != string(names.SourceSecret) {
		v.refuse(field{owner: o, path: "type"}, fmt.Errorf("a source must have type %s", names.SourceSecret))
	}
	for _, f := range keysOf(o) {
		for _, use := range uses {
			v.checkKey(f, use)
		}
		if len(uses) == 0 {
			v.checkUnusedKey(f)
		}
	}
}

func isSource(o *fileset.Object) bool {
	return o.GetAPIVersion() == "v1" && (o.GetKind() == libv1.ConfigMapKind || o.GetKind() == libv1.SecretKind)
}

// keysOf returns the keys of a ConfigMap or Secret that have content, decoded.
func keysOf(o *fileset.Object) (keys []field) {
	data, _ := o.Object["data"].(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(data)) {
		f := field{owner: o, path: "data[" + key + "]", value: data[key]}
		if o.GetKind() == libv1.SecretKind {
			plain, _ := base64.StdEncoding.DecodeString(f.text()) // The schema has reported what does not decode.
			f.value = string(plain)
		}
		if f.text() != "" && f.text() != apischema.Withheld {
			keys = append(keys, f)
		}
	}
	return keys
}

// use is what decides how a source is read. event is nil unless a trigger reads it.
type use struct {
	role  role
	event template.Data
}

func distinctUses(references []reference) (uses []use) {
	seen := map[string]bool{}
	for _, r := range references {
		u := use{r.role, eventData(r.owner)}
		if key := fmt.Sprintf("%d %T", u.role, u.event); r.role != noRole && !seen[key] {
			seen[key], uses = true, append(uses, u)
		}
	}
	return uses
}

func (v *validator) checkKey(f field, u use) {
	templated, text := annotated(f.owner, names.TemplateAnnotation), f.text()
	instantiated := u.event != nil && (u.role == generatorRole || annotated(f.owner, names.InstantiateAnnotation))
	switch {
	case instantiated && isTemplate(text):
		v.refuse(f, v.templates.Check(text, u.event))
	case templated && isTemplate(text):
		v.refuse(f, v.templates.Check(text, template.ProfileData{}))
	case u.role == manifestsRole && !templated && annotated(f.owner, names.LuaAnnotation):
		v.refuse(f, script.CheckLua(text))
	case u.role == manifestsRole:
		v.checkManifests(f, u)
	case u.role == valuesRole:
		_, err := manifest.ParseValues([]byte(text))
		v.refuse(f, withAnnotationHint(err, text, u))
	}
}

func withAnnotationHint(err error, text string, u use) error {
	switch {
	case err == nil || !isTemplate(text):
		return err
	case u.event != nil:
		return fmt.Errorf("%w; to render it, add the annotation %s or %s", err, names.InstantiateAnnotation, names.TemplateAnnotation)
	}
	return fmt.Errorf("%w; to render it, add the annotation %s", err, names.TemplateAnnotation)
}

// checkUnusedKey goes by the annotations, since a templated name or a profile elsewhere may use the key in any way.
func (v *validator) checkUnusedKey(f field) {
	var first error
	switch {
	case annotated(f.owner, names.InstantiateAnnotation):
		first = v.templates.Check(f.text(), template.EventData{})
	case annotated(f.owner, names.TemplateAnnotation):
		first = v.templates.Check(f.text(), template.ProfileData{})
	case annotated(f.owner, names.LuaAnnotation):
		v.refuse(f, script.CheckLua(f.text()))
	}
	fits := func(data template.Data) bool { return v.templates.Check(f.text(), data) == nil }
	if first != nil && !slices.ContainsFunc([]template.Data{template.ProfileData{}, template.EventData{}, template.EventsData{}}, fits) {
		v.refuse(f, first)
	}
}

// checkManifests parses a key that is deployed as it stands, and checks Pennant's own kinds in it.
func (v *validator) checkManifests(f field, u use) {
	objects, faults := manifest.Scan([]byte(f.text()))
	for i := range faults {
		v.causes = append(v.causes, faults[i].Error.Error())
		v.refuse(f, withAnnotationHint(&faults[i].Error, f.text(), u))
	}
	for i := range objects {
		inner, object := &objects[i], &unstructured.Unstructured{}
		ref := assignment.Ref{Kind: inner.Kind, Namespace: inner.Namespace, Name: inner.Name}
		v.deployed[ref] = cmp.Or(v.deployed[ref], f.owner.Within(f.path, inner.Line, 0))
		if !strings.Contains(inner.APIVersion, ".projectsveltos.io/") || object.UnmarshalJSON(inner.JSON) != nil {
			continue
		}
		fileset.Normalize(object, metav1.NamespaceDefault)
		for _, fault := range apischema.Embedded().Check(object) {
			line, _ := inner.Find(fault.Field)
			v.addProblems(fileset.Problems{{Place: f.owner.Within(f.path, line, 0), Object: ref.String(), Message: fault.Message, Warning: fault.Warning}})
		}
	}
}
