package chaos_test

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// restartPause stands in for a kubelet's.
const restartPause = 500 * time.Millisecond

// process is pennant-hub or pennant-agent. While it is meant to run, it is started again whenever it exits.
type process struct {
	t       *testing.T
	journal *journal
	name    string
	command []string
	log     string

	mu   sync.Mutex
	stop func()
	// latest is the last that was started.
	latest atomic.Pointer[os.Process]
	// interrupted is true if it was asked to end.
	interrupted atomic.Bool
}

func (p *process) start() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	p.stop = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		// Linux ties a child's life to the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		for ctx.Err() == nil {
			p.run(ctx)
			select {
			case <-ctx.Done():
			case <-time.After(restartPause):
			}
		}
	})
}

func (p *process) run(ctx context.Context) {
	log, err := os.OpenFile(p.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		p.t.Error(err)
		return
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, p.command[0], p.command[1:]...)
	// A dead connection is found by the same pings as ever, but after 8 seconds and not 45.
	cmd.Env = append([]string{"HTTP2_READ_IDLE_TIMEOUT_SECONDS=4", "HTTP2_PING_TIMEOUT_SECONDS=4"}, os.Environ()...)
	cmd.Stdout, cmd.Stderr = log, log
	endWithParent(cmd)
	if err = cmd.Start(); err == nil {
		p.latest.Store(cmd.Process)
		err = cmd.Wait()
	}
	switch interrupted := p.interrupted.Swap(false); {
	case ctx.Err() != nil:
	case interrupted && (err == nil || strings.HasSuffix(err.Error(), os.Interrupt.String())):
	case cmd.ProcessState.ExitCode() == 1:
		// It could not start, or has lost its Lease.
		p.journal.note("%s exits by itself: %s", p.name, tail(p.log, 1))
	default:
		p.t.Errorf("%s crashed (%v); its log ends:\n%s", p.name, err, tail(p.log, 80))
	}
}

// signal does nothing between two runs.
func (p *process) signal(s os.Signal) {
	if running := p.latest.Load(); running != nil {
		_ = running.Signal(s)
	}
}

// interrupt has the process end in order. It is then started again.
func (p *process) interrupt() {
	p.interrupted.Store(true)
	p.signal(os.Interrupt)
}

// kill sends SIGKILL, and returns when the process is gone.
func (p *process) kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stop != nil {
		p.stop()
		p.stop = nil
	}
}
