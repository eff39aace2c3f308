// Package metrics describes the fleet to Prometheus. It reads only stored objects, so
// it says what kubectl would, and costs nothing between two scrapes but two counters.
package metrics

import (
	"context"
	"errors"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// Config is what a Fleet works with.
type Config struct {
	Registry prometheus.Registerer
	Handlers *informer.Set
	// PerCluster adds series with a cluster label.
	PerCluster bool
	// Waiting, if set, reports whether the leader of a sharded hub lacks a replica's report.
	Waiting func() bool
}

// Fleet is the metrics that one replica, the leader, has for the whole fleet.
type Fleet struct {
	Config
	convergence *prometheus.HistogramVec
	drift       prometheus.Counter
}

// New attaches a Fleet to the cache.
func New(ctx context.Context, config Config) (*Fleet, error) {
	f := &Fleet{
		Config: config,
		convergence: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "pennant_convergence_seconds",
			Help:    "Time from a change until every cluster that can be reached has reported it healthy.",
			Buckets: []float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600},
		}, []string{"kind"}),
		drift: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "pennant_drift_corrections_total", Help: "Objects that agents put back after an edit or a deletion.",
		}),
	}
	return f, errors.Join(
		informer.On(ctx, config.Handlers, f.reportChanged),
		informer.On(ctx, config.Handlers, convergenceOf[configv1.ClusterProfile](f, configv1.ClusterProfileKind)),
		informer.On(ctx, config.Handlers, convergenceOf[configv1.Profile](f, configv1.ProfileKind)),
		informer.On(ctx, config.Handlers, convergenceOf[libv1.EventTrigger](f, libv1.EventTriggerKind)),
	)
}

// Start implements manager.Runnable. While the cache fills there are no series, and so no false zeros.
func (f *Fleet) Start(ctx context.Context) error {
	if !f.Handlers.Wait(ctx) {
		return nil
	}
	waiting := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "pennant_shards_waiting", Help: "1 while status and rollouts wait for the report of a replica.",
	}, func() float64 {
		if f.Waiting != nil && f.Waiting() {
			return 1
		}
		return 0
	})
	collectors := []prometheus.Collector{f.convergence, f.drift, waiting, newCensus(ctx, f.Handlers.Cache, f.PerCluster)}
	for _, collector := range collectors {
		if err := f.Registry.Register(collector); err != nil {
			return err
		}
		defer f.Registry.Unregister(collector)
	}
	<-ctx.Done()
	return nil
}

func (f *Fleet) reportChanged(before, after *pennantv1.AgentReport) {
	if before != nil && after != nil && after.Status.DriftCorrections > before.Status.DriftCorrections {
		f.drift.Add(float64(after.Status.DriftCorrections - before.Status.DriftCorrections))
	}
}

func convergenceOf[T any, P interface {
	*T
	client.Object
}](f *Fleet, kind string) func(before, after P) {
	durations := f.convergence.WithLabelValues(kind)
	return func(before, after P) {
		if before == nil || after == nil {
			return
		}
		for _, revision := range completed(rollout.StatusOf(before).Rollout.History, rollout.StatusOf(after).Rollout.History) {
			durations.Observe(revision.FinishedAt.Sub(revision.StartedAt.Time).Seconds())
		}
	}
}

// completed returns the revisions that are complete in after, and were not in before.
func completed(before, after []libv1.Revision) (revisions []libv1.Revision) {
	for _, revision := range after {
		known := slices.ContainsFunc(before, func(r libv1.Revision) bool { return r.Number == revision.Number && r.Phase == revision.Phase })
		if revision.Phase == libv1.RolloutComplete && revision.FinishedAt != nil && !known {
			revisions = append(revisions, revision)
		}
	}
	return revisions
}
