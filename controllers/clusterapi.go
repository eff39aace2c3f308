package controllers

import "context"

func (h *hub) setUpClusterAPI(context.Context) error { return nil }
