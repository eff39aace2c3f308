// Package sandbox runs a whole fleet on loopback: a management, a push and a
// pull cluster, the hub, a pull agent and a chart repository. The API servers
// are real; the readiness of workloads is simulated.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/agent"
	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/controllers"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/netguard"
	"github.com/pennant-fleet/pennant/internal/sandbox/chartrepo"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
	"github.com/pennant-fleet/pennant/internal/scheme"
)

// Namespace holds the registrations of the push and the pull cluster.
const Namespace = "fleet"

// noListener disables an endpoint, so that several sandboxes can run at once and none listens beyond loopback.
const noListener = "0"

// Options configures a Fleet. The zero value is usable.
type Options struct {
	// Dir receives kubeconfigs, logs and data, and is left in place by Stop. It
	// must be new or empty. The default is a temporary folder, which Stop removes.
	Dir string
	// Progress is told of each step. The default is silence.
	Progress io.Writer
	// Unregistered leaves it to the user to register the push and the pull cluster.
	Unregistered bool
	// Shards, if set, is the number of replicas among which the hub shares the clusters.
	Shards int
}

// Fleet is a running sandbox. Its clusters are registered as mgmt/mgmt,
// fleet/push and fleet/pull; the last two are labelled mode=push and mode=pull.
type Fleet struct {
	Management, Push, Pull *servers.Cluster
	// Charts starts out with the chart hello 1.0.0.
	Charts *chartrepo.Repository
	// Client is an administrator's in the management cluster.
	Client client.WithWatch
	// HubLog and AgentLog are the paths of the hub's and the pull agent's logs.
	HubLog, AgentLog string

	dir          string
	temporary    bool
	unregistered bool
	shards       int
	progress     io.Writer
	plane        *servers.Plane
	hub, agent   *service
	failures     chan error
}

// Start returns when the clusters that it registers are healthy. The
// context bounds only the start; the Fleet runs until Stop.
func Start(ctx context.Context, options Options) (*Fleet, error) {
	f := &Fleet{progress: options.Progress, unregistered: options.Unregistered, shards: options.Shards, failures: make(chan error, 1)}
	if f.progress == nil {
		f.progress = io.Discard
	}
	if err := f.claimDir(options.Dir); err != nil {
		return nil, err
	}
	type step struct {
		title string
		run   func(context.Context) error
	}
	steps := []step{
		{"Starting etcd and three API servers", f.startServers},
		{"Starting the chart repository", f.startCharts},
		{"Installing the CRDs and starting the hub", f.installHub},
	}
	if !f.unregistered {
		steps = append(steps, step{"Registering a push and a pull cluster", f.register})
	}
	for _, s := range steps {
		f.say("%s", s.title)
		if err := s.run(ctx); err != nil {
			f.Stop()
			return nil, err
		}
	}
	return f, nil
}

// Stop ends everything, and returns when it has ended.
func (f *Fleet) Stop() {
	f.StopAgent()
	f.StopHub()
	if f.Charts != nil {
		f.Charts.Close()
	}
	if f.plane != nil {
		f.plane.Stop()
	}
	if f.temporary {
		_ = os.RemoveAll(f.dir)
	}
}

// Wait returns nil when ctx ends, or earlier the error with which the hub or the agent ended by itself.
// Meanwhile the pull agent starts, restarts and stops with its Deployment.
func (f *Fleet) Wait(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return f.followAgentDeployment(ctx) })
	group.Go(func() error {
		select {
		case <-ctx.Done():
			return nil
		case err := <-f.failures:
			return err
		}
	})
	return group.Wait()
}

// StartHub starts the hub unless it runs. It does not wait for the hub's caches to fill.
func (f *Fleet) StartHub() {
	f.hub = f.hub.start("the hub", f.HubLog, f.failures, func(ctx context.Context, log logr.Logger) error {
		options := controllers.Options{
			Namespace: names.SystemNamespace, MetricsAddress: noListener, HealthProbeAddress: noListener, Logger: log,
			// The sandbox's repositories and its stand-in for Flux are on this machine.
			Tenants:  controllers.TenantOptions{InternalHosts: netguard.HostsOf("127.0.0.1")},
			Sharding: controllers.ShardingOptions{Enabled: f.shards > 0}, Election: controllers.ElectionOptions{LeaseDuration: time.Minute},
		}
		replicas, ctx := errgroup.WithContext(ctx)
		for range max(1, f.shards) {
			replicas.Go(func() error { return controllers.Run(ctx, rest.CopyConfig(f.Management.Config), options) })
		}
		return replicas.Wait()
	})
}

// StopHub returns when the hub, and with it the push cluster's agent, has ended.
func (f *Fleet) StopHub() { f.hub.stop() }

// StartAgent starts the pull cluster's agent unless it runs.
func (f *Fleet) StartAgent() {
	f.agent = f.agent.start("the pull agent", f.AgentLog, f.failures, func(ctx context.Context, log logr.Logger) error {
		return agent.RunPull(ctx, rest.CopyConfig(f.Pull.Config), agent.PullOptions{
			Namespace: names.SystemNamespace, MetricsAddress: noListener, HealthProbeAddress: noListener, Logger: log,
		})
	})
}

// StopAgent returns when the pull cluster's agent has ended.
func (f *Fleet) StopAgent() { f.agent.stop() }

func (f *Fleet) say(format string, args ...any) {
	_, _ = fmt.Fprintf(f.progress, time.Now().Format(time.TimeOnly)+"  "+format+"\n", args...)
}

func (f *Fleet) claimDir(dir string) (err error) {
	if dir == "" {
		f.temporary = true
		if dir, err = os.MkdirTemp("", "pennant-sandbox-"); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; a sandbox needs a folder of its own", dir)
	}
	f.dir, err = filepath.Abs(dir)
	f.HubLog, f.AgentLog = filepath.Join(f.dir, "hub.log"), filepath.Join(f.dir, "agent.log")
	return err
}

func (f *Fleet) startServers(ctx context.Context) (err error) {
	if f.plane, err = servers.Start(ctx, servers.Options{Dir: f.dir, Progress: f.progress}); err != nil {
		return err
	}
	clusters, err := f.plane.AddClusters(ctx, "management", "push", "pull")
	if err != nil {
		return err
	}
	f.Management, f.Push, f.Pull = clusters[0], clusters[1], clusters[2]
	for _, cluster := range clusters {
		cluster.SimulateWorkloads(context.WithoutCancel(ctx))
	}
	return nil
}

func (f *Fleet) startCharts(context.Context) (err error) {
	if f.Charts, err = chartrepo.Start(); err != nil {
		return err
	}
	return f.publishHello()
}

func (f *Fleet) installHub(ctx context.Context) (err error) {
	if err := f.Management.Apply(ctx, crd.Manifest()); err != nil {
		return err
	}
	if f.Client, err = client.NewWithWatch(f.Management.Config, client.Options{Scheme: scheme.New()}); err != nil {
		return err
	}
	f.StartHub()
	return f.awaitHealthy(ctx, names.Management())
}
