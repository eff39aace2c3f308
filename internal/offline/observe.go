package offline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

type watchName struct {
	cluster assignment.Cluster
	name    string
}

type answerKey struct {
	watchName
	digest string
}

// answer is what an agent would say to a watch.
type answer struct {
	state   assignment.WatchState
	matches []*eventframework.Match
	err     error
	// secrets are the Secrets among the candidates.
	secrets []*entry
}

var (
	errUnseen   = errors.New("the cluster's objects are " + notKnown + "; give them with --objects")
	errUnheard  = errors.New("CloudEvents are " + notKnown)
	errNoSample = errors.New("the management cluster's objects of that kind are " + notKnown + "; give them with -f")
)

func (v *view) Observed(cluster assignment.Cluster, watch string) (assignment.WatchState, []*eventframework.Match, error) {
	if a := v.answers[watchName{cluster, watch}]; a != nil {
		return a.state, a.matches, a.err
	}
	return assignment.WatchState{}, nil, errUnseen
}

// answerWatches answers what the last compilation asked for the first time, and reports whether it has to see that.
func (v *view) answerWatches(origin assignment.Cluster) (news bool) {
	ask := func(cluster assignment.Cluster, watches assignment.Watches, isLookup bool) {
		for name, watch := range watches {
			key := watchName{cluster, name}
			if v.answers[key] != nil {
				continue
			}
			a := v.e.world.answers.Get(answerKey{key, watch.Digest()}, func() *answer { return v.e.observe(v.ctx, key, watch, isLookup) })
			v.answers[key], news = a, news || !errors.Is(a.err, errUnseen)
			v.noteWatch(cluster, watch, a, isLookup)
		}
	}
	ask(origin, v.Watches, false)
	for _, b := range v.Bundles {
		ask(b.Executor, b.Lookups, true)
	}
	return news
}

func (v *view) noteWatch(cluster assignment.Cluster, watch assignment.Watch, a *answer, isLookup bool) {
	for _, secret := range a.secrets {
		v.noteSecrets(secret)
	}
	if cluster != Management() && (isLookup || !errors.Is(a.err, errUnseen)) {
		v.watched[cluster] = true
	}
	for _, selector := range watch.ResourceSelectors {
		if cluster == Management() {
			v.reads[ID{Group: selector.Group, Kind: selector.Kind}] = true
		}
	}
}

// observe takes the one object that a lookup asks for from the cluster's add-ons, if it is among them.
func (e *Evaluation) observe(ctx context.Context, at watchName, watch assignment.Watch, isLookup bool) *answer {
	if reported := e.reportedAnswer(ctx, at, watch); reported != nil {
		return reported
	}
	a := &answer{state: assignment.WatchState{Spec: watch.Digest()}}
	if len(watch.MessagingMatchCriteria) > 0 {
		a.err = errUnheard
		return a
	}
	if !isLookup && !e.sees(at.cluster) {
		a.err = errUnseen
		return a
	}
	matcher, err := eventframework.Compile(watch.EventSourceSpec, e.engine.Scripts)
	var evaluation eventframework.Evaluation
	if err == nil {
		evaluation, a.secrets, err = e.match(ctx, e.world, at.cluster, matcher)
	}
	if a.matches, a.err = evaluation.Matches, err; len(evaluation.Warnings) > 0 {
		a.state.Warning = evaluation.Warnings[0]
	}
	if err == nil && len(a.matches) == 0 && !e.sees(at.cluster) {
		a.err = errUnseen
	}
	return a
}

// sees reports whether it is known what a cluster holds.
func (e *Evaluation) sees(cluster assignment.Cluster) bool {
	_, given := e.fleet.ClusterObjects[cluster]
	return given || cluster == Management()
}

// match gives a matcher what an API server would list for it.
func (e *Evaluation) match(ctx context.Context, w *world, cluster assignment.Cluster, matcher *eventframework.Matcher) (eventframework.Evaluation, []*entry, error) {
	var secrets []*entry
	tracker := matcher.NewTracker()
	for i, selection := range matcher.Selections() {
		selector, err := labels.Parse(selection.LabelSelector)
		if err != nil {
			return eventframework.Evaluation{}, nil, err
		}
		candidates, err := e.candidates(ctx, w, cluster, selection)
		if err != nil {
			return eventframework.Evaluation{}, nil, fmt.Errorf("%s: %w", selection.GVK.Kind, err)
		}
		var listed []*unstructured.Unstructured
		for _, c := range candidates {
			inNamespace := selection.Namespace == "" || c.id.Namespace == "" || c.id.Namespace == selection.Namespace
			if inNamespace && (selection.Name == "" || selection.Name == c.id.Name) && selector.Matches(labels.Set(c.GetLabels())) {
				if listed = append(listed, c.visible()); holdsData(c.id) && !selection.MetadataOnly {
					secrets = append(secrets, c)
				}
			}
		}
		tracker.Replace(i, listed)
	}
	evaluation, err := tracker.Evaluate(ctx)
	return evaluation, secrets, err
}

// candidates returns a cluster's objects of the selection's kind.
func (e *Evaluation) candidates(ctx context.Context, w *world, cluster assignment.Cluster, selection eventframework.Selection) ([]*entry, error) {
	kind, found := selection.GVK.GroupKind(), map[ID]*entry{}
	given, sampled := e.fleet.ClusterObjects[cluster]
	for _, o := range given {
		if id := IDOf(o.Unstructured); id.groupKind() == kind {
			found[id] = newEntry(o, e.variation)
		}
	}
	for id, o := range e.held[cluster] {
		if id.groupKind() != kind {
			continue
		}
		if under := found[id]; under != nil {
			o = replaced(under.Object, merged(under.Object.Object, o.Object))
		}
		found[id] = newEntry(o, e.variation)
	}
	if cluster == Management() {
		if err := e.hubCandidates(ctx, w, selection, found); err != nil {
			return nil, err
		}
		if len(found) == 0 && !sampled && e.fleet.Hub == nil && !writtenInFull(kind) {
			return nil, errNoSample
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *entry) int { return a.id.Compare(b.id) }), nil
}

// writtenInFull reports whether the files can be trusted to hold every object of a kind, even if that is none.
func writtenInFull(kind schema.GroupKind) bool {
	return holdsData(ID{Group: kind.Group, Kind: kind.Kind}) ||
		slices.ContainsFunc(catalogKinds(), func(own schema.GroupVersionKind) bool { return own.GroupKind() == kind })
}

func (e *Evaluation) hubCandidates(ctx context.Context, w *world, selection eventframework.Selection, found map[ID]*entry) error {
	kind := selection.GVK.GroupKind()
	if kind == libKind(libv1.SveltosClusterKind) {
		for _, id := range w.ids {
			c := newEntry(&fileset.Object{Unstructured: clusterObject(w.clusters[id])}, e.variation)
			found[c.id] = c
		}
		return nil
	}
	if e.fleet.Hub != nil {
		live, err := e.fleet.Hub.list(ctx, selection)
		if err != nil {
			return err
		}
		for _, o := range live {
			if c := e.liveEntry(o); !e.deleted[c.id] {
				found[c.id] = c
			}
		}
	}
	for _, c := range w.byKind[kind] {
		found[c.id] = c
	}
	return nil
}
