// Package audit asks a fleet's agents to examine their clusters, and judges
// their answers. All that it writes is an annotation on each AgentReport. Text
// in its results comes from clusters as it is: whoever displays it must escape it.
package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

const (
	// requestsPerSecond spreads the work of push agents, which all run in the hub.
	requestsPerSecond = 25
	requestTimeout    = 30 * time.Second
	// clockSkew is how far in the future an answer may be dated and still have a known age.
	clockSkew = time.Minute
)

// Options say which clusters to audit, and which answers will do.
type Options struct {
	Scope fleetview.Scope
	// MaxAge, if set, accepts a stored answer of that age instead of asking for a new one.
	MaxAge time.Duration
	// Timeout is how long to wait for answers after the last request.
	Timeout time.Duration
	// Ignore lists NAMESPACE/NAME patterns of releases that need no owner.
	Ignore []string
	// Asked, if set, is told how many answers are about to be waited for.
	Asked func(clusters int)
}

// run is one audit of a fleet.
type run struct {
	Options
	client  client.Client
	started time.Time
	request string
	// asked holds the clusters whose agents have been asked, and unasked why others could not be.
	asked   map[string]bool
	unasked map[string]string
}

// Run audits the clusters in scope. Those that it cannot examine are in the Result, and are no error.
func Run(ctx context.Context, config *rest.Config, options Options) (*Result, error) {
	if err := checkPatterns(options.Ignore); err != nil {
		return nil, err
	}
	r := &run{Options: options, started: time.Now(), request: rand.Text(), asked: map[string]bool{}, unasked: map[string]string{}}
	_, agents, err := r.load(ctx, config)
	if err != nil {
		return nil, err
	}
	bounded := rest.CopyConfig(config)
	bounded.Timeout = requestTimeout
	if r.client, err = client.New(bounded, client.Options{Scheme: scheme.New()}); err != nil {
		return nil, err
	}
	if err := r.ask(ctx, agents); err != nil {
		return nil, err
	}
	if len(r.asked) > 0 {
		if agents, err = r.await(ctx, config); err != nil {
			return nil, err
		}
	}
	return r.judge(ctx, agents), nil
}

func (r *run) load(ctx context.Context, config *rest.Config) (*fleetview.View, []fleetview.Agent, error) {
	view, err := fleetview.Load(ctx, config, r.Scope)
	if err != nil {
		return nil, nil, err
	}
	agents, err := view.Agents()
	if err == nil && len(agents) == 0 {
		err = errors.New("no cluster matches, so there is nothing to audit")
	}
	return view, agents, err
}

func (r *run) ask(ctx context.Context, agents []fleetview.Agent) error {
	pace := rate.NewLimiter(requestsPerSecond, requestsPerSecond)
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, pennantv1.AuditAnnotation, r.request))
	for i := range agents {
		agent := &agents[i]
		if !inTouch(agent) || r.answer(agent) != nil {
			continue
		}
		report := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: agent.Namespace, Name: agent.Name}}
		report.SetGroupVersionKind(pennantv1.GroupVersion.WithKind(pennantv1.AgentReportKind))
		switch err := r.client.Patch(ctx, report, patch); {
		case apierrors.IsForbidden(err):
			r.unasked[agent.Key()] = "you may not patch its AgentReport to ask for a new one"
		case apierrors.IsNotFound(err):
			r.unasked[agent.Key()] = "it has no AgentReport yet"
		case err != nil:
			return fmt.Errorf("asking cluster %s: %w", agent.Key(), err)
		default:
			r.asked[agent.Key()] = true
			if err := pace.Wait(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// await reads the fleet afresh, so that no report that it sees is from before the requests.
func (r *run) await(ctx context.Context, config *rest.Config) ([]fleetview.Agent, error) {
	if r.Asked != nil {
		r.Asked(len(r.asked))
	}
	view, agents, err := r.load(ctx, config)
	if err != nil {
		return nil, err
	}
	waiting, done := context.WithTimeout(ctx, r.Timeout)
	defer done()
	err = view.Follow(waiting, func() (err error) {
		if agents, err = view.Agents(); err != nil {
			return err
		}
		for i := range agents {
			if agent := &agents[i]; r.asked[agent.Key()] && inTouch(agent) && r.answer(agent) == nil {
				return nil
			}
		}
		done()
		return nil
	})
	return agents, errors.Join(err, ctx.Err())
}

// inTouch is true also before an agent's first report.
func inTouch(agent *fleetview.Agent) bool {
	return agent.Results != nil || (agent.Connection == string(libv1.ConnectionHealthy) && agent.Message == "")
}

// answer returns the cluster's stored audit, if it will do.
func (r *run) answer(agent *fleetview.Agent) *pennantv1.Audit {
	stored := agent.Report.Status.Audit
	switch {
	case stored == nil:
		return nil
	case r.asked[agent.Key()]:
		// A request that has replaced this run's is later still.
		if stored.Request == r.request || stored.Request == agent.Report.Annotations[pennantv1.AuditAnnotation] {
			return stored
		}
	case r.MaxAge > 0:
		if age := r.started.Sub(stored.StartedAt.Time); age <= r.MaxAge && age >= -clockSkew {
			return stored
		}
	}
	return nil
}
