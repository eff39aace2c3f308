package compile

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/release"
)

type traceKey struct{}

// WithTrace returns a context under which Compile tells trace how the values of
// each Helm release came about. The releases that it delivers stay the same.
func WithTrace(ctx context.Context, trace func(*Traced)) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

func traceOf(ctx context.Context) func(*Traced) {
	trace, _ := ctx.Value(traceKey{}).(func(*Traced))
	return trace
}

// Traced is the making of one release's values. It holds secret values as they are.
type Traced struct {
	Owner assignment.Ref
	// Key and Bundle are the key and the name of its bundle.
	Key, Bundle string
	// Executor is the cluster that the release is addressed to.
	Origin, Target, Executor assignment.Cluster
	// Place says where the release is written.
	Place string
	// HelmRelease is true for a manifest, and false for an entry of helmCharts.
	HelmRelease bool
	Engine      string
	Policy      assignment.Policy
	// Release has the release's names and settings, but not its values.
	Release *release.Release
	// Redirected names the kubeconfig Secret of a release that is installed in another cluster.
	Redirected assignment.Ref

	// References are the entries of valuesFrom, and Layers all that was merged, in that order.
	References []Reference
	Layers     []Layer
	// Values is the result, unless Err says why there is none.
	Values Object
	Err    error
	// Delivered lists the ConfigMaps that are delivered along with a HelmRelease.
	Delivered []assignment.Ref
	// Chart fetches the chart. It works only until trace returns.
	Chart func() (assignment.Chart, error)
}

// Reference is one entry of valuesFrom.
type Reference struct {
	Ref assignment.Ref
	// Written is the name before it was rendered.
	Written string
	// Cluster is where it was looked for, unless Delivered says that it comes with the release.
	Cluster   assignment.Cluster
	Delivered bool
	// Key is the only one that is read, if it is set.
	Key, TargetPath string

	Found bool
	// Unseen is true if it is in a cluster that has not told of it.
	Unseen      bool
	Annotations map[string]string
	Keys        []string
	BinaryKeys  []string
	// Rendered is true if it went through a template.
	Rendered bool
}

// Layer is one document of values.
type Layer = release.Step

func (r *Reference) describe(data *Data) {
	if r.Found = data != nil; !r.Found {
		return
	}
	r.Annotations, r.BinaryKeys = data.annotations, slices.Sorted(maps.Keys(data.binary))
	for _, file := range data.files {
		r.Keys = append(r.Keys, file.Path)
	}
}

// aside returns a copy of the instance whose lookups and warnings go nowhere.
func (i *instance) aside() *instance {
	scratch := *i
	scratch.lookups, scratch.outcome = nil, &Outcome{}
	return &scratch
}

func (i *instance) newTraced(u *placed, place string, chosen engine) *Traced {
	return &Traced{
		Owner: i.owner.Ref, Key: i.key, Bundle: i.name, Origin: i.request.Origin, Target: i.target.id, Executor: u.executor, Place: place,
		Engine: string(chosen), Policy: i.policy(),
	}
}

// traceEntry reports an entry of helmCharts, which has been rendered unless err is set.
func (i *instance) traceEntry(n int, u *placed, chart *renderedChart, chosen engine, err error) {
	trace := traceOf(i.ctx)
	if trace == nil {
		return
	}
	entry, scratch := i.owner.addons.HelmCharts[n], i.aside()
	t := i.newTraced(u, fmt.Sprintf("spec.helmCharts[%d]", n), chosen)
	defer trace(t)
	t.Release = &release.Release{Spec: helmv2.HelmReleaseSpec{ReleaseName: entry.ReleaseName, StorageNamespace: entry.ReleaseNamespace}}
	for _, from := range entry.ValuesFrom {
		t.References = append(t.References, scratch.traceReference(from))
	}
	if t.Err = err; err != nil {
		return
	}
	if r, err := release.FromChart(chart.Entry, nil, nil, nil); err == nil {
		t.Release = r
	} else {
		t.Err = err
	}
	t.Err = cmp.Or(t.Err, utiljson.Unmarshal(chart.Values, &t.Values))
	for _, document := range chart.Documents {
		layer := Layer{Reference: release.Inline, Key: document.Key, Text: document.Text}
		// Of a source that is listed twice, the later entry is the one that counts.
		for at, reference := range t.References {
			if reference.Ref == document.Source {
				layer.Reference = at
			}
		}
		// It has been parsed before.
		layer.Values, _ = manifest.ParseValues([]byte(document.Text))
		t.Layers = append(t.Layers, layer)
	}
	t.Chart = func() (assignment.Chart, error) {
		request, err := scratch.chartAccess(chart.Entry)
		if err != nil {
			return assignment.Chart{}, err
		}
		return scratch.entryArchive(assignment.ReleaseID(t.Release.Namespace, t.Release.Name), chart.Entry, request)
	}
}

func (i *instance) traceReference(from libv1.ValueFrom) Reference {
	ref, err := i.locate(from.Kind, from.Namespace, from.Name, i.originNamespace())
	reference := Reference{Ref: ref, Written: from.Name, Cluster: management()}
	if err == nil {
		data, _ := i.data(ref)
		reference.describe(data)
	}
	on := switchesOf(reference.Annotations)
	reference.Rendered = on.Template || (on.Instantiate && i.event != nil)
	return reference
}

// traceHelmRelease reports a manifest. Flux merges by the rules that the builtin engine follows.
func (r *router) traceHelmRelease(u *routed, item *assignment.Item, chosen engine) {
	trace := traceOf(r.ctx)
	if trace == nil {
		return
	}
	hr := &helmv2.HelmRelease{}
	malformed := json.Unmarshal(item.Object, hr)
	hr.Namespace, hr.Name = cmp.Or(item.Namespace, metav1.NamespaceDefault), item.Name
	id := assignment.ReleaseID(hr.Namespace, hr.Name)
	t := r.newTraced(&u.placed, fmt.Sprintf("%s: HelmRelease %s", place(u.Source, item.File), id), chosen)
	defer trace(t)
	t.HelmRelease, t.Release = true, release.RunByFlux(hr)
	if malformed != nil {
		t.Err = errors.New("it does not have the form of a HelmRelease")
		return
	}
	if config := hr.Spec.KubeConfig; config != nil && config.SecretRef != nil {
		t.Redirected = assignment.Ref{Kind: libv1.SecretKind, Namespace: hr.Namespace, Name: config.SecretRef.Name}
	}
	scratch := &resolver{router: &router{instance: r.aside(), units: r.units, items: r.items, consumed: map[*assignment.Item]bool{}}, addressed: u.executor}
	for n, items := range r.items {
		for _, other := range items {
			if other.Kind == libv1.ConfigMapKind && other.APIVersion == "v1" && r.units[n].executor == u.executor {
				t.Delivered = append(t.Delivered, assignment.Ref{Kind: other.Kind, Namespace: cmp.Or(other.Namespace, metav1.NamespaceDefault), Name: other.Name})
			}
		}
	}
	scratch.traceValues(t, hr)
	t.Chart = func() (assignment.Chart, error) {
		if hr.Spec.Chart == nil && hr.Spec.ChartRef == nil {
			return assignment.Chart{}, errors.New("the HelmRelease names no chart")
		}
		archive, err := scratch.chart(id, hr)
		if err == nil {
			err = t.Release.Options.TakeValuesFiles(hr)
		}
		return archive, err
	}
}

func (r *resolver) traceValues(t *Traced, hr *helmv2.HelmRelease) {
	for n, from := range hr.Spec.ValuesFrom {
		ref := assignment.Ref{Kind: from.Kind, Namespace: hr.Namespace, Name: from.Name}
		data, err := r.data(ref)
		reference := Reference{
			Ref: ref, Written: from.Name, Cluster: r.addressed, Delivered: r.inBundle("", ref) != nil,
			Key: from.GetValuesKey(), TargetPath: from.TargetPath, Unseen: r.unseen(err),
		}
		reference.describe(data)
		t.References = append(t.References, reference)
		// The layers that can be seen are still worth showing.
		hr.Spec.ValuesFrom[n].Optional = from.Optional || reference.Unseen
	}
	read := r.valuesIn(hr.Namespace)
	t.Values, t.Err = release.ComposeValues(hr, func(kind, name string) (map[string][]byte, bool, error) {
		data, found, err := read(kind, name)
		if r.unseen(err) {
			return nil, false, nil
		}
		return data, found, err
	}, func(step release.Step) {
		if step.Values != nil {
			t.Layers = append(t.Layers, step)
		}
	})
}

// unseen reports whether a failed read only means that a managed cluster has not told of the object.
func (r *resolver) unseen(err error) bool { return err != nil && r.addressed != management() }
