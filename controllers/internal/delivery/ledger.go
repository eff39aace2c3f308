package delivery

import (
	"context"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// ledger carries bundles from the cluster whose compilation yields them to the
// one that executes them. It is only a copy: the executors' Assignments restore it.
type ledger struct {
	mu         sync.Mutex
	byOrigin   map[assignment.Cluster][]*assignment.Bundle
	byExecutor map[assignment.Cluster]map[string]*assignment.Bundle
	// targets holds the other clusters that an origin's bundles were rendered for, and targeted counts the origins for each.
	targets  map[assignment.Cluster]map[assignment.Cluster]bool
	targeted map[assignment.Cluster]int
	// versions counts the changes of each executor's visitors.
	versions map[assignment.Cluster]int
}

func (l *ledger) lock() {
	l.mu.Lock()
	if l.byOrigin == nil {
		l.versions = map[assignment.Cluster]int{}
		l.byOrigin = map[assignment.Cluster][]*assignment.Bundle{}
		l.byExecutor = map[assignment.Cluster]map[string]*assignment.Bundle{}
		l.targets, l.targeted = map[assignment.Cluster]map[assignment.Cluster]bool{}, map[assignment.Cluster]int{}
	}
}

// exports returns the bundles that an origin has other clusters execute.
func (l *ledger) exports(origin assignment.Cluster) []*assignment.Bundle {
	l.lock()
	defer l.mu.Unlock()
	return slices.Clip(l.byOrigin[origin])
}

// visitors returns, by key, the bundles that other origins have a cluster execute.
func (l *ledger) visitors(executor assignment.Cluster) map[string]*assignment.Bundle {
	l.lock()
	defer l.mu.Unlock()
	visitors := make(map[string]*assignment.Bundle, len(l.byExecutor[executor]))
	maps.Copy(visitors, l.byExecutor[executor])
	return visitors
}

func (l *ledger) version(executor assignment.Cluster) int {
	l.lock()
	defer l.mu.Unlock()
	return l.versions[executor]
}

func (l *ledger) origin(executor assignment.Cluster, key string) (assignment.Cluster, bool) {
	l.lock()
	defer l.mu.Unlock()
	if b := l.byExecutor[executor][key]; b != nil {
		return b.Origin, true
	}
	return "", false
}

// involves reports whether a bundle outside the cluster's own Assignment still depends
// on its registration. An orphan does not, since no owner is left to withdraw it.
func (l *ledger) involves(id assignment.Cluster) bool {
	l.lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.byOrigin[id], func(b *assignment.Bundle) bool { return !b.Orphaned }) || l.targeted[id] > 0
}

// publish replaces the exports that a compilation started from with those among
// its result. It returns the other clusters that are affected, with true for
// those whose own compilation is.
func (l *ledger) publish(origin assignment.Cluster, before, result []*assignment.Bundle) map[assignment.Cluster]bool {
	l.lock()
	defer l.mu.Unlock()
	affected, unchanged := map[assignment.Cluster]bool{}, map[*assignment.Bundle]bool{}
	affect := func(b *assignment.Bundle) {
		affected[b.Executor] = affected[b.Executor] || b.Executor == b.Target
		l.versions[b.Executor]++
	}

	// What was adopted in the meantime stays, for the next compilation to judge.
	exports := slices.Clone(l.byOrigin[origin][len(before):])
	targets := map[assignment.Cluster]bool{}
	for _, b := range result {
		if b.Target != "" && b.Target != origin && !b.Orphaned {
			targets[b.Target] = true
		}
		if b.Executor == origin {
			continue
		}
		exports = slices.DeleteFunc(exports, func(other *assignment.Bundle) bool { return other.Key == b.Key && other.Executor == b.Executor })
		if unchanged[b] = l.byExecutor[b.Executor][b.Key] == b; !unchanged[b] {
			affect(b)
		}
	}
	for _, b := range before {
		if !unchanged[b] {
			affect(b)
			if delete(l.byExecutor[b.Executor], b.Key); len(l.byExecutor[b.Executor]) == 0 {
				delete(l.byExecutor, b.Executor)
			}
		}
	}
	delete(l.byOrigin, origin)
	for _, b := range slices.Concat(result, exports) {
		if b.Executor != origin {
			l.add(b)
		}
	}
	for _, freed := range l.retarget(origin, targets) {
		if _, known := affected[freed]; !known {
			affected[freed] = false
		}
	}
	return affected
}

func (l *ledger) add(b *assignment.Bundle) {
	if l.byExecutor[b.Executor] == nil {
		l.byExecutor[b.Executor] = map[string]*assignment.Bundle{}
	}
	l.byExecutor[b.Executor][b.Key] = b
	l.byOrigin[b.Origin] = append(l.byOrigin[b.Origin], b)
}

// retarget returns the clusters that no origin renders for any more.
func (l *ledger) retarget(origin assignment.Cluster, targets map[assignment.Cluster]bool) (freed []assignment.Cluster) {
	for id := range targets {
		l.targeted[id]++
	}
	for id := range l.targets[origin] {
		if l.targeted[id]--; l.targeted[id] == 0 {
			delete(l.targeted, id)
			freed = append(freed, id)
		}
	}
	if delete(l.targets, origin); len(targets) > 0 {
		l.targets[origin] = targets
	}
	return freed
}

// adopt enters the visitors of a stored Assignment that the ledger does not know, and returns their origins.
func (l *ledger) adopt(executor assignment.Cluster, stored *assignment.Assignment, tombstones bool) []assignment.Cluster {
	return l.adoptIf(executor, stored, func(b *assignment.Bundle) bool { return tombstones || b.Tombstone == nil })
}

func (l *ledger) adoptIf(executor assignment.Cluster, stored *assignment.Assignment, wanted func(*assignment.Bundle) bool) (origins []assignment.Cluster) {
	if !stored.Header().Foreign {
		return nil
	}
	l.lock()
	defer l.mu.Unlock()
	for key, b := range stored.Entries().All() {
		if b.Origin != executor && b.Executor == executor && l.byExecutor[executor][key] == nil && wanted(b) {
			l.add(b)
			origins = append(origins, b.Origin)
		}
	}
	return origins
}

// seedLedger runs before any compilation, since an origin that did not know its exports would render them afresh.
func (c *Controller) seedLedger(ctx context.Context, l *ledger) error {
	var secrets corev1.SecretList
	if err := c.Handlers.Cache.List(ctx, &secrets, client.HasLabels{names.ClusterLabel}, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	format := assignment.Format()
	for _, secret := range secrets.Items {
		id := assignment.Cluster(secret.Annotations[names.ClusterAnnotation])
		if secret.Type != names.AssignmentSecret || client.ObjectKeyFromObject(&secret) != assignmentKey(id) {
			continue
		}
		if header, err := format.Peek(secret.Data); err != nil || !header.Foreign {
			continue
		}
		// What cannot be read now is adopted by its executor's reconcile.
		stored, _ := format.Open(ctx, secret.Data, nil, c.Chunks.Get)
		for _, origin := range l.adopt(id, stored, true) {
			c.state(origin)
		}
	}
	return nil
}
