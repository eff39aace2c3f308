package controllers

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/pennant-fleet/pennant/controllers/internal/metrics"
)

// setUpMetrics serves the process's metrics on every replica, and the fleet's on the leader.
// Those have a registry of their own, since the manager's is shared by all hubs of a process.
func (h *hub) setUpMetrics() error {
	if h.MetricsAddress == "" || h.MetricsAddress == "0" {
		return nil
	}
	registry := prometheus.NewRegistry()
	h.whenLeading(func(ctx context.Context) error {
		config := metrics.Config{Registry: registry, Handlers: h.handlers, PerCluster: h.PerClusterMetrics}
		if h.shard != nil {
			config.Waiting = h.shard.Waiting
		}
		fleet, err := metrics.New(ctx, config)
		if err != nil {
			return err
		}
		return h.leader.Add(fleet)
	})
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(prometheus.Gatherers{runtimemetrics.Registry, registry}, promhttp.HandlerOpts{}))
	return h.replica.Add(&manager.Server{
		Name: "metrics", ShutdownTimeout: new(time.Second),
		Server: &http.Server{Addr: h.MetricsAddress, Handler: routes, ReadHeaderTimeout: 10 * time.Second},
	})
}
