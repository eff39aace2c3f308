// Package helmchart prepares a chart and its values for Helm, alike for an agent and for a preview.
package helmchart

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/pennant-fleet/pennant/internal/release"
)

// Load returns a chart of its own to each caller, because Helm's actions change theirs.
func Load(archive []byte, options release.Options) (*chartv2.Chart, error) {
	chart, err := loader.LoadArchive(bytes.NewReader(archive))
	if err == nil {
		err = errors.Join(checkInstallable(chart), useValuesFiles(chart, options))
	}
	if err != nil {
		return nil, fmt.Errorf("load the chart: %w", err)
	}
	return chart, nil
}

func checkInstallable(chart *chartv2.Chart) error {
	if chart.Metadata.Type == "library" {
		return fmt.Errorf("%s is a library chart", chart.Name())
	}
	for _, wanted := range chart.Metadata.Dependencies {
		if !slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == wanted.Name }) {
			return fmt.Errorf("dependency %s is not in the charts folder of %s, and the builtin engine does not download dependencies, even with dependencyUpdate",
				wanted.Name, chart.Name())
		}
	}
	return nil
}

func useValuesFiles(chart *chartv2.Chart, options release.Options) error {
	var layers []map[string]any
	for _, name := range options.ValuesFiles {
		i := slices.IndexFunc(chart.Raw, func(file *common.File) bool { return file.Name == name })
		if i < 0 {
			if options.IgnoreMissingValuesFiles {
				continue
			}
			return fmt.Errorf("valuesFiles: the chart has no %s", name)
		}
		layer, err := loader.LoadValues(bytes.NewReader(chart.Raw[i].Data))
		if err != nil {
			return fmt.Errorf("valuesFiles: %s: %w", name, err)
		}
		layers = append(layers, layer)
	}
	if len(layers) > 0 {
		chart.Values = release.MergeValues(layers...)
	}
	return nil
}

// CheckSchemas refuses a values schema that refers to a file or URL, which
// Helm would read with the access of its process.
func CheckSchemas(chart *chartv2.Chart) error {
	if chart.Schema != nil {
		if err := compileOffline(chart.Schema); err != nil {
			return fmt.Errorf("%s/values.schema.json: %w", chart.ChartFullPath(), err)
		}
	}
	for _, sub := range chart.Dependencies() {
		if err := CheckSchemas(sub); err != nil {
			return err
		}
	}
	return nil
}

func compileOffline(schema []byte) error {
	// Relative references resolve against the address that Helm gives the schema.
	const address = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(offlineLoader{})
	if err := compiler.AddResource(address, document); err != nil {
		return err
	}
	_, err = compiler.Compile(address)
	return err
}

type offlineLoader struct{}

func (offlineLoader) Load(url string) (any, error) {
	if strings.HasPrefix(url, "urn:") {
		// Helm loads nothing for a URN, and accepts any value.
		return true, nil
	}
	return nil, errors.New("a chart may not read files or URLs; turn schema validation off to use this one")
}

// exponentFrom is where templates begin to print a float64 with an exponent.
const exponentFrom = 1e6

// Values returns the values as a chart expects them. Charts are written
// against values files, in which every number is a float64; but large whole
// numbers stay int64, or they would render as 1e+06.
func Values(r *release.Release) (map[string]any, error) {
	values, err := r.Values()
	if err != nil {
		return nil, err
	}
	floatSmallNumbers(values)
	return values, nil
}

func floatSmallNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = floatSmallNumbers(v[key])
		}
	case []any:
		for i := range v {
			v[i] = floatSmallNumbers(v[i])
		}
	case int64:
		if math.Abs(float64(v)) < exponentFrom {
			return float64(v)
		}
	}
	return value
}
