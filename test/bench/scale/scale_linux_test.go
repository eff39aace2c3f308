// Package scale_test measures one hub with a large fleet.
//
// The hub is the pennant-hub binary, with the chart's GOMEMLIMIT and without ClusterSummaries, which it
// would stop by itself above 400 clusters. The API server and etcd are real; etcd does not sync to disk.
// Above 3,000 clusters the hub asks for fewer heartbeats, which would else take up a small machine by themselves.
//
// The pull agents are simulated. Each decodes its Assignment, checks that what it got was rendered for it,
// and writes its AgentReport and its Lease with the agent's own code. Unlike real ones they
//   - apply nothing, and report every bundle as ready;
//   - share one watch and the chunks that any of them has read;
//   - act as an administrator, so they ask for no tokens and cost the API server no RBAC;
//   - write heartbeats and reports a few at a time, and reports one by one while an edit is
//     still spreading, as the API server has no cores of its own.
//
// To save time, most registrations are copies that are put straight into etcd, as are their first
// reports. The hub compiles and writes every Assignment, and the last clusters join in the ordinary way.
package scale_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	profiles = 50
	// lateClusters join when the rest of the fleet is there.
	lateClusters = 75

	mostResidentMiB = 2048
	longestEdit     = 3 * time.Minute
	// mostGrowth is how much more a cluster may cost in one fleet than in the next smaller.
	mostGrowth = 1.5
)

var (
	sizes      = flag.String("clusters", "150,1500,15000", "sizes of the fleet, from the smallest")
	hubBinary  = flag.String("hub", "", "pennant-hub binary to measure (default: build one)")
	profileDir = flag.String("hub-profiles", "", "folder for a CPU and a heap profile of the hub in each phase (default: take none)")
	heartbeat  = flag.Duration("heartbeat", 0, "the hub's --heartbeat-period (default: 30s, or as much more as keeps the fleet to about 100 a second)")
	sharded    = flag.Bool("sharding", false, "run the hub as a sharded replica, which leads and serves every cluster")
	restFor    = flag.Duration("rest", 30*time.Second, "how long to watch the hub at rest")
)

// costs are those of one cluster, by unit. They must not grow with the fleet.
type costs map[string]float64

// BenchmarkScale rolls out 50 profiles, half of them templated for each cluster. It adds clusters, leaves the
// hub at rest, restarts it, edits a profile that selects nothing, and then one that is templated for every cluster.
func BenchmarkScale(b *testing.B) {
	log.SetLogger(logr.Discard())
	// This process holds etcd and the agents, and should leave the CPU to the hub and the API server.
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(6 << 30))
	b.Setenv("GOMEMLIMIT", "10GiB") // for the API server
	binary := buildHub(b)

	var smaller costs
	for field := range strings.SplitSeq(*sizes, ",") {
		clusters, err := strconv.Atoi(field)
		if err != nil || clusters < 2 || clusters > mostClusters {
			b.Fatalf("-clusters: %q is not a number from 2 to %d", field, mostClusters)
		}
		b.Run(fmt.Sprint("clusters=", clusters), func(b *testing.B) {
			for b.Loop() {
				f := startFleet(b, binary, clusters)
				found := f.measure()
				f.stop()
				for _, unit := range slices.Sorted(maps.Keys(found)) {
					if b.ReportMetric(found[unit], unit); smaller != nil {
						f.target(unit+" over that of the smaller fleet", found[unit]/smaller[unit], mostGrowth)
					}
				}
				smaller = found
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (f *fleet) measure() costs {
	late := min(lateClusters, f.clusters/2)
	early := f.clusters - late
	f.prepare(early)
	rollout := f.phase("rollout", func() {
		f.hub.start("rollout")
		f.awaitFleet(early)
		f.shortcut.reports.Clear()
	})
	joining := f.phase("join", func() {
		f.register(early, f.clusters)
		f.awaitFleet(f.clusters)
	})

	rest := f.phase("rest", func() { time.Sleep(*restFor) })
	f.target("writes at rest, beside heartbeats", rest.writes.beside("leases"), 0)
	f.b.ReportMetric(rest.hubCPU/rest.took.Seconds(), "rest-cores")
	// Heartbeats go with time, so a longer phase has more for each cluster. They are a cost of their own.
	perHeartbeat := rest.hubCPU / max(1, rest.writes["leases"])
	found := costs{}
	note := func(unit string, total float64, clusters int) {
		found[unit] = total / float64(clusters)
		f.say("%s: %.1f", unit, found[unit])
	}
	noteCPU := func(phase string, u usage, clusters int) {
		// The estimate is rough, and must not explain a phase's cost away.
		heartbeats := min(perHeartbeat*u.writes["leases"], u.hubCPU/4)
		note(phase+"-cpu-ms/cluster", 1000*(u.hubCPU-heartbeats), clusters)
	}
	noteCPU("rollout", rollout, early)
	noteCPU("join", joining, late)
	note("join-writes/cluster", joining.writes.beside("leases"), late)

	delivered := f.agents.deliveries.Load()
	restart := f.phase("restart", func() { f.b.ReportMetric(f.restart().Seconds(), "restart-s") })
	rewritten := float64(f.agents.deliveries.Load() - delivered)
	if !*sharded {
		// A write that changes nothing reaches no agent. A replica's journal is in Secrets too.
		rewritten = max(rewritten, restart.writes["secrets"])
	}
	f.target("Assignments written by the restart", rewritten, 0)
	noteCPU("restart", restart, f.clusters)

	f.phase("narrow-edit", func() { f.b.ReportMetric(f.editNarrowly().Seconds(), "narrow-edit-s") })

	edit := f.phase("edit", func() {
		took, reported := f.edit()
		f.b.ReportMetric(took.Seconds(), "edit-s")
		f.target("seconds until the edit was in every Assignment", took.Seconds(), longestEdit.Seconds())
		f.say("the hub has held %.0f MiB so far", f.hub.peakMiB())
		reported()
	})
	noteCPU("edit", edit, f.clusters)
	note("edit-writes/cluster", edit.writes.beside("leases"), f.clusters)
	note("heap-KiB/cluster", (edit.heapMiB-f.emptyMiB)*1024, f.clusters)
	f.b.ReportMetric(f.hub.peakMiB(), "peak-MiB")
	f.target("MiB that the hub held at most", f.hub.peakMiB(), mostResidentMiB)
	return found
}

// target says at once how a figure stands. One that is missed fails the benchmark, which still goes on.
func (f *fleet) target(what string, figure, most float64) {
	f.b.Helper()
	verdict := "met"
	if figure > most || math.IsNaN(figure) {
		verdict = "MISSED"
		f.b.Errorf("%s: %.1f, and the target is at most %g", what, figure, most)
	}
	f.say("TARGET %s: %s: %.1f (at most %g)", verdict, what, figure, most)
}
