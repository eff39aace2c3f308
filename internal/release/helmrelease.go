package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
)

const (
	maxNameLength  = 53
	nameHashLength = 12
)

// DecodeHelmRelease reads a HelmRelease for the builtin engine. It names every
// field that is unknown, invalid, or beyond that engine. What the chart's
// source, spec.chart.spec.verify and spec.kubeConfig.secretRef refer to is for
// the caller to judge.
func DecodeHelmRelease(document []byte) (*helmv2.HelmRelease, error) {
	hr := &helmv2.HelmRelease{}
	unknown, err := strictjson.UnmarshalStrict(document, hr)
	if err != nil {
		return nil, err
	}
	var p problems
	for _, err := range unknown {
		p.addf("%v", err)
	}
	p.checkHelmRelease(hr)
	if err := p.err(); err != nil {
		return nil, err
	}
	return hr, nil
}

// FromHelmRelease resolves the names and values of a decoded HelmRelease as
// Flux does. Chart is left for the caller to fill in.
func FromHelmRelease(hr *helmv2.HelmRelease, read ReadFunc) (*Release, error) {
	hr = hr.DeepCopy()
	hr.Namespace = cmp.Or(hr.Namespace, metav1.NamespaceDefault)

	values, err := ComposeValues(hr, read, nil)
	if err != nil {
		return nil, err
	}
	r := &Release{Namespace: hr.Namespace, Name: hr.Name, Spec: hr.Spec, Options: Options{CreateStorageNamespace: true}}
	if r.Spec.Values, err = encodeValues(values); err != nil {
		return nil, err
	}
	if err := r.Options.TakeValuesFiles(hr); err != nil {
		return nil, err
	}
	r.Spec.ReleaseName = shorten(hr.GetReleaseName())
	r.Spec.TargetNamespace = hr.GetReleaseNamespace()
	r.Spec.StorageNamespace = hr.GetStorageNamespace()
	r.Spec.Chart, r.Spec.ChartRef, r.Spec.ValuesFrom, r.Spec.KubeConfig = nil, nil, nil, nil

	var p problems
	p.checkRelease(r)
	if err := p.err(); err != nil {
		return nil, err
	}
	return r, nil
}

// TakeValuesFiles sets the options that say which files hold the chart's defaults.
func (o *Options) TakeValuesFiles(hr *helmv2.HelmRelease) (err error) {
	if hr.Spec.Chart != nil {
		o.IgnoreMissingValuesFiles = hr.Spec.Chart.Spec.IgnoreMissingValuesFiles
		o.ValuesFiles, err = valuesFiles(hr.Spec.Chart.Spec)
	}
	return err
}

// shorten must agree with Flux, or the engines would not find each other's releases.
func shorten(name string) string {
	if len(name) <= maxNameLength {
		return name
	}
	return name[:maxNameLength-nameHashLength-1] + "-" + digest([]byte(name))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])[:nameHashLength]
}

// valuesFiles returns paths within the chart. Flux's start at the root of the source.
func valuesFiles(chart helmv2.HelmChartTemplateSpec) ([]string, error) {
	root := "/"
	if kind := chart.SourceRef.Kind; kind == sourcev1.GitRepositoryKind || kind == sourcev1.BucketKind {
		root = strings.TrimSuffix(path.Join("/", chart.Chart), "/") + "/"
	}
	var files []string
	for i, file := range chart.ValuesFiles {
		within, ok := strings.CutPrefix(path.Join("/", file), root)
		if !ok {
			return nil, fmt.Errorf("spec.chart.spec.valuesFiles[%d]: %s is outside the chart's folder, which the builtin engine does not support", i, file)
		}
		files = append(files, within)
	}
	return files, nil
}

// problems collects faults, so that one edit can correct them all.
type problems []string

func (p *problems) addf(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p *problems) err() error {
	if len(*p) == 0 {
		return nil
	}
	return errors.New(strings.Join(*p, "; "))
}
