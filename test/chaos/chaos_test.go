// Package chaos_test edits a fleet at random while it injects faults into real
// API servers and real hub and agent processes. After each round the clusters
// have to be as pennant render says, and nothing may have gone without an instruction.
//
// A seed fixes the edits, the faults and the requests at which they strike. The
// timing is the machine's, so a race may take a few runs to show again.
package chaos_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	// Go's test cache has to know that the result depends on the programs that are built.
	_ "github.com/pennant-fleet/pennant/controllers"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

var (
	seedFlag     = flag.Uint64("seed", 1, "seed of the edits and faults; 0 picks one")
	faultCount   = flag.Int("faults", 0, "how many faults to inject at least; 0 is the short run, with one of each kind")
	replicaCount = flag.Int("replicas", 0, "how many replicas of a sharded hub to run; 0 is one hub without sharding")
	patience     = flag.Duration("patience", 3*time.Minute, "how long the fleet may take to recover")
	programDir   = flag.String("programs", "", "folder that holds pennant-hub and pennant-agent; by default they are built")
	logDir       = flag.String("logs", "", "folder in which to leave the journal, the logs and the last state of Git")
)

// run is one seeded series of rounds.
type run struct {
	*fleet
	seed    uint64
	rand    *rand.Rand
	long    bool
	scratch string
	counts  map[string]int

	author *author
	// stored is what has been written to the API servers, and down the one that cannot be written to.
	stored state
	down   *servers.Cluster
	backup *backup

	oracles [clusterCount]*oracle
	// unseen is true while neither hub nor agents can act on what is stored.
	unseen bool
	// unwatched are the items in which drift has gone uncorrected at some time in this round.
	unwatched [clusterCount][itemCount]bool
}

func TestFleetSurvivesFaults(t *testing.T) {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	r := startRun(t)
	if r.long {
		for total := 0; total < *faultCount && !t.Failed(); total, _ = r.tally() {
			r.round(r.randomRound()...)
		}
	} else {
		all := slices.Concat(outages(), restarts())
		r.rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		r.round(all...)
		for _, restore := range restores() {
			r.round(restore)
		}
	}
	// A hub or an agent that has gone deaf looks right until something changes.
	r.author.beat(true)
	r.author.beat(false)
	r.round()
	r.expectDamageToShow()
}

func startRun(t *testing.T) *run {
	r := &run{seed: *seedFlag, long: *faultCount > 0, scratch: t.TempDir(), counts: map[string]int{}}
	if r.seed == 0 {
		r.seed = rand.Uint64N(1e9) + 1
	}
	replay := fmt.Sprintf("go test -count=1 -v ./test/chaos -args -seed=%d -faults=%d -replicas=%d", r.seed, *faultCount, *replicaCount)
	t.Log("to replay:", replay)
	dir := *logDir
	if dir == "" {
		dir = r.scratch
	}
	must(t, os.MkdirAll(dir, 0o700))
	r.fleet = startFleet(t, dir)
	t.Cleanup(func() {
		r.write("journal", r.journal.last(1<<30)+"\n")
		if t.Failed() {
			t.Log(r.diagnosis())
		}
		total, table := r.tally()
		t.Logf("%d faults:%s\nto replay: %s", total, table, replay)
	})

	r.rand = rand.New(rand.NewPCG(r.seed, 0))
	r.oracles = [clusterCount]*oracle{newOracle(), newOracle()}
	r.author = &author{rand: r.rand, commit: func(what string) {
		r.journal.note("Git: %s", what)
		r.sync()
	}}
	r.apply(r.management, namespaceManifest(fleetNamespace))
	r.author.begin()
	r.register(push)
	r.register(pull)
	r.settle()
	return r
}

// randomRound has several outages, and every other time a restart or a restore among them. Those take the longest by far.
func (r *run) randomRound() (faults []fault) {
	for range 3 + r.rand.IntN(8) {
		faults = append(faults, pick(r, outages()))
	}
	for _, slow := range [][]fault{restarts(), restores()} {
		if r.author.coin() {
			faults = slices.Insert(faults, r.rand.IntN(len(faults)+1), pick(r, slow))
		}
	}
	return faults
}

// round injects faults without waiting for the fleet to recover in between.
func (r *run) round(faults ...fault) {
	if r.backup == nil || (r.long && r.rand.IntN(3) == 0) {
		r.takeBackup()
	}
	began := time.Now()
	for _, f := range faults {
		r.inject(f)
	}
	injected := time.Now()
	r.settle()
	r.t.Logf("%d faults in %.0f s, and at rest %.0f s later", len(faults), injected.Sub(began).Seconds(), time.Since(injected).Seconds())
}

// expectDamageToShow proves that the reading of a real cluster can fail a round.
func (r *run) expectDamageToShow() {
	r.hub.kill()
	configMap := func(name string) *corev1.ConfigMap {
		return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: addonNamespace, Name: name}}
	}
	r.delete(r.clusters[push], configMap("pulse-0"))
	r.delete(r.clusters[push], configMap("pulse-1"))
	must(r.t, r.clusters[push].Create(r.t.Context(), configMap("pulse-1")))
	must(r.t, r.clusters[push].Create(r.t.Context(), configMap("stray")))
	r.author.beat(true)

	l := r.look([clusterCount]objects{r.render(push), r.render(pull)})
	got := strings.Join(append(l.lost, l.complaints...), "\n")
	for _, want := range []string{"pulse-0 was deleted", "pulse-0 is missing", "pulse-1 was replaced", "pulse-1 differs", "stray is extra", "p0-chart differs", "p0 has no status"} {
		if !strings.Contains(got, want) {
			r.t.Errorf("deliberate damage goes unnoticed: %q is not among\n%s", want, got)
		}
	}
}

func (r *run) diagnosis() string {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var reports pennantv1.AgentReportList
	err := r.management.List(ctx, &reports, client.InNamespace(fleetNamespace))
	text := fmt.Sprintf("--- Git\n%+v\n--- the journal\n%s\n", r.author.git, r.journal.last(120))
	if err != nil {
		text += "--- the AgentReports cannot be read: " + err.Error() + "\n"
	}
	for _, report := range reports.Items {
		for i := range report.Status.Bundles {
			report.Status.Bundles[i].Features = nil
		}
		status, _ := yaml.Marshal(report.Status)
		text += fmt.Sprintf("--- the AgentReport of %s\n%s", report.Name, status)
	}
	for _, p := range slices.Concat(r.hub, r.agent) {
		text += fmt.Sprintf("--- the log of %s\n%s\n", p.name, tail(p.log, 30))
	}
	return text
}

// retry is for the test's own requests, which may meet a connection that died with an API server.
func (f *fleet) retry(request func() error) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, "a request of the test's own", request)
}
