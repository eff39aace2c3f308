package sharding_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

func clusters(count int) (all []assignment.Cluster) {
	for n := range count {
		all = append(all, assignment.Cluster(fmt.Sprintf("fleet/store-%d", n)))
	}
	return all
}

// Replicas of two releases have to agree on these.
func TestTheHashesNeverChange(t *testing.T) {
	plan := sharding.NewPlan("p", []sharding.Replica{{ID: "a"}, {ID: "b"}, {ID: "c"}}, map[assignment.Cluster]string{"fleet/store-7": "eu"})
	var got string
	for _, cluster := range clusters(8) {
		got += fmt.Sprintf("%d%s ", sharding.Slot(cluster), plan.Holder(cluster))
	}
	if want := "193a 112a 36c 176b 187b 6a 174b 81b "; got != want {
		t.Errorf("slots and holders are %q, want %q", got, want)
	}
}

func TestAReplicaThatJoinsTakesAFairShareAndMovesNothingElse(t *testing.T) {
	three := []sharding.Replica{{ID: "a"}, {ID: "b"}, {ID: "c"}}
	before, after := sharding.NewPlan("1", three, nil), sharding.NewPlan("2", append(three, sharding.Replica{ID: "d"}), nil)
	shares := map[string]int{}
	for _, cluster := range clusters(4000) {
		holder := after.Holder(cluster)
		if shares[holder]++; holder != "d" && holder != before.Holder(cluster) {
			t.Fatalf("%s moves from %s to %s", cluster, before.Holder(cluster), holder)
		}
	}
	if counts := slices.Collect(maps.Values(shares)); len(counts) != 4 || slices.Min(counts) < 700 || slices.Max(counts) > 1300 {
		t.Errorf("the shares are %v", shares)
	}
}

func TestClustersWithOneKeyStayTogether(t *testing.T) {
	all, keys := clusters(100), map[assignment.Cluster]string{}
	for _, cluster := range all[:50] {
		keys[cluster] = "eu"
	}
	a, b, eu, us := sharding.Replica{ID: "a"}, sharding.Replica{ID: "b"}, sharding.Replica{ID: "eu", Key: "eu"}, sharding.Replica{ID: "us", Key: "us"}
	for name, c := range map[string]struct {
		replicas     []sharding.Replica
		keyed, plain []string
	}{
		"on their own replica":            {[]sharding.Replica{a, b, eu, us}, []string{"eu"}, []string{"a", "b"}},
		"or else on a general one":        {[]sharding.Replica{a, b, us}, []string{"a", "b"}, []string{"a", "b"}},
		"and nobody is ever left without": {[]sharding.Replica{us}, []string{"us"}, []string{"us"}},
	} {
		plan := sharding.NewPlan("p", c.replicas, keys)
		for n, cluster := range all {
			holder := plan.Holder(cluster)
			if keyed := n < 50; (keyed && (holder != plan.Holder(all[0]) || !slices.Contains(c.keyed, holder))) || (!keyed && !slices.Contains(c.plain, holder)) {
				t.Fatalf("%s: %s is given to %q", name, cluster, holder)
			}
		}
	}
}

// Replicas here see the layouts late, each at its own pace, and the leader reads their answers late too.
func TestNoTwoReplicasEverServeOneCluster(t *testing.T) {
	type process struct {
		seen               int
		answered, reported string
	}
	for seed := range uint64(30) {
		random, all := rand.New(rand.NewPCG(seed, 0)), clusters(24)
		history, running, keys := []sharding.Layout{sharding.LayoutOf(nil)}, map[string]*process{}, map[assignment.Cluster]string{}
		revise := func(doubtful bool) {
			census := sharding.Census{Keys: maps.Clone(keys), Prepared: map[string]string{}, Doubtful: doubtful}
			for _, id := range slices.Sorted(maps.Keys(running)) {
				census.Replicas, census.Prepared[id] = append(census.Replicas, sharding.Replica{ID: id}), running[id].reported
			}
			history = append(history, stored(t, history[len(history)-1].Revise(census, strconv.Itoa(len(history)))))
		}
		follow := func(p *process) {
			if p.seen, p.answered = min(p.seen+1+random.IntN(2), len(history)-1), ""; history[p.seen].Next != nil {
				p.answered = history[p.seen].Next.ID
			}
		}
		servers := func(cluster assignment.Cluster) (ids []string) {
			for id, p := range running {
				if history[p.seen].Serves(id, cluster) {
					ids = append(ids, id)
				}
			}
			return ids
		}
		for step := range 400 {
			id := strconv.Itoa(step)
			if ids := slices.Sorted(maps.Keys(running)); len(ids) > 0 {
				id = ids[random.IntN(len(ids))]
			}
			switch roll := random.IntN(100); {
			case running[id] == nil || (roll < 2 && len(running) < 4):
				running["r"+strconv.Itoa(step)] = &process{seen: len(history) - 1}
			case roll < 3 && len(running) > 1:
				delete(running, id)
			case roll < 6:
				keys[all[random.IntN(len(all))]] = strconv.Itoa(random.IntN(3))
			case roll < 20:
				revise(random.IntN(10) == 0)
			case roll < 50:
				running[id].reported = running[id].answered
			default:
				follow(running[id])
			}
			for _, cluster := range all {
				if ids := servers(cluster); len(ids) > 1 {
					t.Fatalf("seed %d, step %d: %q serve %s", seed, step, ids, cluster)
				}
			}
		}
		for range 5 {
			revise(false)
			for _, p := range running {
				p.seen = len(history) - 1
				follow(p)
				p.reported = p.answered
			}
		}
		for _, cluster := range all {
			if ids := servers(cluster); len(ids) != 1 {
				t.Fatalf("seed %d: in the end %q serve %s", seed, ids, cluster)
			}
		}
	}
}

func TestKeysWaitForAFreshPlanButReplicasDoNot(t *testing.T) {
	one, keys := []sharding.Replica{{ID: "a"}}, map[assignment.Cluster]string{"fleet/new": "eu"}
	layout := sharding.Layout{Serving: sharding.NewPlan("1", one, nil)}
	for name, c := range map[string]struct {
		census  sharding.Census
		changes bool
	}{
		"a key, at once":     {census: sharding.Census{Replicas: one, Keys: keys, Fresh: true}},
		"a key, later":       {census: sharding.Census{Replicas: one, Keys: keys}, changes: true},
		"a replica, at once": {census: sharding.Census{Replicas: []sharding.Replica{{ID: "b"}}, Fresh: true}, changes: true},
	} {
		if next := layout.Revise(c.census, "2").Next; (next != nil) != c.changes {
			t.Errorf("%s: the next plan is %v", name, next)
		}
	}
}

// stored returns a layout as another process reads it.
func stored(t *testing.T, layout sharding.Layout) sharding.Layout {
	t.Helper()
	header, entries := layout.Stored()
	_, data, err := sharding.LayoutFormat().Prepare(t.Context(), header, entries, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	document, err := sharding.LayoutFormat().Open(t.Context(), data, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return sharding.LayoutOf(document)
}
