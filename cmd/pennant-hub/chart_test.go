//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/pennant-fleet/pennant/internal/harness"
)

const withJoin = "join.enabled=true,join.url=https://join.example.com,join.tlsSecretName=tls"

// renderContainer returns that of the last Deployment.
func renderContainer(t *testing.T, values string) corev1.Container {
	t.Helper()
	text, err := tool(t, "helm", "template", chartFolder, "--show-only=templates/deployment.yaml", "--set=crds.install=false,"+values)
	must(t, err)
	var deployment appsv1.Deployment
	must(t, yaml.UnmarshalStrict([]byte(text[strings.LastIndex(text, "---\n"):]), &deployment))
	return deployment.Spec.Template.Spec.Containers[0]
}

func TestChartHasAValueForEveryFlagAndTheHubAcceptsThem(t *testing.T) {
	t.Parallel()
	args := renderContainer(t, withJoin+",hub.sharding=true,shardKeys={eu},hub.luaMethods=lua,hub.pprofBindAddress=localhost:6060,hub.allowInternalHosts={a.example.com,10.0.0.0/8},hub.fluxArtifactHosts={b.example.com}").Args
	if !slices.Contains(args, "--allow-internal-hosts=a.example.com,10.0.0.0/8") {
		t.Errorf("the list is missing from %q", args)
	}
	self, err := os.Executable()
	must(t, err)
	// Flags are parsed before the help is printed.
	hub := exec.CommandContext(t.Context(), self, append(args, "--help")...)
	hub.Env = append(os.Environ(), harness.AsProgram+"=1")
	help, err := hub.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, help)
	}
	unset := regexp.MustCompile(`(?m)^ +--[a-z-]+`).FindAllString(string(help), -1)
	for i := range unset {
		unset[i] = strings.TrimSpace(unset[i])
	}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		unset = slices.DeleteFunc(unset, func(flag string) bool { return flag == name })
	}
	if !slices.Equal(unset, []string{"--kubeconfig", "--version"}) {
		t.Errorf("flags that the chart does not set: %q", unset)
	}
}

func TestGoMemoryLimitFollowsTheContainers(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"resources.limits.memory=1.5Gi":                     "1152MiB",
		"resources.limits.memory=1G":                        "715MiB",
		"resources.limits.memory=536870912":                 "384MiB",
		"resources.limits=null":                             "",
		"extraEnv[0].name=GOMEMLIMIT,extraEnv[0].value=off": "off",
	} {
		var got string
		for _, variable := range renderContainer(t, values).Env {
			got += variable.Value
		}
		if got != want {
			t.Errorf("with %s, GOMEMLIMIT is %q and not %q", values, got, want)
		}
	}
}

func TestChartNamesABadValue(t *testing.T) {
	t.Parallel()
	for values, want := range map[string]string{
		"replicaCount=2":       "replicaCount",
		"hub.guardWindow=soon": "guardWindow",
		"shardKeys={eu}":       "shardKeys needs hub.sharding",
		"join.enabled=true":    "join.enabled needs join.",
		withJoin + ",join.url=http://join.example.com": "url",
	} {
		if _, err := tool(t, "helm", "template", chartFolder, "--set="+values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v", values, err)
		}
	}
}

// The manifest is moved to another namespace as docs/install.md says, and has to equal what Helm renders there.
func TestManifestIsTheChartInAnyNamespace(t *testing.T) {
	t.Parallel()
	manifest, err := os.ReadFile("../../config/install.yaml")
	must(t, err)
	rendered, err := tool(t, "helm", "template", "pennant", chartFolder, "--namespace", hubNamespace)
	must(t, err)
	documents := func(stream string) (all []string) {
		for text := range strings.SplitSeq(regexp.MustCompile(`(?m)^# Source: .*\n`).ReplaceAllString("\n"+stream, ""), "\n---\n") {
			all = append(all, strings.TrimSpace(text))
		}
		// The first is the manifest's Namespace, and empty in Helm's output.
		return all[1:]
	}
	if moved := strings.ReplaceAll(string(manifest), "pennant-system", hubNamespace); !slices.Equal(documents(moved), documents(rendered)) {
		t.Error("config/install.yaml differs from the chart; run 'make manifest'")
	}
}
