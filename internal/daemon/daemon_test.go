//go:build unix

package daemon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pennant-fleet/pennant/internal/daemon"
)

// asProgram makes the test binary act as a daemon.
const asProgram = "PENNANT_TEST_AS_DAEMON"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == "" {
		os.Exit(m.Run())
	}
	var ending string
	daemon.Program{
		Name:  "probe",
		Flags: func(flags *pflag.FlagSet) { flags.Var(daemon.Choice(&ending, "signal", "failure"), "ending", "") },
		Run: func(ctx context.Context, s daemon.Settings) error {
			fmt.Println(s.Config.Host, s.Namespace, s.MetricsAddress, s.HealthProbeAddress)
			klog.InfoS("From klog")
			log.Log.Info("From controller-runtime")
			s.Logger.V(1).Info("In detail")
			if ending == "failure" {
				return errors.New("the CRDs are missing")
			}
			if err := syscall.Kill(os.Getpid(), syscall.SIGTERM); err != nil {
				return err
			}
			<-ctx.Done()
			return fmt.Errorf("waiting: %w", ctx.Err())
		},
	}.Main()
}

// run starts the daemon in a folder with the kubeconfigs a, b and .kube/config. It never connects.
func run(t *testing.T, kubeconfigVariable, args string) (status int, stdout, stderr string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, strings.Fields(args)...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{asProgram + "=1", "HOME=" + cmd.Dir, "KUBECONFIG=" + kubeconfigVariable}
	if err := os.Mkdir(filepath.Join(cmd.Dir, ".kube"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"a", "b", ".kube/config"} {
		config := fmt.Sprintf("current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\n"+
			"clusters: [{name: c, cluster: {server: 'http://%s.invalid'}}]\n", filepath.Base(name))
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out, logs bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &logs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), logs.String()
}

func TestCommandLine(t *testing.T) {
	for _, test := range []struct {
		variable, args string
		status         int
		stdout, stderr string
	}{
		{"a", "", 0, "http://a.invalid pennant-system :8080 :8081", "Stopped"},
		{"absent:b:a", "", 0, "http://b.invalid", ""},
		{"a", "--kubeconfig b --namespace ops --metrics-bind-address 0 --health-probe-bind-address=:9", 0, "http://b.invalid ops 0 :9", ""},
		{"", "--version", 0, "probe ", ""},
		{"", "--help", 0, "--log-level info|debug|error", ""},
		{"", "", 1, "", "give --kubeconfig"},
		{"absent", "", 1, "", "KUBECONFIG=absent"},
		{"a", "--kubeconfig absent", 1, "", "--kubeconfig absent"},
		{"a", "--ending failure", 1, "", "the CRDs are missing"},
		{"a", "--pprof-bind-address 127.0.0.1:0", 0, "http://a.invalid", "Stopped"},
		{"a", "--pprof-bind-address nowhere", 1, "", "--pprof-bind-address"},
		{"a", "stray", 2, "", `unexpected argument "stray"`},
		{"a", "--unknown", 2, "", "--unknown"},
		{"a", "--log-level loud", 2, "", "must be one of info, debug, error"},
		{"a", "--namespace Ops", 2, "", "--namespace"},
	} {
		status, stdout, stderr := run(t, test.variable, test.args)
		if status != test.status || !strings.Contains(stdout, test.stdout) || !strings.Contains(stderr, test.stderr) {
			t.Errorf("%+v: got status %d\nstdout: %s\nstderr: %s", test, status, stdout, stderr)
		}
	}
}

func TestAllLogsAreJSONAtTheChosenLevel(t *testing.T) {
	for level, want := range map[string]string{
		"error": "",
		"info":  "Starting, From klog, From controller-runtime, Stopped",
		"debug": "Starting, From klog, From controller-runtime, In detail, Stopped",
	} {
		_, _, stderr := run(t, "a", "--log-level "+level)
		var messages []string
		for line := range strings.Lines(stderr) {
			var record struct{ Msg string }
			if err := json.Unmarshal([]byte(line), &record); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
			messages = append(messages, record.Msg)
		}
		if got := strings.Join(messages, ", "); got != want {
			t.Errorf("%s: got %q, want %q", level, got, want)
		}
	}
}
