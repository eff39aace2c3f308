package controllers

import "context"

// JoinOptions configures the endpoint through which clusters join.
type JoinOptions struct{}

func (h *hub) setUpJoin(context.Context) error { return nil }
