package offline

import (
	"context"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/classify"
	"github.com/pennant-fleet/pennant/internal/names"
)

// classify gives the clusters their Classifiers' labels. As on a hub, a label stays while its verdict is open.
func (e *Evaluation) classify(ctx context.Context, w *world) {
	w.unclassified = map[assignment.Cluster][]Problem{}
	rules := e.rules(w)
	if len(rules) == 0 {
		return
	}
	doubts, labelled := make([][]Problem, len(w.ids)), make([]metav1.ObjectMeta, len(w.ids))
	e.parallel(len(w.ids), func(i int) {
		id := w.ids[i]
		var verdicts []classify.Judged
		for _, r := range rules {
			verdict := r.Judge(w.clusters[id], e.reply(ctx, w, id, r))
			verdicts = append(verdicts, classify.Judged{Rule: r, Verdict: verdict})
			if verdict.State == classify.Undecided && r.Invalid == nil {
				doubts[i] = append(doubts[i], undecided(id, r, verdict))
			}
		}
		labelled[i] = w.clusters[id].ObjectMeta
		plan := classify.PlanLabels(&labelled[i], verdicts, func(string) bool { return true })
		// Names and values always encode.
		_, _ = plan.ApplyTo(&labelled[i])
	})
	for i, id := range w.ids {
		w.clusters[id].ObjectMeta, w.unclassified[id] = labelled[i], doubts[i]
	}
}

// rules has the Classifiers that only the baseline has as being deleted.
func (e *Evaluation) rules(w *world) (rules []*classify.Rule) {
	for _, c := range decodeAll[libv1.Classifier](w, libKind(classifierKind)) {
		c.Finalizers = []string{names.Finalizer}
		r := classify.Compile(c)
		if rules = append(rules, r); r.Invalid != nil {
			w.report(assignment.Ref{Kind: classifierKind, Name: r.Name}, r.Invalid.Error())
		}
	}
	if e.baseline != nil {
		for _, former := range e.baseline.world.byKind[libKind(classifierKind)] {
			if w.objects[former.id] == nil {
				rules = append(rules, classify.Compile(&libv1.Classifier{ObjectMeta: metav1.ObjectMeta{Name: former.id.Name, DeletionTimestamp: &metav1.Time{}}}))
			}
		}
	}
	slices.SortFunc(rules, classify.Precedence)
	return rules
}

func (e *Evaluation) reply(ctx context.Context, w *world, cluster assignment.Cluster, r *classify.Rule) classify.Reply {
	if r.Question == nil || r.Invalid != nil {
		return classify.Reply{}
	}
	if state, _, found := e.reported(ctx, watchName{cluster, r.QuestionName()}, assignment.QuestionDigest(*r.Question)); found {
		return classify.Reply{Answer: state.Answer, Error: state.Error}
	}
	if _, given := e.fleet.ClusterObjects[cluster]; !given {
		return classify.Reply{}
	}
	matcher, err := eventframework.CompileQuestion(*r.Question, e.engine.Scripts)
	var evaluation eventframework.Evaluation
	if err == nil {
		evaluation, _, err = e.match(ctx, w, cluster, matcher)
	}
	if err != nil {
		return classify.Reply{Error: err.Error()}
	}
	return classify.Reply{Answer: evaluation.Answer}
}

func undecided(cluster assignment.Cluster, r *classify.Rule, verdict classify.Verdict) Problem {
	p := Problem{Severity: Error, Origin: cluster, Owner: assignment.Ref{Kind: classifierKind, Name: r.Name}, Message: verdict.Failure}
	if verdict.Failure == "" {
		p.Message = "whether it matches is " + notKnown + ", so the labels stay as they are; give the cluster's status.version, and its objects with --objects"
	}
	if strings.Contains(p.Message, notKnown) {
		p.Severity = Unknown
	}
	return p
}

// claimedLabels returns the keys of the labels that Classifiers have set.
func claimedLabels(annotations map[string]string) []string {
	return slices.Sorted(maps.Keys(classify.ClaimsOf(&metav1.ObjectMeta{Annotations: annotations})))
}

// hubsMetadata returns the labels and annotations of a registration that the hub set itself.
func hubsMetadata(labels, annotations map[string]string) (map[string]string, map[string]string) {
	claimed := claimedLabels(annotations)
	maps.DeleteFunc(labels, func(key, _ string) bool { return !slices.Contains(claimed, key) })
	maps.DeleteFunc(annotations, func(key, _ string) bool { return key != classify.OwnersAnnotation })
	return labels, annotations
}
