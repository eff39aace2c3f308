package compile_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/source"
)

var (
	scripts  *script.Sandbox
	compiler *compile.Compiler
)

func TestMain(m *testing.M) {
	scripts = script.New()
	compiler = compile.New(scripts, compile.Options{})
	code := m.Run()
	compiler.Close()
	scripts.Close()
	os.Exit(code)
}

// The clusters that every world has.
const (
	edge  assignment.Cluster = "fleet/edge"
	other assignment.Cluster = "fleet/other"
	mgmt  assignment.Cluster = "mgmt/mgmt"
)

const clusters = `
SveltosCluster fleet/edge: {metadata: {labels: {env: prod, zone: north}}, status: {ready: true}}
SveltosCluster fleet/other: {metadata: {labels: {env: test, zone: south}}, status: {ready: true}}
SveltosCluster mgmt/mgmt: {metadata: {labels: {type: mgmt}}, status: {ready: true}}
`

// world is a management cluster in memory, with what its agents and repositories answer.
type world struct {
	t        testing.TB
	compiler *compile.Compiler
	origin   assignment.Cluster

	objects  map[string]compile.Object // by "Kind namespace/name"
	clusters map[assignment.Cluster]*libv1.SveltosCluster
	data     map[assignment.Ref]*compile.Data
	catalog  *compile.Catalog

	observations map[string]observation // by cluster and watch
	reports      map[string]*pennantv1.BundleReport
	urls         map[string]*source.Files
	chunks       map[string][]byte
	// faults makes a method of Inputs fail, by its name.
	faults map[string]error

	visitors []*assignment.Bundle
	result   compile.Result
	// renders and fetches are those of the last compilation.
	renders int
	fetches []any
	now     time.Time
}

type observation struct {
	state   assignment.WatchState
	matches []*eventframework.Match
}

func newWorld(t testing.TB, fixtures ...string) *world {
	t.Helper()
	w := &world{
		t: t, compiler: compiler, origin: edge, objects: map[string]compile.Object{}, faults: map[string]error{},
		observations: map[string]observation{}, reports: map[string]*pennantv1.BundleReport{},
		urls: map[string]*source.Files{}, chunks: map[string][]byte{}, now: time.Unix(1700000000, 0),
	}
	for _, fixture := range append([]string{clusters}, fixtures...) {
		w.apply(fixture)
	}
	return w
}

// fork returns a world with the same objects and answers, in which nothing has been compiled.
func (w *world) fork() *world {
	fork := *w
	fork.objects, fork.faults, fork.result = maps.Clone(w.objects), maps.Clone(w.faults), compile.Result{}
	return &fork
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) compile.Object {
	var object compile.Object
	if err := utiljson.Unmarshal(must(yaml.YAMLToJSON([]byte(text))), &object); err != nil {
		panic(err)
	}
	return object
}

// apply merges a mapping from "Kind namespace/name" to objects into the world. A null removes.
func (w *world) apply(fixture string) *world {
	for id, change := range parse(fixture) {
		if change == nil {
			delete(w.objects, id)
			continue
		}
		ref := refOf(id)
		object := &unstructured.Unstructured{Object: merged(w.objects[id], change).(compile.Object)}
		object.SetKind(ref.Kind)
		object.SetNamespace(ref.Namespace)
		object.SetName(ref.Name)
		w.objects[id] = object.Object
	}
	w.catalog = nil
	return w
}

func merged(base, change any) any {
	fields, isMap := change.(compile.Object)
	if !isMap {
		return change
	}
	old, _ := base.(compile.Object)
	result := compile.Object{}
	maps.Copy(result, old)
	for key, value := range fields {
		if result[key] = merged(old[key], value); value == nil {
			delete(result, key)
		}
	}
	return result
}

func refOf(id string) assignment.Ref {
	kind, rest, _ := strings.Cut(id, " ")
	if namespace, name, found := strings.Cut(rest, "/"); found {
		return assignment.Ref{Kind: kind, Namespace: namespace, Name: name}
	}
	return assignment.Ref{Kind: kind, Name: rest}
}

// typed is strict, so that a typo in a fixture does not pass for a result.
func typed[T any](object compile.Object) *T {
	out := new(T)
	return must(out, runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object, out, true))
}

func (w *world) index() *compile.Catalog {
	if w.catalog != nil {
		return w.catalog
	}
	var owners []*compile.Owner
	var sources []*compile.EventSource
	w.clusters, w.data = map[assignment.Cluster]*libv1.SveltosCluster{}, map[assignment.Ref]*compile.Data{}
	for id, object := range w.objects {
		switch ref := refOf(id); ref.Kind {
		case "SveltosCluster":
			w.clusters[assignment.Cluster(ref.Namespace+"/"+ref.Name)] = typed[libv1.SveltosCluster](object)
		case "ConfigMap":
			w.data[ref] = compile.ConfigMapData(typed[corev1.ConfigMap](object))
		case "Secret":
			secret := typed[corev1.Secret](merged(compile.Object{"data": compile.Object{}}, object).(compile.Object))
			for key, value := range secret.StringData {
				secret.Data[key] = []byte(value)
			}
			w.data[ref] = compile.SecretData(secret)
		case "ClusterProfile":
			owners = append(owners, compile.NewOwner(typed[configv1.ClusterProfile](object)))
		case "Profile":
			owners = append(owners, compile.NewOwner(typed[configv1.Profile](object)))
		case "EventTrigger":
			owners = append(owners, compile.NewOwner(typed[libv1.EventTrigger](object)))
		case "RoleRequest":
			owners = append(owners, compile.NewOwner(typed[libv1.RoleRequest](object)))
		case "EventSource":
			sources = append(sources, w.compiler.NewEventSource(typed[libv1.EventSource](object)))
		}
	}
	w.catalog = compile.NewCatalog(owners, sources)
	return w.catalog
}

func (w *world) compileFrom(previous []*assignment.Bundle) compile.Result {
	w.renders, w.fetches, w.now = 0, nil, w.now.Add(time.Second)
	return w.compiler.Compile(w.t.Context(), w, compile.Request{Origin: w.origin, Catalog: w.index(), Previous: previous, Visitors: w.visitors})
}

// compile stores and reloads the result, as if the hub restarted after every compilation.
func (w *world) compile() *world {
	w.result = w.compileFrom(w.result.Bundles)
	w.result.Bundles = w.store(w.result.Bundles)
	return w
}

func (w *world) store(bundles []*assignment.Bundle) (stored []*assignment.Bundle) {
	for _, b := range bundles {
		for content := range b.Contents() {
			if content.Unstored != nil {
				w.chunks[content.Digest] = content.Unstored
			}
		}
	}
	must(0, json.Unmarshal(must(json.Marshal(bundles)), &stored))
	for _, b := range stored {
		for content := range b.Contents() {
			if content.Digest != "" && content.Inline == nil {
				content.Chunks = []paging.Page{{Name: content.Digest}}
			}
		}
	}
	return stored
}

// observe has the origin answer the current version of an EventSource with objects.
func (w *world) observe(name string, objects ...string) *world {
	return w.answer(w.origin, name, w.index().EventSource(name).Spec, objects...)
}

func (w *world) answer(cluster assignment.Cluster, watch string, spec libv1.EventSourceSpec, objects ...string) *world {
	o := observation{state: assignment.WatchState{Spec: assignment.SpecDigest(spec)}}
	for _, text := range objects {
		u := unstructured.Unstructured{Object: parse(text)}
		match := &eventframework.Match{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
		if spec.CollectResources {
			match.Object = must(json.Marshal(u.Object))
		}
		o.matches = append(o.matches, match)
	}
	w.observations[string(cluster)+" "+watch] = o
	return w
}

// report has one agent report success for all that it can complete.
func (w *world) report(executor assignment.Cluster) *world {
	for _, b := range w.result.Bundles {
		if b.Executor != executor {
			continue
		}
		report := &pennantv1.BundleReport{Revision: b.Revision, State: pennantv1.StateReady}
		if b.Tombstone != nil {
			report.State = pennantv1.StateRemoved
		}
		for _, f := range b.Features {
			feature := pennantv1.FeatureReport{Name: string(f.Name), Revision: f.Revision, State: report.State}
			if f.Incomplete {
				feature.State = pennantv1.StateWaiting
			}
			report.Features = append(report.Features, feature)
		}
		w.reports[string(executor)+" "+b.Key] = report
	}
	return w
}

// tarball packs a mapping from paths to contents.
func tarball(files string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	contents := parse(files)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		text := contents[name].(string)
		must(0, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))}))
		must(archive.Write([]byte(text)))
	}
	must(0, errors.Join(archive.Close(), zipped.Close()))
	return packed.Bytes()
}

func (w *world) serve(url, files string) *world {
	w.urls[url] = must(source.Unpack(tarball(files)))
	return w
}

func (w *world) Cluster(id assignment.Cluster) *libv1.SveltosCluster { return w.clusters[id] }
func (w *world) Data(ref assignment.Ref) *compile.Data               { return w.data[ref] }
func (w *world) Now() time.Time                                      { return w.now }

func (w *world) Clusters(namespace string, selector labels.Selector) (found []*libv1.SveltosCluster) {
	for _, c := range w.clusters {
		if cmp.Or(namespace, c.Namespace) == c.Namespace && selector.Matches(labels.Set(c.Labels)) {
			found = append(found, c)
		}
	}
	return found
}

func (w *world) Object(kind schema.GroupVersionKind, key types.NamespacedName) (compile.Object, error) {
	w.fetches = append(w.fetches, kind)
	if err := w.faults["Object"]; err != nil {
		return nil, err
	}
	if clusterScoped := w.objects[kind.Kind+" "+key.Name]; clusterScoped != nil {
		return clusterScoped, nil
	}
	return w.objects[kind.Kind+" "+key.String()], nil
}

func (w *world) Observed(cluster assignment.Cluster, watch string) (assignment.WatchState, []*eventframework.Match, error) {
	o, found := w.observations[string(cluster)+" "+watch]
	if !found {
		return o.state, nil, compile.ErrPending
	}
	if err := w.faults["Observed"]; err != nil {
		return assignment.WatchState{}, nil, err
	}
	return o.state, o.matches, nil
}

func (w *world) Reported(executor assignment.Cluster, key string) *pennantv1.BundleReport {
	return w.reports[string(executor)+" "+key]
}

func (w *world) Stored(content assignment.Content) bool {
	return len(content.Chunks) == 0 || w.chunks[content.Digest] != nil
}

func (w *world) Read(content assignment.Content) ([]byte, error) {
	return w.chunks[content.Digest], w.faults["Read"]
}

// Run has no cache, so that only a memo can save a render.
func (w *world) Run(job compile.Job) (*compile.Render, error) {
	if err := w.faults["Run"]; err != nil {
		return nil, err
	}
	w.renders++
	return job.Do(context.Background())
}

func (w *world) Chart(request source.ChartRequest) (*source.Chart, error) {
	w.fetches = append(w.fetches, request)
	if err := w.faults["Chart"]; err != nil {
		return nil, err
	}
	version := cmp.Or(request.Version, request.Tag)
	archive := []byte(request.Name + "-" + version)
	return &source.Chart{Name: request.Name, Version: version, Digest: digest.Bytes(archive), Archive: archive}, nil
}

func (w *world) Artifact(request source.ArtifactRequest) (*source.Files, error) {
	return w.download("Artifact", request, request.URL)
}

func (w *world) Remote(request source.RemoteRequest) (*source.Files, error) {
	return w.download("Remote", request, request.URL)
}

func (w *world) RefreshError(string) error { return w.faults["Refresh"] }

func (w *world) download(method string, request any, url string) (*source.Files, error) {
	w.fetches = append(w.fetches, request)
	if err := w.faults[method]; err != nil {
		return nil, err
	}
	if w.urls[url] == nil {
		return nil, errors.New("404 Not Found")
	}
	return w.urls[url], nil
}
