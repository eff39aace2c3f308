// Command packaging renders config/chart as the single manifest, and packages it for a release.
// It is run from the repository's root by "make generate" and by GoReleaser.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/pennant-fleet/pennant/internal/names"
)

// preamble stands for Helm's --create-namespace.
const preamble = `# Generated from Pennant's Helm chart with its default values. DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: ` + names.SystemNamespace + `
  labels:
    pod-security.kubernetes.io/enforce: restricted
`

func main() {
	out := flag.String("out", "config", "folder that receives install.yaml")
	release := flag.String("release", "", "version such as v1.2.3; the chart is then packaged into that folder too")
	flag.Parse()
	if err := write(*out, *release); err != nil {
		fmt.Fprintln(os.Stderr, "packaging:", err)
		os.Exit(1)
	}
}

func write(out, release string) error {
	source, err := loader.LoadDir(filepath.Join("config", "chart"))
	if err != nil {
		return err
	}
	if release != "" {
		source.Metadata.Version, source.Metadata.AppVersion = strings.TrimPrefix(release, "v"), release
		if _, err := chartutil.Save(source, out); err != nil {
			return err
		}
	}
	manifest, err := render(source)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(out, "install.yaml"), manifest, 0o644)
}

// render returns the chart's objects in the order in which Helm installs them.
func render(source *chart.Chart) ([]byte, error) {
	options := common.ReleaseOptions{Name: source.Name(), Namespace: names.SystemNamespace, Revision: 1, IsInstall: true}
	values, err := commonutil.ToRenderValues(source, nil, options, common.DefaultCapabilities)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(source, values)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return path.Base(name) == "NOTES.txt" })
	hooks, objects, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	if len(hooks) > 0 {
		return nil, fmt.Errorf("%s is a hook, which kubectl cannot run", hooks[0].Path)
	}
	manifest := bytes.NewBufferString(preamble)
	for _, object := range objects {
		fmt.Fprintf(manifest, "---\n%s\n", strings.TrimSpace(object.Content))
	}
	return manifest.Bytes(), nil
}
