package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	yaml "go.yaml.in/yaml/v3"
)

const (
	// selectingFunctions return one of their arguments, or put it somewhere.
	selectingFunctions = "default coalesce ternary dig get getOrNil sprigGet required empty kindIs kindOf typeIs typeOf set"
	// changingFunctions give something new at each run. Frozen into a profile, it would replace what is deployed.
	changingFunctions = `randAlpha randAlphaNum randAscii randNumeric randBytes uuidv4 bcrypt htpasswd encryptAES genPrivateKey shuffle`
)

// functions returns those of helmfile's templates. None runs a command or reaches the network.
func (r *rendering) functions(t *template.Template) template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	for name, function := range (template.FuncMap{
		"env":         func(name string) string { return r.variable(name, false) },
		"requiredEnv": func(name string) string { return r.variable(name, true) },
		"expandenv": func(text string) string {
			return os.Expand(text, func(name string) string { return r.variable(name, false) })
		},
		"readFile": r.readFile, "readDir": r.readDir,
		"readDirEntries": func(path string) ([]fs.DirEntry, error) { return os.ReadDir(resolve(r.folder, path)) },
		"isFile": func(path string) bool {
			info, err := os.Stat(resolve(r.folder, path))
			return err == nil && !info.IsDir()
		},
		"isDir": func(path string) bool {
			info, err := os.Stat(resolve(r.folder, path))
			return err == nil && info.IsDir()
		},
		"toYaml": toYAML, "fromYaml": fromYAML, "get": get, "setValueAtPath": setValueAtPath, "required": required,
		"getOrNil": func(path string, object any) (any, error) { return get(path, nil, object) },
		"include":  func(name string, data any) (string, error) { return r.execute(t, name, data) },
		"tpl":      r.tpl,
		// The references stay, and count as unknown.
		"expandSecretRefs": func(values map[string]any) map[string]any { return values },
	}) {
		functions[name] = function
	}
	for name, function := range functions {
		if !slices.Contains(strings.Fields(selectingFunctions), name) {
			functions[name] = spreadUnknown(function)
		}
	}
	for name := range strings.FieldsSeq("exec envExec fetchSecretValue getHostByName " + changingFunctions) {
		functions[name] = func(...any) string {
			r.note(r.placeOf(name), "", "%s is not run, so its result is unknown", name)
			return unknown
		}
	}
	for name := range strings.FieldsSeq("genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey") {
		functions[name] = func(...any) map[string]string { return map[string]string{"Cert": unknown, "Key": unknown} }
	}
	for name := range strings.FieldsSeq("eq ne lt le gt ge") {
		functions[name] = comparison(name)
	}
	return functions
}

// variable returns an environment variable, if it may be read or is known to be empty.
func (r *rendering) variable(name string, required bool) string {
	value, set := r.Variables[name]
	switch {
	case value != nil && (*value != "" || !required):
		return *value
	case !set && !required:
		r.note(r.placeOf(name), "", "$%s is not set, so it counts as empty", name)
		return ""
	}
	r.note(r.placeOf(name), "", "$%s is not read; unless it is secret, set it and pass --allow-env %s", name, name)
	return unknown
}

func (r *rendering) readFile(path string) (string, error) {
	data, err := readBytes(resolve(r.folder, path))
	return string(data), err
}

func (r *rendering) readDir(path string) (files []string, err error) {
	entries, err := os.ReadDir(resolve(r.folder, path))
	for _, e := range entries {
		if !e.IsDir() {
			files = append(files, filepath.Join(path, e.Name()))
		}
	}
	return files, err
}

func (r *rendering) tpl(text string, data any) (string, error) {
	parsed, err := r.parse(text)
	if err != nil {
		return "", err
	}
	return r.execute(parsed, templateName, data)
}

func toYAML(value any) (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return text.String(), err
}

func fromYAML(text string) (value any, err error) {
	if yaml.Unmarshal([]byte(text), &value) != nil {
		return nil, errors.New("the text is not YAML")
	}
	return value, nil
}

// get follows a dotted path. It takes an object, or a default and an object.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) != 1 && len(arguments) != 2 {
		return nil, errors.New("give a path, an optional default and an object")
	}
	value := arguments[len(arguments)-1]
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		var next reflect.Value
		switch holder := reflect.Indirect(reflect.ValueOf(value)); holder.Kind() {
		case reflect.Map:
			next = holder.MapIndex(reflect.ValueOf(key))
		case reflect.Struct:
			next = holder.FieldByName(key)
		}
		switch {
		case next.IsValid():
			value = next.Interface()
		case value == unknown:
			return unknown, nil
		case len(arguments) == 2:
			return arguments[0], nil
		default:
			return nil, fmt.Errorf("there is no key %q", key)
		}
	}
	return value, nil
}

func setValueAtPath(path string, value any, values map[string]any) (map[string]any, error) {
	dot := strings.LastIndex(path, ".")
	holder, _ := get(path[:dot+1], values)
	mapping, ok := holder.(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s is not within a mapping", path)
	}
	mapping[path[dot+1:]] = value
	return values, nil
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, errors.New(message)
	}
	return value, nil
}
