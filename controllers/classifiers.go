package controllers

import (
	"context"

	"github.com/pennant-fleet/pennant/controllers/internal/classifier"
)

func (h *hub) setUpClassifiers(ctx context.Context) error {
	controller, err := classifier.New(ctx, classifier.Config{
		Client: h.live, Handlers: h.handlers, Fleet: h.fleet(), Log: h.Logger.WithName("classifier"),
	})
	if err != nil {
		return err
	}
	h.addSurvey(controller)
	return h.leader.Add(controller)
}
