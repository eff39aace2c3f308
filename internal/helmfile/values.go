package helmfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	sigsyaml "sigs.k8s.io/yaml"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	helmrelease "github.com/pennant-fleet/pennant/internal/release"
)

// helmfileAction finds, in text that is not rendered, an action that only helmfile could run.
var helmfileAction = regexp.MustCompile(`\{\{[^}]*(\.Environment\.|\.StateValues\.|\b(requiredEnv|env|exec|readFile) ["'])`)

// passagesOf returns the texts of an entry: its files rendered, or the mapping that it is.
func (r *release) passagesOf(e entry, prefix string) (passages []passage, err error) {
	at := r.files.place(e.node)
	pattern, isPath := e.value.(string)
	if !isPath {
		text, err := toYAML(e.value)
		if helmfileAction.MatchString(text) {
			return nil, faultf(at, "this mapping %s", stillTemplate)
		}
		return []passage{{file: at.File, text: text, lines: []int{at.Line}}}, err
	}
	files, err := r.expandPath(at, r.state.folder, prefix+pattern, cmp.Or(r.MissingFileHandler, r.state.MissingFileHandler))
	for _, file := range files {
		text, err := r.readRendered(file, r.data)
		if err != nil {
			return nil, err
		}
		passages = append(passages, text)
	}
	return passages, err
}

// fileValues merges the release's values as Helm would.
func (r *release) fileValues() (map[string]any, error) {
	values := map[string]any{}
	for _, e := range r.Values {
		passages, err := r.passagesOf(e, r.ValuesPathPrefix)
		if err != nil {
			return nil, err
		}
		for _, text := range passages {
			layer, err := loader.LoadValues(strings.NewReader(text.text))
			if err != nil && isUnknown(text.text) {
				return nil, faultf(text.place(1), "the structure of these values %s", dependsOnUnknown)
			} else if err != nil {
				return nil, yamlFault(err, text.place)
			}
			values = helmrelease.MergeValues(values, layer)
		}
	}
	return values, nil
}

// secretFiles returns the names of the release's secrets, which are not read.
func (r *release) secretFiles() (sources []string, err error) {
	for _, e := range r.Secrets {
		pattern, isPath := e.value.(string)
		if !isPath || isUnknown(pattern) || isRemote(pattern) {
			sources = append(sources, "the secrets at "+r.files.place(e.node).String())
			continue
		}
		// A file that must exist is needed even if this copy of the repository lacks it.
		files := []string{resolve(r.state.folder, r.ValuesPathPrefix+pattern)}
		if handler := cmp.Or(r.MissingFileHandler, r.state.MissingFileHandler, "Error"); handler != "Error" {
			if files, err = r.expandPath(r.files.place(e.node), r.state.folder, r.ValuesPathPrefix+pattern, handler); err != nil {
				return nil, err
			}
		}
		sources = append(sources, files...)
	}
	return sources, nil
}

// applySet does what Helm does with helmfile's flags: --set, then --set-string, then --set-file.
func (r *release) applySet(values map[string]any) error {
	escape := strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace
	plain := slices.Clone(r.Set)
	for _, e := range r.Env {
		at := r.files.place(e.node)
		variables := rendering{importer: r.importer, source: passage{file: at.File, text: e.value.Value, first: at.Line}}
		e.value.Value = variables.variable(e.value.Value, true)
		plain = append(plain, e)
	}
	for i, e := range slices.Concat(plain, r.SetString) {
		set, parse := e.value, strvals.ParseInto
		if i >= len(plain) {
			parse = strvals.ParseIntoString
		}
		value := escape(set.Value)
		if set.Value == "" && set.File == "" && len(set.Values) > 0 {
			items := make([]string, len(set.Values))
			for n := range items {
				items[n] = escape(set.Values[n])
			}
			value = "{" + strings.Join(items, ",") + "}"
		}
		if helmfileAction.MatchString(set.Value) {
			return faultf(r.files.place(e.node), "the value of %s %s", set.Name, stillTemplate)
		}
		if value != "" && parse(escape(set.Name)+"="+value, values) != nil {
			return faultf(r.files.place(e.node), "%s cannot be set: its name is malformed, or does not fit the other values", set.Name)
		}
	}
	for _, e := range r.Set {
		if set := e.value; set.Value == "" && set.File != "" {
			content, err := readBytes(resolve(r.state.folder, set.File))
			if err == nil {
				err = strvals.ParseIntoFile(escape(set.Name)+"=file", values, func([]rune) (any, error) { return string(content), nil })
			}
			if err != nil {
				return faultf(r.files.place(e.node), "%s cannot be set: %v", set.Name, err)
			}
		}
	}
	return nil
}

// project returns the part of values that shape has keys for.
func project(values, shape map[string]any) map[string]any {
	part := map[string]any{}
	for key := range shape {
		value, found := values[key]
		inner, isMapping := value.(map[string]any)
		if innerShape, ok := shape[key].(map[string]any); ok && isMapping {
			part[key] = project(inner, innerShape)
		} else if found {
			part[key] = value
		}
	}
	return part
}

// patches returns the release's patches in the order in which helmfile applies them.
func (r *release) patches() (patches []libv1.Patch, err error) {
	for i, e := range slices.Concat(r.StrategicMergePatches, r.JSONPatches) {
		passages, err := r.passagesOf(e, "")
		if err != nil {
			return nil, err
		}
		for _, text := range passages {
			patch := libv1.Patch{Patch: text.text}
			if i >= len(r.StrategicMergePatches) {
				if patch, err = jsonPatch(text); err != nil {
					return nil, err
				}
			}
			if isUnknown(patch.Patch) {
				return nil, faultf(text.place(1), "the patch %s", dependsOnUnknown)
			}
			// A profile's patches are templates.
			patch.Patch = strings.ReplaceAll(patch.Patch, "{{", "{{`{{`}}")
			patches = append(patches, patch)
		}
	}
	return patches, nil
}

func jsonPatch(text passage) (libv1.Patch, error) {
	var written struct {
		Target *libv1.PatchSelector `json:"target"`
		Patch  []any                `json:"patch"`
	}
	if sigsyaml.UnmarshalStrict([]byte(text.text), &written) != nil || written.Target == nil || len(written.Patch) == 0 {
		return libv1.Patch{}, faultf(text.place(1), "a JSON patch must have a target, and a list of operations under patch")
	}
	operations, err := sigsyaml.Marshal(written.Patch)
	return libv1.Patch{Patch: string(operations), Target: written.Target}, err
}
