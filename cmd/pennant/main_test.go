//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// asPennant makes the test binary act as the command, which saves linking it again.
const asPennant = "PENNANT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asPennant) != "" {
		main()
	}
	os.Exit(m.Run())
}

// pennant prepares a run outside the checkout, whose temporary files go to cmd.Dir.
func pennant(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	// The space shows whether printed commands are quoted.
	cmd.Dir = filepath.Join(t.TempDir(), "some folder")
	if err := os.Mkdir(cmd.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	cmd.Env = append(os.Environ(), asPennant+"=1", "TMPDIR="+cmd.Dir)
	return cmd
}

func expectEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestDemoInstallsAndRemovesTheChartInBothModes(t *testing.T) {
	var stderr bytes.Buffer
	cmd := pennant(t, "sandbox", "--demo")
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	if times := regexp.MustCompile(`(?m)^fleet/(push|pull): release hello (un)?installed in \d+ ms$`).FindAll(stdout, -1); len(times) != 4 {
		t.Errorf("want four times in:\n%s", stdout)
	}
	expectEmpty(t, cmd.Dir)
}

func TestSandboxCommandsWorkAsPastedAndInterruptCleansUp(t *testing.T) {
	if _, err := servers.Tool(t.Context(), "kubectl"); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := pennant(t, "sandbox")
	cmd.Stderr = &stderr
	script, dashboard := startAndReadGuide(t, cmd)
	if script == "" {
		t.Fatalf("no commands were printed: %v\n%s", cmd.Wait(), &stderr)
	}

	// What follows the patch would wait out a rollback's delay.
	script, _, _ = strings.Cut(script, "    kubectl patch clusterprofile canary")
	shell := exec.CommandContext(t.Context(), "sh", "-exc", script)
	shell.Env = append(os.Environ(), asPennant+"=1", "KUBECACHEDIR="+t.TempDir())
	if output, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(output), "deployment.apps/hello condition met") {
		t.Errorf("%v\n%s", err, output)
	}

	expectOnPage(t, dashboard, `href="/clusters/fleet/pull"`)

	address := managementAddress(t, cmd.Dir)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &stderr)
	}
	expectEmpty(t, cmd.Dir)
	var dialer net.Dialer
	if connection, err := dialer.DialContext(t.Context(), "tcp", address); err == nil {
		t.Errorf("the API server still listens on %s", address)
		_ = connection.Close()
	}
}

func startAndReadGuide(t *testing.T, cmd *exec.Cmd) (commands, dashboard string) {
	t.Helper()
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	command := regexp.MustCompile(`^ {4}\S`)
	var script []string
	for lines := bufio.NewScanner(stdout); dashboard == "" && lines.Scan(); {
		if command.MatchString(lines.Text()) {
			script = append(script, lines.Text())
		}
		_, dashboard, _ = strings.Cut(lines.Text(), "The dashboard is at ")
	}
	return strings.Join(script, "\n"), dashboard
}

func expectOnPage(t *testing.T, address, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if page, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(page), text) {
		t.Errorf("want %q at %s: %v\n%s", text, address, err, page)
	}
}

func managementAddress(t *testing.T, tmp string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(tmp, "*", "management.kubeconfig"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("kubeconfigs: %v, %v", paths, err)
	}
	config, err := clientcmd.BuildConfigFromFlags("", paths[0])
	if err != nil {
		t.Fatal(err)
	}
	server, err := url.Parse(config.Host)
	if err != nil {
		t.Fatal(err)
	}
	return server.Host
}

func TestSandboxLeavesAFolderInUseAlone(t *testing.T) {
	cmd := pennant(t, "sandbox", "--dir", "..")
	if output, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(output), "is not empty") {
		t.Errorf("%v\n%s", err, output)
	}
}
