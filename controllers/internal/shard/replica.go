// Package shard lets several replicas of the hub share the clusters.
//
// Each Replica delivers to the clusters that the stored layout gives it. What an unsharded hub
// passes on in memory goes through three documents for each replica: its journal to the Leader,
// the Leader's verdicts back, and its exports to the replicas that serve their executors.
package shard

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/delivery"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/membership"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// Config is what a Replica works with.
type Config struct {
	// Namespace is the hub's own.
	Namespace string
	// Client does not read from a cache.
	Client   client.Client
	Handlers *informer.Set
	Member   *membership.Member
	Catalog  *catalog.Catalog
	Guard    rollout.Guard
	Recorder events.EventRecorder
	Log      logr.Logger
}

// Replica keeps this process in step with the others.
type Replica struct {
	Config
	Tenure  *Tenure
	Journal *Journal

	delivery *delivery.Controller
	surveys  []survey.Survey
	bell     bell
	shelf    *shelf
	leader   atomic.Pointer[Leader]

	// Only for its turns.
	layout   sharding.Layout
	stored   *reader[sharding.LayoutHeader, sharding.Keys]
	verdicts *reader[sharding.VerdictsHeader, sharding.Verdict]
	exchange exchange
	journal  *writer[sharding.JournalHeader, sharding.Sheet]
	sheets   map[string]*sharding.Sheet
	// unwritten is true if the sheets have changed since they were last stored.
	unwritten bool
	round     round
	owners    ownerVersions
}

// round is the leader's latest, which the replica learnt of at a time.
type round struct {
	sharding.VerdictsHeader
	at       time.Time
	answered int64
}

// ownerVersions is the catalog at one Epoch.
type ownerVersions struct {
	epoch catalog.Epoch
	all   map[assignment.Ref]catalog.Version
}

// refresh reports whether the catalog has changed.
func (v *ownerVersions) refresh(owners *catalog.Catalog) bool {
	if v.all != nil && owners.Epoch() == v.epoch {
		return false
	}
	v.all, v.epoch = owners.Versions()
	return true
}

// New attaches a Replica to the cache.
func New(ctx context.Context, config Config) (*Replica, error) {
	self, documents := config.Member.ID, store{config.Client, config.Namespace}
	r := &Replica{Config: config, bell: newBell(), sheets: map[string]*sharding.Sheet{}}
	r.shelf = &shelf{namespace: config.Namespace, secrets: snapshot{}, changed: r.stir}
	r.Journal = &Journal{
		catalog: config.Catalog, guard: config.Guard, wake: r.bell.ring, touched: r.touched, dirty: map[sheetID]bool{},
		kept:      (&rollup.Board{Config: rollup.Config{Recorder: config.Recorder}}).Kept,
		petitions: petitions{acting: map[*petition]string{}, versions: versions{}},
	}
	r.Tenure = &Tenure{self: self, cache: config.Handlers.Cache, journal: r.Journal, wake: r.bell.ring, entered: map[assignment.Cluster]int{}}
	r.stored, r.verdicts = newReader(sharding.LayoutFormat(), sharding.LayoutName), newReader(sharding.VerdictsFormat(), sharding.VerdictsPrefix+self)
	r.journal = newWriter(documents, sharding.JournalFormat(), sharding.JournalPrefix+self)
	r.exchange = exchange{own: newWriter(documents, sharding.ExportsFormat(), sharding.ExportsPrefix+self), sources: map[string]*source{}}
	return r, informer.On(ctx, config.Handlers, r.shelf.secretChanged)
}

// Attach gives the Replica the Controller that was made with its Tenure and Journal. Call it before Start.
func (r *Replica) Attach(c *delivery.Controller) {
	r.delivery, r.Journal.sources = c, c.Inputs().Sources
	c.AddSurvey(r.Journal)
	r.Tenure.OnMove(c.Move)
}

func (r *Replica) stir() {
	r.bell.ring()
	if l := r.leader.Load(); l != nil {
		l.bell.ring()
	}
}

func (r *Replica) touched(ref assignment.Ref) {
	if l := r.leader.Load(); l != nil {
		l.board.Touch(ref)
		l.bell.ring()
	}
}

// Start implements manager.Runnable. The replica's first journal tells the leader that it can serve.
func (r *Replica) Start(ctx context.Context) error {
	if !r.Handlers.Wait(ctx) {
		return nil
	}
	return r.bell.run(ctx, r.Log, r.turn)
}

func (r *Replica) turn(ctx context.Context) error {
	var now snapshot
	var unread error
	for _, now = range r.shelf.takeTurns() {
		// A snapshot that is taken while the watch catches up may lack a page. A later one has it.
		if unread = r.follow(ctx, now); fatal(unread) {
			return unread
		}
	}
	if unread != nil {
		return unread
	}
	unheard := errors.Join(r.importAll(ctx, now), r.obey(ctx, now))
	// Each of these is taken after the one before and stored ahead of it: a header never claims
	// more than its sheets show, and a sheet never speaks of an export that could yet be lost.
	header := r.account()
	// The leader reads no sheets while they account for only some clusters.
	r.unwritten = (header.Plan != "" && r.Journal.update(r.sheets)) || r.unwritten
	if err := r.storeExports(ctx, now, header.Plan != ""); err != nil {
		return errors.Join(unheard, err)
	}
	return errors.Join(unheard, r.writeJournal(ctx, now, header))
}

// follow takes up the layout that a snapshot shows.
func (r *Replica) follow(ctx context.Context, s snapshot) error {
	if changed, err := r.stored.read(ctx, s); !changed {
		return err
	}
	before, layout, self := r.layout.Serving, sharding.LayoutOf(r.stored.Document), r.Member.ID
	if before.Includes(self) && !layout.Serving.Includes(self) {
		return ousted{errors.New("the leader has given this replica's clusters to others")}
	}
	replanned := layout.Serving.Includes(self) && (before == nil || before.ID != layout.Serving.ID)
	if replanned {
		if err := r.changeOver(ctx, s, before, layout.Serving); err != nil {
			return ousted{fmt.Errorf("taking clusters over: %w", err)}
		}
	}
	r.layout = layout
	served := r.Tenure.follow(layout, func() map[assignment.Cluster]bool { return r.clusters(ctx) })
	if replanned {
		r.Log.Info("Serving clusters", "clusters", served, "replicas", len(layout.Serving.Replicas), "plan", layout.Serving.ID)
	}
	return nil
}

// clusters returns all that there may be something to do for.
func (r *Replica) clusters(ctx context.Context) map[assignment.Cluster]bool {
	all := map[assignment.Cluster]bool{}
	for _, id := range r.delivery.Known() {
		all[id] = true
	}
	for _, cluster := range registered(ctx, r.Handlers.Cache) {
		all[assignment.ClusterOf(client.ObjectKeyFromObject(cluster))] = true
	}
	return all
}

// registered reads from the cache, which has synced and so cannot fail. The hub's shutdown must not look like an empty fleet.
func registered(ctx context.Context, cache client.Reader) []*libv1.SveltosCluster {
	var list libv1.SveltosClusterList
	_ = cache.List(context.WithoutCancel(ctx), &list, client.UnsafeDisableDeepCopy)
	clusters := make([]*libv1.SveltosCluster, len(list.Items))
	for i := range list.Items {
		clusters[i] = &list.Items[i]
	}
	return clusters
}

// cached returns a registration, which must not be changed, or nil.
func cached(ctx context.Context, cache client.Reader, id assignment.Cluster) *libv1.SveltosCluster {
	cluster := &libv1.SveltosCluster{}
	if cache.Get(context.WithoutCancel(ctx), id.Key(), cluster, client.UnsafeDisableDeepCopy) != nil {
		return nil
	}
	return cluster
}

// obey passes on the verdicts of the leader that the layout names.
func (r *Replica) obey(ctx context.Context, s snapshot) error {
	_, err := r.verdicts.read(ctx, s)
	header, verdicts := r.verdicts.Header(), r.verdicts.Entries()
	if header.Leader != r.layout.Leader {
		header, verdicts = sharding.VerdictsHeader{Leader: r.layout.Leader}, nil
	}
	for _, origin := range r.Journal.obey(header.Leader, verdicts) {
		r.delivery.Recompile(origin)
	}
	if header.Leader != r.round.Leader {
		r.round = round{}
	}
	if header != r.round.VerdictsHeader {
		r.round.VerdictsHeader, r.round.at = header, time.Now()
	}
	return err
}

// account says what the journal may be believed about.
func (r *Replica) account() (header sharding.JournalHeader) {
	if next := r.layout.Next; next != nil {
		if r.Tenure.drained() {
			header.Prepared = next.ID
		}
		return header
	}
	settled := r.delivery.Settled()
	if settled == 0 || !r.layout.Serving.Includes(r.Member.ID) {
		return header
	}
	if r.round.answered != r.round.Round {
		refreshed, done := r.delivery.Inputs().Fetched().Refreshed()
		if compiled := r.delivery.Compiled(); !done || compiled.Before(r.round.at) || compiled.Before(refreshed) {
			r.bell.ring()
		} else {
			r.round.answered = r.round.Round
		}
	}
	if r.owners.refresh(r.Catalog) {
		r.Journal.forgetOwners()
	}
	header = sharding.JournalHeader{Plan: r.layout.Serving.ID, Leader: r.Journal.accountableTo(), Round: r.round.answered, Owners: map[string]string{}}
	for ref, version := range r.owners.all {
		if version.Since < settled {
			header.Owners[ref.String()] = version.Digest
		}
	}
	return header
}

func (r *Replica) writeJournal(ctx context.Context, s snapshot, header sharding.JournalHeader) error {
	if !r.journal.damaged(s) && !r.unwritten && reflect.DeepEqual(header, r.journal.stored.Header()) {
		return nil
	}
	// After a failure the journal counts as damaged.
	r.unwritten = false
	return r.journal.write(ctx, s, header, r.sheets)
}
