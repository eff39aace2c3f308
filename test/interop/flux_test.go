package interop_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pennant-fleet/pennant/internal/harness"
)

const logTailLines = 30

// realFlux runs the controllers against the management cluster, until its test ends.
type realFlux struct {
	t         *testing.T
	folder    string
	scratch   string
	git       *gitServer
	installed bool
}

func newFlux(t *testing.T, folder string) *realFlux {
	t.Helper()
	if !filepath.IsAbs(folder) {
		t.Fatalf("%s must be an absolute path, and is %q", fluxVariable, folder)
	}
	for _, name := range []string{"source-controller", "helm-controller"} {
		if _, err := exec.LookPath(filepath.Join(folder, name)); err != nil {
			t.Fatalf("%s: %v", fluxVariable, err)
		}
	}
	return &realFlux{t: t, folder: folder, scratch: t.TempDir(), git: startGit(t)}
}

func (f *realFlux) Install(w *harness.World) {
	if f.installed {
		return
	}
	paths, err := filepath.Glob(filepath.Join(f.folder, "*.yaml"))
	w.Must(err)
	for _, path := range paths {
		crds, err := os.ReadFile(path)
		w.Must(err)
		w.Must(w.Fleet.Management.Apply(f.t.Context(), string(crds)))
	}
	for _, name := range []string{"gitrepositories.source", "helmreleases.helm"} {
		w.Hub.Get("CustomResourceDefinition/" + name + ".toolkit.fluxcd.io")
	}
	w.Hub.Namespace("flux-system")

	var config net.ListenConfig
	listener, err := config.Listen(f.t.Context(), "tcp", "127.0.0.1:0")
	w.Must(err)
	address := listener.Addr().String()
	w.Must(listener.Close())
	f.start(w, "source-controller", "--storage-path="+f.t.TempDir(), "--storage-addr="+address, "--storage-adv-addr="+address)
	f.start(w, "helm-controller")
	f.installed = true
}

func (f *realFlux) start(w *harness.World, name string, flags ...string) {
	log, err := os.Create(filepath.Join(f.scratch, name+".log"))
	w.Must(err)
	// By default both listen on every interface, and on the same ports.
	flags = append(flags, "--metrics-addr=0", "--health-addr=0", "--log-encoding=console")
	cmd := exec.CommandContext(f.t.Context(), filepath.Join(f.folder, name), flags...)
	cmd.Env = []string{"KUBECONFIG=" + w.Fleet.Management.Kubeconfig, "HOME=" + f.scratch, "TMPDIR=" + f.scratch}
	cmd.Stdout, cmd.Stderr = log, log
	w.Must(cmd.Start())
	f.t.Cleanup(func() {
		_ = cmd.Wait()
		_ = log.Close()
		if text, err := os.ReadFile(log.Name()); err == nil && f.t.Failed() {
			lines := strings.Split(string(text), "\n")
			f.t.Logf("the log of %s ends:\n%s", name, strings.Join(lines[max(0, len(lines)-logTailLines):], "\n"))
		}
	})
}

func (f *realFlux) GitURL() string { return f.git.url }

// Push also does what a webhook would, so that Flux does not wait out its interval.
func (f *realFlux) Push(w *harness.World, name string, files map[string]string) {
	commit, err := f.git.commit(f.t.Context(), name, files)
	w.Must(err)
	ref := "GitRepository/flux-system/" + name
	w.Hub.WaitPresent(ref)
	w.Hub.Annotate(ref, "reconcile.fluxcd.io/requestedAt", time.Now().Format(time.RFC3339Nano))
	w.Hub.WaitField(ref, ".status.artifact.revision", "main@sha1:"+commit)
}

func (*realFlux) Deploy(w *harness.World, helmRelease string, c *harness.Cluster, release string, revision int) {
	c.WaitRevision(release, revision)
	waitReconciled(w, helmRelease)
}

// waitReconciled is not WaitReady, whose rules Flux breaks for a moment by being both Ready and Reconciling.
func waitReconciled(w *harness.World, helmRelease string) {
	w.Hub.WaitField(helmRelease, `.status.conditions[?(@.type=="Ready")].status`, "True")
	w.Hub.WaitField(helmRelease, ".status.observedGeneration", w.Hub.Field(helmRelease, ".metadata.generation"))
}

func (*realFlux) Remove(w *harness.World, helmRelease string, c *harness.Cluster, release string) {
	w.Hub.WaitAbsent(helmRelease)
	c.WaitUninstalled(release)
}
