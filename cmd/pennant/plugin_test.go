//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

func TestKubectlRunsAndCompletesThePlugin(t *testing.T) {
	kubectl, err := servers.Tool(t.Context(), "kubectl")
	if err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for _, name := range []string{"kubectl-pennant", "kubectl_complete-pennant"} {
		if err := os.Symlink(self, filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	bare := regexp.MustCompile(`(?m)(^ *|'|\| )pennant [a-z]|kubectl kubectl`)
	for line, want := range map[string]string{
		"pennant --help":          "kubectl pennant [command]",
		"pennant register --help": "\n  kubectl pennant register ",
		"pennant status --wrong":  "see 'kubectl pennant status --help'",
		"pennant status":          "try 'kubectl pennant sandbox'",
		"pennant completion bash": "kubectl_complete-pennant",
		"__complete pennant regi": "register\t",
	} {
		cmd := exec.CommandContext(t.Context(), kubectl, strings.Fields(line)...)
		cmd.Env = []string{asPennant + "=1", "PATH=" + folder, "HOME=" + folder, "KUBECONFIG=" + filepath.Join(folder, "none")}
		output, err := cmd.CombinedOutput()
		if !strings.Contains(string(output), want) || bare.Match(output) {
			t.Errorf("kubectl %s: %v; want %q, and no command without kubectl, in:\n%s", line, err, want, output)
		}
	}
}
