package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// The guide indents commands by four spaces. They have no comments, which zsh would not take as pasted.
const (
	guideOpening = `The sandbox is running. Its API servers are real, but no containers run:
workload readiness is simulated, and an image tagged "broken" never gets ready.

  management cluster   {management}
  push cluster         {push}
  pull cluster         {pull}
  chart repository     {charts} and {oci}
  logs                 {hubLog}
                       {agentLog}

In another terminal, get the contexts management, push and pull, and look at the fleet:

    . {env}
    pennant status
`
	guideToRegistering = `
Register the two other clusters:

    pennant register push -n fleet --create-service-account --cluster-context push
    pennant register pull -n fleet --pull | kubectl --context pull apply -f -
`
	guideToExamples = `
Have a chart installed on whichever cluster is labelled hello=required:

    kubectl apply -f {example}
    kubectl label sveltoscluster -n mgmt mgmt type=mgmt
    kubectl label sveltoscluster -n fleet pull hello=required
    kubectl --context pull -n hello wait --for=create deployment/hello
    {look}
    pennant status fleet/pull

Remove the label, and the chart goes:

    kubectl label sveltoscluster -n fleet pull hello-
    kubectl --context pull -n hello wait --for=delete deployment/hello

See a bad chart version stop at the first cluster, and roll back:

    kubectl apply -f {canary}
    kubectl label sveltoscluster -n fleet --all canary=required
    pennant rollout status clusterprofile/canary --wait
    kubectl patch clusterprofile canary --type json -p '[{"op":"replace","path":"/spec/helmCharts/0/chartVersion","value":"2.0.0"}]'
    pennant rollout status clusterprofile/canary --wait
    pennant rollout history clusterprofile/canary

Ctrl-C here stops the sandbox.
`
)

// Guide returns the fleet's addresses and commands to try, having written the
// files that they read. pennant is the path of the pennant program.
func (f *Fleet) Guide(pennant string) (string, error) {
	kubectl, hasKubectl := servers.InstalledTool("kubectl")
	helm, hasHelm := servers.InstalledTool("helm")
	example, canary, env := filepath.Join(f.dir, "label-to-helmrelease.yaml"), filepath.Join(f.dir, "canary.yaml"), filepath.Join(f.dir, "env")
	for path, content := range map[string]string{example: f.example(), canary: f.canary(), env: f.environment(pennant, kubectl, helm)} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return "", err
		}
	}
	look := "kubectl --context pull -n hello get deployments,secrets"
	if hasHelm {
		look = "helm --kube-context pull -n hello list"
	}
	guide := guideOpening
	if f.unregistered {
		guide += guideToRegistering
	}
	text := strings.NewReplacer(
		"{management}", quote(f.Management.Kubeconfig), "{push}", quote(f.Push.Kubeconfig), "{pull}", quote(f.Pull.Kubeconfig),
		"{charts}", f.Charts.URL(), "{oci}", f.Charts.OCIURL(), "{hubLog}", quote(f.HubLog), "{agentLog}", quote(f.AgentLog),
		"{env}", quote(env), "{example}", quote(example), "{canary}", quote(canary), "{look}", look,
		"    pennant ", "    "+quote(filepath.Base(pennant))+" ",
	).Replace(guide + guideToExamples)
	if !hasKubectl {
		text += "These commands need kubectl, which is not installed.\n"
	}
	return text, nil
}

// environment returns a script that points a shell at the fleet, and at the programs.
func (f *Fleet) environment(programs ...string) string {
	// The first kubeconfig has the current context.
	kubeconfigs := []string{f.Management.Kubeconfig, f.Push.Kubeconfig, f.Pull.Kubeconfig}
	script := "export KUBECONFIG=" + quote(strings.Join(kubeconfigs, string(filepath.ListSeparator))) + "\n" +
		"export CHARTS=" + quote(f.Charts.URL()) + "\n"
	if folders := foldersOffPath(programs...); folders != "" {
		script += "export PATH=" + quote(folders) + `:"$PATH"` + "\n"
	}
	return script
}

// foldersOffPath joins the folders of the programs that their bare name would not run.
func foldersOffPath(programs ...string) string {
	var folders []string
	for _, program := range programs {
		onPath, _ := exec.LookPath(filepath.Base(program))
		if program == "" || onPath == program {
			continue
		}
		if folder, err := filepath.Abs(filepath.Dir(program)); err == nil && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// quote makes word one word of a shell command.
func quote(word string) string {
	if regexp.MustCompile(`^[\w./:-]+$`).MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
