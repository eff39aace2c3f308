package compile_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
)

func TestEditsThatDoNotConcernAClusterChangeNothingThere(t *testing.T) {
	const elsewhere = "clusterSelector: {matchLabels: {env: elsewhere}}"
	names, spared := []string{"a", "b", "c", "d", "e"}, 0
	for seed := range uint64(seeds) {
		r := rand.New(rand.NewPCG(seed, 3))
		w, owners := newWorld(t, plain("one", "two")), map[assignment.Ref]*compile.Owner{}
		earlier, last := compile.NewCatalog(nil, nil), compile.Result{}
		for step := range 3 * steps {
			name := pick(r, names...)
			ref := assignment.Ref{Kind: "ClusterProfile", Name: name}
			edit := pick(r, profile(name, onProd), profile(name, elsewhere), profile(name, elsewhere), profile(name, refs(pick(r, "one", "two"))),
				profile(name, "dependsOn: ["+pick(r, names...)+"]"), profile(name, "dependsOn: []"), profile(name, "syncMode: "+pick(r, "DryRun", "Continuous")),
				set(ref.String(), deleting), ref.String()+": null")
			delete(owners, ref)
			if edited := w.apply(edit).index().Owner(ref); edited != nil {
				owners[ref] = compile.NewOwner(edited.Object)
			}

			catalog := compile.NewCatalog(slices.Collect(maps.Values(owners)), nil)
			concerned := catalog.Since(earlier).Concern(w.clusters[edge], func(owner assignment.Ref) bool {
				return last.Outcomes[owner] != nil || slices.ContainsFunc(last.Bundles, func(b *assignment.Bundle) bool { return b.Owner == owner })
			})
			before := w.compiler.Compile(t.Context(), w, compile.Request{Origin: edge, Catalog: earlier, Previous: last.Bundles})
			after := w.compiler.Compile(t.Context(), w, compile.Request{Origin: edge, Catalog: catalog, Previous: last.Bundles})
			if !concerned {
				spared++
				if !reflect.DeepEqual(before.Outcomes, after.Outcomes) || !slices.Equal(revisionsOf(before), revisionsOf(after)) {
					t.Fatalf("seed %d, step %d: %s changes %v to %v", seed, step, edit, revisionsOf(before), revisionsOf(after))
				}
			}
			earlier, last = catalog, after
		}
	}
	if spared < seeds {
		t.Errorf("only %d edits spared the cluster", spared)
	}
}

func revisionsOf(result compile.Result) (lines []string) {
	for _, b := range result.Bundles {
		lines = append(lines, fmt.Sprint(b.Key, " on ", b.Executor, " at ", b.Revision))
	}
	slices.Sort(lines)
	return lines
}
