package web

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

func TestGraphPutsPrerequisitesLeftAndNothingOnTopOfAnother(t *testing.T) {
	for seed := range uint64(200) {
		random, cyclic := rand.New(rand.NewPCG(seed, 0)), seed%4 == 0
		count := 2 + random.IntN(2*maxNodes)
		var owners []*compile.Owner
		for n := range count {
			profile := &configv1.ClusterProfile{}
			profile.Name = strconv.Itoa(n)
			for range min(n, 1+random.IntN(3)) {
				profile.Spec.DependsOn = append(profile.Spec.DependsOn, strconv.Itoa(random.IntN(n)))
			}
			if cyclic && n == 0 {
				profile.Spec.DependsOn = []string{strconv.Itoa(count - 1)}
			}
			owners = append(owners, compile.NewOwner(profile))
		}
		g := graphOf(compile.NewCatalog(owners, nil), owners[0].Ref, func(assignment.Ref) string { return "Ready" })
		if len(g.Nodes) != min(count, maxNodes) || len(g.Nodes)+g.Omitted != count {
			t.Fatalf("seed %d: of %d profiles, %d are shown and %d omitted", seed, count, len(g.Nodes), g.Omitted)
		}
		for i, n := range g.Nodes {
			if slices.ContainsFunc(g.Nodes[:i], func(other *node) bool { return other.X == n.X && other.Y == n.Y }) {
				t.Errorf("seed %d: %s covers another", seed, n.Ref)
			}
			if !cyclic && slices.ContainsFunc(n.Needs, func(prerequisite *node) bool { return prerequisite.X >= n.X }) {
				t.Errorf("seed %d: %s does not follow its prerequisites", seed, n.Ref)
			}
		}
	}
}
