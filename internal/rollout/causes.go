package rollout

import (
	"maps"
	"slices"

	"github.com/pennant-fleet/pennant/internal/assignment"
)

// addCauses names the inputs in which two states of a bundle differ.
func addCauses(causes []string, p Policy, c Compilation, before, after *assignment.Bundle) []string {
	if len(causes) >= maxCauses {
		return causes
	}
	var found []string
	sameSpec := before.Stamp.Spec == p.Spec
	if !sameSpec {
		found = append(found, causeSpec)
	}
	for _, layer := range slices.Concat(slices.Sorted(maps.Keys(c.Layers)), slices.Sorted(maps.Keys(before.Stamp.Layers))) {
		// Another spec may name other layers, and a feature that is held has read none.
		if was, is := before.Stamp.Layers[layer], c.Layers[layer]; was != is && ((was != "" && is != "") || (sameSpec && c.Complete)) {
			found = append(found, layer)
		}
	}
	if found = append(found, unitCauses(before, after, sameSpec)...); len(found) == 0 {
		found = []string{causeOther}
	}
	for _, cause := range found {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return causes
}

func unitCauses(before, after *assignment.Bundle, sameSpec bool) (causes []string) {
	old, fresh := units(before.Features), units(after.Features)
	for _, id := range slices.Sorted(maps.Keys(fresh)) {
		if was, existed := old[id]; existed {
			causes = append(causes, changesOf(was, fresh[id])...)
		} else if sameSpec {
			causes = append(causes, fresh[id].Source.String())
		}
		delete(old, id)
	}
	for _, id := range slices.Sorted(maps.Keys(old)) {
		if sameSpec && before.Executor == after.Executor {
			causes = append(causes, old[id].Source.String())
		}
	}
	return causes
}

func changesOf(was, is assignment.Unit) (causes []string) {
	// A chart's sources are its layers.
	if is.Missing != was.Missing || (is.Source.Kind != "chart" && is.Memo.Source != was.Memo.Source) {
		causes = append(causes, is.Source.String())
	}
	if is.Memo.Values != was.Memo.Values && slices.Equal(is.Memo.Reads, was.Memo.Reads) && slices.Equal(is.Memo.EventReads, was.Memo.EventReads) {
		causes = append(causes, causeData)
	}
	for _, chart := range is.Charts {
		at := slices.IndexFunc(was.Charts, func(c assignment.Chart) bool { return c.Release == chart.Release })
		if at >= 0 && was.Charts[at].Archive.Digest != chart.Archive.Digest {
			causes = append(causes, "chart "+chart.Name+" "+was.Charts[at].Version+" to "+chart.Version)
		}
	}
	return causes
}
