package harness

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

// AsProgram is the variable that makes a command's test binary act as the command, which saves linking it again.
const AsProgram = "PENNANT_TEST_AS_PROGRAM"

// ProgramMain is the body of TestMain in the package of a command that uses StartProgram.
func ProgramMain(m *testing.M, main func()) int {
	if os.Getenv(AsProgram) != "" {
		main()
		return 0
	}
	return m.Run()
}

// Program is pennant-hub or pennant-agent, running as a process.
type Program struct {
	// MetricsURL serves its metrics.
	MetricsURL string

	t   *testing.T
	cmd *exec.Cmd
	log string
	// exited is closed when err holds how the process ended.
	exited chan struct{}
	err    error
}

// StartProgram runs the command under test, and returns when its probes and its metrics answer.
func StartProgram(t *testing.T, args ...string) *Program {
	t.Helper()
	return StartProgramWith(t, nil, args...)
}

// StartProgramWith is StartProgram with further environment variables, each as NAME=value.
func StartProgramWith(t *testing.T, env []string, args ...string) *Program {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	health, metrics := freeAddresses(t)
	cmd := exec.CommandContext(t.Context(), self, append(args, "--health-probe-bind-address="+health, "--metrics-bind-address="+metrics)...)
	cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), env, []string{AsProgram + "=1"}), log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &Program{MetricsURL: "http://" + metrics + "/metrics", t: t, cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		p.err = cmd.Wait()
	}()
	t.Cleanup(func() {
		<-p.exited
		_ = log.Close()
		if t.Failed() {
			t.Log("its log ends:\n" + tail(log.Name(), ""))
		}
	})
	for _, endpoint := range []string{health + "/healthz", health + "/readyz", metrics + "/metrics"} {
		sandboxtest.Eventually(t, endpoint, func() error { return probe(t, "http://"+endpoint) })
	}
	return p
}

// Terminate stops the process as a kubelet would, and fails the test unless it exits with 0.
func (p *Program) Terminate() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	if err := p.WaitExit(); err != nil {
		p.t.Errorf("after SIGTERM: %v", err)
	}
}

// Signal sends the process a signal, and does not wait for its effect.
func (p *Program) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// WaitExit returns how the process ended, once it has.
func (p *Program) WaitExit() error {
	p.t.Helper()
	sandboxtest.Eventually(p.t, "the process to exit", func() error {
		select {
		case <-p.exited:
			return nil
		default:
			return errors.New("it still runs")
		}
	})
	return p.err
}

// LogLines returns the last lines of the process's log that contain word.
func (p *Program) LogLines(word string) string { return tail(p.log, word) }

func freeAddresses(t *testing.T) (first, second string) {
	t.Helper()
	var config net.ListenConfig
	var addresses []string
	for range 2 {
		listener, err := config.Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses[0], addresses[1]
}

func probe(t *testing.T, url string) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answers %s", response.Status)
	}
	return nil
}
