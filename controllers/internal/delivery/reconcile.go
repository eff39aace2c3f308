package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/eventreport"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/contain"
	"github.com/pennant-fleet/pennant/internal/digest"
)

// pass is one reconcile of one cluster.
type pass struct {
	*Controller
	id    assignment.Cluster
	state *state
	// cluster is nil for an origin that is no longer registered.
	cluster *libv1.SveltosCluster
	stored  stored
	owners  *compile.Catalog
	// bundles are all that originate in the cluster, wherever they are executed.
	bundles   []*assignment.Bundle
	reserved  []assignment.Reservation
	questions assignment.Questions
	compiled  bool
	executors map[assignment.Cluster]executor
}

func (c *Controller) reconcile(ctx context.Context, id assignment.Cluster) error {
	p := &pass{Controller: c, id: id, state: c.state(id), executors: map[assignment.Cluster]executor{}}
	defer c.takeChanges(id, p.state)()
	p.cluster = c.inputs.Cluster(id)
	if err := p.load(ctx); err != nil {
		return err
	}
	// Reading the report is what announces its changes, and may make the cluster stale.
	c.inputs.Report(id)
	whole, observed := p.state.stale.Swap(false), p.state.observed.Swap(false)
	if c.inputs.Cluster(id) != p.cluster {
		// The mark just taken may be that of a newer registration than this pass goes by.
		c.Recompile(id)
	}
	if p.compiled = whole || observed; whole || p.state.reuses >= maxReuses {
		p.state.settled, p.state.reuses = compile.Settled{}, 0
	} else if observed {
		p.state.reuses++
	}
	if p.compiled {
		p.state.basis.Store(nil)
	}
	var epoch catalog.Epoch
	p.owners, epoch = c.Catalog.Snapshot()

	var err error
	if p.compiled {
		err = contain.Panic(ctx, func() error { return p.compile(ctx) })
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if p.ask(); err == nil {
		err = p.deliver(ctx)
	}
	if err != nil {
		p.state.stale.Store(true)
	} else {
		p.reportToGates()
	}
	if routine(err) {
		return err
	}
	rows := p.rows(errors.Join(err, p.stored.refusal))
	c.Board.Set(id, rows)
	p.tell(rows)
	if p.compiled {
		p.projectEvents()
	}
	if p.compiled && err == nil && p.stored.refusal == nil {
		p.state.basis.Store(p.basis())
	}
	if whole {
		c.catchUp(id, epoch)
	}
	return errors.Join(err, p.finalize(ctx))
}

func (p *pass) load(ctx context.Context) (err error) {
	s := p.state
	if s.uid != "" && (p.cluster == nil || p.cluster.UID != s.uid) {
		if p.Swept(s.uid) {
			// Its Assignment stays, so that generated values survive a restore.
			s.secret.Store(nil)
		}
		// It went without its finalizer. A successor of the same name starts afresh.
		if err := p.discard(ctx, p.id, s); err != nil {
			return err
		}
		s.uid = ""
		s.stale.Store(true)
	}
	if p.cluster != nil {
		s.uid = p.cluster.UID
		if p.stored, err = p.Controller.load(ctx, p.id, s); err != nil {
			return err
		}
	}
	if p.deliverable() {
		for _, origin := range p.ledger.adopt(p.id, p.stored.Assignment, false) {
			p.Recompile(origin)
		}
	}
	p.bundles, p.reserved = append(p.own(), p.ledger.exports(p.id)...), p.stored.Header().Reserved
	return nil
}

func (p *pass) own() (bundles []*assignment.Bundle) {
	for _, b := range p.stored.Entries().All() {
		if b.Origin == p.id && b.Executor == p.id {
			bundles = append(bundles, b)
		}
	}
	return bundles
}

func (p *pass) deliverable() bool {
	return p.registered() && p.cluster.Status.Ready && p.stored.refusal == nil
}

func (p *pass) compile(ctx context.Context) error {
	s, exports, now := p.state, p.ledger.exports(p.id), time.Now()
	previous := append(p.own(), exports...)
	view := p.inputs.For(p.id)
	result := p.Compiler.Compile(ctx, view, compile.Request{
		Origin: p.id, Catalog: p.owners, Previous: previous, Settled: s.settled, Restless: s.loops.restless(p.owners, now),
		Visitors: slices.Collect(maps.Values(p.ledger.visitors(p.id))),
	})
	p.admit(previous, &result)
	if s.settled = result.Settled; s.reuses == 0 {
		view.Close()
	}
	p.tellKept(result.Bundles)
	s.loops.note(p.owners, previous, result, now)
	p.bundles, s.watches, s.spent, s.outcomes = result.Bundles, result.Watches, result.Spent, outcomesOf(result.Outcomes)
	if s.recheck != nil {
		s.recheck.Stop()
	}
	if s.recheck = nil; result.Recheck {
		c, id := p.Controller, p.id
		s.recheck = time.AfterFunc(wait.Jitter(recheckPeriod, 0.1), func() { c.Recompile(id) })
	}

	for _, b := range result.Bundles {
		for content := range b.Contents() {
			if err := p.Chunks.Externalize(ctx, content); err != nil {
				return fmt.Errorf("storing the content of %s: %w", b.Name, err)
			}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for other, stale := range p.ledger.publish(p.id, exports, result.Bundles) {
		if stale {
			p.Recompile(other)
		} else {
			p.queue.Add(other)
		}
	}
	return nil
}

// tellKept passes on what confirmed withdrawals left behind, before their results go with their tombstones.
func (p *pass) tellKept(next []*assignment.Bundle) {
	for _, b := range p.bundles {
		if b.Tombstone == nil {
			continue
		}
		report, owner := p.inputs.Report(b.Executor).Bundles.Get(b.Key), p.owners.Owner(b.Owner)
		if owner != nil && report != nil && report.State == pennantv1.StateRemoved && report.Message != "" &&
			!slices.ContainsFunc(next, func(other *assignment.Bundle) bool { return other.Key == b.Key && other.Executor == b.Executor }) {
			p.Board.Kept(owner, b.Executor, report.Message)
		}
	}
}

// ingredients are what can change an Assignment without a compilation.
type ingredients struct {
	visitors                  int
	questions, mailbox, audit string
}

func (p *pass) deliver(ctx context.Context) error {
	if !p.deliverable() {
		return p.askNewcomer(ctx)
	}
	made := ingredients{
		visitors: p.ledger.version(p.id), questions: digest.Of(p.questions),
		mailbox: p.inputs.Mailbox(p.id.Key()), audit: p.inputs.Report(p.id).Audit,
	}
	if !p.compiled && p.stored.exists && made == p.state.delivered {
		return nil
	}
	p.state.delivered = made
	bundles := p.ledger.visitors(p.id)
	foreign := len(bundles) > 0
	for _, b := range p.bundles {
		if b.Executor == p.id {
			bundles[b.Key] = b
		}
	}
	header := assignment.Header{
		Watches: p.state.watches, Spent: p.state.spent, Questions: p.questions, Foreign: foreign, Reserved: p.reserved, Audit: made.audit,
	}
	return p.save(ctx, p.id, p.state, p.stored, header, bundles)
}

// askNewcomer gives a cluster that is not ready its questions, whose answers may
// be what makes it so. Whatever else a restored Assignment holds stays as it is.
func (p *pass) askNewcomer(ctx context.Context) error {
	header := p.stored.Header()
	if !p.registered() || p.stored.refusal != nil || len(p.questions)+len(header.Questions) == 0 {
		return nil
	}
	header.Questions = p.questions
	return p.save(ctx, p.id, p.state, p.stored, header, maps.Collect(p.stored.Entries().All()))
}

func (p *pass) projectEvents() {
	var results []eventreport.Result
	for _, name := range slices.Sorted(maps.Keys(p.state.watches)) {
		watch, matches, err := p.inputs.Observed(p.id, name)
		result := eventreport.Result{Source: name, Matches: matches, Error: watch.Error, Pending: errors.Is(err, compile.ErrPending)}
		if err != nil && !result.Pending {
			result.Error = err.Error()
		}
		results = append(results, result)
	}
	p.Events.Set(p.id.Key(), results)
}

// finalize holds a registration until what it caused in other clusters is withdrawn.
// Nothing is removed from the cluster itself, which may be long gone.
func (p *pass) finalize(ctx context.Context) error {
	switch {
	case p.cluster == nil:
		p.forget()
		return nil
	case p.cluster.DeletionTimestamp == nil:
		return catalog.SetFinalizer(ctx, p.Client, p.cluster, true)
	case !catalog.Finalized(p.cluster) || p.ledger.involves(p.id):
		return nil
	case !p.Warm():
		// An origin that has not been compiled yet may turn out to involve it.
		p.queue.AddAfter(p.id, time.Second)
		return nil
	}
	if err := registration.Cleanup(ctx, p.Client, p.Namespace, p.id.Key()); err != nil {
		return err
	}
	if err := p.discard(ctx, p.id, p.state); err != nil {
		return err
	}
	return catalog.SetFinalizer(ctx, p.Client, p.cluster, false)
}

// forget drops the state of a cluster that is gone, unless something has happened to it meanwhile.
func (p *pass) forget() {
	if len(p.bundles)+len(p.state.passage) > 0 {
		return
	}
	p.inputs.Forget(p.id)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.state.stale.Load() {
		delete(p.states, p.id)
	}
}
