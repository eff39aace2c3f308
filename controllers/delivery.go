package controllers

import (
	"cmp"
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/controllers/internal/chunks"
	"github.com/pennant-fleet/pennant/controllers/internal/delivery"
	"github.com/pennant-fleet/pennant/controllers/internal/eventreport"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/controllers/internal/summary"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

func (h *hub) setUpDelivery(ctx context.Context) (err error) {
	if h.chunks, err = chunks.New(ctx, h.leader, h.Namespace); err != nil {
		return err
	}
	eventReports, err := eventreport.New(h.manager)
	if err != nil {
		return err
	}
	h.handlers = &informer.Set{Cache: h.manager.GetCache()}
	config := delivery.Config{
		Namespace: h.Namespace, Client: h.live, Handlers: h.handlers, Hub: h.connection,
		Compiler: h.compiler, Catalog: catalog.New(h.compiler), Chunks: h.chunks,
		Events: eventReports, Swept: h.crdGuard.Swept, Log: h.Logger.WithName("delivery"),
	}
	if h.member != nil {
		return h.setUpShard(ctx, config)
	}
	if config.Board, config.Gates, err = h.setUpBoard(config.Catalog); err != nil {
		return err
	}
	if h.delivery, err = delivery.New(ctx, config); err != nil {
		return err
	}
	config.Gates.Deliverer = h.delivery
	return h.manager.Add(h.delivery)
}

// setUpBoard leaves the gates' Deliverer to be set.
func (h *hub) setUpBoard(owners *catalog.Catalog) (*rollup.Board, *gates.Gates, error) {
	summaries, err := summary.New(h.leader, summary.Options{Mode: h.ClusterSummaries})
	if err != nil {
		return nil, nil, err
	}
	rollouts := &gates.Gates{Catalog: owners, Guard: h.guard()}
	board := rollup.New(rollup.Config{
		Client: h.live, Catalog: owners, Gates: rollouts, Summaries: summaries,
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("rollup"),
	})
	rollouts.Touch = board.Touch
	return board, rollouts, h.leader.Add(board)
}

func (h *hub) guard() rollout.Guard { return cmp.Or(rollout.Guard(h.Guard), rollout.DefaultGuard()) }
