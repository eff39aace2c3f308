package explain

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/manifest"
	"github.com/pennant-fleet/pennant/internal/offline"
	"github.com/pennant-fleet/pennant/internal/suggest"
)

// neighbourhood is the ConfigMaps among which a release's layers stand.
type neighbourhood struct {
	cluster *libv1.SveltosCluster
	onHub   []assignment.Ref
	// idle reports whether a ConfigMap holds values that no cluster reads. It compiles the whole fleet, so it is asked only of a suspect.
	idle func(assignment.Ref) bool
	err  error
}

func (q *inquiry) neighbourhood(ctx context.Context, engine *offline.Engine, fleet *offline.Fleet) (*neighbourhood, error) {
	live, err := q.hubConfigMaps(ctx)
	if err != nil {
		return nil, err
	}
	n := &neighbourhood{cluster: q.evaluation.Cluster(q.Cluster), onHub: live}
	for _, object := range q.evaluation.Objects() {
		if id := offline.IDOf(object.Unstructured); id.Group == "" && id.Kind == libv1.ConfigMapKind {
			n.onHub = append(n.onHub, id.Ref())
		}
	}
	var referenced sync.Map
	whole := sync.OnceValue(func() (evaluation *offline.Evaluation) {
		evaluation, n.err = engine.Evaluate(compile.WithTrace(ctx, func(t *compile.Traced) {
			for _, ref := range t.References {
				referenced.Store(ref.Ref, true)
			}
		}), fleet)
		return evaluation
	})
	n.idle = func(ref assignment.Ref) bool {
		object, _ := q.evaluation.Inputs(ctx).Object(corev1.SchemeGroupVersion.WithKind(ref.Kind), types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
		if object != nil && !holdsValues(object) {
			return false
		}
		read := whole().WasRead(offline.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		_, known := referenced.Load(ref)
		return !read && !known
	}
	return n, nil
}

// holdsValues tells a layer from manifests, and from an application's own settings.
func holdsValues(configMap compile.Object) bool {
	data, _ := configMap["data"].(tree)
	for key, value := range data {
		text, _ := value.(string)
		values, err := manifest.ParseValues([]byte(text))
		if (len(values) > 0 && values["apiVersion"] == nil) || (err != nil && strings.Contains(key, "values")) {
			return true
		}
	}
	return false
}

// checkNeighbours finds the layers that are absent, and the ConfigMaps that look like a layer and are none.
func (r *review) checkNeighbours(n *neighbourhood) {
	for _, ref := range r.References {
		if ref.Unseen {
			continue
		}
		candidates := slices.Clone(r.Delivered)
		if ref.Cluster == offline.Management() {
			candidates = append(candidates, n.onHub...)
		}
		pattern, hint := n.pattern(ref), ""
		for _, other := range candidates {
			near := !ref.Found && suggest.Nearest(ref.Ref.Name, []string{other.Name}) != ""
			if other.Namespace != ref.Ref.Namespace {
				near = !ref.Found && other.Name == ref.Ref.Name
			}
			alike := pattern != nil && pattern.MatchString(other.Name) && other.Namespace == ref.Ref.Namespace
			if other == ref.Ref || (!near && !alike) || !n.idle(other) {
				continue
			}
			if near {
				hint = cmp.Or(hint, "; nothing reads "+other.String()+", which may be meant")
			} else {
				r.warn(Unreferenced, "%s is named like the layer %s, but no cluster reads it", other, ref.Ref.Name)
			}
		}
		if !ref.Found && r.Err == nil {
			r.warn(AbsentLayer, "the optional layer %s does not exist%s", ref.Ref, hint)
		} else if !ref.Found {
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
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(name), hole, ".+") + "$")
}
