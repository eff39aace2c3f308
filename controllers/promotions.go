package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/promotions"
)

func (h *hub) setUpPromotions(ctx context.Context) error {
	controller, err := promotions.New(ctx, promotions.Config{
		Namespace: h.Namespace, Client: h.live, Handlers: h.handlers, Inputs: h.delivery.Inputs(), Chunks: h.chunks, Warm: h.fleet().Warm,
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("promotions"),
	})
	if err != nil {
		return err
	}
	return h.leader.Add(controller)
}
