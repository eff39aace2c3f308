package chaos_test

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
)

// leaseDuration is short, so that an outage of a link may or may not outlast it.
const leaseDuration = 6 * time.Second

// processes are one hub, the replicas of a sharded hub, or the pull agent.
type processes []*process

func (all processes) start() {
	for _, p := range all {
		p.start()
	}
}

func (all processes) kill() {
	for _, p := range all {
		p.kill()
	}
}

func (f *fleet) newHub(program string) (hub processes) {
	if *replicaCount == 0 {
		return processes{f.newProcess("hub", program, f.hubLink)}
	}
	for i := range *replicaCount {
		hub = append(hub, f.newProcess(fmt.Sprint("replica-", i), program, f.hubLink, "--sharding", "--lease-duration="+leaseDuration.String()))
	}
	return hub
}

// handovers move clusters, or the lead, from one replica to another.
func handovers() []fault {
	if *replicaCount == 0 {
		return nil
	}
	return []fault{
		{"kill a replica", (*run).killReplica},
		{"stop a replica", (*run).stopReplica},
		{"freeze a replica", (*run).freezeReplica},
		{"change a cluster's sharding key", (*run).changeKey},
	}
}

// strikeReplica chooses one, which need not be the one whose request it is.
func (r *run) strikeReplica(strike func(*process)) *process {
	p := pick(r, r.hub)
	r.strikeAt(pick(r, slices.Concat(r.hubMoments(), r.applyMoments(push))), func() { strike(p) })
	r.journal.note("%s is struck", p.name)
	r.meanwhile()
	return p
}

// outstay lets a Lease lapse every other time.
func (r *run) outstay() {
	if r.author.coin() {
		time.Sleep(leaseDuration * 3 / 2)
		r.meanwhile()
	}
}

func (r *run) killReplica() {
	p := r.strikeReplica((*process).kill)
	r.outstay()
	p.start()
}

func (r *run) stopReplica() { r.strikeReplica((*process).interrupt) }

func (r *run) freezeReplica() {
	p := r.strikeReplica((*process).freeze)
	r.outstay()
	r.journal.note("%s thaws", p.name)
	p.thaw()
}

func (r *run) changeKey() {
	cluster := &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: fleetNamespace, Name: clusterName(r.rand.IntN(clusterCount))}}
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"key-%d"}}}`, names.ShardKeyAnnotation, r.rand.IntN(100))
	r.journal.note("cluster %s gets %s", cluster.Name, patch)
	r.retry(func() error {
		return r.management.Patch(r.t.Context(), cluster, client.RawPatch(types.MergePatchType, patch))
	})
	r.meanwhile()
}
