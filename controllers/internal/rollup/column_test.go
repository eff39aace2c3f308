package rollup

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

func randomRow(random *rand.Rand, origin assignment.Cluster) *Row {
	place := func() assignment.Cluster { return []assignment.Cluster{origin, "us/other"}[random.IntN(2)] }
	row := &Row{Message: fmt.Sprint(random.IntN(2)), Cluster: place(), Targets: []assignment.Cluster{place()}}
	for range random.IntN(3) {
		f := pennantv1.FeatureReport{Revision: strings.Repeat("\x01", 200*random.IntN(2))}
		if seconds := random.Int64N(4) - 2; seconds > -2 {
			f.LastAppliedTime = new(metav1.Unix(seconds<<31, 0))
		}
		row.Features = append(row.Features, f)
	}
	return row
}

func TestAColumnActsLikeAMapOfRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c column
	model, snapshots := map[assignment.Cluster]*Row{}, map[*[]cell]map[assignment.Cluster]*Row{}
	for step := range 10_000 {
		origin := assignment.Cluster(fmt.Sprint("eu/", random.IntN(200)))
		if model[origin] != nil && random.IntN(4) == 0 {
			c.remove(origin)
			delete(model, origin)
		} else {
			row := randomRow(random, origin)
			if changed, want := c.set(origin, row), !reflect.DeepEqual(model[origin], row); changed != want {
				t.Fatalf("step %d: changed is %t, want %t", step, changed, want)
			}
			model[origin] = row
		}
		if random.IntN(150) == 0 {
			snapshots[new(c.snapshot())] = maps.Clone(model)
		}
	}
	for cells, want := range snapshots {
		origins := slices.Sorted(maps.Keys(want))
		if len(*cells) != len(origins) {
			t.Fatalf("%d rows, want %d", len(*cells), len(origins))
		}
		for i, stored := range *cells {
			got := *stored.Row
			got.Cluster, got.Features, got.Targets = stored.cluster(), stored.features(), []assignment.Cluster{cmp.Or(got.Targets[0], stored.origin)}
			if stored.origin != origins[i] || !reflect.DeepEqual(&got, want[origins[i]]) {
				t.Fatalf("%s has %+v, want %s with %+v", stored.origin, got, origins[i], want[origins[i]])
			}
		}
	}
}

func TestClustersThatStandAlikeShareARow(t *testing.T) {
	var c column
	for n := range 100 {
		origin := assignment.Cluster(fmt.Sprint("eu/", n))
		c.set(origin, &Row{Cluster: origin, Targets: []assignment.Cluster{origin}, Features: []pennantv1.FeatureReport{
			{Revision: fmt.Sprint(n), LastAppliedTime: new(metav1.Unix(int64(n), 0)), Kinds: []string{"ConfigMap.v1."}},
		}})
	}
	if cells := c.snapshot(); slices.ContainsFunc(cells, func(other cell) bool { return other.Row != cells[0].Row }) {
		t.Error("some have a Row of their own")
	}
}
