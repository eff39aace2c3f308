package offline

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

const classifierKind = "Classifier"

func libKind(kind string) schema.GroupKind { return libv1.GroupVersion.WithKind(kind).GroupKind() }
func configKind(kind string) schema.GroupKind {
	return configv1.GroupVersion.WithKind(kind).GroupKind()
}

// catalogKinds are Pennant's kinds that decide what is deployed.
func catalogKinds() []schema.GroupVersionKind {
	lib, config := libv1.GroupVersion, configv1.GroupVersion
	return []schema.GroupVersionKind{
		lib.WithKind(libv1.SveltosClusterKind), config.WithKind(configv1.ClusterProfileKind), config.WithKind(configv1.ProfileKind),
		config.WithKind(configv1.ClusterPromotionKind), lib.WithKind(libv1.EventSourceKind), lib.WithKind(libv1.EventTriggerKind),
		lib.WithKind(libv1.ClusterSetKind), lib.WithKind(libv1.SetKind), lib.WithKind(classifierKind), lib.WithKind(libv1.RoleRequestKind),
	}
}

// concernsAll reports whether a change of the object can matter to a compilation that did not read it.
func concernsAll(id ID) bool {
	return id.Group == libv1.GroupVersion.Group || id.Group == configv1.GroupVersion.Group || (id.Group == clusterapi.Group && id.Kind == clusterapi.Kind)
}

// world is the management cluster in one round of an evaluation.
type world struct {
	objects map[ID]*entry
	// byKind is sorted by identity.
	byKind   map[schema.GroupKind][]*entry
	clusters map[assignment.Cluster]*libv1.SveltosCluster
	// ids lists the clusters that are not being deleted, sorted.
	ids      []assignment.Cluster
	owners   []*compile.Owner
	sets     map[assignment.Ref]*compile.Set
	catalog  *compile.Catalog
	problems []Problem
	// unclassified says which labels of a cluster are in doubt.
	unclassified map[assignment.Cluster][]Problem
	answers      Memo[answerKey, *answer]
	// selections holds the clusters for each namespace and selector.
	selections Memo[[2]string, []*libv1.SveltosCluster]
}

func newWorld(objects map[ID]*entry) *world {
	w := &world{objects: objects, byKind: map[schema.GroupKind][]*entry{}}
	for id, found := range objects {
		w.byKind[id.groupKind()] = append(w.byKind[id.groupKind()], found)
	}
	for _, entries := range w.byKind {
		slices.SortFunc(entries, func(a, b *entry) int { return a.id.Compare(b.id) })
	}
	for kind, check := range map[string]func(*entry){
		libv1.ConfigMapKind: func(found *entry) { decode[corev1.ConfigMap](w, found) },
		libv1.SecretKind:    func(found *entry) { decode[corev1.Secret](w, found) },
	} {
		for _, found := range w.byKind[schema.GroupKind{Kind: kind}] {
			check(found)
		}
	}
	return w
}

// decode returns nil for an object that does not have the form of its kind, and says so.
func decode[T any](w *world, found *entry) *T {
	object, err := typed[T](found.visible())
	if err != nil {
		// The converter's own words can quote a value.
		w.report(found.id.Ref(), "it does not have the form of its kind; run 'pennant validate'")
		return nil
	}
	return object
}

func decodeAll[T any](w *world, kind schema.GroupKind) (objects []*T) {
	for _, found := range w.byKind[kind] {
		if object := decode[T](w, found); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func (w *world) report(about assignment.Ref, message string) {
	w.problems = append(w.problems, Problem{Severity: Error, Owner: about, Message: message})
}

// fillCatalog needs the clusters, among which sets choose.
func (e *Evaluation) fillCatalog(w *world) {
	for _, p := range w.profiles() {
		w.owners = append(w.owners, compile.NewOwner(p))
	}
	for _, p := range decodeAll[configv1.Profile](w, configKind(configv1.ProfileKind)) {
		w.owners = append(w.owners, compile.NewOwner(p))
	}
	for _, t := range decodeAll[libv1.EventTrigger](w, libKind(libv1.EventTriggerKind)) {
		w.owners = append(w.owners, compile.NewOwner(t))
	}
	for _, r := range decodeAll[libv1.RoleRequest](w, libKind(libv1.RoleRequestKind)) {
		w.owners = append(w.owners, compile.NewOwner(r))
	}
	if e.only != nil {
		for _, owner := range w.owners {
			owner.Held = !e.only[owner.Ref] && owner.Ref.Kind != libv1.RoleRequestKind
		}
	}
	w.owners = append(w.owners, e.deletedOwners(w)...)

	var sources []*compile.EventSource
	for _, s := range decodeAll[libv1.EventSource](w, libKind(libv1.EventSourceKind)) {
		sources = append(sources, e.engine.Compiler.NewEventSource(s))
	}
	e.selectSets(w)
	w.catalog = compile.NewCatalog(w.owners, sources, slices.Collect(maps.Values(w.sets))...)
}

// profiles returns the ClusterProfiles, with each promotion's stages as they are once it has finished.
func (w *world) profiles() []*configv1.ClusterProfile {
	profiles := decodeAll[configv1.ClusterProfile](w, configKind(configv1.ClusterProfileKind))
	profiles = slices.DeleteFunc(profiles, func(p *configv1.ClusterProfile) bool { return p.Labels[promotion.NameLabel] != "" })
	for _, p := range decodeAll[configv1.ClusterPromotion](w, configKind(configv1.ClusterPromotionKind)) {
		about := assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: p.Name}
		if err := promotion.Validate(p, time.Now()); err != nil {
			w.report(about, err.Error())
			continue
		}
		for _, stage := range promotion.StageProfiles(p) {
			if slices.ContainsFunc(profiles, func(other *configv1.ClusterProfile) bool { return other.Name == stage.Name }) {
				w.report(about, "the name of its stage's ClusterProfile, "+stage.Name+", is taken")
				continue
			}
			stage.DeletionTimestamp = p.DeletionTimestamp
			profiles = append(profiles, stage)
		}
	}
	return profiles
}

// deletedOwners returns the owners that only the baseline has, as a hub sees them while they are deleted.
func (e *Evaluation) deletedOwners(w *world) (deleted []*compile.Owner) {
	if e.baseline == nil {
		return nil
	}
	present := map[assignment.Ref]bool{}
	for _, owner := range w.owners {
		present[owner.Ref] = true
	}
	faulty := map[assignment.Ref]bool{}
	for _, problem := range w.problems {
		faulty[problem.Owner] = problem.Severity == Error
	}
	for _, owner := range e.baseline.world.owners {
		if present[owner.Ref] {
			continue
		}
		former := *owner
		if faulty[owner.Ref] || faulty[assignment.Ref{Kind: configv1.ClusterPromotionKind, Name: owner.GetLabels()[promotion.NameLabel]}] {
			former.Held = true
		} else {
			former.Object = deleting{owner.Object}
		}
		deleted = append(deleted, &former)
	}
	return deleted
}

// deleting is an object whose deletion has begun.
type deleting struct{ metav1.Object }

func (deleting) GetDeletionTimestamp() *metav1.Time { return &metav1.Time{} }
