package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// guide indents commands by four spaces. They have no comments, which zsh would not take as pasted.
const guide = `The sandbox is running. Its API servers are real, but no containers run:
workload readiness is simulated, and an image tagged "broken" never gets ready.

  management cluster   {management}
  push cluster         {push}
  pull cluster         {pull}
  chart repository     {charts} and {oci}
  logs                 {hubLog}
                       {agentLog}

In another terminal, look at the fleet:

{exports}
    pennant status

Have a chart installed on whichever cluster is labelled hello=required:

    kubectl apply -f {example}
    kubectl label sveltoscluster -n mgmt mgmt type=mgmt
    kubectl label sveltoscluster -n fleet pull hello=required
    kubectl --kubeconfig {pull} -n hello wait --for=create deployment/hello
    {look}
    pennant status fleet/pull

Remove the label, and the chart goes:

    kubectl label sveltoscluster -n fleet pull hello-
    kubectl --kubeconfig {pull} -n hello wait --for=delete deployment/hello

See a bad chart version stop at the first cluster, and roll back:

    kubectl apply -f {canary}
    kubectl label sveltoscluster -n fleet --all canary=required
    pennant rollout status clusterprofile/canary --wait
    kubectl patch clusterprofile canary --type json -p '[{"op":"replace","path":"/spec/helmCharts/0/chartVersion","value":"2.0.0"}]'
    pennant rollout status clusterprofile/canary --wait
    pennant rollout history clusterprofile/canary

Ctrl-C here stops the sandbox.
`

// Guide returns the fleet's addresses and commands to try, having written the
// examples that they apply. pennant is the path of the pennant program.
func (f *Fleet) Guide(pennant string) (string, error) {
	example, canary := filepath.Join(f.dir, "label-to-helmrelease.yaml"), filepath.Join(f.dir, "canary.yaml")
	if err := errors.Join(os.WriteFile(example, []byte(f.example()), 0o600), os.WriteFile(canary, []byte(f.canary()), 0o600)); err != nil {
		return "", err
	}
	kubectl, hasKubectl := servers.InstalledTool("kubectl")
	helm, hasHelm := servers.InstalledTool("helm")
	look := "kubectl --kubeconfig " + quote(f.Pull.Kubeconfig) + " -n hello get deployments,secrets"
	if hasHelm {
		look = "helm --kubeconfig " + quote(f.Pull.Kubeconfig) + " -n hello list"
	}
	exports := "    export KUBECONFIG=" + quote(f.Management.Kubeconfig)
	if folders := foldersOffPath(pennant, kubectl, helm); folders != "" {
		exports += "\n    export PATH=" + quote(folders) + `:"$PATH"`
	}

	text := strings.NewReplacer(
		"{management}", quote(f.Management.Kubeconfig), "{push}", quote(f.Push.Kubeconfig), "{pull}", quote(f.Pull.Kubeconfig),
		"{charts}", f.Charts.URL(), "{oci}", f.Charts.OCIURL(), "{hubLog}", quote(f.HubLog), "{agentLog}", quote(f.AgentLog),
		"{exports}", exports, "{example}", quote(example), "{canary}", quote(canary), "{look}", look,
		"    pennant ", "    "+quote(filepath.Base(pennant))+" ",
	).Replace(guide)
	if !hasKubectl {
		text += "These commands need kubectl, which is not installed.\n"
	}
	return text, nil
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
