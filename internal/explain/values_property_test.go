package explain_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/pennant-fleet/pennant/internal/offline"
)

// randomValues draws from few keys, so that layers collide in every shape. Each text in it names its layer.
func randomValues(r *rand.Rand, layer string, depth int) map[string]any {
	values := map[string]any{}
	for range r.IntN(4) {
		key := []string{"a", "b", "c", "d.e"}[r.IntN(4)]
		switch choice := r.IntN(10); {
		case choice < 4 && depth > 0:
			values[key] = randomValues(r, layer, depth-1)
		case choice == 4 && layer != "chart":
			values[key] = nil
		case choice == 5:
			values[key] = []any{layer}
		case choice == 6:
			values[key] = []any{false, 0, 123456789012, 0.5}[r.IntN(4)]
		default:
			values[key] = layer
		}
	}
	return values
}

// flatten lists the leaves of a tree as JSON. Unless exact, it leaves out those that mean nothing to a template.
func flatten(into map[string]string, path []string, value any, exact bool) map[string]string {
	children, isMap := value.(map[string]any)
	for key, child := range children {
		flatten(into, append(path[:len(path):len(path)], key), child, exact)
	}
	if len(children) == 0 && len(path) > 0 && (exact || (!isMap && value != nil)) {
		into[strings.Join(path, "/")] = quoted(value)
	}
	return into
}

func randomFleet(r *rand.Rand, helmRelease bool) string {
	var manifests, from string
	for n := range r.IntN(5) {
		name := fmt.Sprintf("layer-%d", n)
		from += "{kind: ConfigMap, optional: true, name: " + name
		switch choice := r.IntN(5); {
		case choice == 0:
		case choice == 1 && helmRelease:
			from += ", targetPath: " + []string{"t", "u.v", `"list[1]"`}[r.IntN(3)]
			manifests += configMap(name, name)
		case choice == 1:
			manifests += configMap(name, strings.ReplaceAll(quoted(randomValues(r, name, 2)), `"layer`, `"{{ print "layer" }}`), templated)
		default:
			values := randomValues(r, name, 2)
			values["t"] = name
			manifests += configMap(name, quoted(values))
		}
		from += "}, "
	}
	inline := randomValues(r, "inline", 2)
	if r.IntN(2) == 0 {
		inline["t"], inline["list"] = "inline", []any{0, 1}
	}
	if helmRelease {
		// Local releases are the management cluster's.
		return manifests + asHelmRelease("builtin", quoted(inline), from)
	}
	return manifests + asEntry(quoted(inline), from, "")
}

func deliveredValues(t *testing.T, fleet *offline.Fleet) map[string]any {
	t.Helper()
	evaluation, err := newEngine(t).Evaluate(t.Context(), fleet)
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range append(evaluation.Delivery(edge).Items, evaluation.Delivery(offline.Management()).Items...) {
		if item.Release != nil {
			values, err := item.Release.Values()
			if err != nil {
				t.Fatal(err)
			}
			return values
		}
	}
	t.Fatalf("no release is delivered: %v", evaluation.Problems(edge))
	return nil
}

func TestExplainedValuesAreTheDeliveredOnesOverTheChartsDefaults(t *testing.T) {
	// Helm logs each clash of a map with a scalar.
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard)
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 6))
		manifests := randomFleet(r, seed%2 == 0)
		fleet := fleetOf(t, manifests, map[string]string{"values.yaml": quoted(randomValues(r, "chart", 2))})
		delivered := deliveredValues(t, fleet)

		given, effective := map[string]string{}, map[string]string{}
		for _, value := range onlyRelease(t, fleet).Values {
			flatten(effective, value.Keys, value.Value, false)
			if !value.Default {
				flatten(given, value.Keys, value.Value, true)
			}
			if list, _ := value.Value.([]any); len(list) > 0 {
				value.Value = list[len(list)-1]
			}
			if author, isText := value.Value.(string); isText && !strings.Contains(value.Layer, author) {
				t.Errorf("seed %d: %s was set by %s, and is said to be from %s", seed, value.Path, author, value.Layer)
			}
		}
		want := flatten(map[string]string{}, nil, delivered, true)
		for path, value := range want {
			// An empty map that the chart's defaults fill is no leaf of the result.
			if _, shown := given[path]; value == "{}" && !shown {
				delete(want, path)
			}
		}
		if diff := cmp.Diff(want, given); diff != "" {
			t.Fatalf("seed %d (-delivered +explained):\n%s\n%s", seed, diff, manifests)
		}

		chart, err := loader.LoadArchive(bytes.NewReader(fleet.Charts[0].Archive))
		if err != nil {
			t.Fatal(err)
		}
		helms, err := util.CoalesceValues(chart, delivered)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(flatten(map[string]string{}, nil, helms.AsMap(), false), effective); diff != "" {
			t.Fatalf("seed %d (-Helm's +explained):\n%s\n%s", seed, diff, manifests)
		}
	}
}
