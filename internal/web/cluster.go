package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/explain"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/offline"
)

const bundlesPerOwner = 20

type clusterView struct {
	Row *fleetview.Row
	// LastContact is zero if it is not known.
	LastContact time.Time
	// Detail is nil if only the Snapshot could be asked.
	Detail *fleetview.Detail
	// Unlisted counts the bundles that a paged report leaves out.
	Unlisted int
	// Owners concern the cluster, the worst first. Others do not.
	Owners, Others []*ownerView
	Notes          []string
	Values         *explain.Values
}

// ownerView is how a cluster stands with one owner, and what its agent last said of the owner's bundles.
type ownerView struct {
	explain.Owner
	// Hidden means that only a report tells of it.
	Hidden bool
	// Doubt means that a bundle's success may be an earlier revision's.
	Doubt       bool
	Bundles     []fleetview.Bundle
	BundleCount int
}

// Settled reports whether there is nothing to look into. Lost contact is told once, for the whole cluster.
func (o *ownerView) Settled() bool {
	return slices.Contains([]string{"Ready", "Unconfirmed", "Idle", "Unknown"}, o.State)
}

// Said returns the messages that stand above the bundles.
func (o *ownerView) Said() string {
	var messages []string
	for _, wait := range o.Waits {
		messages = append(messages, wait.Message)
	}
	return strings.Join(messages, "\n")
}

func (d *Dashboard) clusterPage(q *request) (any, error) {
	view, err := findCluster(q)
	if err != nil {
		return nil, err
	}
	explanation, err := d.explain(q, view)
	if err != nil {
		return view, err
	}
	view.Notes, view.Unlisted = explanation.Notes, int(view.Detail.Cluster.Bundles)-len(view.Detail.Bundles)
	view.arrange(q.Grid(), explanation)
	return view, nil
}

func findCluster(q *request) (*clusterView, error) {
	key := q.http.PathValue("namespace") + "/" + q.http.PathValue("name")
	q.Title, q.Section = key, "fleet"
	if row := q.Grid().Row(key); row != nil {
		return &clusterView{Row: row, LastContact: lastContact(q, row.Registration())}, nil
	} else if q.Namespace != "" && q.Namespace != q.http.PathValue("namespace") {
		return nil, notFound("Cluster %s is outside namespace %s, which is all that this dashboard shows.", key, q.Namespace)
	}
	return nil, notFound("No cluster %s is registered.", key)
}

// lastContact is in a cluster's status only once contact is lost. Until then a pull agent's Lease has it, if the user may read that.
func lastContact(q *request, cluster *libv1.SveltosCluster) time.Time {
	if recorded := cluster.Status.LastContactTime; recorded != nil {
		return recorded.Time
	}
	var lease coordinationv1.Lease
	key := client.ObjectKey{Namespace: cluster.Namespace, Name: names.Agent(cluster.Name)}
	if !cluster.Spec.PullMode || q.Link.Lost != "" || q.Client().Get(q.context(), key, &lease) != nil || lease.Spec.RenewTime == nil {
		return time.Time{}
	}
	return lease.Spec.RenewTime.Time
}

// explain is 'pennant explain', and gives the view the Detail of 'pennant status'.
func (d *Dashboard) explain(q *request, view *clusterView) (*explain.Explanation, error) {
	if q.Link.Lost != "" {
		return nil, errors.New("the rest of this page cannot be read until the management cluster answers again")
	}
	cluster, err := q.Cluster(q.context(), client.ObjectKeyFromObject(view.Row.Registration()))
	if err != nil {
		return nil, err
	}
	agents, err := cluster.Agents()
	if err != nil {
		return nil, err
	}
	explanation, err := explain.OnHub(q.context(), q.Client(), agents[0], explain.Query{ManualPrerequisites: d.options.Compile.ManualPrerequisites})
	if err != nil {
		return nil, err
	}
	view.Detail, err = cluster.Detail()
	return explanation, err
}

func (v *clusterView) arrange(grid *fleetview.Grid, explanation *explain.Explanation) {
	bundles := map[assignment.Ref][]fleetview.Bundle{}
	for _, bundle := range v.Detail.Bundles {
		bundles[bundle.Owner] = append(bundles[bundle.Owner], bundle)
	}
	for _, owner := range explanation.Owners {
		o := &ownerView{Owner: owner}
		standing, _ := v.Row.At(grid.Column(owner.Ref))
		o.judge(standing, explanation.Unverified)
		if o.take(bundles[owner.Ref]); v.Row.Message != "" && len(o.Bundles) > 0 && o.Bundles[0].LastState != "" {
			o.Summary = "was " + o.Bundles[0].LastState
		}
		delete(bundles, owner.Ref)
		if o.State != explain.NotSelected || len(o.Bundles) > 0 {
			v.Owners = append(v.Owners, o)
		} else if owner.Namespace == "" || owner.Namespace == v.Row.Namespace {
			v.Others = append(v.Others, o)
		}
	}
	for ref, own := range bundles {
		o := &ownerView{Owner: explain.Owner{Ref: ref}, Hidden: true, Doubt: true}
		o.take(own)
		o.State, o.Summary = doubted(o.Bundles[0].State, true), o.Bundles[0].Message
		v.Owners = append(v.Owners, o)
	}
	slices.SortFunc(v.Owners, func(a, b *ownerView) int {
		return cmp.Or(cmp.Compare(urgency(b.State), urgency(a.State)), cmp.Compare(a.String(), b.String()))
	})
}

// judge holds the explanation against the grid. unverified means that the Assignment could not be read.
func (o *ownerView) judge(standing fleetview.Standing, unverified bool) {
	behind := slices.ContainsFunc(o.Waits, func(w explain.Wait) bool {
		return slices.Contains([]explain.Cause{explain.CauseAgent, explain.CauseHub, explain.CauseRollout, explain.CauseSpec}, w.Cause)
	})
	o.Doubt = behind || (unverified && (standing == fleetview.Unconfirmed || standing == fleetview.Pending))
	switch {
	case standing == fleetview.Unknown:
		o.State = standing.String()
	case standing == fleetview.Idle && len(o.Waits) == 1 && o.Waits[0].Cause == explain.CauseEvent:
		o.State = standing.String()
	default:
		o.State = doubted(o.State, o.Doubt)
	}
}

func (o *ownerView) take(bundles []fleetview.Bundle) {
	slices.SortStableFunc(bundles, func(a, b fleetview.Bundle) int { return cmp.Compare(urgency(b.State), urgency(a.State)) })
	o.Bundles, o.BundleCount = bundles[:min(len(bundles), bundlesPerOwner)], len(bundles)
}

func urgency(state string) int {
	return slices.Index([]string{"idle", "good", "doubt", "wait", "busy", "held", "away", "bad"}, lookOf(state).Tone)
}

// valuesPage is 'pennant explain values'. That compiles the cluster, so it is done only when asked for.
func (d *Dashboard) valuesPage(q *request) (any, error) {
	view, err := findCluster(q)
	if err != nil {
		return nil, err
	}
	q.Title, q.Still = "Helm values of "+q.Title, true
	select {
	case d.compiling <- struct{}{}:
		defer func() { <-d.compiling }()
	case <-q.context().Done():
		return view, q.context().Err()
	}
	query := explain.ValuesQuery{Cluster: assignment.Cluster(view.Row.Key()), NoDefaults: q.Query.Get("defaults") == "false"}
	query.NoChartHint = "the cluster's Assignment does not hold it yet, or you may not read that"
	if query.Standing, err = d.explain(q, view); err != nil {
		return view, err
	}
	engine := offline.NewEngine(q.context(), offline.Options{Compile: d.options.Compile})
	defer engine.Close()
	view.Values, err = explain.ValuesOnHub(q.context(), engine, q.Client(), offline.Fleet{}, query)
	return view, err
}
