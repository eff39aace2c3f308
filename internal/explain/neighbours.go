package explain

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// neighbourhood is the ConfigMaps among which a release's layers stand.
type neighbourhood struct {
	cluster *libv1.SveltosCluster
	// onHub lists the ConfigMaps of the management cluster that hold values.
	onHub []assignment.Ref
	// used returns those that any cluster's profiles read. It compiles the whole fleet, so it is called only for a suspect.
	used func() map[assignment.Ref]bool
}

// checkNeighbours finds the layers that are absent, and the ConfigMaps that look like a layer and are none.
func (r *review) checkNeighbours(n *neighbourhood) {
	for _, ref := range r.References {
		if ref.Unseen {
			continue
		}
		candidates := slices.Clone(r.Delivered)
		if ref.Cluster == management() {
			candidates = append(candidates, n.onHub...)
		}
		pattern, hint := n.pattern(ref), ""
		for _, other := range candidates {
			near := !ref.Found && suggest.Nearest(ref.Ref.Name, []string{other.Name}) != ""
			if other.Namespace != ref.Ref.Namespace {
				near = !ref.Found && other.Name == ref.Ref.Name
			}
			alike := pattern != nil && pattern.MatchString(other.Name) && other.Namespace == ref.Ref.Namespace
			if other == ref.Ref || (!near && !alike) || n.used()[other] {
				continue
			}
			if near {
				hint = cmp.Or(hint, "; nothing reads "+other.String()+", which may be meant")
			} else {
				r.warn(Unreferenced, "%s is named like the layer %s, but no cluster reads it", other, ref.Ref.Name)
			}
		}
		if !ref.Found {
			r.warn(AbsentLayer, "%s does not exist%s", ref.Ref, hint)
		}
	}
}

// pattern matches what the layer's name would be for other clusters. It is nil if that is the same, or could be anything.
func (n *neighbourhood) pattern(ref compile.Reference) *regexp.Regexp {
	const hole = "\x00"
	name := action.ReplaceAllString(ref.Written, hole)
	if name == ref.Written && ref.Key != "" {
		// A HelmRelease was rendered whole, so the parts that came from the cluster have to be recognised.
		particulars := append(slices.Collect(maps.Values(n.cluster.Labels)), n.cluster.Name)
		slices.SortFunc(particulars, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
		for _, particular := range slices.DeleteFunc(particulars, func(text string) bool { return text == "" }) {
			name = regexp.MustCompile(`(^|[-.])`+regexp.QuoteMeta(particular)+`($|[-.])`).ReplaceAllString(name, "${1}"+hole+"${2}")
		}
	}
	if !strings.Contains(name, hole) || strings.Trim(name, hole+"-.") == "" {
		return nil
	}
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(name, "")), hole, ".+") + "$")
}
