// Package harness runs end-to-end tests against one shared sandbox. Each test
// gets a World: a namespace, a label and registrations of its own.
//
//	func TestProfileDeploys(t *testing.T) {
//		harness.BothModes(t, func(t *testing.T, w *harness.World, c *harness.Cluster) {
//			w.Source("app", harness.ConfigMap("settings", "blue"))
//			profile := w.ClusterProfile("app", harness.PolicyRefs("app"))
//			c.WaitValue("settings", "blue")
//			w.WaitReady(profile)
//		})
//	}
//
// # Placeholders
//
// Every text that the harness is given may hold these:
//
//	$NS      the World's name: its namespace in every cluster, and a prefix for cluster-scoped names
//	$SELECT  a label selector for the World's clusters
//	$CHARTS  the URL of the HTTP chart repository
//	$OCI     the URL of the OCI registry
//
// # References
//
// An object is named as "Kind/name" or "Kind/namespace/name". The namespace
// defaults to the World's. An ambiguous kind is written "Kind.group".
package harness

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// parallelism exceeds the cores of a small machine, because tests mostly wait.
const parallelism = "8"

// shardsVariable runs the tests against a hub that is sharded among that many replicas.
const shardsVariable = "PENNANT_TEST_SHARDS"

// shared is what Main hands to the tests of one binary.
var shared struct {
	fleet           *sandbox.Fleet
	hub, push, pull *server
	worlds          atomic.Int32
	shards          int
}

// Main is the body of TestMain. The management cluster is labelled type=mgmt.
func Main(m *testing.M) int {
	if err := flag.Set("test.parallel", parallelism); err != nil {
		return fail(err)
	}
	flag.Parse()
	// The hub and the agents have logs of their own; the libraries' would drown the results.
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())

	ctx := context.Background()
	shards, err := strconv.Atoi(cmp.Or(os.Getenv(shardsVariable), "0"))
	if err != nil {
		return fail(fmt.Errorf("%s: %w", shardsVariable, err))
	}
	fleet, err := sandbox.Start(ctx, sandbox.Options{Shards: shards})
	if err != nil {
		return fail(err)
	}
	defer fleet.Stop()
	shared.fleet, shared.shards = fleet, shards
	for cluster, handle := range map[*servers.Cluster]**server{fleet.Management: &shared.hub, fleet.Push: &shared.push, fleet.Pull: &shared.pull} {
		if *handle, err = connect(cluster); err != nil {
			return fail(err)
		}
	}
	management := &libv1.SveltosCluster{}
	management.Namespace, management.Name = names.Management().Namespace, names.Management().Name
	label := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"type":"mgmt"}}}`))
	if err := fleet.Client.Patch(ctx, management, label); err != nil {
		return fail(err)
	}
	return m.Run()
}

// Replicas is the number of the hub's replicas that serve clusters.
func Replicas() int { return max(1, shared.shards) }

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "starting the sandbox:", err)
	return 1
}

// BothModes runs body with a push and with a pull cluster, each in a World of
// its own, in parallel with other tests.
func BothModes(t *testing.T, body func(t *testing.T, w *World, c *Cluster), options ...Option) {
	t.Parallel()
	eachMode(t, New, body, options)
}

// BothModesExclusive is BothModes for a body that needs an Exclusive World.
func BothModesExclusive(t *testing.T, body func(t *testing.T, w *World, c *Cluster), options ...Option) {
	eachMode(t, Exclusive, body, options)
}

func eachMode(t *testing.T, world func(*testing.T) *World, body func(*testing.T, *World, *Cluster), options []Option) {
	for _, mode := range []Mode{Push, Pull} {
		t.Run(string(mode), func(t *testing.T) {
			w := world(t)
			body(t, w, w.Cluster(string(mode), mode, options...))
		})
	}
}
