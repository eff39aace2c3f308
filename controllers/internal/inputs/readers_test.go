package inputs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

func TestAChangeReachesExactlyItsReaders(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var told []assignment.Cluster
	r := readers{stale: func(id assignment.Cluster) { told = append(told, id) }}
	model := map[assignment.Cluster]map[key]bool{}
	anyKey := func() key { return sourceKey(fmt.Sprint(random.IntN(8))) }
	for step := range 2000 {
		cluster, reads := assignment.Cluster(fmt.Sprint("eu/", random.IntN(6))), map[key]bool{}
		for range random.IntN(3) {
			k := anyKey()
			r.note(cluster, k)
			reads[k] = true
		}
		r.keep(cluster, reads)
		model[cluster] = reads

		changed := anyKey()
		var want []assignment.Cluster
		for id, keys := range model {
			if keys[changed] {
				want = append(want, id)
			}
		}
		told = nil
		r.changed(changed)
		slices.Sort(told)
		if slices.Sort(want); !slices.Equal(told, want) || r.any(changed) != (len(want) > 0) {
			t.Fatalf("step %d: told %v, want %v; any is %t", step, told, want, r.any(changed))
		}
	}
	if len(r.all) > len(model) {
		t.Errorf("%d numbers for %d clusters", len(r.all), len(model))
	}
}
