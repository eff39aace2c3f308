package chaos_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/names"
)

// beatPause outlasts an agent's delay before a removal, which each beat starts again.
const beatPause = 5 * time.Second

type fault struct {
	kind   string
	inject func(*run)
}

func outages() []fault {
	return append([]fault{
		{"kill the hub", (*run).killHub},
		{"kill the hub, and lose its chunks", (*run).loseChunks},
		{"kill the pull agent", (*run).killAgent},
		{"kill within a Helm operation", (*run).killHelm},
		{"cut a link", (*run).cutLink},
		{"stall a link", (*run).stallLink},
		{"silence a link's connections", (*run).silenceLink},
	}, handovers()...)
}

func restarts() []fault {
	return []fault{
		{"restart the hub's API server", (*run).restartManagement},
		{"restart a cluster's API server", (*run).restartCluster},
	}
}

// moment is a request that a beat of the pulse leads to.
type moment struct {
	link         *link
	method, path string
	// most is how many such requests one beat makes at least.
	most int
	// chart is true if it takes a change of the pulse's chart.
	chart bool
}

func (r *run) helmMoments(c int) []moment {
	l, addons := r.clusterLinks[c], "/namespaces/"+addonNamespace
	return []moment{
		{link: l, method: http.MethodPost, path: addons + "/secrets", most: 1, chart: true},
		{link: l, method: http.MethodPatch, path: addons + "/configmaps/p0-", most: 2, chart: true},
		{link: l, method: http.MethodPut, path: addons + "/secrets/sh.helm.release.", most: 2, chart: true},
	}
}

// applyMoments are those of a cluster's agent in its cluster.
func (r *run) applyMoments(c int) []moment {
	l, addons := r.clusterLinks[c], "/namespaces/"+addonNamespace
	return []moment{
		{link: l, path: "/secrets/pennant-inventory-", most: 2},
		{link: l, method: http.MethodPatch, path: addons + "/configmaps/", most: pulseObjects},
		{link: l, method: http.MethodDelete, path: addons + "/", most: 1},
	}
}

func (r *run) hubMoments() []moment {
	return []moment{
		{link: r.hubLink, method: http.MethodPost, path: "-chunks/secrets", most: 1},
		{link: r.hubLink, path: "/secrets/pennant-assignment-", most: clusterCount},
		{link: r.hubLink, path: "/agentreports/", most: 1},
		{link: r.hubLink, path: "/clusterprofiles/", most: 1},
	}
}

func (r *run) agentMoments() []moment {
	return []moment{
		{link: r.agentLink, method: http.MethodGet, path: "-chunks/secrets/", most: 1},
		{link: r.agentLink, path: "/agentreports/", most: 1},
	}
}

func (r *run) anyMoment() moment {
	return pick(r, slices.Concat(r.hubMoments(), r.agentMoments(), r.agentMoments(), r.applyMoments(push), r.applyMoments(pull), r.helmMoments(r.rand.IntN(clusterCount))))
}

func pick[T any](r *run, choices []T) T { return choices[r.rand.IntN(len(choices))] }

// strikeAt provokes a request, and calls strike while the request or its answer is on the way.
func (r *run) strikeAt(m moment, strike func()) {
	var toPass atomic.Int32
	toPass.Store(r.rand.Int32N(int32(m.most)))
	// An API server must not be stopped under the edit itself.
	var editing sync.Mutex
	var struck bool
	t := &trap{stored: r.author.coin(), sprung: make(chan string, 1), strike: func() {
		editing.Lock()
		defer editing.Unlock()
		strike()
		struck = true
	}, matches: func(request *http.Request) bool {
		method := request.Method == m.method || (m.method == "" && request.Method != http.MethodGet)
		return method && strings.Contains(request.URL.Path, m.path) && toPass.Add(-1) < 0
	}}
	m.link.trap.Store(t)
	for deadline := time.Now().Add(*patience); time.Now().Before(deadline); {
		func() {
			editing.Lock()
			defer editing.Unlock()
			if !struck {
				r.author.beat(m.chart)
			}
		}()
		select {
		case request := <-t.sprung:
			r.journal.note("it strikes on the link from %s, at %s (stored: %t)", m.link.name, request, t.stored)
			return
		case <-time.After(beatPause):
		}
	}
	r.t.Fatalf("for %s, edits have led to no request %s %s from %s", *patience, m.method, m.path, m.link.name)
}

// meanwhile is what happens during an outage.
func (r *run) meanwhile() {
	r.author.edit(r.rand.IntN(3))
	r.tamper()
	time.Sleep(time.Duration(r.rand.IntN(1500)) * time.Millisecond)
}

// tamper changes an object by hand, if drift has been corrected in it all through the round.
func (r *run) tamper() {
	c, first := r.rand.IntN(clusterCount), r.rand.IntN(itemCount)
	for i := range itemCount {
		item := (first + i) % itemCount
		kind, name, _ := strings.Cut(string(itemObject(item)), "/")
		if kind != "ConfigMap" || r.unwatched[c][item] || r.down == r.clusters[c].Cluster {
			continue
		}
		r.journal.note("%s is changed by hand in cluster %s", itemObject(item), clusterName(c))
		target := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: addonNamespace, Name: name}}
		patch := client.RawPatch(types.MergePatchType, []byte(`{"data":{"value":"drifted"}}`))
		r.retry(func() error { return client.IgnoreNotFound(r.clusters[c].Patch(r.t.Context(), target, patch)) })
		return
	}
}

func (r *run) kill(p processes, m moment) {
	r.strikeAt(m, func() {
		p.kill()
		// A request that has not been passed on yet is lost with its sender.
		m.link.hangUpAll()
	})
	r.meanwhile()
	p.start()
}

func (r *run) killHub() { r.kill(r.hub, pick(r, slices.Concat(r.hubMoments(), r.applyMoments(push)))) }

// loseChunks is what a backup of chosen namespaces may come to.
func (r *run) loseChunks() {
	r.strikeAt(pick(r, r.hubMoments()), r.hub.kill)
	r.retry(func() error {
		return r.management.DeleteAllOf(r.t.Context(), &corev1.Secret{}, client.InNamespace(names.ChunkNamespace(names.SystemNamespace)))
	})
	r.meanwhile()
	r.hub.start()
}

func (r *run) killAgent() {
	r.kill(r.agent, pick(r, slices.Concat(r.agentMoments(), r.applyMoments(pull), r.applyMoments(pull))))
}

func (r *run) killHelm() {
	c := r.rand.IntN(clusterCount)
	r.kill([...]processes{push: r.hub, pull: r.agent}[c], pick(r, r.helmMoments(c)))
}

func (r *run) restartManagement() {
	r.restart(r.management, pick(r, slices.Concat(r.hubMoments(), r.agentMoments())))
}

func (r *run) restartCluster() {
	c := r.rand.IntN(clusterCount)
	r.restart(r.clusters[c], pick(r, slices.Concat(r.applyMoments(c), r.helmMoments(c))))
}

func (r *run) restart(server apiServer, m moment) {
	r.strikeAt(m, server.Stop)
	r.down = server.Cluster
	r.meanwhile()
	r.bringUp(server)
	r.sync()
}

func (r *run) bringUp(server apiServer) {
	must(r.t, server.plane.Restart(r.t.Context(), server.Cluster))
	r.journal.note("the API server of %s is back", server.Name)
	r.down = nil
}

func (r *run) cutLink()     { r.impair((*link).sever) }
func (r *run) stallLink()   { r.impair((*link).stall) }
func (r *run) silenceLink() { r.impair((*link).blackhole) }

func (r *run) impair(how func(*link)) {
	m := r.anyMoment()
	r.strikeAt(m, func() { how(m.link) })
	r.meanwhile()
	if r.long && r.rand.IntN(4) == 0 {
		// Long enough for the pings to give the connection up.
		time.Sleep(10 * time.Second)
	}
	m.link.mend()
	r.journal.note("the link from %s is mended", m.link.name)
}

func (r *run) inject(f fault) {
	r.author.edit(r.rand.IntN(3))
	r.journal.note("FAULT: %s", f.kind)
	f.inject(r)
	r.counts[f.kind]++
}

func (r *run) tally() (total int, table string) {
	for _, f := range slices.Concat(outages(), restarts(), restores()) {
		total, table = total+r.counts[f.kind], table+fmt.Sprintf("\n%4d  %s", r.counts[f.kind], f.kind)
	}
	return total, table
}
