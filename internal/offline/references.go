package offline

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

// Reference is an object that an owner's spec names. Any part may be a template, and all but the name may be empty.
type Reference struct {
	APIVersion string
	assignment.Ref
}

// References returns what an owner names, whether or not any cluster makes it read that.
func References(owner *compile.Owner) (references []Reference) {
	var walk func(value any)
	walk = func(value any) {
		switch typed := value.(type) {
		case []any:
			for _, inner := range typed {
				walk(inner)
			}
		case compile.Object:
			text := func(key string) string { s, _ := typed[key].(string); return s }
			if name := text("name"); name != "" {
				references = append(references, Reference{text("apiVersion"), assignment.Ref{Kind: text("kind"), Namespace: text("namespace"), Name: name}})
			}
			if name := text("eventSourceName"); name != "" {
				references = append(references, Reference{Ref: assignment.Ref{Kind: libv1.EventSourceKind, Name: name}})
			}
			for _, inner := range typed {
				walk(inner)
			}
		}
	}
	walk(Spec(owner))
	return references
}

// Spec returns an owner's spec in JSON types.
func Spec(owner *compile.Owner) any {
	object := owner.Object
	if gone, wrapped := object.(deleting); wrapped {
		object = gone.Object
	}
	// A type that was decoded from JSON always converts.
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return fields["spec"]
}

// MayBe reports whether the reference names an object for some cluster or event.
func (r Reference) MayBe(object assignment.Ref) bool {
	return (r.Kind == "" || object.Kind == "" || fits(r.Kind, object.Kind)) && fits(r.Name, object.Name) &&
		(r.Namespace == "" || object.Namespace == "" || fits(r.Namespace, object.Namespace))
}

// fits reports whether a text has the start and the end that a template gives it.
func fits(template, text string) bool {
	prefix, _, templated := strings.Cut(template, "{{")
	if !templated {
		return template == text
	}
	suffix := template[strings.LastIndex(template, "}")+1:]
	return strings.HasPrefix(text, strings.TrimSpace(prefix)) && strings.HasSuffix(text, strings.TrimSpace(suffix))
}
