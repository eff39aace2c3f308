//go:build linux

package bench_test

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	pushProfiles      = 10
	objectsPerProfile = 5
	// latecomers are labelled one by one, after the rollout.
	latecomers     = 20
	directAppliers = 8
	pushNamespace  = "fleet"
	// ticksPerSecond is the unit of CPU time in /proc.
	ticksPerSecond = 100
)

var (
	pushClusters = flag.Int("push-clusters", 100, "how many clusters BenchmarkPushRollout registers")
	pushHubFlags = flag.String("push-hub-flags", "", "further flags for the hub of BenchmarkPushRollout")
)

const pushProfile = `
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %[1]s}
spec:
  clusterSelector: {matchLabels: {role: %[2]s}}
  policyRefs: [{kind: ConfigMap, namespace: default, name: %[1]s}]
`

// pushRollout is a hub process, and one API server behind all of its push-mode registrations.
type pushRollout struct {
	b                  *testing.B
	management, target *servers.Cluster
	hub                client.Client
	objects            kubernetes.Interface
	hubPID             int
	clusters           []string

	mu sync.Mutex
	// arrived counts the objects that have shown each version.
	arrived map[string]int
}

// BenchmarkPushRollout has the pennant-hub binary deploy ten templated profiles
// to many clusters, and compares that with applying the same objects directly.
func BenchmarkPushRollout(b *testing.B) {
	log.SetLogger(logr.Discard())
	binary := filepath.Join(b.TempDir(), "pennant-hub")
	build := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "../../cmd/pennant-hub")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	for b.Loop() {
		r := &pushRollout{b: b, arrived: map[string]int{}}
		r.run(binary)
	}
	b.ReportMetric(0, "ns/op")
}

func (r *pushRollout) run(binary string) {
	b := r.b
	plane, err := servers.Start(b.Context(), servers.Options{})
	r.must(err)
	defer plane.Stop()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	r.connect(ctx, plane)
	defer r.startHub(ctx, binary)()
	r.clusters = r.register("site", *pushClusters, r.target.Config.Host, "site")
	late := r.register("late", latecomers, r.target.Config.Host, "none")
	r.settle()

	floor := r.floor()
	pairs := len(r.clusters) * pushProfiles
	var manifest string
	for n := range pushProfiles {
		name := fmt.Sprintf("app%d", n)
		manifest += pushTemplate(name, "first") + "---" + fmt.Sprintf(pushProfile, name, "site") + "---\n"
	}
	writes, cpu := r.settle(), r.hubCPU()
	rollout := r.deploy(manifest, "first", pairs)
	b.ReportMetric(floor.Seconds(), "floor-s")
	b.ReportMetric(rollout.Seconds(), "rollout-s")
	b.ReportMetric(float64(r.settle()-writes-2*pushProfiles)/float64(pairs), "writes/pair")
	b.ReportMetric(r.hubCPU()-cpu, "hub-cpu-s")

	b.ReportMetric(r.deploy(pushTemplate("app0", "edited"), "edited", len(r.clusters)).Seconds(), "edit-s")
	b.ReportMetric(float64(r.labelEach(late).Milliseconds()), "label-ms")
	b.ReportMetric(float64(statusField(r.hubFile("status"), "VmHWM"))/1024, "hub-peak-MiB")

	// The kernel accepts connections for a listener, and nothing ever answers them.
	silent, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	r.must(err)
	defer silent.Close()
	r.register("silent", len(r.clusters)/4, "https://"+silent.Addr().String(), "site")
	r.settle()
	b.ReportMetric(r.deploy(pushTemplate("app0", "again"), "again", len(r.clusters)).Seconds(), "edit-beside-silent-s")
}

func (r *pushRollout) must(err error) {
	r.b.Helper()
	if err != nil {
		r.b.Fatal(err)
	}
}

func (r *pushRollout) connect(ctx context.Context, plane *servers.Plane) {
	clusters, err := plane.AddClusters(ctx, "management", "target")
	r.must(err)
	r.management, r.target = clusters[0], clusters[1]
	r.must(r.management.Apply(ctx, crd.Manifest()))
	r.hub, err = client.New(r.management.Config, client.Options{Scheme: scheme.New()})
	r.must(err)
	config := rest.CopyConfig(r.target.Config)
	config.ContentType = runtime.ContentTypeProtobuf
	r.objects, err = kubernetes.NewForConfig(config)
	r.must(err)

	count := func(object any) {
		if o, ok := object.(*corev1.ConfigMap); ok {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.arrived[o.Data["version"]]++
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(r.objects.CoreV1().RESTClient(), "configmaps", "", fields.Everything()),
		ObjectType:    &corev1.ConfigMap{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: count, UpdateFunc: func(_, object any) { count(object) }},
	})
	go informer.RunWithContext(ctx)
}

func (r *pushRollout) startHub(ctx context.Context, binary string) (stop func()) {
	hub := exec.CommandContext(ctx, binary, append(strings.Fields(*pushHubFlags), "--kubeconfig", r.management.Kubeconfig,
		"--log-level=error", "--metrics-bind-address=0", "--health-probe-bind-address=0")...)
	hub.Stderr = os.Stderr
	r.must(hub.Start())
	r.hubPID = hub.Process.Pid
	return func() {
		_ = hub.Process.Kill()
		_ = hub.Wait()
	}
}

// register adds clusters that server answers for. Each has a namespace there of its own name.
func (r *pushRollout) register(prefix string, count int, server, role string) (clusters []string) {
	kubeconfig, err := os.ReadFile(r.target.Kubeconfig)
	r.must(err)
	kubeconfig = []byte(strings.ReplaceAll(string(kubeconfig), r.target.Config.Host, server))
	for n := range count {
		name := fmt.Sprintf("%s%d", prefix, n)
		r.addNamespace(name)
		r.must(join.Push(r.b.Context(), r.hub, join.Registration{Namespace: pushNamespace, Name: name, Labels: map[string]string{"role": role}}, kubeconfig))
		clusters = append(clusters, name)
	}
	return clusters
}

func (r *pushRollout) addNamespace(name string) {
	_, err := r.objects.CoreV1().Namespaces().Create(r.b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	r.must(err)
}

func pushObject(namespace, profile string, n int, version string) (name, manifest string) {
	name = fmt.Sprintf("%s-%d", profile, n)
	return name, fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": %q, "namespace": %q}, "data": {"version": %q, "site": %[2]q}}`,
		name, namespace, version)
}

func pushTemplate(profile, version string) string {
	var text string
	for n := range objectsPerProfile {
		_, manifest := pushObject("{{ .Cluster.metadata.name }}", profile, n, version)
		text += "---\n" + manifest + "\n"
	}
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, annotations: {projectsveltos.io/template: ok}}\ndata: {all.yaml: %q}\n", profile, text)
}

// floor applies the objects of a rollout to namespaces of their own, without a hub.
func (r *pushRollout) floor() time.Duration {
	for _, cluster := range r.clusters {
		r.addNamespace("direct-" + cluster)
	}
	began := time.Now()
	group, ctx := errgroup.WithContext(r.b.Context())
	group.SetLimit(directAppliers)
	for _, cluster := range r.clusters {
		for n := range pushProfiles * objectsPerProfile {
			group.Go(func() error {
				name, manifest := pushObject("direct-"+cluster, "direct", n, "direct")
				_, err := r.objects.CoreV1().ConfigMaps("direct-"+cluster).Patch(ctx, name, types.ApplyPatchType, []byte(manifest), metav1.PatchOptions{FieldManager: "bench"})
				return err
			})
		}
	}
	r.must(group.Wait())
	r.awaitPairs("direct", len(r.clusters)*pushProfiles)
	return time.Since(began)
}

// deploy applies a manifest to the hub, and returns how long it takes until so many pairs show the version.
func (r *pushRollout) deploy(manifest, version string, pairs int) time.Duration {
	began := time.Now()
	r.must(r.management.Apply(r.b.Context(), manifest))
	r.awaitPairs(version, pairs)
	return time.Since(began)
}

// labelEach returns the median time from a cluster's new label to its objects.
func (r *pushRollout) labelEach(clusters []string) time.Duration {
	r.must(r.management.Apply(r.b.Context(), pushTemplate("late", "late")+"---"+fmt.Sprintf(pushProfile, "late", "late")))
	r.settle()
	var times []time.Duration
	for n, name := range clusters {
		began := time.Now()
		cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: pushNamespace, Name: name}}
		r.must(r.hub.Patch(r.b.Context(), cluster, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"role":"late"}}}`))))
		r.awaitPairs("late", n+1)
		times = append(times, time.Since(began))
		// The reports of one sample are to be over before the next.
		time.Sleep(500 * time.Millisecond)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func (r *pushRollout) awaitPairs(version string, pairs int) {
	r.must(wait.PollUntilContextTimeout(r.b.Context(), 2*time.Millisecond, 10*time.Minute, true, func(context.Context) (bool, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.arrived[version] >= pairs*objectsPerProfile, nil
	}))
}

// settle returns the count of the management cluster's writes, once five seconds have added none.
func (r *pushRollout) settle() (writes int) {
	r.must(wait.PollUntilContextTimeout(r.b.Context(), 5*time.Second, 10*time.Minute, true, func(ctx context.Context) (done bool, err error) {
		last := writes
		writes, err = r.management.Writes(ctx)
		return writes == last, err
	}))
	return writes
}

func (r *pushRollout) hubFile(name string) []byte {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", r.hubPID, name))
	r.must(err)
	return text
}

// hubCPU returns the seconds that the hub has computed so far.
func (r *pushRollout) hubCPU() float64 {
	_, afterName, _ := strings.Cut(string(r.hubFile("stat")), ") ")
	stat := strings.Fields(afterName)
	var user, system float64
	_, err := fmt.Sscan(stat[11]+" "+stat[12], &user, &system)
	r.must(err)
	return (user + system) / ticksPerSecond
}
