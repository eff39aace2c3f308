package helmfile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	helmrelease "github.com/pennant-fleet/pennant/internal/release"
)

// fallbackStrategy makes the first of an environment's values files the strongest.
const fallbackStrategy = "fallback"

// environment holds the values that a helmfile's templates see.
type environment struct {
	// defaults come from the helmfile's top-level values.
	defaults, values map[string]any
	kubeContext      string
}

// loadEnvironment adds what a part says about the environment to what was known before it.
func (im *importer) loadEnvironment(s *state) error {
	spec := s.Environments[im.Environment]
	im.noteUntranslated(child(child(s.root, "environments"), im.Environment), spec)
	values, err := im.loadValues(s.folder, spec, s.environment)
	if err != nil {
		return err
	}
	spec.MissingFileHandler = cmp.Or(spec.MissingFileHandler, s.MissingFileHandler)
	secrets, err := im.loadSecrets(s.folder, spec)
	if err != nil {
		return err
	}
	defaults, err := im.loadValues(s.folder, environmentSpec{Values: s.Values}, s.environment)
	s.environment = environment{
		defaults:    helmrelease.MergeValues(s.environment.defaults, defaults),
		values:      mergeLayers(s.environment.values, helmrelease.MergeValues(values, secrets)),
		kubeContext: cmp.Or(s.environment.kubeContext, spec.KubeContext),
	}
	return err
}

func (im *importer) loadValues(folder string, spec environmentSpec, known environment) (map[string]any, error) {
	values := map[string]any{}
	add := func(layer map[string]any) {
		if spec.MergeStrategy == fallbackStrategy {
			values = mergeLayers(layer, values)
			known.defaults = mergeLayers(values, known.defaults)
		} else {
			values = helmrelease.MergeValues(values, layer)
		}
	}
	for _, e := range spec.Values {
		pattern, isPath := e.value.(string)
		if !isPath {
			var layer map[string]any
			if err := im.files.decode(e.node, &layer); err != nil {
				return nil, err
			}
			add(layer)
			continue
		}
		files, err := im.expandPath(im.files.place(e.node), folder, pattern, spec.MissingFileHandler)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if strings.HasSuffix(file, ".hcl") {
				return nil, faultf(im.files.place(e.node), "HCL is not read; import the output of 'helmfile build --embed-values'")
			}
			layer, err := im.readMapping(file, im.dataOf(known))
			if err != nil {
				return nil, err
			}
			add(layer)
		}
	}
	return values, nil
}

// readRendered reads a file, and renders it if its name says so.
func (im *importer) readRendered(file string, data templateData) (passage, error) {
	text, err := readPassage(file)
	if err != nil || !strings.HasSuffix(file, ".gotmpl") {
		return text, err
	}
	return im.render(text, filepath.Dir(file), data)
}

// readMapping returns the first document of a file.
func (im *importer) readMapping(file string, data templateData) (mapping map[string]any, err error) {
	text, err := im.readRendered(file, data)
	if err != nil {
		return nil, err
	}
	documents, err := im.files.parse(text)
	if len(documents) == 0 {
		return nil, err
	}
	err = im.files.decode(documents[0], &mapping)
	return mapping, err
}

// loadSecrets reads the keys of an environment's secrets, which SOPS leaves in clear. The values are unknown.
func (im *importer) loadSecrets(folder string, spec environmentSpec) (map[string]any, error) {
	secrets := map[string]any{}
	for _, pattern := range spec.Secrets {
		files, err := im.expandPath(im.files.place(pattern.node), folder, pattern.value, spec.MissingFileHandler)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			layer, err := im.readMapping(file, im.dataOf(environment{}))
			if err != nil {
				return nil, err
			}
			delete(layer, "sops")
			secrets = helmrelease.MergeValues(secrets, conceal(layer).(map[string]any))
		}
	}
	return secrets, nil
}

func conceal(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = conceal(v[key])
		}
		return v
	case []any:
		for i := range v {
			v[i] = conceal(v[i])
		}
		return v
	}
	return unknown
}

// mergeLayers is how helmfile merges defaults, environment and overrides. Unlike
// in Helm, a null replaces nothing, and a list that holds one is merged by index.
func mergeLayers(below, above map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, below)
	for key, value := range above {
		merged[key] = mergeLayer(merged[key], value)
	}
	return merged
}

func mergeLayer(below, above any) any {
	switch upper := above.(type) {
	case nil:
		return below
	case map[string]any:
		lower, _ := below.(map[string]any)
		return mergeLayers(lower, upper)
	case []any:
		lower, _ := below.([]any)
		if !slices.ContainsFunc(upper, func(item any) bool { return item == nil }) {
			break
		}
		merged := make([]any, max(len(lower), len(upper)))
		copy(merged, lower)
		for i := range upper {
			merged[i] = mergeLayer(merged[i], upper[i])
		}
		return merged
	}
	return above
}
