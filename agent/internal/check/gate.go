// Package check decides whether a profile's checks pass in one cluster. A Gate
// watches what its checks depend on, and says when it is worth asking again.
package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/script"
)

const defaultRecheck = 10 * time.Second

// ErrPending is wrapped by the error of a check whose outcome is not known yet.
var ErrPending = errors.New("pending")

// Phase says what a list of checks guards.
type Phase int

const (
	// Deploy checks fail when they select no object.
	Deploy Phase = iota
	// Delete checks pass when they select no object.
	Delete
)

// Check is one entry of a list of checks.
type Check struct {
	libv1.Check
	// Job is the manifest that jobCheck refers to.
	Job json.RawMessage `json:"job,omitempty"`
	// User, if set, is impersonated in every request of the check.
	User string `json:"-"`
	// Network, if set, limits where metricSource may lead.
	Network *netguard.Guard `json:"-"`
}

// Runner makes the gates of one cluster. It holds nothing itself.
type Runner struct {
	client  *kube.Client
	watcher *kube.Watcher
	sandbox *script.Sandbox
	network *netguard.Guard
	// recheck is how often to look at what cannot be watched: metrics, the clock, a passing fault.
	recheck time.Duration
}

// New returns a Runner.
func New(client *kube.Client, watcher *kube.Watcher, sandbox *script.Sandbox) *Runner {
	return &Runner{client: client, watcher: watcher, sandbox: sandbox, recheck: defaultRecheck}
}

// probe is one condition of a gate. It starts nothing before it is first evaluated.
type probe interface {
	evaluate(ctx context.Context) error
	close()
}

// Gate is a list of checks that is being waited for. It must be closed.
type Gate struct {
	alarm *alarm

	mu     sync.Mutex
	probes []probe
	closed bool
}

// Gate returns a gate over checks, which never judges state from before this
// call. run identifies the revision and the list: a Job is named after it, and
// is not run again by this gate once it has succeeded. changed is called, on
// any goroutine, when Evaluate may answer differently, and must not block.
func (r *Runner) Gate(checks []Check, phase Phase, run string, changed func()) *Gate {
	g := &Gate{alarm: &alarm{changed: changed}}
	for i, check := range checks {
		probes, err := r.as(check).probesFor(check, phase, fmt.Sprintf("%s/%d/%d", run, phase, i), g.alarm)
		if err != nil {
			// Report this before an earlier check gets to start a Job.
			g.probes = []probe{named{name: check.Name, probe: invalid{err}}}
			break
		}
		for _, p := range probes {
			g.probes = append(g.probes, named{name: check.Name, probe: p})
		}
	}
	return g
}

func (r *Runner) as(check Check) *Runner {
	own := *r
	own.client, own.watcher, own.network = r.client.As(check.User), r.watcher.As(check.User), check.Network
	return &own
}

func (r *Runner) probesFor(check Check, phase Phase, run string, alarm *alarm) ([]probe, error) {
	hasMetrics := check.MetricSource != nil
	switch {
	case check.Kind == "" && !hasMetrics && check.JobCheck == nil:
		return nil, errors.New("it has no kind, metricSource or jobCheck, so there is nothing to check")
	case check.Kind == "" && len(check.EvaluateCEL) > 0:
		return nil, errors.New("evaluateCEL needs a kind")
	case check.Kind == "" && !hasMetrics && check.Script != "":
		return nil, errors.New("script needs a kind or a metricSource")
	case hasMetrics != (len(check.MetricQueries) > 0):
		return nil, errors.New("metricSource and metricQueries need each other")
	}

	var probes []probe
	if check.Kind != "" || hasMetrics {
		health, err := newHealthProbe(r, check.Check, phase, alarm)
		if err != nil {
			return nil, err
		}
		probes = append(probes, health)
	}
	if check.JobCheck != nil {
		job, err := newJobProbe(r, check, run, alarm)
		if err != nil {
			return nil, fmt.Errorf("jobCheck: %w", err)
		}
		probes = append(probes, job)
	}
	return probes, nil
}

// Evaluate returns nil if all checks pass. Otherwise it describes the first
// that does not, and wraps ErrPending if that one has no outcome yet. Later
// checks are not started, so a Job runs only when all before it pass.
func (g *Gate) Evaluate(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return errors.New("the gate is closed")
	}
	for _, p := range g.probes {
		if err := p.evaluate(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the gate's watches and timers, and has its Jobs deleted in the background.
func (g *Gate) Close() {
	g.alarm.silence()
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.probes {
		p.close()
	}
	g.probes, g.closed = nil, true
}

// named puts the check's name into a probe's errors.
type named struct {
	probe
	name string
}

func (n named) evaluate(ctx context.Context) error {
	if err := n.probe.evaluate(ctx); err != nil {
		return fmt.Errorf("check %q: %w", n.name, err)
	}
	return nil
}

// invalid stands for a check that can never pass as it is written.
type invalid struct{ err error }

func (i invalid) evaluate(context.Context) error { return i.err }
func (invalid) close()                           {}

func pending(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrPending, fmt.Sprintf(format, args...))
}
