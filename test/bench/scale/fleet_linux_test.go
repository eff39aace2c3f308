package scale_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	clustersPerNamespace = 100
	kubernetesVersion    = "v1.34.1"
	// mostStarting keeps registrations from running far ahead of their agents.
	mostStarting = 500
	// patience is how long a phase may make no progress.
	patience = 5 * time.Minute
)

// fleet is one size's API server, hub and agents. Its methods end the benchmark on any error.
type fleet struct {
	b        *testing.B
	clusters int
	began    time.Time
	// ctx ends early if an agent finds a fault.
	ctx  context.Context
	stop func()

	plane    *servers.Plane
	server   *servers.Cluster
	client   client.Client
	shortcut *shortcut
	// emptyMiB is the hub's heap with all profiles and one cluster.
	emptyMiB float64
	hub      *hub
	agents   *agents
}

func startFleet(b *testing.B, binary string, clusters int) *fleet {
	ctx, cancel := context.WithCancelCause(b.Context())
	f := &fleet{b: b, clusters: clusters, began: time.Now(), ctx: ctx}
	plane, err := servers.Start(ctx, servers.Options{})
	f.must(err)
	f.plane, f.stop = plane, func() {
		cancel(nil)
		plane.Stop()
	}
	b.Cleanup(f.stop)
	f.server, err = plane.AddCluster(ctx, "management")
	f.must(err)
	f.must(f.server.Apply(ctx, crd.Manifest()))
	f.client, err = client.New(f.server.Config, client.Options{Scheme: scheme.New()})
	f.must(err)
	f.must(f.server.Apply(ctx, fmt.Sprintf(barrier, "none")))
	f.say("the hub, the API server and etcd are real; the pull agents are simulated, apply nothing, and send a heartbeat every %s", f.heartbeatPeriod())
	startHub(f, binary)
	f.awaitProfile("barrier", 0)
	f.shortcut = &shortcut{Client: f.client, plane: plane}
	f.agents, err = startAgents(ctx, f.server.Config, f.shortcut, cancel, f.say)
	f.must(err)
	return f
}

func (f *fleet) must(err error) {
	f.b.Helper()
	if cause := context.Cause(f.ctx); cause != nil {
		err = cause
	}
	if err != nil {
		f.b.Fatal(err)
	}
}

// say does not use the benchmark's log, which shows only at the end.
func (f *fleet) say(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "%6.0fs  %d clusters: %s\n", time.Since(f.began).Seconds(), f.clusters, fmt.Sprintf(format, args...))
}

// await returns when count has reached want.
func (f *fleet) await(what string, want int, count func() int) {
	f.b.Helper()
	began := time.Now()
	for best, moved, said := 0, began, began; ; time.Sleep(min(100*time.Millisecond+time.Since(began)/100, time.Second)) {
		f.must(nil)
		now := count()
		if now > best {
			best, moved = now, time.Now()
		}
		switch {
		case now >= want:
			return
		case time.Since(moved) > patience:
			f.b.Fatalf("%s: stuck at %d of %d", what, now, want)
		case time.Since(said) > 30*time.Second:
			said = time.Now()
			f.say("%s: %d of %d; the hub has held %.0f MiB", what, now, want, f.hub.peakMiB())
		}
	}
}

// awaitProfile returns when a profile, as it is, is ready on so many clusters.
func (f *fleet) awaitProfile(name string, clusters int) {
	f.b.Helper()
	f.await("status of "+name, clusters+1, func() int {
		var p configv1.ClusterProfile
		f.must(f.client.Get(f.ctx, types.NamespacedName{Name: name}, &p))
		if p.Status.ObservedGeneration == p.Generation && meta.IsStatusConditionTrue(p.Status.Conditions, pennantv1.ReadyCondition) {
			return int(p.Status.ReadyClusters) + 1
		}
		return int(p.Status.ReadyClusters)
	})
}

// settle returns once only heartbeats have been written for a while.
func (f *fleet) settle() {
	last, since := -1.0, time.Now()
	f.await("quiet seconds", 3, func() int {
		time.Sleep(time.Second)
		if now := f.writes().beside("leases"); now != last {
			last, since = now, time.Now()
		}
		return int(time.Since(since).Seconds())
	})
}

// makeRoom comes before the nth cluster is added. It provides its namespace, and waits until not too many are ahead of count.
func (f *fleet) makeRoom(n int, what string, ahead int, count func() int) {
	if n%clustersPerNamespace != 0 {
		return
	}
	f.must(f.client.Create(f.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: clusterKey(n).Namespace}}))
	if f.await(what, n-ahead, count); n > 0 && n%2000 == 0 {
		f.say("%s: %d", what, count())
	}
}

// register adds the clusters from first to below end, as a user would.
func (f *fleet) register(first, end int) {
	for n := first; n < end; n++ {
		f.makeRoom(n, "agents that have started", mostStarting, f.agents.started)
		key := clusterKey(n)
		f.must(f.client.Create(f.ctx, &libv1.SveltosCluster{Spec: libv1.SveltosClusterSpec{PullMode: true}, ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{"env": "production", "region": region(n)},
		}}))
	}
}

// prepare leaves so many clusters registered, all profiles applied, and the hub stopped before it has seen any cluster but the first.
func (f *fleet) prepare(clusters int) {
	f.register(0, 1)
	f.await("Assignments of the first cluster", 1, func() int { return int(f.agents.deliveries.Load()) })
	f.settle()
	pattern := f.takePattern()
	for n := range profiles {
		first := source(n, firstRelease)
		f.must(f.client.Create(f.ctx, first))
		f.must(f.server.Apply(f.ctx, fmt.Sprintf(profile, addOnName(n), first.Name)))
	}
	f.awaitFleet(1)
	f.emptyMiB = f.hub.liveHeapMiB("")
	f.hub.stop()
	f.seed(pattern, clusters)
}

// awaitFleet returns when so many clusters have every profile, and all is quiet.
func (f *fleet) awaitFleet(clusters int) {
	f.await("agents that have reported", clusters, f.agents.joined)
	for n := range profiles {
		f.awaitProfile(addOnName(n), clusters)
	}
	f.settle()
}

// edit points a templated profile at its next release. It returns how long it took until
// the last Assignment had that, and a function that waits for the agents' reports.
func (f *fleet) edit() (took time.Duration, reported func()) {
	const n = 0
	next := source(n, nextRelease)
	f.must(f.client.Create(f.ctx, next))
	arrivals, began := f.agents.expect(addOnName(n)+":"+nextRelease), time.Now()
	f.must(f.server.Apply(f.ctx, fmt.Sprintf(profile, addOnName(n), next.Name)))
	f.agents.spreading.Store(true)
	f.await("Assignments with the edit", f.clusters, func() int { return int(arrivals.assigned.Load()) })
	f.agents.spreading.Store(false)
	return arrivals.last().Sub(began), func() {
		f.await("reports of the edit", f.clusters, func() int { return int(arrivals.reported.Load()) })
		f.awaitProfile(addOnName(n), f.clusters)
		f.settle()
	}
}

// editNarrowly returns how long the status of a profile that selects nothing took to follow its edit.
func (f *fleet) editNarrowly() time.Duration {
	began := time.Now()
	f.must(f.server.Apply(f.ctx, fmt.Sprintf(barrier, "none-again")))
	f.awaitProfile("barrier", 0)
	return time.Since(began)
}

// restart returns how long the new hub took to compile every cluster.
func (f *fleet) restart() time.Duration {
	f.hub.stop()
	f.must(f.server.Apply(f.ctx, fmt.Sprintf(barrier, "still-none")))
	began := time.Now()
	f.hub.start("restart")
	f.awaitProfile("barrier", 0)
	took := time.Since(began)
	f.say("the new hub has compiled every cluster after %.1f s", took.Seconds())
	f.settle()
	return took
}

// usage is what one phase took.
type usage struct {
	took            time.Duration
	hubCPU, heapMiB float64
	writes          writes
}

func (f *fleet) phase(name string, run func()) usage {
	f.say("%s begins", name)
	began, hubCPU, ownCPU, serverCPU, before := time.Now(), f.hub.cpu(), f.cpuOf(os.Getpid()), f.serverCPU(), f.writes()
	f.hub.recordCPU(name)
	run()
	u := usage{took: time.Since(began), hubCPU: f.hub.cpu() - hubCPU, writes: f.writes()}
	for resource := range u.writes {
		u.writes[resource] -= before[resource]
	}
	maps.DeleteFunc(u.writes, func(_ string, count float64) bool { return count == 0 })
	f.say("%s took %.0f s; CPU seconds: hub %.1f, API server %.1f, etcd and agents %.1f; writes: %v",
		name, u.took.Seconds(), u.hubCPU, f.serverCPU()-serverCPU, f.cpuOf(os.Getpid())-ownCPU, u.writes)
	f.hub.endRecording()
	u.heapMiB = f.hub.liveHeapMiB(name)
	f.say("the hub's live heap is %.1f MiB, and it has held %.0f MiB", u.heapMiB, f.hub.peakMiB())
	return u
}

// writes counts write requests by resource, whoever made them and whether or not they succeeded.
type writes map[string]float64

func (w writes) beside(resource string) (total float64) {
	for other, count := range w {
		if other != resource {
			total += count
		}
	}
	return total
}

var writeSample = regexp.MustCompile(`^apiserver_request_total\{.*resource="(\w+)",scope=.*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)`)

func (f *fleet) writes() writes {
	counts := writes{}
	for line := range strings.Lines(f.serverMetrics()) {
		if sample := writeSample.FindStringSubmatch(line); sample != nil {
			count, err := strconv.ParseFloat(sample[2], 64)
			f.must(err)
			counts[sample[1]] += count
		}
	}
	if len(counts) == 0 {
		f.b.Fatal("the API server's metrics show no writes at all")
	}
	return counts
}

func (f *fleet) serverCPU() float64 {
	return f.numberAfter(f.serverMetrics(), "\nprocess_cpu_seconds_total ")
}

func (f *fleet) serverMetrics() string {
	connection, err := rest.HTTPClientFor(f.server.Config)
	f.must(err)
	text, err := fetch(f.ctx, connection, f.server.Config.Host+"/metrics")
	f.must(err)
	return string(text)
}

func (f *fleet) numberAfter(text, label string) (number float64) {
	f.b.Helper()
	_, rest, _ := strings.Cut(text, label)
	if _, err := fmt.Sscan(rest, &number); err != nil {
		f.b.Fatalf("no number after %q: %v", label, err)
	}
	return number
}
