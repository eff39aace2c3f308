package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/sets"
)

func (h *hub) setUpSets(ctx context.Context) error {
	controller, err := sets.New(ctx, sets.Config{
		Client: h.live, Handlers: h.handlers, Catalog: h.delivery.Catalog, Chunks: h.delivery.Chunks,
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("sets"),
	})
	if err != nil {
		return err
	}
	return h.leader.Add(controller)
}
