package helm

import (
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/pennant-fleet/pennant/internal/helmchart"
	"github.com/pennant-fleet/pennant/internal/release"
)

func loadChart(archive []byte, options release.Options) (*chartv2.Chart, error) {
	chart, err := helmchart.Load(archive, options)
	if err != nil {
		return nil, terminal(err)
	}
	return chart, nil
}

// enabledChart returns the chart with only the subcharts that the values enable.
func (d *deployment) enabledChart() (*chartv2.Chart, error) {
	chart, err := d.chart()
	if err != nil || len(chart.Metadata.Dependencies) == 0 {
		return chart, err
	}
	chart, values, err := d.freshInputs()
	if err != nil {
		return nil, err
	}
	return chart, chartutil.ProcessDependencies(chart, values)
}

func checkSchemas(chart *chartv2.Chart) error {
	if err := helmchart.CheckSchemas(chart); err != nil {
		return terminal(err)
	}
	return nil
}
