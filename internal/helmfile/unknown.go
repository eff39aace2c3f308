package helmfile

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
)

// unknown stands for a secret, the output of a command, or a variable that may
// not be read. It has the form of helmfile's own references to secret stores.
const unknown = "ref+unknown://value"

const dependsOnUnknown = "depends on a secret, a command or an environment variable that --allow-env does not name"

var (
	reference  = regexp.MustCompile(`ref\+[a-z0-9]+://`)
	errUnknown = errors.New("the result " + dependsOnUnknown)
)

func isUnknown(text string) bool { return reference.MatchString(text) }

func holdsUnknown(value any) bool { return isUnknown(fmt.Sprint(value)) }

// spreadUnknown wraps a function so that it cannot turn an unknown text into one
// that looks known, as b64enc would. Any other result fails the template.
func spreadUnknown(function any) any {
	original := reflect.ValueOf(function)
	return reflect.MakeFunc(original.Type(), func(arguments []reflect.Value) []reflect.Value {
		call := original.Call
		if original.Type().IsVariadic() {
			call = original.CallSlice
		}
		results := call(arguments)
		given := func(argument reflect.Value) bool {
			text, _ := argument.Interface().(string)
			return strings.Contains(text, unknown)
		}
		switch {
		case !slices.ContainsFunc(arguments, given), holdsUnknown(results[0].Interface()):
		case results[0].Kind() == reflect.String:
			results[0] = reflect.ValueOf(unknown)
		default:
			panic(errUnknown) // The template reports it as the call's error.
		}
		return results
	}).Interface()
}

// comparison is a built-in function such as eq that refuses to decide on an unknown value.
func comparison(name string) func(any, ...any) (bool, error) {
	return func(first any, others ...any) (bool, error) {
		operands, call := append([]any{first}, others...), name
		for i, operand := range operands {
			if text, _ := operand.(string); strings.Contains(text, unknown) {
				return false, errUnknown
			}
			call += fmt.Sprintf(" (index . %d)", i)
		}
		var verdict strings.Builder
		if template.Must(template.New("").Parse("{{"+call+"}}")).Execute(&verdict, operands) != nil {
			return false, errors.New("the values cannot be compared")
		}
		return verdict.String() == "true", nil
	}
}

// removeUnknown takes what is unknown out of values, a list as a whole, and returns the paths.
func removeUnknown(values map[string]any, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if inner, isMapping := values[key].(map[string]any); isMapping && !isUnknown(key) {
			paths = append(paths, removeUnknown(inner, prefix+key+".")...)
		} else if isUnknown(key) || holdsUnknown(values[key]) {
			paths = append(paths, prefix+key)
			delete(values, key)
		}
	}
	return paths
}
