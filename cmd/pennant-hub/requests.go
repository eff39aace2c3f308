package main

import (
	"context"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/metrics"
)

// foldManagedHosts counts the requests to all other API servers under one host. client-go's counter, which
// belongs to the process, would otherwise have series for every push-mode cluster that there ever was.
func foldManagedHosts(management *rest.Config) error {
	server, _, err := rest.DefaultServerUrlFor(management)
	if err == nil {
		metrics.RequestResult = foldedResults{metrics.RequestResult, server.Host}
	}
	return err
}

type foldedResults struct {
	metrics.ResultMetric
	management string
}

func (f foldedResults) Increment(ctx context.Context, code, method, host string) {
	if host != f.management {
		host = "managed"
	}
	f.ResultMetric.Increment(ctx, code, method, host)
}
