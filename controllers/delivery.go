package controllers

import (
	"cmp"
	"context"
	"errors"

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

func (h *hub) setUpDelivery(ctx context.Context) error {
	store, err := chunks.New(ctx, h.manager, h.Namespace)
	if err != nil {
		return err
	}
	h.chunks = store
	summaries, err := summary.New(h.manager, summary.Options{Mode: h.ClusterSummaries})
	if err != nil {
		return err
	}
	eventReports, err := eventreport.New(h.manager)
	if err != nil {
		return err
	}
	owners := catalog.New(h.compiler)
	rollouts := &gates.Gates{Catalog: owners, Guard: cmp.Or(rollout.Guard(h.Guard), rollout.DefaultGuard())}
	board := rollup.New(rollup.Config{
		Client: h.live, Catalog: owners, Gates: rollouts, Summaries: summaries,
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("rollup"),
	})
	rollouts.Touch = board.Touch
	h.handlers = &informer.Set{Cache: h.manager.GetCache()}
	h.delivery, err = delivery.New(ctx, delivery.Config{
		Namespace: h.Namespace, Client: h.live, Handlers: h.handlers, Hub: h.connection,
		Compiler: h.compiler, Catalog: owners, Chunks: store, Board: board, Gates: rollouts,
		Events: eventReports, Swept: h.crdGuard.Swept, Log: h.Logger.WithName("delivery"),
	})
	if err != nil {
		return err
	}
	rollouts.Deliverer = h.delivery
	return errors.Join(h.manager.Add(board), h.manager.Add(h.delivery))
}
