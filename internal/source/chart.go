package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/pennant-fleet/pennant/internal/digest"
)

const (
	maxChartBytes         = 32 << 20
	maxUnpackedChartBytes = 100 << 20
	maxSubchartDepth      = 16
)

// Chart is a packed Helm chart that is known to load.
type Chart struct {
	// Name and Version are those of Chart.yaml.
	Name, Version string
	// Digest is the SHA-256 of Archive in hex.
	Digest  string
	Archive []byte
}

// newChart loads the archive once on the hub, so that a broken chart is
// reported by file and reaches no cluster.
func newChart(packed []byte) (*Chart, error) {
	loaded, err := loadChart(packed)
	if err != nil {
		return nil, fmt.Errorf("not a valid chart: %w", err)
	}
	return &Chart{Name: loaded.Name(), Version: loaded.Metadata.Version, Digest: digest.Bytes(packed), Archive: packed}, nil
}

func loadChart(packed []byte) (*helmchart.Chart, error) {
	if !isGzip(packed) {
		return nil, errors.New("the file is not a gzipped archive")
	}
	bytesLeft := maxUnpackedChartBytes
	files, err := chartFiles(packed, &bytesLeft, 0)
	if err != nil {
		return nil, err
	}
	loaded, err := loader.LoadFiles(files)
	if invalid := helmchart.ValidationError(""); errors.As(err, &invalid) {
		return nil, fmt.Errorf("file Chart.yaml: %w", err)
	} else if err != nil {
		return nil, err
	}
	if len(loaded.Schema) > 0 && !json.Valid(loaded.Schema) {
		return nil, errors.New("file values.schema.json is not valid JSON")
	}
	for _, wanted := range loaded.Metadata.Dependencies {
		if !slices.ContainsFunc(loaded.Dependencies(), func(c *helmchart.Chart) bool { return c.Name() == wanted.Name }) {
			return nil, fmt.Errorf("file Chart.yaml depends on %q, which is not in charts/; add it with helm dependency build", wanted.Name)
		}
	}
	return loaded, nil
}

// chartFiles unpacks a chart. Helm limits each archive on its own, so packed
// subcharts are measured here against one limit for all.
func chartFiles(packed []byte, bytesLeft *int, depth int) ([]*archive.BufferedFile, error) {
	if depth > maxSubchartDepth {
		return nil, fmt.Errorf("subcharts exceed the nesting limit of %d", maxSubchartDepth)
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if *bytesLeft -= len(file.Data); *bytesLeft < 0 {
			return nil, fmt.Errorf("the chart exceeds the size limit of %d MiB when unpacked", maxUnpackedChartBytes>>20)
		}
		folder, name := path.Split(file.Name)
		isSubchart := strings.HasPrefix(folder, "charts/") && path.Base(folder) == "charts" && path.Ext(name) == ".tgz"
		if isSubchart && isGzip(file.Data) {
			if _, err := chartFiles(file.Data, bytesLeft, depth+1); err != nil {
				return nil, fmt.Errorf("file %s: %w", file.Name, err)
			}
		}
	}
	return files, nil
}
