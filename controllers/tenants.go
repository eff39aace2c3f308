package controllers

import "context"

// TenantOptions says what tenants may do.
type TenantOptions struct{}

func (h *hub) setUpTenants(context.Context) error { return nil }
