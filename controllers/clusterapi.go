package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/mirror"
)

func (h *hub) setUpClusterAPI(ctx context.Context) error {
	controller, err := mirror.New(ctx, mirror.Config{
		Client: h.live, Connection: h.connection, Handlers: h.handlers,
		Recorder: h.manager.GetEventRecorder("pennant-hub"), Log: h.Logger.WithName("mirror"),
	})
	if err != nil {
		return err
	}
	return h.leader.Add(controller)
}
