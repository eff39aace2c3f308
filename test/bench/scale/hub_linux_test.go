package scale_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pennant-fleet/pennant/internal/hublink"
)

// memoryLimit is what the chart sets for its default limit of 2 GiB.
const memoryLimit = "1536MiB"

// hub is the pennant-hub process, and its predecessors.
type hub struct {
	*fleet
	binary  string
	cmd     *exec.Cmd
	address string
	// spentCPU and heldMiB are those of the processes that have ended.
	spentCPU, heldMiB float64
	// endRecording returns when the CPU profiles so far are saved.
	endRecording func()
}

func buildHub(b *testing.B) string {
	if *hubBinary != "" {
		return *hubBinary
	}
	binary := filepath.Join(b.TempDir(), "pennant-hub")
	build := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", binary, "../../../cmd/pennant-hub")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return binary
}

func startHub(f *fleet, binary string) {
	h := &hub{fleet: f, binary: binary, endRecording: func() {}}
	f.hub = h
	h.start("")
	stopServers := f.stop
	f.stop = func() {
		h.endRecording()
		_ = h.cmd.Process.Kill()
		_ = h.cmd.Wait()
		stopServers()
	}
}

// start records the CPU of a phase, if one is named.
func (h *hub) start(phase string) {
	listener, err := new(net.ListenConfig).Listen(h.ctx, "tcp", "127.0.0.1:0")
	h.must(err)
	h.address = listener.Addr().String()
	h.must(listener.Close())
	h.cmd = exec.CommandContext(h.ctx, h.binary, "--kubeconfig", h.server.Kubeconfig, "--cluster-summaries=off", "--log-level=error",
		"--metrics-bind-address=0", "--health-probe-bind-address=0", "--pprof-bind-address="+h.address,
		fmt.Sprint("--heartbeat-period=", h.heartbeatPeriod()), fmt.Sprint("--sharding=", *sharded))
	h.cmd.Env, h.cmd.Stderr = append(os.Environ(), "GOMEMLIMIT="+memoryLimit), os.Stderr
	h.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	h.must(h.cmd.Start())
	h.await("hubs that answer", 1, func() int {
		if _, err := h.pprof(h.ctx, ""); err != nil {
			return 0
		}
		return 1
	})
	if phase != "" {
		h.recordCPU(phase)
	}
}

func (f *fleet) heartbeatPeriod() time.Duration {
	const perSecond = 100
	return cmp.Or(*heartbeat, max(hublink.DefaultPeriod, time.Duration(f.clusters/perSecond)*time.Second))
}

func (h *hub) stop() {
	h.endRecording()
	h.spentCPU, h.heldMiB = h.cpu(), h.peakMiB()
	h.must(h.cmd.Process.Signal(syscall.SIGTERM))
	h.must(h.cmd.Wait())
}

func (h *hub) stopped() bool { return h.cmd.ProcessState != nil }

func (h *hub) cpu() float64 {
	if h.stopped() {
		return h.spentCPU
	}
	return h.spentCPU + h.cpuOf(h.cmd.Process.Pid)
}

// cpuOf returns the seconds that a process has run.
func (f *fleet) cpuOf(pid int) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	f.must(err)
	const userField, ticksPerSecond = 11, 100
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	return (f.numberAfter(fields[userField], "") + f.numberAfter(fields[userField+1], "")) / ticksPerSecond
}

// peakMiB is the most resident memory so far, the mapped binary included.
func (h *hub) peakMiB() float64 {
	if h.stopped() {
		return h.heldMiB
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", h.cmd.Process.Pid))
	h.must(err)
	if !strings.Contains(string(status), "\nVmHWM:") {
		h.b.Fatal("the hub has exited")
	}
	return max(h.heldMiB, h.numberAfter(string(status), "\nVmHWM:")/1024)
}

// liveHeapMiB has the hub collect its garbage. It saves the heap profile of a phase, if one is named.
func (h *hub) liveHeapMiB(phase string) float64 {
	text, err := h.pprof(h.ctx, "heap?gc=1&debug=1")
	h.must(err)
	if phase != "" && *profileDir != "" {
		h.must(h.save(h.ctx, "heap", phase+".heap"))
	}
	return h.numberAfter(string(text), "\n# HeapAlloc =") / (1 << 20)
}

// recordCPU saves CPU profiles one after the other, since the length of each is set in advance. pprof adds them up.
func (h *hub) recordCPU(phase string) {
	if *profileDir == "" || h.stopped() {
		return
	}
	ending, end := context.WithCancel(h.ctx)
	done := make(chan struct{})
	h.endRecording = func() {
		end()
		<-done
	}
	go func() {
		defer close(done)
		for ending.Err() == nil {
			if err := h.save(h.ctx, "profile?seconds=5", fmt.Sprintf("%s.%d.cpu", phase, time.Now().Unix())); err != nil {
				h.say("no CPU profile: %v", err)
				return
			}
		}
	}()
}

func (h *hub) save(ctx context.Context, query, name string) error {
	data, err := h.pprof(ctx, query)
	if err == nil {
		err = os.MkdirAll(*profileDir, 0o750)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(*profileDir, fmt.Sprintf("%d-%s", h.clusters, name)), data, 0o600)
}

func (h *hub) pprof(ctx context.Context, query string) ([]byte, error) {
	return fetch(ctx, http.DefaultClient, "http://"+h.address+"/debug/pprof/"+query)
}

func fetch(ctx context.Context, connection *http.Client, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := connection.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
