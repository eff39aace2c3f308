package controllers

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/pennant-fleet/pennant/controllers/internal/delivery"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/membership"
	"github.com/pennant-fleet/pennant/controllers/internal/registration"
	"github.com/pennant-fleet/pennant/controllers/internal/shard"
	"github.com/pennant-fleet/pennant/controllers/internal/survey"
)

// ShardingOptions configures how replicas share the clusters.
type ShardingOptions struct {
	// Enabled has every replica serve some clusters. One of them is elected to lead as well.
	Enabled bool
	// Key dedicates the replica to the clusters that are annotated with it.
	Key string
}

func (h *hub) membership(config *rest.Config) membership.Config {
	return membership.Config{Hub: config, Namespace: h.Namespace, Key: h.Sharding.Key, Timing: h.Election.timing()}
}

// fence returns the connection to use. That of a sharded hub stops writing before its Lease can lapse.
func (h *hub) fence(config *rest.Config) (_ *rest.Config, err error) {
	if !h.Sharding.Enabled {
		return config, nil
	}
	if h.member, err = membership.New(h.membership(config)); err != nil {
		return nil, err
	}
	return h.member.Guard(config), nil
}

// succeedReplicas keeps an unsharded hub from serving clusters that replicas still do.
// An elected hub is still ready meanwhile, since a rolling upgrade stops them only then.
func (h *hub) succeedReplicas(ctx context.Context) error {
	return shard.Dissolve(ctx, h.live, h.membership(h.replica.GetConfig()), h.Logger)
}

// share works as one replica until ctx ends. When its Lease is lost it returns at once, so that the process can exit.
func (h *hub) share(ctx context.Context) error {
	if err := h.member.Join(ctx); err != nil {
		return err
	}
	h.Logger.Info("Sharing the clusters", "replica", h.member.ID, "key", h.Sharding.Key)
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	lost, ended := make(chan error, 1), make(chan error, 1)
	go func() { lost <- h.member.Keep(renewing) }()
	go func() { ended <- h.work(ctx, h.setUpElection) }()
	select {
	case err := <-lost:
		return err
	case err := <-ended:
		if err != nil {
			// Something may still be writing, so the Lease is left to lapse.
			return err
		}
	}
	stop()
	if err := <-lost; err != nil {
		return err
	}
	return h.member.Leave(context.WithoutCancel(ctx))
}

// setUpShard has delivery tell a journal what it would tell the board and the gates.
func (h *hub) setUpShard(ctx context.Context, config delivery.Config) (err error) {
	h.shard, err = shard.New(ctx, shard.Config{
		Namespace: h.Namespace, Client: h.live, Handlers: h.handlers, Member: h.member, Catalog: config.Catalog, Guard: h.guard(),
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("shard"),
	})
	if err != nil {
		return err
	}
	config.Tenure, config.Board, config.Gates = h.shard.Tenure, h.shard.Journal, &gates.Gates{Remote: h.shard.Journal}
	if h.delivery, err = delivery.New(ctx, config); err != nil {
		return err
	}
	h.shard.Attach(h.delivery)
	return errors.Join(h.manager.Add(h.delivery), h.manager.Add(h.shard))
}

func (h *hub) setUpElection(context.Context) error {
	candidate, err := newCandidate(h.replica.GetConfig(), h.Namespace, h.member.Timing, h.member.ID)
	if err != nil {
		return err
	}
	return h.manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if !h.handlers.Wait(ctx) {
			return nil
		}
		return candidate.run(ctx, h.leadShards)
	}))
}

// leadShards adds the leader's work to a replica's, until ctx ends.
func (h *hub) leadShards(ctx context.Context) error {
	h.handlers = &informer.Set{Cache: h.manager.GetCache()}
	if err := setUp(ctx, append(h.fleetSteps(), h.setUpLeader)); err != nil || ctx.Err() != nil {
		return err
	}
	h.Logger.Info("Leading the replicas")
	return h.leader.Start(ctx)
}

func (h *hub) setUpLeader(ctx context.Context) error {
	board, rollouts, err := h.setUpBoard(h.delivery.Catalog)
	if err != nil {
		return err
	}
	leader, err := h.shard.Lead(ctx, h.handlers, rollouts, board)
	if err != nil {
		return err
	}
	return h.leader.Add(leader)
}

// term is a manager that already runs, but for what is added to the term. That waits for the term's own Start.
type term struct {
	manager.Manager
	runnables []manager.Runnable
}

// Add must not be called after Start.
func (t *term) Add(r manager.Runnable) error {
	t.runnables = append(t.runnables, r)
	return nil
}

// Start returns once all runnables have. The first that fails stops the others.
func (t *term) Start(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, r := range t.runnables {
		group.Go(func() error { return r.Start(ctx) })
	}
	return group.Wait()
}

// tenure is nil unless the hub is sharded.
func (h *hub) tenure() registration.Tenure {
	if h.shard == nil {
		return nil
	}
	return h.shard.Tenure
}

// fleet stands for all clusters, whichever replica serves them.
func (h *hub) fleet() survey.Fleet {
	if h.shard == nil {
		return h.delivery
	}
	return h.shard
}

func (h *hub) addSurvey(s survey.FleetWide) {
	if h.shard == nil {
		h.delivery.AddSurvey(s)
	} else {
		h.shard.AddSurvey(s)
	}
}
