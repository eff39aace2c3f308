package preview

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-fleet/pennant/internal/helmchart"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/template"
)

const (
	hookAnnotation   = "helm.sh/hook"
	policyAnnotation = "helm.sh/resource-policy"
)

// expansion is what a chart renders as a first install, without a cluster to ask.
type expansion struct {
	// crds are those of the crds folder, which Helm never removes.
	crds, objects []*unstructured.Unstructured
	// volatile is true if the chart drew by chance or read the clock, and looksUp if it asked for a live object.
	volatile, looksUp bool
	err               error
}

func expand(ctx context.Context, archive []byte, r *release.Release, kubeVersion string, skew bool) *expansion {
	x := &expansion{}
	chart, values, err := prepare(archive, r, kubeVersion)
	if err != nil {
		return &expansion{err: err}
	}
	probe := &template.Probe{Skew: skew}
	renderer := engine.Engine{CustomTemplateFuncs: probe.Functions()}
	renderer.CustomTemplateFuncs["lookup"] = func(_, _, _, _ string) (map[string]any, error) {
		x.looksUp = true
		return map[string]any{}, nil
	}
	files, err := renderer.RenderWithContext(ctx, chart, values)
	if x.volatile, x.err = probe.Volatile, err; err == nil {
		x.err = x.collect(chart, files, r)
	}
	return x
}

func prepare(archive []byte, r *release.Release, kubeVersion string) (*chartv2.Chart, common.Values, error) {
	chart, err := helmchart.Load(archive, r.Options)
	if err != nil {
		return nil, nil, err
	}
	values, err := helmchart.Values(r)
	if err == nil {
		err = chartutil.ProcessDependencies(chart, values)
	}
	unchecked := r.Settings().GetInstall().DisableSchemaValidation
	if err == nil && !unchecked {
		err = helmchart.CheckSchemas(chart)
	}
	if err != nil {
		return nil, nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	if parsed, err := common.ParseKubeVersion(kubeVersion); err == nil {
		capabilities.KubeVersion = *parsed
		if wanted := chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, parsed.String()) {
			return nil, nil, fmt.Errorf("the chart needs Kubernetes %s, and the cluster runs %s", wanted, kubeVersion)
		}
	}
	options := common.ReleaseOptions{Name: r.Spec.ReleaseName, Namespace: r.Spec.TargetNamespace, Revision: 1, IsInstall: true}
	all, err := commonutil.ToRenderValuesWithSchemaValidation(chart, values, options, capabilities, unchecked)
	return chart, all, err
}

func (x *expansion) collect(chart *chartv2.Chart, files map[string]string, r *release.Release) error {
	install := r.Settings().GetInstall()
	for _, crd := range chart.CRDObjects() {
		objects, err := parse(crd.Filename, crd.File.Data)
		if err != nil {
			return err
		}
		if install.CRDs != helmv2.Skip && (install.CRDs != "" || !install.SkipCRDs) {
			x.crds = append(x.crds, objects...)
		}
	}
	var rendered, exempt []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(path.Base(name), "NOTES.txt") {
			continue
		}
		objects, err := parse(name, []byte(files[name]))
		if err != nil {
			return err
		}
		for _, o := range objects {
			switch hook := o.GetAnnotations()[hookAnnotation]; {
			case strings.HasPrefix(hook, "test") || (hook != "" && install.DisableHooks):
			case hook != "" && r.Spec.PostRenderStrategy == "nohooks":
				exempt = append(exempt, o)
			default:
				rendered = append(rendered, o)
			}
		}
	}
	rendered, err := r.PostRender(rendered)
	x.objects = slices.Concat(rendered, exempt)
	slices.SortStableFunc(x.objects, func(a, b *unstructured.Unstructured) int { return cmp.Compare(installRank(a), installRank(b)) })
	return err
}

func installRank(o *unstructured.Unstructured) int {
	if at := slices.Index(releaseutil.InstallOrder, o.GetKind()); at >= 0 {
		return at
	}
	return len(releaseutil.InstallOrder)
}

func parse(name string, text []byte) ([]*unstructured.Unstructured, error) {
	documents, err := manifest.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	objects := make([]*unstructured.Unstructured, len(documents))
	for i, d := range documents {
		objects[i] = &unstructured.Unstructured{}
		if err := utiljson.Unmarshal(d.JSON, &objects[i].Object); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return objects, nil
}

// expansionKey is equal for releases that render alike.
type expansionKey struct {
	release, kubeVersion string
	skew                 bool
}

func keyOf(r *release.Release, kubeVersion string, skew bool) expansionKey {
	// A type that was decoded from JSON always encodes.
	encoded, _ := json.Marshal(r)
	return expansionKey{string(encoded), kubeVersion, skew}
}
