// Package helm is the builtin engine: it runs the Helm SDK against a live
// cluster and leaves ordinary Helm releases there.
//
// Each call observes the release's records, chooses one step and takes it.
// What must outlast a restart is kept in labels on those records.
package helm

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/agent/internal/keylock"
	"github.com/pennant-fleet/pennant/internal/release"
)

// Engine manages the releases of one cluster. It is safe for concurrent use;
// calls for the same release take turns.
type Engine struct {
	config    *rest.Config
	transport func() (http.RoundTripper, error)

	busy keylock.Set[release.Ref]

	mu sync.Mutex
	// tallies holds the failures of releases that have no record to hold them.
	tallies map[release.Ref]tally
}

// Outcome is the result of Ensure.
type Outcome struct {
	// Changed says that the release got a new revision or was uninstalled. It
	// can be true alongside an error.
	Changed bool
	// Objects is the deployed manifest, with namespaces and Helm's ownership
	// metadata. Fields under a drift exclusion have the chart's values.
	Objects []*unstructured.Unstructured
	// Kept names the CRDs that were due for deletion, but have instances of other owners.
	Kept []string
}

// New returns an Engine without contacting the cluster.
func New(config *rest.Config) *Engine {
	return &Engine{
		config:    config,
		transport: sync.OnceValues(func() (http.RoundTripper, error) { return rest.TransportFor(config) }),
		tallies:   map[release.Ref]tally{},
	}
}

// Ensure makes at most one attempt to bring the release to what r describes,
// and writes nothing if it is there already. Unless the error is Terminal, the
// caller should try again later.
//
// Cancelling ctx stops Helm at its next request, and Ensure returns only when
// Helm has stopped. A cancelled attempt is neither counted nor undone.
//
// waiting, unless it is nil, is told which object a slow wait is for.
func (e *Engine) Ensure(ctx context.Context, r *release.Release, archive []byte, waiting func(object string)) (Outcome, error) {
	s, err := e.exclusively(ctx, r.Ref(), r.User())
	if err != nil {
		return Outcome{}, err
	}
	defer s.close()

	var objects []*unstructured.Unstructured
	if r.Options.Uninstall {
		e.remember(r.Ref(), tally{})
		err = s.uninstall(ctx, r.Removal())
	} else {
		d := newDeployment(e, s, r, archive)
		if waiting != nil {
			s.client.waiting = func(object string) { waiting(d.concealText(object)) }
		}
		objects, err = d.ensure(ctx)
		err = d.conceal(err)
	}
	return Outcome{Changed: s.secrets.changed, Objects: objects, Kept: s.client.kept}, withCancellation(ctx, err)
}

// Uninstall removes a release; an absent release is no error. It returns the
// names of the CRDs that it left because they have instances of other owners.
func (e *Engine) Uninstall(ctx context.Context, removal release.Removal) (kept []string, err error) {
	s, err := e.exclusively(ctx, removal.Ref, removal.User)
	if err != nil {
		return nil, err
	}
	defer s.close()

	e.remember(removal.Ref, tally{})
	err = s.uninstall(ctx, removal)
	return s.client.kept, withCancellation(ctx, err)
}

// Plan says what Ensure would do, in the words of a ClusterReport: Install,
// Upgrade, Update Values, Delete or No Action. It writes nothing.
func (e *Engine) Plan(ctx context.Context, r *release.Release, archive []byte) (action string, err error) {
	s, err := e.open(ctx, r.Ref(), r.User())
	if err != nil {
		return "", err
	}
	defer s.close()

	h, err := s.history()
	if err != nil {
		return "", err
	}
	if r.Options.Uninstall {
		if h.exists() {
			return "Delete", nil
		}
		return "No Action", nil
	}
	d := newDeployment(e, s, r, archive)
	next, err := d.choose(h)
	if err != nil {
		return "", d.conceal(err)
	}
	switch next {
	case stepInstall, stepReinstall:
		return "Install", nil
	case stepUpgrade:
		return "Upgrade", nil
	case stepUpdateValues:
		return "Update Values", nil
	default:
		return "No Action", nil
	}
}

// exclusively opens a session that holds the release's lock until it is closed.
func (e *Engine) exclusively(ctx context.Context, ref release.Ref, user string) (*session, error) {
	unlock, err := e.busy.Take(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("wait for release %s: %w", ref, err)
	}
	s, err := e.open(ctx, ref, user)
	if err != nil {
		unlock()
		return nil, err
	}
	s.closers = append(s.closers, unlock)
	return s, nil
}

func (e *Engine) remember(ref release.Ref, t tally) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if t.failures == 0 {
		delete(e.tallies, ref)
	} else {
		e.tallies[ref] = t
	}
}

func (e *Engine) recall(ref release.Ref) tally {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tallies[ref]
}
