package chaos_test

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-fleet/pennant/config/crd"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/servers"
)

// backup is a copy of the hub's etcd, taken at rest.
type backup struct {
	dir   string
	state state
}

func restores() []fault {
	return []fault{
		{"restore an older etcd", (*run).restoreOlder},
		{"restore an older etcd, and Git before anything acts", (*run).restoreWithCare},
		{"restore an empty etcd", (*run).restoreEmpty},
	}
}

func (r *run) takeBackup() {
	r.journal.note("etcd is backed up")
	r.backup = &backup{dir: filepath.Join(r.scratch, "backup"), state: r.stored}
	must(r.t, os.RemoveAll(r.backup.dir))
	must(r.t, r.management.plane.Backup(r.backup.dir))
}

// loseEtcd stops the hub's API server amid work. Git moves on without it.
func (r *run) loseEtcd() {
	r.strikeAt(pick(r, slices.Concat(r.hubMoments(), r.applyMoments(push), r.applyMoments(pull))), r.management.Stop)
	r.down = r.management.Cluster
	r.author.edit(1 + r.rand.IntN(4))
}

// replaceEtcd brings the API server back with a backup's data, or with none.
func (r *run) replaceEtcd(from backup) {
	options := servers.RestoreOptions{Backup: from.dir, BumpRevision: r.rand.IntN(3) == 0}
	r.journal.note("etcd is replaced (revision bumped: %t)", options.BumpRevision)
	must(r.t, r.management.plane.Restore(r.t.Context(), options))
	r.bringUp(r.management)
	// The clusters keep their events, and their agents have to report them again.
	events := r.stored.events
	r.stored = from.state
	r.stored.events = events
}

// disturb leaves each process running through a restore, kills it, or keeps it out until Git has been applied.
func (r *run) disturb() {
	for _, party := range []struct {
		processes
		name string
		link *link
	}{{r.hub, "the hub", r.hubLink}, {r.agent, "the agent", r.agentLink}} {
		switch choice := r.rand.IntN(5); {
		case choice == 0 && r.long:
			r.journal.note("%s is killed", party.name)
			party.kill()
		case choice == 1 && r.long:
			r.journal.note("%s is cut off", party.name)
			party.link.sever()
		case choice == 2 && r.long:
			r.journal.note("%s is stalled", party.name)
			party.link.stall()
		}
	}
}

// dawdle gives whoever is connected time to act on the restored state, now and then.
func (r *run) dawdle() { time.Sleep(pick(r, []time.Duration{0, time.Second, 4 * time.Second})) }

func (r *run) resume() {
	r.journal.note("all processes run, and all links are whole")
	for _, l := range r.links() {
		l.mend()
	}
	r.hub.start()
	r.agent.start()
}

// restoreOlder lets hub and agents act on the old state, as they do unless somebody keeps them from it.
func (r *run) restoreOlder() {
	r.loseEtcd()
	r.disturb()
	r.replaceEtcd(*r.backup)
	for c, o := range r.oracles {
		o.restore(r.backup.state.wants(c))
	}
	r.show(&r.backup.state)
	r.show(&r.stored)
	r.dawdle()
	r.sync()
	r.resume()
}

// restoreWithCare follows the steps by which nothing that Git wants is lost, though the backup lacks it.
func (r *run) restoreWithCare() {
	r.loseEtcd()
	r.hub.kill()
	r.agentLink.sever()
	r.unseen = true
	r.replaceEtcd(*r.backup)
	for c, o := range r.oracles {
		r.delete(r.management, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: fleetNamespace, Name: names.Assignment(clusterName(c))}})
		r.delete(r.management, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: fleetNamespace, Name: names.Observation(clusterName(c))}})
		o.restore(nil)
	}
	r.sync()
	r.unseen = false
	r.show(&r.stored)
	r.resume()
}

func (r *run) restoreEmpty() {
	r.loseEtcd()
	r.disturb()
	r.replaceEtcd(backup{})
	// It holds the credentials of a pull agent that is about to get new ones.
	r.backup = nil
	for _, o := range r.oracles {
		o.restore(nil)
	}
	r.show(&r.stored)
	r.apply(r.management, crd.Manifest()+namespaceManifest(fleetNamespace))
	r.dawdle()
	r.sync()
	r.resume()
	r.register(push)
	r.register(pull)
}
