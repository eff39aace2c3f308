package deploy

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
)

func TestTheIndexOfWantsAgreesWithTheLists(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := &Deployer{wants: wants{}}
	tracks := []*track{{worker: worker{d: d}}, {worker: worker{d: d}}, {worker: worker{d: d}}}
	namespaces := []string{"", "default", "other"}
	for step := range 2000 {
		list := make([]want, random.IntN(4))
		for i := range list {
			list[i] = want{id: inventory.ID{Name: "name", Namespace: namespaces[random.IntN(3)]}, tier: random.Int32N(3)}
		}
		tracks[random.IntN(3)].setWants(list)

		for _, namespace := range namespaces {
			got, expected := map[*track]int32{}, map[*track]int32{}
			note := func(tiers map[*track]int32, wanter *track, tier int32) {
				if known, ok := tiers[wanter]; !ok || tier < known {
					tiers[wanter] = tier
				}
			}
			for wanter, tier := range d.wants.of(inventory.ID{Name: "name", Namespace: namespace}) {
				note(got, wanter, tier)
			}
			for _, wanter := range tracks {
				for _, w := range wanter.wants {
					if namespace == "" || w.namespace() == namespace {
						note(expected, wanter, w.tier)
					}
				}
			}
			if !maps.Equal(got, expected) || (namespace == "" && len(expected) == 0 && len(d.wants) > 0) {
				t.Fatalf("step %d, namespace %q: the index has %v, and the lists %v", step, namespace, got, expected)
			}
		}
	}
}
