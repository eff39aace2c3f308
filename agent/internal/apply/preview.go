package apply

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/internal/names"
)

// The actions of a dry run, in the words of a ClusterReport.
const (
	Create   = "Create"
	Update   = "Update"
	Delete   = "Delete"
	NoAction = "No Action"
	Conflict = "Conflict"
	Error    = "Error"
)

// Preview says what Apply would do, and which fields it would change. It writes nothing.
func (a *Applier) Preview(ctx context.Context, r Request) (action string, fields []string, err error) {
	defer a.client.Pacer.Take()()
	live, err := a.live(ctx, r)
	if err != nil {
		return Error, nil, err
	}
	desired := settle(r, live)
	desired.SetResourceVersion("")
	outcome, err := a.full(r).Apply(ctx, desired.GetName(), desired,
		metav1.ApplyOptions{FieldManager: names.FieldManager, Force: true, DryRun: []string{metav1.DryRunAll}})
	switch {
	case err != nil && (!lacksNamespace(err) || !r.CreateNamespace):
		return Error, nil, conceal(err, r)
	case live == nil || err != nil:
		return Create, nil, nil
	}
	if fields = Differences(live, outcome); len(fields) == 0 {
		return NoAction, nil, nil
	}
	return Update, fields, nil
}

// Differences returns the paths at which two versions of an object differ, bookkeeping and marks apart.
func Differences(a, b *unstructured.Unstructured) []string {
	return differences("", a.Object, b.Object)
}

func differences(path string, a, b any) []string {
	switch path {
	case ".metadata.managedFields", ".metadata.generation", ".metadata.resourceVersion", ".status",
		".metadata.labels." + names.FeatureLabel, ".metadata.annotations." + names.ClusterAnnotation:
		return nil
	}
	if key, ok := strings.CutPrefix(path, ".metadata.annotations."+sveltosPrefix); ok &&
		(strings.HasPrefix(key, "owner-") || strings.HasPrefix(key, "reference-")) {
		return nil
	}
	before, _ := a.([]any)
	if after, _ := b.([]any); len(before) > 0 && len(before) == len(after) {
		var paths []string
		for i := range before {
			paths = append(paths, differences(path+"["+strconv.Itoa(i)+"]", before[i], after[i])...)
		}
		return paths
	}
	left, leftIsMap := a.(map[string]any)
	right, rightIsMap := b.(map[string]any)
	if (!leftIsMap && a != nil) || (!rightIsMap && b != nil) {
		if reflect.DeepEqual(a, b) {
			return nil
		}
		return []string{path[1:]}
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right))
	slices.Sort(keys)
	var paths []string
	for _, key := range slices.Compact(keys) {
		paths = append(paths, differences(path+"."+key, left[key], right[key])...)
	}
	return paths
}
