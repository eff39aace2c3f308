package explain

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/offline"
)

// Values is the Helm values of one cluster. Scripts rely on its JSON, so fields are only ever added.
type Values struct {
	// Cluster is NAMESPACE/NAME.
	Cluster  string    `json:"cluster"`
	Releases []Release `json:"releases"`
	// Errors say why a release has no values, or may be missing altogether.
	Errors []string `json:"errors,omitempty"`
	// Notes say what could not be looked at.
	Notes []string `json:"notes,omitempty"`
}

// Release is the values of one Helm release.
type Release struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Owner     assignment.Ref `json:"owner"`
	// Bundle names the owner, and for a trigger its match. Place says where in it the release is written.
	Bundle string `json:"bundle"`
	Place  string `json:"place"`
	Engine string `json:"engine"`
	// Chart is its name and version, if it is at hand.
	Chart    string    `json:"chart,omitempty"`
	Values   []Value   `json:"values"`
	Warnings []Warning `json:"warnings"`
}

// Value is one scalar, list or empty map of a release's values.
type Value struct {
	// Keys is Path, taken apart.
	Keys []string `json:"keys"`
	Setting
	// Overrides is what other layers say there or further up, strongest first.
	Overrides []Setting `json:"overrides,omitempty"`
}

// Setting is what one layer says.
type Setting struct {
	// Path is written as for Helm's --set.
	Path string `json:"path"`
	// Value is null if Masked is set. Otherwise null removes the chart's default.
	Value  any    `json:"value"`
	Masked Mask   `json:"masked,omitempty"`
	Layer  string `json:"layer"`
	// Default is true if the layer is part of the chart.
	Default bool `json:"default,omitempty"`
}

// Text is the value as JSON, which tells "1" from 1 and stays on one line, or else why it is masked.
func (s Setting) Text() string {
	if s.Masked != "" {
		return "(" + strings.ToLower(string(s.Masked)) + ")"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	// What was decoded from JSON or YAML always encodes.
	_ = encoder.Encode(s.Value)
	return strings.TrimSpace(text.String())
}

// ValuesQuery says which releases to explain.
type ValuesQuery struct {
	Cluster assignment.Cluster
	// Owner and Release, if set, narrow them. Release is NAME or NAMESPACE/NAME.
	Owner, Release string
	// NoDefaults leaves out the values that only the chart sets.
	NoDefaults bool
	// NoChartHint replaces the advice on a chart that is not at hand, which names the CLI's flags.
	NoChartHint string
	// Standing is what OnHub says of the cluster, if the fleet is a live hub's.
	Standing *Explanation

	// ValuesOnHub sets these. The fleet is read through withholder.
	hub        client.Reader
	withholder *withholder
}

// traces keeps the last trace of each release that a filter accepts.
type traces struct {
	accept func(*compile.Traced) bool
	charts bool

	mu   sync.Mutex
	last map[traceKey]*trace
}

type traceKey struct{ bundle, place string }

type trace struct {
	*compile.Traced
	archive  []byte
	request  string
	chartErr error
}

func (ts *traces) context(ctx context.Context) context.Context {
	ts.last = map[traceKey]*trace{}
	return compile.WithTrace(ctx, func(traced *compile.Traced) {
		if !ts.accept(traced) {
			return
		}
		t := &trace{Traced: traced}
		if ts.charts && t.Err == nil {
			var chart assignment.Chart
			chart, t.chartErr = t.Chart()
			t.archive, t.request = chart.Archive.Unstored, chart.Request
		}
		ts.mu.Lock()
		defer ts.mu.Unlock()
		ts.last[traceKey{t.Key, t.Place}] = t
	})
}

// inquiry is one call of ValuesOf.
type inquiry struct {
	ValuesQuery
	evaluation *offline.Evaluation
	owners     []*compile.Owner
	// bundles are those of the releases, by key.
	bundles map[string]*assignment.Bundle
	notes   []string
}

// ValuesOf compiles a cluster as the hub does, and says where each value of its releases comes from.
func ValuesOf(ctx context.Context, engine *offline.Engine, fleet *offline.Fleet, query ValuesQuery) (*Values, error) {
	q := &inquiry{ValuesQuery: query, bundles: map[string]*assignment.Bundle{}}
	actual := &traces{accept: q.mayConcern, charts: true}
	var err error
	if q.evaluation, err = engine.Evaluate(actual.context(ctx), fleet, query.Cluster); err != nil {
		return nil, err
	}
	if q.evaluation.Cluster(q.Cluster) == nil {
		return nil, fmt.Errorf("there is no cluster %s", q.Cluster)
	}
	if q.owners, err = ownersNamed(q.evaluation.Catalog(), q.Owner); err != nil {
		return nil, err
	}
	q.dropOwnersOfWithheld()
	found := q.pick(actual)
	shadows, err := q.castShadows(ctx)
	if err != nil {
		return nil, err
	}
	q.borrowCharts(ctx, found)
	neighbours, err := q.neighbourhood(ctx, engine, fleet)
	if err != nil {
		return nil, err
	}
	values := &Values{Cluster: string(q.Cluster), Releases: []Release{}, Errors: q.errors(found)}
	values.Notes = q.notes
	for _, t := range found {
		values.Releases = append(values.Releases, q.explain(t, shadows.maskOf(t.Traced), neighbours))
	}
	return values, neighbours.err
}

// mayConcern is a first sieve, before the clusters are known.
func (q *inquiry) mayConcern(t *compile.Traced) bool {
	return t.Target == q.Cluster || t.Redirected.Namespace == q.Cluster.Key().Namespace
}

// pick returns the traces that the query asks for, of the bundles that came of the last round.
func (q *inquiry) pick(all *traces) (found []*trace) {
	kubeconfigs := []string{q.evaluation.Cluster(q.Cluster).GetKubeconfigName(), q.Cluster.Key().Name + "-kubeconfig"}
	for _, t := range all.last {
		ref, b := t.Release.Ref(), q.evaluation.Bundle(t.Origin, t.Target, t.Key)
		if b != nil && q.asksFor(t.Owner) && slices.Contains([]string{"", ref.Name, ref.String(), t.Release.Name}, q.Release) &&
			(t.Target == q.Cluster || slices.Contains(kubeconfigs, t.Redirected.Name)) {
			found, q.bundles[t.Key] = append(found, t), b
		}
	}
	slices.SortFunc(found, func(a, b *trace) int {
		return cmp.Or(cmp.Compare(a.Release.Ref().String(), b.Release.Ref().String()), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Place, b.Place))
	})
	return found
}

func (q *inquiry) asksFor(ref assignment.Ref) bool {
	return slices.ContainsFunc(q.owners, func(o *compile.Owner) bool { return o.Ref == ref })
}

// errors includes what kept a source from rendering, since that may have held a release.
func (q *inquiry) errors(found []*trace) (messages []string) {
	add := func(owner assignment.Ref, message string) {
		if !slices.ContainsFunc(messages, func(known string) bool { return strings.Contains(known, message) }) {
			messages = append(messages, owner.String()+": "+message)
		}
	}
	relevant := func(owner assignment.Ref) bool {
		if q.Release != "" && len(found) > 0 {
			return slices.ContainsFunc(found, func(t *trace) bool { return t.Owner == owner })
		}
		return q.asksFor(owner)
	}
	for _, owner := range q.owners {
		if owner.Invalid != nil && relevant(owner.Ref) && owner.Selects(q.evaluation.Cluster(q.Cluster)) {
			add(owner.Ref, owner.Invalid.Error())
		}
	}
	for _, problem := range q.evaluation.Problems(q.Cluster) {
		switch {
		case problem.Severity == offline.Error && relevant(problem.Owner):
			add(problem.Owner, problem.Message)
		case problem.Severity == offline.Unknown && relevant(problem.Owner):
			q.notes = append(q.notes, problem.Owner.String()+": "+problem.Message)
		}
	}
	for _, t := range found {
		if t.Err != nil && !slices.ContainsFunc(q.notes, func(note string) bool { return strings.Contains(note, t.Err.Error()) }) {
			add(t.Owner, t.Err.Error())
		}
	}
	return messages
}

func (q *inquiry) explain(t *trace, m *mask, neighbours *neighbourhood) Release {
	ref := t.Release.Ref()
	result := Release{
		Namespace: m.key(ref.Namespace), Name: m.key(ref.Name), Owner: t.Owner, Bundle: t.Bundle, Place: t.Place, Engine: t.Engine, Values: []Value{},
	}
	r := &review{Traced: t.Traced, layers: layersOf(t.Traced), mask: m, warnings: []Warning{}}
	r.checkNeighbours(neighbours)
	r.checkReferences()
	q.checkWithheld(r)
	if t.Err != nil {
		result.Warnings = r.warnings
		return result
	}

	c, err := t.open(cmp.Or(q.NoChartHint, "see --charts and --network"))
	if err == nil {
		result.Chart, r.layers = c.title, slices.Concat(c.defaults, r.layers)
	}
	settings := attribute(r.layers, t.Values)
	r.checkTexts()
	r.checkOrder(settings)
	if err == nil {
		r.checkAgainst(c, settings)
	} else {
		r.warn(NoChart, "the chart's defaults are not shown, and no key is checked against it: %v", err)
	}
	r.checkEffect()
	q.checkRivals(r)
	q.checkStanding(r)
	for _, s := range settings {
		if s.chart && q.NoDefaults {
			continue
		}
		value := Value{Keys: m.keys(s.path), Setting: m.setting(s.claim)}
		for _, lost := range s.overridden {
			value.Overrides = append(value.Overrides, m.setting(lost))
		}
		result.Values = append(result.Values, value)
	}
	result.Warnings = r.warnings
	return result
}

func (t *trace) open(hint string) (*chart, error) {
	if t.chartErr == nil && len(t.archive) == 0 {
		return nil, errors.New("it is not at hand; " + hint)
	} else if t.chartErr != nil {
		return nil, t.chartErr
	}
	return openChart(t.archive, t.Release.Options)
}

func (q *inquiry) checkWithheld(r *review) {
	for _, ref := range r.References {
		if object := q.evaluation.Object(ref.Ref); ref.Found && !ref.Delivered && object != nil && offline.Withheld(object) {
			r.warn(UnseenLayer, "the snapshot withholds %s; what it sets is not shown", ref.Ref)
		}
	}
}

// checkRivals finds another bundle that has the release instead.
func (q *inquiry) checkRivals(r *review) {
	id := assignment.ReleaseID(r.Release.Namespace, r.Release.Name)
	for _, executor := range []assignment.Cluster{q.Cluster, r.Executor} {
		delivery := q.evaluation.Delivery(executor)
		for _, lost := range delivery.Outranked {
			if winner := winnerOver(lost, delivery); lost.Bundle.Key == r.Key && lost.HelmRelease() == id && winner.Bundle.Key != r.Key {
				r.warn(NotInEffect, "%s has the same release at tier %d, and this one has tier %d; only one of them is deployed",
					winner.Bundle.Name, winner.Feature.Policy.Tier, r.Policy.Tier)
			}
		}
	}
}
