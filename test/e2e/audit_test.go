package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/audit"
	"github.com/pennant-fleet/pennant/internal/cli"
	"github.com/pennant-fleet/pennant/internal/harness"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/fluxcrds"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// helmByHand runs the real Helm in the World's namespace.
func helmByHand(t *testing.T, w *harness.World, c *harness.Cluster, line string) {
	t.Helper()
	helm, err := servers.Tool(t.Context(), "helm")
	w.Must(err)
	command := exec.CommandContext(t.Context(), helm, append(strings.Fields(w.Expand(line)), "--namespace", w.Name, "--kubeconfig", c.Server.Kubeconfig)...)
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	if output, err := command.CombinedOutput(); err != nil {
		w.Must(fmt.Errorf("helm %s: %w: %s", line, err, output))
	}
}

// readerOf returns the kubeconfig of a user who may only list those resources in the World's namespace.
func readerOf(t *testing.T, w *harness.World, resources string) string {
	t.Helper()
	w.Hub.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: $NS, name: ci},
 rules: [{apiGroups: ['*'], resources: [` + resources + `], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: $NS, name: ci},
 roleRef: {kind: Role, name: ci}, subjects: [{kind: User, name: $NS-ci}]}`)
	config, err := clientcmd.LoadFromFile(w.Hub.Server.Kubeconfig)
	w.Must(err)
	for _, user := range config.AuthInfos {
		user.Impersonate = w.Name + "-ci"
	}
	reader := filepath.Join(t.TempDir(), "kubeconfig")
	w.Must(clientcmd.WriteToFile(*config, reader))
	return reader
}

// audited is the audit of one cluster.
type audited struct {
	audit.Cluster
	status int
	output string
}

func auditOf(t *testing.T, w *harness.World, c *harness.Cluster, flags ...string) audited {
	t.Helper()
	var stdout, stderr bytes.Buffer
	args := append([]string{"audit", c.Key.String(), "-o", "json", "--kubeconfig", w.Hub.Server.Kubeconfig}, flags...)
	status := cli.Run(t.Context(), args, &stdout, &stderr)
	var result audit.Result
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || len(result.Clusters) != 1 {
		t.Fatalf("exit status %d: %s%s", status, &stdout, &stderr)
	}
	return audited{Cluster: result.Clusters[0], status: status, output: stdout.String()}
}

// expect disregards what other Worlds have on the same API server.
func (a audited) expect(t *testing.T, w *harness.World, want ...string) {
	t.Helper()
	var got []string
	for _, f := range a.Findings {
		if f.Namespace == w.Name || (f.Namespace == "" && (a.Namespace == w.Name || strings.Contains(f.Bundle, w.Name))) {
			subject := strings.TrimSpace(f.Kind + " " + f.Name)
			if subject == "" {
				subject = f.Bundle
			}
			got = append(got, strings.ReplaceAll(fmt.Sprintf("%s %s: %s", f.Type, subject, f.Message), w.Name, "$NS"))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func TestAuditFindsWhatWasDoneByHandAndChangesNothing(t *testing.T) {
	harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
		const password, edited = "first-s3cret", "second-s3cret"
		secret := "---\n{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: $NS}, stringData: {password: " + password + "}}\n"
		w.Source("app", harness.ConfigMap("same", "x")+harness.ConfigMap("gone", "x")+harness.ConfigMap("excluded", "x")+
			annotated(harness.ConfigMap("free", "x"), names.IgnoreDriftAnnotation, "ok")+webDeployment("web", "web:1")+secret)
		charts := "helmCharts:\n"
		for _, name := range []string{"edited", "upgraded", "uninstalled", "rolled"} {
			publishMirror(w, name, "1.0.0")
			charts += mirrorEntry(name, "one")
		}
		spec := harness.PolicyRefs("app") + "driftExclusions: [{paths: [/data/value], target: {name: excluded}}]\n" + charts
		w.WaitReady(w.ClusterProfile("app", spec))
		w.WaitReady(w.ClusterProfile("app", strings.TrimSuffix(spec, "one'\n")+"two'\n"))
		if clean := auditOf(t, w, c, "--ignore-release", "*/*"); clean.status != 0 || clean.Objects != 10 {
			t.Fatalf("exit status %d for an untouched cluster: %s", clean.status, clean.output)
		}

		publishMirror(w, "stray", "1.0.0")
		helmByHand(t, w, c, "install stray $CHARTS/$NS-stray-1.0.0.tgz")
		helmByHand(t, w, c, "upgrade upgraded $CHARTS/$NS-upgraded-1.0.0.tgz --set value="+edited)
		helmByHand(t, w, c, "rollback rolled 1")
		helmByHand(t, w, c, "uninstall uninstalled")
		for _, name := range []string{"edited", "excluded", "free"} {
			c.Patch("ConfigMap/"+name, "data: {value: edited}")
		}
		c.Patch("Secret/login", "stringData: {password: "+edited+"}")
		c.Patch("Deployment/web", "spec: {template: {spec: {containers: [{name: main, image: 'web:2'}]}}}")
		c.Delete("ConfigMap/gone")
		before := c.Snapshot("ConfigMap/same", "ConfigMap/edited", "ConfigMap/upgraded", "Secret/login", "Release/upgraded", "Release/rolled", "Release/stray")

		found := auditOf(t, w, c)
		found.expect(t, w,
			"ChangedRelease rolled: rolled back to revision 1: revision 3 has other values",
			"ChangedRelease uninstalled: uninstalled",
			"ChangedRelease upgraded: revision 2 has other values",
			"Drift ConfigMap edited: edited: data.value (release $NS/edited)",
			"Drift ConfigMap gone: deleted",
			"Drift Deployment web: edited: spec.template.spec.containers[0].image",
			"Drift Secret login: edited: data.password",
			"UnownedRelease stray: chart $NS-stray 1.0.0, revision 1, deployed")
		if found.status != 2 || strings.Contains(found.output, "s3cret") {
			t.Errorf("exit status %d: %s", found.status, found.output)
		}
		before.ExpectUntouched()
		c.ExpectAbsent("ConfigMap/gone", "ConfigMap/uninstalled")
	})
}

func TestAuditNeverCallsCleanWhatItCouldNotExamine(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Pull)
	profile := w.ClusterProfile("app", asManifest(w, "app", "settings", "x"))
	w.WaitReady(profile)
	reader := readerOf(t, w, "sveltosclusters, agentreports")
	expect := func(status int, text string, flags ...string) {
		t.Helper()
		if got := auditOf(t, w, c, append(flags, "--ignore-release", "*/*")...); got.status != status || !strings.Contains(got.output, text) {
			t.Errorf("with %q, want exit status %d and %q, got %d: %s", flags, status, text, got.status, got.output)
		}
	}

	expect(0, `"Clean"`)
	expect(0, `"Clean"`, "--kubeconfig", reader, "--max-age", "1h")
	expect(3, "old, and you may not patch its AgentReport", "--kubeconfig", reader, "--max-age", "1ns")
	expect(3, "old, and you may not patch its AgentReport", "--kubeconfig", reader)

	c.Patch("ConfigMap/settings", "data: {value: edited}")
	c.RestartAgent()
	c.Barrier()
	for _, found := range c.Report().Audit.Findings {
		if found.Type == pennantv1.FindingDrift {
			t.Errorf("a restarted agent audited again, unasked: %v", found)
		}
	}

	w.Source("app", harness.ConfigMap("settings", "x")+harness.ConfigMap("Not_A_Name", "x"))
	w.WaitNotReady(profile, "Not_A_Name")
	expect(3, "has yet to be deployed in full")

	c.StopAgent()
	expect(3, "no answer within", "--timeout", "200ms")
	c.StartAgent()

	w.Hub.Apply("{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, metadata: {namespace: $NS, name: silent}, spec: {pullMode: true}}")
	defer w.Hub.Delete("SveltosCluster/silent")
	silent := &harness.Cluster{Key: types.NamespacedName{Namespace: w.Name, Name: "silent"}}
	if got := auditOf(t, w, silent); got.status != 3 || !strings.Contains(got.output, "out of touch") {
		t.Errorf("exit status %d for a cluster that never made contact: %s", got.status, got.output)
	}
}

func TestAuditFindsOrphans(t *testing.T) {
	w := harness.New(t)
	c := w.Cluster("edge", harness.Push)
	profile := w.ClusterProfile("app", asRelease(w, "", "app", "x"))
	w.WaitReady(profile)
	for _, ref := range []string{c.Ref, profile} {
		w.Hub.Delete(ref)
		w.Hub.WaitAbsent(ref)
	}
	auditOf(t, w, w.Cluster("edge", harness.Push)).expect(t, w, "Orphan ClusterProfile $NS-app: deployed, but unknown to the hub")
}

func TestAuditKnowsTheReleasesOfAProfilesHelmReleases(t *testing.T) {
	w := harness.New(t)
	hub, spoke := w.Management(), w.Cluster("edge", harness.Push)
	w.Hub.Apply(fluxcrds.Manifest())
	publishMirror(w, "app", "1.0.0")
	const head = "---\n{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {namespace: $NS, name: "
	w.Source("releases", head+"near}, spec: {}}\n"+head+"far}, spec: {kubeConfig: {secretRef: {name: edge-sveltos-kubeconfig}}}}\n")
	profile := w.ClusterProfile("app", "policyRefs: [{kind: ConfigMap, name: releases, deploymentType: Local}]")
	releases := map[string]*harness.Cluster{"near": hub, "far": spoke}
	for name, c := range releases {
		// This plays Flux's part.
		helmByHand(t, w, c, "install "+name+" $CHARTS/$NS-app-1.0.0.tgz")
		w.Hub.WaitPresent("HelmRelease/" + name)
		w.Hub.PatchStatus("HelmRelease/"+name, `status:
  observedGeneration: 1
  history: [{name: `+name+`, namespace: $NS, version: 1, status: deployed}]
  conditions: [{type: Ready, status: "True", reason: Succeeded, message: done, observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}]`)
	}
	w.WaitReady(profile)
	for name, c := range releases {
		auditOf(t, w, c).expect(t, w)
		helmByHand(t, w, c, "upgrade "+name+" $CHARTS/$NS-app-1.0.0.tgz --set value=edited")
	}
	auditOf(t, w, hub).expect(t, w, "ChangedRelease near: revision 2 has chart $NS-app 1.0.0, and the last that Flux made is 1")
	auditOf(t, w, spoke).expect(t, w, "ChangedRelease far: chart $NS-app 1.0.0, revision 2, deployed; the last that HelmRelease $NS/far made is 1")
}
