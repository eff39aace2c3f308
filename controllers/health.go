package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/health"
)

func (h *hub) setUpHealth(ctx context.Context) error {
	checks, err := health.New(ctx, health.Config{
		Namespace: h.Namespace, Client: h.live, Handlers: h.handlers, Fleet: h.fleet(), Scripts: h.scripts, Log: h.Logger.WithName("health"),
	})
	if err != nil {
		return err
	}
	h.addSurvey(checks)
	return h.leader.Add(checks)
}
