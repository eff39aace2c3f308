package chaos_test

import (
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
)

// sync brings the hub up to date with Git, as Flux would: one object at a time, pruning
// last. What cannot be written to an API server that is down waits for the next call.
func (r *run) sync() {
	git := &r.author.git
	var writes, prunes []func()
	for c := range clusterCount {
		if r.down != r.clusters[c].Cluster {
			r.syncEvents(c)
		}
		if r.stored.clusters[c] != git.clusters[c] {
			writes = append(writes, func() { r.writeCluster(c) })
		}
	}
	if r.down == r.management.Cluster {
		return
	}
	for p := range profileCount {
		if r.stored.sources[p] != git.sources[p] {
			writes = append(writes, func() { r.writeSource(p) })
		}
		if r.stored.profiles[p] != git.profiles[p] && git.profiles[p].exists {
			writes = append(writes, func() { r.writeProfile(p) })
		} else if r.stored.profiles[p] != git.profiles[p] {
			prunes = append(prunes, func() { r.pruneProfile(p) })
		}
	}
	if r.stored.trigger != git.trigger {
		writes = append(writes, r.writeTrigger)
	}
	// A generator of its own, because a beat that is repeated must not shift the run's choices.
	order := rand.New(rand.NewPCG(r.seed, uint64(r.author.values)))
	order.Shuffle(len(writes), func(i, j int) { writes[i], writes[j] = writes[j], writes[i] })
	for _, write := range append(writes, prunes...) {
		write()
		r.show(&r.stored)
	}
}

func (r *run) writeCluster(c int) {
	r.journal.note("  cluster %s is applied", clusterName(c))
	r.stored.clusters[c] = r.author.git.clusters[c]
	r.apply(r.management, clusterManifest(c, r.stored.clusters[c]))
}

func (r *run) writeSource(p int) {
	r.journal.note("  source %s is applied", profileName(p))
	r.stored.sources[p] = r.author.git.sources[p]
	r.apply(r.management, sourceManifest(p, r.stored.sources[p]))
}

func (r *run) writeProfile(p int) {
	r.journal.note("  profile %s is applied", profileName(p))
	r.stored.profiles[p] = r.author.git.profiles[p]
	r.apply(r.management, profileManifest(p, r.stored.profiles[p], r.charts.URL()))
}

func (r *run) pruneProfile(p int) {
	r.journal.note("  profile %s is pruned", profileName(p))
	// A restore may have brought back one that Git deleted in an earlier round.
	r.stored.profiles[p], r.author.deleted[p] = profile{}, true
	r.delete(r.management, &configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: profileName(p)}})
}

func (r *run) writeTrigger() {
	r.journal.note("  the trigger is applied")
	r.stored.trigger = r.author.git.trigger
	r.apply(r.management, triggerManifest(r.stored.trigger))
}

func (r *run) syncEvents(c int) {
	for e, wanted := range r.author.git.events[c] {
		switch {
		case wanted == r.stored.events[c][e]:
			continue
		case wanted:
			r.apply(r.clusters[c], eventManifest(e))
		default:
			r.delete(r.clusters[c], &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: eventNamespace, Name: eventName(e)}})
		}
		r.stored.events[c][e] = wanted
		r.show(&r.stored)
	}
}

// show tells the oracles of a state, unless nothing can act on it.
func (r *run) show(s *state) {
	if r.unseen {
		return
	}
	for c, o := range r.oracles {
		o.see(s.wants(c), s.undecided())
		for item := range itemCount {
			r.unwatched[c][item] = r.unwatched[c][item] || !s.watchesDrift(item, c)
		}
	}
}
