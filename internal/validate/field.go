package validate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

// field is a value within an object. Fields are told by their names, which mean
// the same in all kinds, and so also in an object that is too faulty to decode.
type field struct {
	owner *fileset.Object
	// path is spec.helmCharts[0].values, and shape spec.helmCharts[].values. A key of the user's choice is * in shape.
	path, shape string
	value       any
}

// is reports whether the field's shape ends in one of the given ones.
func (f field) is(shapes ...string) bool {
	return slices.ContainsFunc(shapes, func(shape string) bool { return strings.HasSuffix(f.shape, "."+shape) })
}

func (f field) text() string {
	text, _ := f.value.(string)
	return text
}

func (f field) child(name string) field {
	fields, _ := f.value.(map[string]any)
	return field{owner: f.owner, path: f.path + "." + name, shape: f.shape + "." + name, value: fields[name]}
}

// decode reports whether the field is a mapping that fits into.
func (f field) decode(into any) bool {
	fields, isMapping := f.value.(map[string]any)
	return isMapping && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, into) == nil
}

func walk(f field, visit func(field)) {
	visit(f)
	switch value := f.value.(type) {
	case []any:
		for i, item := range value {
			walk(field{owner: f.owner, path: fmt.Sprintf("%s[%d]", f.path, i), shape: f.shape + "[]", value: item}, visit)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			child := f.child(name)
			if f.is("values", "data", "labels", "matchLabels", "extraLabels", "extraAnnotations") {
				child.shape = f.shape + ".*"
			}
			walk(child, visit)
		}
	}
}

// position is how the errors of templates, scripts and parsers give their place within a text.
var position = regexp.MustCompile(`^line (\d+)(?:, column (\d+))?: `)

// cutPosition takes the position off the front of a message.
func cutPosition(message string) (line, column int, rest string) {
	match := position.FindStringSubmatch(message)
	if match == nil {
		return 0, 0, message
	}
	line, _ = strconv.Atoi(match[1])
	column, _ = strconv.Atoi(match[2])
	return line, column, message[len(match[0]):]
}

// refuse reports an error in a field, at the line within it that the error names. It does nothing for nil,
// or if the schema has already refused a part of the field.
func (v *validator) refuse(f field, err error) {
	if err == nil {
		return
	}
	err = compile.Discreet(f.owner.GetKind(), err)
	line, column, cause := cutPosition(err.Error())
	if !slices.Contains(v.causes, err.Error()) {
		v.causes = append(v.causes, err.Error())
	}
	problem := fileset.Problem{Place: f.owner.Within(f.path, line, column), Object: f.owner.Title(), Message: f.path + ": " + cause}
	if !slices.ContainsFunc(v.malformed[f.owner], func(p fileset.Problem) bool { return strings.Contains(p.Message, f.path+".") }) {
		v.add(asError, problem, "")
	}
}

func (v *validator) remark(s severity, o *fileset.Object, path, message string) {
	v.add(s, fileset.Problem{Place: o.At(path), Object: o.Title(), Message: message}, "")
}
