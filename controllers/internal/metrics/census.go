package metrics

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

// The values of the label state, and of reason.
const (
	connected, connecting, disconnected = "connected", "connecting", "disconnected"
	ready, failed, pending              = "ready", "failed", "pending"
	approval, paused, rolledBack        = "approval", "paused", "rolled_back"
)

// census counts what the cache holds, at each scrape.
type census struct {
	ctx        context.Context
	cache      client.Reader
	perCluster bool

	clusters, bundles, orphans, reach, held, clusterConnected, clusterFailed *prometheus.Desc
}

func newCensus(ctx context.Context, cache client.Reader, perCluster bool) *census {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(name, help, labels, nil)
	}
	return &census{
		ctx: ctx, cache: cache, perCluster: perCluster,
		clusters:         describe("pennant_clusters", "Registered clusters.", "mode", "state"),
		bundles:          describe("pennant_bundles", "Bundles, as their agents last reported them.", "state"),
		orphans:          describe("pennant_orphaned_bundles", "Bundles that are deployed but no longer assigned."),
		reach:            describe("pennant_owner_clusters", "Clusters of a profile or trigger.", "kind", "owner", "state"),
		held:             describe("pennant_rollout_held", "1 for each rollout that waits for somebody to act.", "kind", "owner", "reason"),
		clusterConnected: describe("pennant_cluster_connected", "Whether a cluster answers.", "fleet_cluster"),
		clusterFailed:    describe("pennant_cluster_failed_bundles", "A cluster's bundles that failed.", "fleet_cluster"),
	}
}

// Describe implements prometheus.Collector.
func (c *census) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{c.clusters, c.bundles, c.orphans, c.reach, c.held, c.clusterConnected, c.clusterFailed} {
		out <- desc
	}
}

// Collect implements prometheus.Collector.
func (c *census) Collect(out chan<- prometheus.Metric) {
	s := scrape{census: c, out: out, down: map[string]bool{}}
	err := errors.Join(
		s.countClusters(), s.countBundles(), s.countPromotions(),
		s.countOwners(configv1.ClusterProfileKind, &configv1.ClusterProfileList{}),
		s.countOwners(configv1.ProfileKind, &configv1.ProfileList{}),
		s.countOwners(libv1.EventTriggerKind, &libv1.EventTriggerList{}),
	)
	if err != nil {
		out <- prometheus.NewInvalidMetric(c.clusters, err)
	}
}

type scrape struct {
	*census
	out chan<- prometheus.Metric
	// down holds the disconnected clusters, once countClusters has run.
	down map[string]bool
}

func (s scrape) gauge(desc *prometheus.Desc, value int64, labels ...string) {
	s.out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
}

func (s scrape) list(list client.ObjectList) error {
	return s.cache.List(s.ctx, list, client.UnsafeDisableDeepCopy)
}

func nameOf(object client.Object) string { return cache.MetaObjectToName(object).String() }

func (s scrape) countClusters() error {
	var clusters libv1.SveltosClusterList
	if err := s.list(&clusters); err != nil {
		return err
	}
	type group struct {
		pull  bool
		state string
	}
	counts := map[group]int64{}
	for i := range clusters.Items {
		cluster, state, up := &clusters.Items[i], connecting, int64(0)
		switch cluster.Status.ConnectionStatus {
		case libv1.ConnectionHealthy:
			state, up = connected, 1
		case libv1.ConnectionDown:
			state, s.down[nameOf(cluster)] = disconnected, true
		}
		if counts[group{cluster.Spec.PullMode, state}]++; s.perCluster {
			s.gauge(s.clusterConnected, up, nameOf(cluster))
		}
	}
	for _, state := range []string{connected, connecting, disconnected} {
		s.gauge(s.clusters, counts[group{false, state}], "push", state)
		s.gauge(s.clusters, counts[group{true, state}], "pull", state)
	}
	return nil
}

func (s scrape) countBundles() error {
	var reports pennantv1.AgentReportList
	if err := s.list(&reports); err != nil {
		return err
	}
	var fleet tally
	var orphans int64
	for i := range reports.Items {
		report := &reports.Items[i]
		fleet.add(report.Status.Total, report.Status.Ready, report.Status.Failed)
		if orphans += int64(report.Status.OrphanCount); s.perCluster {
			s.gauge(s.clusterFailed, int64(report.Status.Failed), nameOf(report))
		}
	}
	s.states(s.bundles, fleet)
	s.gauge(s.orphans, orphans)
	return nil
}

type tally struct{ ready, failed, pending int64 }

func (t *tally) add(total, ready, failed int32) {
	t.ready += int64(ready)
	t.failed += int64(failed)
	t.pending += max(0, int64(total)-int64(ready)-int64(failed))
}

func (s scrape) states(desc *prometheus.Desc, t tally, labels ...string) {
	for state, count := range map[string]int64{ready: t.ready, failed: t.failed, pending: t.pending} {
		s.gauge(desc, count, append(labels, state)...)
	}
}

func (s scrape) countOwners(kind string, list client.ObjectList) error {
	if err := s.list(list); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		owner, _ := item.(client.Object)
		status, name := rollout.StatusOf(owner), nameOf(owner)
		var clusters tally
		clusters.add(status.MatchedClusters, status.ReadyClusters, status.FailedClusterCount)
		away := disconnectedOf(status, s.down)
		clusters.failed -= away
		s.states(s.reach, clusters, kind, name)
		s.gauge(s.reach, away, kind, name, disconnected)
		for reason, holds := range map[string]bool{
			approval: status.Rollout.HeldWithdrawal != nil, rolledBack: status.Rollout.Rejected != nil, paused: status.Rollout.Phase == libv1.RolloutPaused,
		} {
			if holds {
				s.gauge(s.held, 1, kind, name, reason)
			}
		}
		return nil
	})
}

// disconnectedOf returns how many of an owner's failed clusters are only out of touch. Status names
// the first few. Of the others it counts as many as the rollout has skipped and the fleet has lost.
func disconnectedOf(status *libv1.RolloutStatus, down map[string]bool) int64 {
	var named int
	for _, failure := range status.Failures {
		if down[failure.Cluster] {
			named++
		}
	}
	unnamed := min(int(status.FailedClusterCount)-len(status.Failures), int(status.Rollout.Skipped)-named, len(down)-named)
	return int64(named + max(0, unnamed))
}

// countPromotions leaves a halted stage to its ClusterProfile, which has the reason.
func (s scrape) countPromotions() error {
	var promotions configv1.ClusterPromotionList
	if err := s.list(&promotions); err != nil {
		return err
	}
	for i := range promotions.Items {
		promotion, phases := &promotions.Items[i], map[configv1.StagePhase]bool{}
		for _, stage := range promotion.Status.Stages {
			phases[stage.Phase] = true
		}
		for phase, reason := range map[configv1.StagePhase]string{configv1.StageAwaitingApproval: approval, configv1.StagePaused: paused} {
			if phases[phase] {
				s.gauge(s.held, 1, configv1.ClusterPromotionKind, promotion.Name, reason)
			}
		}
	}
	return nil
}
