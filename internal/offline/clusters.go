package offline

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
)

func clusterID(o metav1.Object) assignment.Cluster {
	return assignment.ClusterOf(types.NamespacedName{Namespace: o.GetNamespace(), Name: o.GetName()})
}

func clusterObject(c *libv1.SveltosCluster) *unstructured.Unstructured {
	return untyped(c, libv1.GroupVersion.String(), libv1.SveltosClusterKind)
}

// register gives the world its clusters, as they are once the hub has reached them.
func (e *Evaluation) register(w *world) {
	w.clusters = map[assignment.Cluster]*libv1.SveltosCluster{}
	for _, c := range decodeAll[libv1.SveltosCluster](w, libKind(libv1.SveltosClusterKind)) {
		w.clusters[clusterID(c)] = c
	}
	w.mirrorClusterAPI()
	if key := names.Management(); w.clusters[Management()] == nil {
		w.clusters[Management()] = &libv1.SveltosCluster{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	}
	for id, c := range w.clusters {
		c.Status.Ready = true
		if parsed, err := version.ParseGeneric(c.Status.Version); err == nil {
			metav1.SetMetaDataLabel(&c.ObjectMeta, names.VersionLabel, fmt.Sprintf("v%d.%d.%d", parsed.Major(), parsed.Minor(), parsed.Patch()))
		}
		if c.DeletionTimestamp == nil {
			w.ids = append(w.ids, id)
		}
	}
	slices.Sort(w.ids)
	if e.baseline == nil {
		return
	}
	for id, c := range e.baseline.world.clusters {
		if w.clusters[id] == nil {
			w.clusters[id] = c.DeepCopy()
			w.clusters[id].DeletionTimestamp = &metav1.Time{}
		}
	}
}

func (w *world) mirrorClusterAPI() {
	versionOf := func(kind schema.GroupKind) string {
		if found := w.byKind[kind]; len(found) > 0 {
			return found[0].GroupVersionKind().Version
		}
		return ""
	}
	for _, found := range w.byKind[schema.GroupKind{Group: clusterapi.Group, Kind: clusterapi.Kind}] {
		id := clusterID(found)
		if c := w.clusters[id]; c != nil {
			if _, mirrors := clusterapi.RecordOf(c); mirrors {
				clusterapi.Update(c, found.Unstructured, versionOf, claimedLabels(c.Annotations))
			}
		} else if !clusterapi.Ignored(found.Unstructured) {
			w.clusters[id] = clusterapi.Mirror(found.Unstructured, versionOf)
		}
	}
}

// selectSets gives each set its selection.
func (e *Evaluation) selectSets(w *world) {
	w.sets = map[assignment.Ref]*compile.Set{}
	for _, s := range decodeAll[libv1.ClusterSet](w, libKind(libv1.ClusterSetKind)) {
		e.selectSet(w, s, &s.Status)
	}
	for _, s := range decodeAll[libv1.Set](w, libKind(libv1.SetKind)) {
		e.selectSet(w, s, &s.Status)
	}
}

// selectSet has no failures to allow for: members stay while they match, and vacancies go by name, to paused clusters last.
func (e *Evaluation) selectSet(w *world, object metav1.Object, status *libv1.SetStatus) {
	set := compile.NewSet(object)
	members := set.Members
	if former := e.sets[set.Ref]; former != nil {
		members = former.Members
	}
	if set.Invalid != nil {
		w.report(set.Ref, set.Invalid.Error())
		w.sets[set.Ref] = set
		return
	}
	paused := func(id assignment.Cluster) bool { return w.clusters[id].Spec.Paused }
	chosen := map[assignment.Cluster]bool{}
	status.ObservedGeneration, status.SelectedClusterRefs = object.GetGeneration(), nil
	for _, id := range slices.Concat(members, slices.DeleteFunc(slices.Clone(w.ids), paused), w.ids) {
		if len(chosen) < set.MaxReplicas && !chosen[id] && set.Matches(w.clusters[id]) {
			chosen[id] = true
			status.SelectedClusterRefs = append(status.SelectedClusterRefs, corev1.ObjectReference{Namespace: id.Key().Namespace, Name: id.Key().Name})
		}
	}
	w.sets[set.Ref] = compile.NewSet(object)
}
