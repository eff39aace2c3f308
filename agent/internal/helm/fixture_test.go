package helm_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/agent/internal/helm"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/release"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

var (
	cluster    *servers.Cluster
	namespaces atomic.Int32
)

func TestMain(m *testing.M) {
	if os.Getenv(warnVariable) != "" {
		printWarnings()
		return
	}
	sandboxtest.Main(m, &cluster)
}

// Templates for test charts. Nothing runs workloads here, so a Deployment never becomes ready.
const (
	echo = `apiVersion: v1
kind: ConfigMap
metadata: {name: echo}
data: {values: {{ toJson .Values | quote }}}
`
	claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
`
	rejectedIfBroken = `{{ if .Values.broken }}
apiVersion: v1
kind: Service
metadata: {name: rejected}
spec: {type: {{ .Values.broken | quote }}, ports: [{port: 80}]}
{{ end }}`
	workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  {{- with .Values.replicas }}
  replicas: {{ . }}
  {{- end }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: {{ .Values.image | default "web:1" | quote }}}]}
`
)

// fixture is a release named "app" in a namespace of its own.
type fixture struct {
	*testing.T
	namespace string
	engine    *helm.Engine
	config    *rest.Config
	dynamic   dynamic.Interface

	mu       sync.Mutex
	requests []string
	// intercept can fail one of the engine's requests.
	intercept func(request string) error
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	admin := rest.CopyConfig(cluster.Config)
	admin.QPS = -1
	f := &fixture{T: t, namespace: fmt.Sprint("test-", namespaces.Add(1)), dynamic: dynamic.NewForConfigOrDie(admin)}
	f.config = rest.CopyConfig(cluster.Config)
	f.config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &spy{fixture: f, next: next} })
	f.restart()
	return f
}

func (f *fixture) restart() { f.engine = helm.New(f.config) }

type spy struct {
	fixture *fixture
	next    http.RoundTripper
}

func (s *spy) RoundTrip(request *http.Request) (*http.Response, error) {
	line := request.Method + " " + request.URL.Path
	s.fixture.mu.Lock()
	s.fixture.requests = append(s.fixture.requests, line)
	intercept := s.fixture.intercept
	s.fixture.mu.Unlock()
	if intercept != nil {
		if err := intercept(line); err != nil {
			return nil, err
		}
	}
	return s.next.RoundTrip(request)
}

func (f *fixture) setIntercept(intercept func(string) error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.intercept = intercept
}

// requestsOf returns the engine's requests while do runs.
func (f *fixture) requestsOf(do func()) []string {
	f.mu.Lock()
	f.requests = nil
	f.mu.Unlock()
	do()
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

func (f *fixture) withoutWrites(do func()) {
	f.Helper()
	for _, request := range f.requestsOf(do) {
		if !strings.HasPrefix(request, "GET ") {
			f.Errorf("unexpected write: %s", request)
		}
	}
}

func (f *fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (f *fixture) chart(version string, templates ...string) []byte {
	return f.chartWith(version, nil, templates...)
}

func (f *fixture) chartWith(version string, others map[string]string, templates ...string) []byte {
	f.Helper()
	files := map[string]string{}
	maps.Copy(files, others)
	for i, template := range templates {
		files[fmt.Sprintf("templates/%d.yaml", i)] = template
	}
	archive, err := chartrepo.Chart{Name: "demo", Version: version, Files: files}.Archive()
	f.check(err)
	return archive
}

// entry returns the release of a helmCharts entry, whose options are YAML.
func (f *fixture) entry(values, options string, patches ...libv1.Patch) *release.Release {
	f.Helper()
	entry := libv1.HelmChart{ReleaseName: "app", ReleaseNamespace: f.namespace}
	f.check(yaml.UnmarshalStrict([]byte(options), &entry.Options))
	parsed, err := manifest.ParseValues([]byte(values))
	f.check(err)
	r, err := release.FromChart(entry, parsed, patches, nil)
	f.check(err)
	return r
}

// helmRelease returns the release of a HelmRelease, given the fields of its spec as flow YAML.
func (f *fixture) helmRelease(fields string) *release.Release {
	f.Helper()
	if !strings.Contains(fields, "chart:") {
		fields = "chartRef: {kind: OCIRepository, name: demo}, " + fields
	}
	document, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{metadata: {name: app, namespace: %s}, spec: {%s}}", f.namespace, fields))
	f.check(err)
	hr, err := release.DecodeHelmRelease(document)
	f.check(err)
	r, err := release.FromHelmRelease(hr, nil)
	f.check(err)
	return r
}

func (f *fixture) ensure(r *release.Release, archive []byte) helm.Outcome {
	f.Helper()
	outcome, err := f.engine.Ensure(f.Context(), r, archive, nil)
	f.check(err)
	return outcome
}

// fails expects an error that holds every fragment.
func (f *fixture) fails(r *release.Release, archive []byte, fragments ...string) error {
	f.Helper()
	_, err := f.engine.Ensure(f.Context(), r, archive, nil)
	if err == nil {
		f.Fatal("Ensure succeeded")
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			f.Fatalf("the error lacks %q: %v", fragment, err)
		}
	}
	return err
}

func (f *fixture) staysUntouched(r *release.Release, archive []byte) {
	f.Helper()
	f.restart()
	f.withoutWrites(func() { f.equal("changed", f.ensure(r, archive).Changed, false) })
}

func (f *fixture) uninstall(removal release.Removal) []string {
	f.Helper()
	kept, err := f.engine.Uninstall(f.Context(), removal)
	f.check(err)
	return kept
}

func (f *fixture) apply(stream string) {
	f.Helper()
	f.check(cluster.Apply(f.Context(), strings.ReplaceAll(stream, "NAMESPACE", f.namespace)))
}

func (f *fixture) createNamespace() {
	f.apply("{apiVersion: v1, kind: Namespace, metadata: {name: NAMESPACE}}")
}

// resource takes the form "deployments.v1.apps" or "secrets.v1.".
func (f *fixture) resource(name string) dynamic.ResourceInterface {
	gvr, _ := schema.ParseResourceArg(name)
	if gvr.Resource == "customresourcedefinitions" || gvr.Resource == "namespaces" {
		return f.dynamic.Resource(*gvr)
	}
	return f.dynamic.Resource(*gvr).Namespace(f.namespace)
}

// get returns nil for an object that is absent or being deleted.
func (f *fixture) get(resource, name string) *unstructured.Unstructured {
	f.Helper()
	o, err := f.resource(resource).Get(f.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || (err == nil && o.GetDeletionTimestamp() != nil) {
		return nil
	}
	f.check(err)
	return o
}

func (f *fixture) exists(resource, name string) bool { return f.get(resource, name) != nil }

func (f *fixture) field(resource, name string, path ...string) any {
	f.Helper()
	o := f.get(resource, name)
	if o == nil {
		f.Fatalf("%s %s is absent", resource, name)
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return value
}

func (f *fixture) uid(resource, name string) any {
	f.Helper()
	return f.field(resource, name, "metadata", "uid")
}

func (f *fixture) echoed() any {
	f.Helper()
	return f.field(configMaps, "echo", "data", "values")
}

const (
	configMaps  = "configmaps.v1."
	claims      = "persistentvolumeclaims.v1."
	deployments = "deployments.v1.apps"
	crds        = "customresourcedefinitions.v1.apiextensions.k8s.io"
)

func (f *fixture) storage() *storage.Storage {
	admin := rest.CopyConfig(cluster.Config)
	return storage.Init(driver.NewSecrets(corev1client.NewForConfigOrDie(admin).Secrets(f.namespace)))
}

func (f *fixture) records() []*releasev1.Release {
	f.Helper()
	found, err := f.storage().ListReleases()
	f.check(err)
	var records []*releasev1.Release
	for _, item := range found {
		records = append(records, item.(*releasev1.Release))
	}
	slices.SortFunc(records, func(a, b *releasev1.Release) int { return a.Version - b.Version })
	return records
}

// history reads like "1 superseded, 2 deployed".
func (f *fixture) history() string {
	f.Helper()
	var lines []string
	for _, r := range f.records() {
		lines = append(lines, fmt.Sprint(r.Version, " ", r.Info.Status))
	}
	return strings.Join(lines, ", ")
}

// interrupt leaves the records as a killed process would.
func (f *fixture) interrupt(status common.Status) {
	f.Helper()
	last := f.records()[0]
	last.Info.Status = status
	if status == common.StatusPendingInstall || status == common.StatusUninstalling {
		f.check(f.storage().Update(last))
	} else {
		last.Version++
		f.check(f.storage().Create(last))
	}
	f.restart()
}

// cli runs the real helm, and decodes its JSON into out unless that is nil.
func (f *fixture) cli(out any, args ...string) {
	f.Helper()
	binary, err := servers.Tool(f.Context(), "helm")
	f.check(err)
	command := exec.CommandContext(f.Context(), binary, append(args, "--kubeconfig", cluster.Kubeconfig, "-n", f.namespace, "-o", "json")...)
	var stderr strings.Builder
	command.Stderr = &stderr
	command.Env = append(os.Environ(), "HOME="+f.TempDir())
	stdout, err := command.Output()
	if err != nil {
		f.Fatalf("helm %v: %v: %s", args, err, &stderr)
	}
	if out != nil {
		f.check(json.Unmarshal(stdout, out))
	}
}

func (f *fixture) file(name string, data []byte) string {
	f.Helper()
	path := f.TempDir() + "/" + name
	f.check(os.WriteFile(path, data, 0o600))
	return path
}
