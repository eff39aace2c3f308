package bench_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/log"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
)

const (
	watchedProfiles = 20
	schemaFields    = 300
	memoryBudgetMiB = 32
	// idleAfter is how long after its last work the agent counts as idle.
	idleAfter = 5 * time.Second
)

var (
	agentBinary = flag.String("agent", "", "pennant-agent binary to measure (default: build one)")
	// The default includes heartbeats, and the collection that Go forces every two minutes.
	idleFor = flag.Duration("idle", 130*time.Second, "how long to watch the idle agent")
)

// addOn is what each profile deploys: eight objects of eight kinds. Most of its size is in the CRD, as with real ones.
const addOn = `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME, namespace: NAME}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: NAME}, data: {level: info}}
---
{apiVersion: v1, kind: Secret, metadata: {name: NAME, namespace: NAME}, stringData: {key: NAME}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: NAME}
rules: [{apiGroups: [""], resources: [pods, nodes], verbs: [get, list, watch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: NAME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: NAME}
subjects: [{kind: ServiceAccount, name: NAME, namespace: NAME}]
---
{apiVersion: v1, kind: Service, metadata: {name: NAME, namespace: NAME}, spec: {selector: {app: NAME}, ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME, namespace: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec:
      serviceAccountName: NAME
      containers:
      - {name: main, image: example.com/add-on:1, envFrom: [{configMapRef: {name: NAME}}, {secretRef: {name: NAME}}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.NAME.example.com}
spec:
  group: NAME.example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
`

const watchedProfile = `
apiVersion: config.projectsveltos.io/v1beta1
kind: ClusterProfile
metadata: {name: %s}
spec:
  clusterSelector: {matchLabels: {mode: pull}}
  syncMode: ContinuousWithDriftDetection
  %s
`

// BenchmarkIdleAgentMemory runs the pennant-agent binary with 20 drift-watched profiles, half of them
// charts. It reports the most anonymous memory that the idle agent and its children hold.
func BenchmarkIdleAgentMemory(b *testing.B) {
	log.SetLogger(logr.Discard())
	started, err := sandbox.Start(b.Context(), sandbox.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(started.Stop)
	f := fleet{started, b}
	f.StopAgent()
	agent := f.runAgentBinary()
	for n := range watchedProfiles {
		f.addWatchedProfile(n)
	}
	f.awaitProfiles()
	f.driftEveryAddOn()

	var idle float64
	for b.Loop() {
		for began := time.Now(); time.Since(began) < idleAfter+*idleFor; time.Sleep(time.Second) {
			if time.Since(began) >= idleAfter {
				idle = max(idle, f.anonymousMiB(agent))
			}
		}
	}
	// An agent that had stopped watching would be small too.
	f.driftEveryAddOn()
	b.ReportMetric(idle, "idle-MiB")
	b.ReportMetric(0, "ns/op")
	if idle > memoryBudgetMiB {
		b.Errorf("the idle agent holds %.1f MiB, and may hold %d", idle, memoryBudgetMiB)
	}
}

func addOnName(n int) string { return fmt.Sprintf("add-on-%02d", n) }

func (f fleet) runAgentBinary() (pid int) {
	binary := *agentBinary
	if binary == "" {
		binary = filepath.Join(f.b.TempDir(), "pennant-agent")
		build := exec.CommandContext(f.b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "../../cmd/pennant-agent")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			f.b.Fatalf("%v\n%s", err, output)
		}
	}
	agent := exec.CommandContext(f.b.Context(), binary, "--kubeconfig", f.Pull.Kubeconfig, "--log-level=error",
		"--metrics-bind-address=127.0.0.1:0", "--health-probe-bind-address=127.0.0.1:0")
	agent.Stderr = os.Stderr
	f.must(agent.Start())
	f.b.Cleanup(func() { _ = agent.Wait() })
	return agent.Process.Pid
}

func (f fleet) addWatchedProfile(n int) {
	name := addOnName(n)
	objects := strings.ReplaceAll(addOn, "NAME", name)
	for field := range schemaFields {
		objects += fmt.Sprintf("          field%d: {type: string, description: %s}\n", field, strings.Repeat("Says what it is for. ", 5))
	}
	var content string
	if n%2 == 0 {
		f.must(f.Charts.Publish(chartrepo.Chart{Name: name, Version: "1.0.0", Files: map[string]string{"templates/all.yaml": objects}}))
		content = fmt.Sprintf("helmCharts: [{repositoryURL: %q, repositoryName: local, chartName: %s, chartVersion: 1.0.0, releaseName: %[2]s, releaseNamespace: %[2]s}]",
			f.Charts.URL(), name)
	} else {
		f.must(f.Management.Apply(f.b.Context(), fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {all.yaml: %q}", name, objects)))
		content = fmt.Sprintf("policyRefs: [{kind: ConfigMap, namespace: default, name: %s}]", name)
	}
	f.must(f.Management.Apply(f.b.Context(), fmt.Sprintf(watchedProfile, name, content)))
}

func (f fleet) awaitProfiles() {
	f.await(time.Second, func(ctx context.Context) (bool, error) {
		var profiles configv1.ClusterProfileList
		err := f.Client.List(ctx, &profiles)
		ready := 0
		for _, profile := range profiles.Items {
			if profile.Status.ReadyClusters == 1 && meta.IsStatusConditionTrue(profile.Status.Conditions, "Ready") {
				ready++
			}
		}
		return ready == watchedProfiles, err
	})
}

// driftEveryAddOn deletes each ConfigMap, and returns when the agent has put them all back.
func (f fleet) driftEveryAddOn() {
	api, err := kubernetes.NewForConfig(f.Pull.Config)
	f.must(err)
	for n := range watchedProfiles {
		f.must(api.CoreV1().ConfigMaps(addOnName(n)).Delete(f.b.Context(), addOnName(n), metav1.DeleteOptions{}))
	}
	for n := range watchedProfiles {
		f.await(100*time.Millisecond, func(ctx context.Context) (bool, error) {
			_, err := api.CoreV1().ConfigMaps(addOnName(n)).Get(ctx, addOnName(n), metav1.GetOptions{})
			return err == nil, nil
		})
	}
}

// anonymousMiB sums RssAnon over a process and its children.
func (f fleet) anonymousMiB(pid int) float64 {
	paths, err := filepath.Glob("/proc/[0-9]*/status")
	f.must(err)
	var kib int
	for _, path := range paths {
		// A process that has just ended holds nothing.
		status, _ := os.ReadFile(path)
		if statusField(status, "Pid") == pid || statusField(status, "PPid") == pid {
			kib += statusField(status, "RssAnon")
		}
	}
	if kib == 0 {
		f.b.Fatal("the agent has ended")
	}
	return float64(kib) / 1024
}

func statusField(status []byte, name string) (value int) {
	_, rest, _ := strings.Cut(string(status), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &value)
	return value
}
