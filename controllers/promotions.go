package controllers

import "context"

func (h *hub) setUpPromotions(context.Context) error { return nil }
