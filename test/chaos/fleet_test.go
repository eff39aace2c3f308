package chaos_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// apiServer is an administrator's direct access, which no fault of a link affects.
type apiServer struct {
	*servers.Cluster
	client.Client
	plane *servers.Plane
}

// fleet is a management cluster on an etcd of its own, a push and a pull cluster, and the processes.
type fleet struct {
	t       *testing.T
	journal *journal
	dir     string
	charts  *chartrepo.Repository

	management apiServer
	clusters   [clusterCount]apiServer
	hub, agent processes
	// hubLink and agentLink lead to the management cluster, and clusterLinks from each cluster's agent to it.
	hubLink, agentLink *link
	clusterLinks       [clusterCount]*link
}

func startFleet(t *testing.T, dir string) *fleet {
	f := &fleet{t: t, journal: &journal{}, dir: dir}
	var err error
	f.charts, err = chartrepo.Start()
	must(t, err)
	t.Cleanup(f.charts.Close)
	for _, chart := range charts() {
		must(t, f.charts.Publish(chart))
	}

	var starts errgroup.Group
	programs := *programDir
	if programs == "" {
		programs = t.TempDir()
		starts.Go(func() error { return build(t, programs) })
	}
	starts.Go(func() error { return f.management.start(t, newPlane(t), "management", crd.Manifest()) })
	managed := newPlane(t)
	for c := range f.clusters {
		starts.Go(func() error {
			return f.clusters[c].start(t, managed, clusterName(c), namespaceManifest(addonNamespace)+namespaceManifest(eventNamespace))
		})
	}
	must(t, starts.Wait())

	f.hubLink = newLink(t, "hub to management cluster", f.management.Cluster)
	f.agentLink = newLink(t, "pull agent to management cluster", f.management.Cluster)
	f.clusterLinks[push] = newLink(t, "hub to push cluster", f.clusters[push].Cluster)
	f.clusterLinks[pull] = newLink(t, "pull agent to its cluster", f.clusters[pull].Cluster)
	f.hub = f.newHub(filepath.Join(programs, "pennant-hub"))
	f.agent = processes{f.newProcess("agent", filepath.Join(programs, "pennant-agent"), f.clusterLinks[pull])}
	f.hub.start()
	return f
}

func build(t *testing.T, dir string) error {
	cmd := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", dir, "../../cmd/pennant-hub", "../../cmd/pennant-agent")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the hub and the agent: %w\n%s", err, output)
	}
	return nil
}

func (a *apiServer) start(t *testing.T, plane *servers.Plane, name, manifest string) (err error) {
	a.plane = plane
	if a.Cluster, err = plane.AddCluster(t.Context(), name); err != nil {
		return err
	}
	if err := a.Cluster.Apply(t.Context(), manifest); err != nil {
		return err
	}
	a.Client, err = client.New(rest.CopyConfig(a.Config), client.Options{Scheme: scheme.New()})
	return err
}

func newPlane(t *testing.T) *servers.Plane {
	plane, err := servers.Start(t.Context(), servers.Options{})
	must(t, err)
	t.Cleanup(plane.Stop)
	return plane
}

func (f *fleet) newProcess(name, program string, to *link, flags ...string) *process {
	p := &process{t: f.t, journal: f.journal, name: "the " + name, log: filepath.Join(f.dir, name+".log"), command: []string{
		program, "--kubeconfig", f.write(name+".kubeconfig", string(to.kubeconfig(f.t))), "--metrics-bind-address=0", "--health-probe-bind-address=0",
	}}
	p.command = append(p.command, flags...)
	f.t.Cleanup(p.kill)
	return p
}

func (f *fleet) write(name, text string) (path string) {
	path = filepath.Join(f.dir, name)
	must(f.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (f *fleet) links() []*link {
	return []*link{f.hubLink, f.agentLink, f.clusterLinks[push], f.clusterLinks[pull]}
}

// register does what `pennant register` does, and applies its output.
func (f *fleet) register(c int) {
	ctx, registration := f.t.Context(), join.Registration{Namespace: fleetNamespace, Name: clusterName(c)}
	f.journal.note("cluster %s is registered", clusterName(c))
	if c == push {
		f.retry(func() error {
			return join.Push(ctx, f.management.Client, registration, f.clusterLinks[push].kubeconfig(f.t))
		})
		return
	}
	var manifest []byte
	f.retry(func() (err error) {
		manifest, err = join.Pull(ctx, f.management.Client, f.agentLink.config(), registration, join.PullOptions{})
		return err
	})
	f.apply(f.clusters[pull], string(manifest))
	// The manifest changes the Deployment, which replaces its Pod.
	f.agent.kill()
	f.agent.start()
}

func (f *fleet) apply(to apiServer, manifest string) {
	f.t.Helper()
	f.retry(func() error { return to.Cluster.Apply(f.t.Context(), manifest) })
}

func (f *fleet) delete(from apiServer, object client.Object) {
	f.t.Helper()
	f.retry(func() error { return client.IgnoreNotFound(from.Delete(f.t.Context(), object)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
