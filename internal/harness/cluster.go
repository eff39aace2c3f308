package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/pennant-fleet/pennant/agent"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/join"
	"github.com/pennant-fleet/pennant/internal/names"
)

// worldLabel is on every cluster of a World, with its name as the value.
const worldLabel = "world"

// Mode says who dials whom.
type Mode string

// The modes of a registration.
const (
	Push Mode = "push"
	Pull Mode = "pull"
)

// Cluster is one registration. All clusters of a mode share an API server, so
// two of them in one World must deploy objects with different names.
type Cluster struct {
	// API is the managed cluster's.
	*API
	Key  types.NamespacedName
	Mode Mode
	// Ref names the SveltosCluster, for use with World.Hub.
	Ref string
	// AgentNamespace holds the inventory, and a pull agent's credentials.
	AgentNamespace string
	// Link is set by Proxied. It carries the hub's calls to a push cluster, or a pull agent's to the hub.
	Link *Proxy

	labels    map[string]string
	proxied   bool
	log       string
	stopAgent func() error
}

// Option adjusts a registration.
type Option func(*Cluster)

// Proxied gives the cluster a Link.
func Proxied(c *Cluster) { c.proxied = true }

// Labelled adds a label.
func Labelled(key, value string) Option {
	return func(c *Cluster) { c.labels[key] = c.w.Expand(value) }
}

// InNamespace registers the cluster outside the World's namespace.
func InNamespace(name string) Option { return func(c *Cluster) { c.Key.Namespace = c.w.Expand(name) } }

// Cluster registers a cluster with the labels world=$NS and name=<name>, starts
// its agent and waits for first contact.
func (w *World) Cluster(name string, mode Mode, options ...Option) *Cluster {
	w.t.Helper()
	c := &Cluster{
		API:    w.api(map[Mode]*server{Push: shared.push, Pull: shared.pull}[mode]),
		Key:    types.NamespacedName{Namespace: w.Name, Name: w.Expand(name)},
		Mode:   mode,
		labels: map[string]string{worldLabel: w.Name, "name": names.LabelValue(w.Expand(name))},
	}
	for _, option := range options {
		option(c)
	}
	c.Ref = c.ref("SveltosCluster")
	w.clusters = append(w.clusters, c)
	w.own("SveltosCluster", c.Key.Namespace, c.Key.Name)

	registration := join.Registration{Namespace: c.Key.Namespace, Name: c.Key.Name, Labels: c.labels}
	if mode == Push {
		c.joinPush(registration)
	} else {
		c.joinPull(registration)
	}
	w.Hub.WaitField(c.Ref, ".status.ready", "true")
	return c
}

// Management returns mgmt/mgmt, which every World shares.
func (w *World) Management() *Cluster {
	c := &Cluster{API: w.Hub, Key: names.Management(), Mode: Push, AgentNamespace: names.SystemNamespace}
	c.Ref = c.ref("SveltosCluster")
	return c
}

func (c *Cluster) ref(kind string) string { return kind + "/" + c.Key.String() }

// route returns the address at which the other side reaches a server.
func (c *Cluster) route(config *rest.Config) string {
	c.w.t.Helper()
	if !c.proxied {
		return config.Host
	}
	c.Link = c.w.Proxy(config.Host)
	return c.Link.URL
}

func (c *Cluster) joinPush(registration join.Registration) {
	c.w.t.Helper()
	c.AgentNamespace = names.SystemNamespace
	kubeconfig, err := os.ReadFile(c.Server.Kubeconfig)
	c.w.Must(err)
	kubeconfig = bytes.ReplaceAll(kubeconfig, []byte(c.Server.Config.Host), []byte(c.route(c.Server.Config)))
	c.w.Must(join.Push(c.w.ctx, c.w.Hub.Client, registration, kubeconfig))
}

func (c *Cluster) joinPull(registration join.Registration) {
	c.w.t.Helper()
	c.AgentNamespace = fmt.Sprintf("%s-agent-%d", c.w.Name, len(c.w.clusters))
	c.log = filepath.Join(c.w.logs, c.AgentNamespace+".log")
	hub := c.w.Hub.Server.Config
	manifest, err := join.Pull(c.w.ctx, c.w.Hub.Client, hub, registration, join.PullOptions{Server: c.route(hub)})
	c.w.Must(err)
	// The rest of the manifest would run the agent as a Pod.
	for document := range strings.SplitSeq(string(manifest), "\n---\n") {
		if strings.Contains(document, "\nkind: Namespace\n") || strings.Contains(document, "\nkind: Secret\n") {
			c.Apply(strings.ReplaceAll(document, names.SystemNamespace, c.AgentNamespace))
		}
	}
	c.StartAgent()
}

// StartAgent starts a pull cluster's agent unless it runs, or the hub for a push cluster.
func (c *Cluster) StartAgent() {
	c.w.t.Helper()
	if c.Mode == Push {
		c.w.StartHub()
		return
	}
	if c.stopAgent != nil {
		return
	}
	file, err := os.OpenFile(c.log, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	c.w.Must(err)
	log := logr.FromSlogHandler(slog.NewTextHandler(file, nil))
	ctx, cancel := context.WithCancel(logr.NewContext(c.w.ctx, log))
	ended := make(chan error, 1)
	go func() {
		err := agent.RunPull(ctx, rest.CopyConfig(c.Server.Config), agent.PullOptions{Namespace: c.AgentNamespace, Logger: log})
		if ctx.Err() == nil {
			err = errors.Join(fmt.Errorf("the agent of %s stopped by itself", c.Key), err)
			log.Error(err, "Stopped")
		} else {
			err = nil
		}
		ended <- errors.Join(err, file.Close())
	}()
	c.stopAgent = func() error {
		cancel()
		return <-ended
	}
}

// StopAgent returns when the cluster's agent has ended. A push cluster's lives
// in the hub, which only an Exclusive World may stop.
func (c *Cluster) StopAgent() {
	c.w.t.Helper()
	if c.Mode == Push {
		c.w.StopHub()
		return
	}
	c.close()
}

// RestartAgent is StopAgent and StartAgent.
func (c *Cluster) RestartAgent() {
	c.w.t.Helper()
	c.StopAgent()
	c.StartAgent()
}

func (c *Cluster) close() {
	if c.stopAgent == nil {
		return
	}
	if err := c.stopAgent(); err != nil {
		c.w.t.Error(err)
	}
	c.stopAgent = nil
}

// revive undoes what a test may have done to keep the cluster from acting.
func (c *Cluster) revive() {
	c.w.t.Helper()
	registration, err := c.w.Hub.Find(c.Ref)
	if err != nil {
		return
	}
	if c.Link != nil {
		c.Link.Restore()
	}
	if c.Mode == Pull {
		c.StartAgent()
	}
	if c.field(registration, ".spec.paused") == "true" {
		c.w.Hub.Patch(c.Ref, "spec: {paused: false}")
	}
}

// Report reads the cluster's AgentReport.
func (c *Cluster) Report() *pennantv1.AgentReportStatus {
	c.w.t.Helper()
	c.w.Hub.WaitPresent(c.ref("AgentReport"))
	return &Read[pennantv1.AgentReport](c.w.Hub, c.ref("AgentReport")).Status
}

// WaitReport returns the cluster's report once it passes check.
func (c *Cluster) WaitReport(check func(*pennantv1.AgentReportStatus) error) (report *pennantv1.AgentReportStatus) {
	c.w.t.Helper()
	c.w.Eventually("the report of "+c.Key.String(), func() error {
		report = c.Report()
		return check(report)
	})
	return report
}

// Barrier deploys a marker to the cluster and withdraws it again. By then, any
// apply or removal that an earlier change called for has had its turn, so a
// test can assert that something did not happen.
func (c *Cluster) Barrier() {
	c.w.t.Helper()
	c.w.barriers++
	name := fmt.Sprintf("barrier-%d", c.w.barriers)
	c.w.Source(name, ConfigMap(name+"-marker", "here"))
	profile := c.w.ClusterProfile(name, c.Only()+PolicyRefs(name))
	c.WaitPresent("ConfigMap/" + name + "-marker")
	c.w.Hub.Delete(profile)
	c.WaitAbsent("ConfigMap/" + name + "-marker")
	c.w.Hub.WaitAbsent(profile)
}

// Only returns the line of a profile's spec that selects just this cluster.
func (c *Cluster) Only() string {
	return fmt.Sprintf("clusterRefs: [{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, namespace: %s, name: %s}]\n",
		c.Key.Namespace, c.Key.Name)
}
