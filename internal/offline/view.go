package offline

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/template"
)

// view is the compile.Inputs of one origin. It notes what is read.
type view struct {
	*compiled
	e       *Evaluation
	ctx     context.Context
	answers map[watchName]*answer
}

var _ compile.Inputs = (*view)(nil)

func (e *Evaluation) newView(ctx context.Context) *view {
	return &view{e: e, ctx: ctx, answers: map[watchName]*answer{}, compiled: &compiled{reads: map[ID]bool{}, watched: map[assignment.Cluster]bool{}}}
}

func (v *view) Cluster(id assignment.Cluster) *libv1.SveltosCluster { return v.e.world.clusters[id] }

func (v *view) Clusters(namespace string, selector labels.Selector) (found []*libv1.SveltosCluster) {
	w := v.e.world
	return w.selections.Get([2]string{namespace, selector.String()}, func() []*libv1.SveltosCluster {
		for _, id := range w.ids {
			if c := w.clusters[id]; cmp.Or(namespace, c.Namespace) == c.Namespace && selector.Matches(labels.Set(c.Labels)) {
				found = append(found, c)
			}
		}
		return slices.Clip(found)
	})
}

func (v *view) Data(ref assignment.Ref) *compile.Data {
	id := ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name}
	if !holdsData(id) {
		return nil
	}
	// The Hub keeps its first error, which then ends the evaluation.
	if found, _ := v.find(corev1.SchemeGroupVersion.Version, id); found != nil {
		return found.data()
	}
	return nil
}

func (v *view) Object(kind schema.GroupVersionKind, key types.NamespacedName) (compile.Object, error) {
	if kind.GroupKind() == libKind(libv1.SveltosClusterKind) {
		if c := v.Cluster(assignment.ClusterOf(key)); c != nil {
			return clusterObject(c).Object, nil
		}
		return nil, nil
	}
	id := ID{kind.Group, kind.Kind, key.Namespace, key.Name}
	found, err := v.find(kind.Version, id)
	switch {
	case err != nil:
		return nil, err
	case hasArtifact(id):
		return v.e.fluxSource(kind, id, found), nil
	case found != nil:
		return found.visible().Object, nil
	}
	return nil, nil
}

// lookup is the answer of a live hub.
type lookup struct {
	*entry
	err error
}

// find returns an object of the management cluster, or nil. One without a namespace is found in any.
func (v *view) find(version string, id ID) (*entry, error) {
	e, unscoped := v.e, ID{Group: id.Group, Kind: id.Kind, Name: id.Name}
	v.reads[id] = true
	found := e.world.objects[id]
	if found == nil && !holdsData(id) {
		v.reads[unscoped], found = true, e.world.objects[unscoped]
	}
	if hub := e.fleet.Hub; found == nil && hub != nil && !e.deleted[id] && !e.deleted[unscoped] {
		live := e.fetched.Get(id, func() lookup {
			o, err := hub.get(v.ctx, version, id)
			if o == nil {
				return lookup{err: err}
			}
			return lookup{entry: e.liveEntry(o)}
		})
		if found = live.entry; live.err != nil {
			return nil, live.err
		}
	}
	v.noteSecrets(found)
	return found, nil
}

func (v *view) noteSecrets(found *entry) {
	switch {
	case found == nil:
	case found.withheld && !slices.Contains(v.withheld, found.id.Ref()):
		v.withheld = append(v.withheld, found.id.Ref())
		v.e.readWithheld.Store(true)
	case !found.withheld && found.secret:
		v.e.readSecret.Store(true)
	}
}

// Reported knows of no agent, so a withdrawal stays in the result.
func (*view) Reported(assignment.Cluster, string) *pennantv1.BundleReport { return nil }

func (*view) Stored(assignment.Content) bool { return true }

func (*view) Read(assignment.Content) ([]byte, error) {
	return nil, errors.New("there are no chunks offline")
}

func (v *view) Now() time.Time { return v.e.now }

// rendered is the outcome of a job.
type rendered struct {
	*compile.Render
	err                 error
	volatile, hasSecret bool
}

// Run renders each job once, so that a generated value is the same in every round, and in the next fleet.
func (v *view) Run(job compile.Job) (*compile.Render, error) {
	e := v.e
	if e.variation != unvaried && !e.canShare(job.Owner) {
		r := e.renders.Get(job.Key, func() rendered { return e.varied(runJob(v.ctx, job, e.variation == VaryUnknown)) })
		return r.Render, r.err
	}
	r := e.engine.renders.Get(job.Key, func() rendered { return runJob(v.ctx, job, false) })
	if r.volatile {
		e.engine.volatile.Store(job.Owner, true)
	}
	if r.hasSecret {
		e.engine.secretive.Store(job.Owner, true)
	}
	return r.Render, r.err
}

func runJob(ctx context.Context, job compile.Job, skew bool) (r rendered) {
	probe := &template.Probe{Skew: skew}
	if r.Render, r.err = job.Do(template.WithProbe(ctx, probe)); r.err == nil {
		r.volatile, r.hasSecret = probe.Volatile || r.Scripted(), mentionsSecret(r.Output())
	}
	return r
}
