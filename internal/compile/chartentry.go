package compile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/release"
)

// renderedChart is a helmCharts entry after templating. Memos store it.
type renderedChart struct {
	// Entry has neither values nor valuesFrom.
	Entry   libv1.HelmChart `json:"entry"`
	Values  json.RawMessage `json:"values"`
	Patches []libv1.Patch   `json:"patches,omitempty"`
	// Documents is set only for a trace.
	Documents []valuesDocument `json:"documents,omitempty"`
}

// valuesDocument is one text that went into a chart's values. Source is empty for the inline one.
type valuesDocument struct {
	Source assignment.Ref `json:"source"`
	Key    string         `json:"key"`
	Text   string         `json:"text"`
}

func (r *renderer) chart(entry libv1.HelmChart, layers []*Data, finish *finishing, traced bool) (chart renderedChart, err error) {
	values, err := r.chartValues(entry.Values, layers, func(merged valuesDocument) {
		if traced {
			chart.Documents = append(chart.Documents, merged)
		}
	})
	if err != nil {
		return chart, err
	}
	if chart.Values, err = json.Marshal(values); err != nil {
		return chart, fmt.Errorf("encoding the values: %w", err)
	}
	entry.Values = ""
	if chart.Entry, err = r.chartFields(entry); err != nil {
		return chart, err
	}
	chart.Patches, err = finish.patches(r)
	return chart, err
}

func (r *renderer) chartFields(entry libv1.HelmChart) (rendered libv1.HelmChart, err error) {
	for _, field := range []struct {
		name  string
		value *string
	}{
		{"repositoryURL", &entry.RepositoryURL}, {"repositoryName", &entry.RepositoryName},
		{"chartName", &entry.ChartName}, {"chartVersion", &entry.ChartVersion},
		{"releaseName", &entry.ReleaseName}, {"releaseNamespace", &entry.ReleaseNamespace},
	} {
		if err := renderAll(r.first, field.value); err != nil {
			return rendered, fmt.Errorf("%s: %w", field.name, err)
		}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&entry)
	if err != nil {
		return rendered, err
	}
	if err := r.everyString(fields); err != nil {
		return rendered, err
	}
	return rendered, runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &rendered)
}

func (r *renderer) everyString(fields Object) (err error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch value := fields[name].(type) {
		case string:
			fields[name], err = r.second(value)
		case Object:
			err = r.everyString(value)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (r *renderer) chartValues(inline string, layers []*Data, trace func(valuesDocument)) (Object, error) {
	text, err := r.inlineValues(inline)
	if err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	var documents []Object
	var source assignment.Ref
	parse := func(key, text string) error {
		trace(valuesDocument{Source: source, Key: key, Text: text})
		document, err := manifest.ParseValues([]byte(text))
		documents = append(documents, document)
		return err
	}
	if err := parse("", text); err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	for _, layer := range layers {
		source = layer.ref
		if err := r.eachKey([]*Data{layer}, parse); err != nil {
			return nil, err
		}
	}
	return release.MergeValues(documents...), nil
}

// inlineValues renders as often as Sveltos does, since manifests escape their braces to match.
func (r *renderer) inlineValues(text string) (string, error) {
	err := renderAll(r.first, &text)
	if err == nil {
		err = renderAll(r.asBlockScalar, &text)
	}
	if err == nil {
		err = renderAll(r.second, &text)
	}
	return text, err
}

// asBlockScalar renders text as if it stood indented in a YAML block, which is
// what the indent and nindent counts of Sveltos manifests assume. Where the
// output would not fit such a block, it renders text as it stands.
func (r *renderer) asBlockScalar(text string) (string, error) {
	const margin = "  "
	if !isTemplate(text) || !strings.Contains(text, "\n") {
		return r.second(text)
	}
	var indented, flush strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			indented.WriteString(margin)
		}
		indented.WriteString(line)
	}
	rendered, err := r.second(indented.String())
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(rendered) {
		rest, fits := strings.CutPrefix(line, margin)
		if !fits && strings.TrimSpace(line) != "" {
			return r.second(text)
		}
		flush.WriteString(rest)
	}
	return flush.String(), nil
}
