package inputs

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"weak"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/lean"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// maxAuditRequest is the longest request that an AgentReport's status can repeat.
const maxAuditRequest = 253

// agents holds an *agent for each assignment.Cluster.
type agents struct {
	byCluster sync.Map
	reported  func(executor assignment.Cluster, key string)
}

// agent is what one agent has said, decoded once for each version.
type agent struct {
	mu sync.Mutex

	reportVersion string
	report        *heldReport
	// awaitsPage is true while the stored report names a page that the cache lacks.
	awaitsPage bool

	observationVersion string
	observation        *assignment.Observation
	matches            map[string][]*eventframework.Match
	observationErr     error
}

// Report is an agent's latest complete report. It must not be changed.
type Report struct {
	Bundles *assignment.Results
	// Fault, if set, says why the agent cannot work at all.
	Fault string
	// Audit is the latest request for an audit, which somebody has left on the AgentReport.
	Audit string
}

// heldReport is a Report between its uses.
type heldReport struct {
	// Report has Bundles only if they came in pages. Any others stay packed, and are decoded for as long as they are in use.
	Report
	packed string
	// total is how many results the report says it has in itself.
	total  int
	opened weak.Pointer[Report]
}

// open is called with the agent locked. It does not decode again what known has too.
func (h *heldReport) open(known *assignment.Results) *Report {
	if h.packed == "" && h.total == 0 {
		return &h.Report
	}
	if report := h.opened.Value(); report != nil {
		return report
	}
	report := new(h.Report)
	var err error
	if report.Bundles, err = assignment.OpenResults(h.packed, known); err != nil {
		report.Fault = "its report cannot be read: " + err.Error()
	} else if held := report.Bundles.Len(); held < h.total {
		report.Fault = fmt.Sprintf("its report holds %d of %d results: upgrade the hub and its CRDs to the agent's release", held, h.total)
	}
	h.opened = weak.Make(report)
	return report
}

func (in *Inputs) agent(cluster assignment.Cluster) *agent {
	known, ok := in.agents.byCluster.Load(cluster)
	if !ok {
		known, _ = in.agents.byCluster.LoadOrStore(cluster, &agent{})
	}
	a, _ := known.(*agent)
	return a
}

// Report returns what a cluster's agent says about its bundles. Changes are announced when it first sees them.
func (in *Inputs) Report(cluster assignment.Cluster) *Report {
	a := in.agent(cluster)
	a.mu.Lock()
	held := a.report
	in.readReport(cluster.Key(), a)
	if held == nil || held == a.report {
		defer a.mu.Unlock()
		return a.report.open(nil)
	}
	previous := held.open(nil)
	current := a.report.open(previous.Bundles)
	a.mu.Unlock()

	announce := func(key string) {
		in.readers.changed(resultKey{cluster, key})
		in.agents.reported(cluster, key)
	}
	for key, bundle := range current.Bundles.All() {
		if known := previous.Bundles.Get(key); known != bundle && !reflect.DeepEqual(known, bundle) {
			announce(key)
		}
	}
	for key := range previous.Bundles.All() {
		if current.Bundles.Get(key) == nil {
			announce(key)
		}
	}
	if previous.Fault != current.Fault {
		in.readers.changed(clusterKey(cluster))
	}
	return current
}

func (in *Inputs) readReport(cluster types.NamespacedName, a *agent) {
	var stored pennantv1.AgentReport
	in.get(cluster, &stored)
	if a.report != nil && stored.ResourceVersion == a.reportVersion {
		return
	}
	next := &heldReport{}
	// Whoever may annotate the report must not be able to inflate the Assignment.
	if request := stored.Annotations[pennantv1.AuditAnnotation]; len(request) <= maxAuditRequest {
		next.Audit = request
	}
	if stalled := meta.FindStatusCondition(stored.Status.Conditions, pennantv1.StalledCondition); stalled != nil {
		next.Fault = stalled.Message
	}
	if len(stored.Status.Pages) == 0 {
		next.packed, next.total = lean.PackedResults(&stored), int(stored.Status.Total)
		a.report, a.reportVersion = next, stored.ResourceVersion
		return
	}

	entries, err := paging.Load(in.ctx, stored.Status.Pages, cmp.Or(a.report, next).Bundles, hublink.Pages(in.cache, cluster.Namespace))
	if a.awaitsPage = errors.Is(err, paging.ErrIncomplete); a.awaitsPage {
		// A page has yet to reach the cache. Each result names its revision, so the last ones mislead nobody.
		if a.report == nil {
			a.report = next
		}
		return
	} else if err != nil {
		next.Fault = "its report cannot be read: " + err.Error()
	}
	next.Bundles = entries
	a.report, a.reportVersion = next, stored.ResourceVersion
}

// AwaitsPage reports whether a page that has just arrived may complete the cluster's report.
func (in *Inputs) AwaitsPage(cluster assignment.Cluster) bool {
	a := in.agent(cluster)
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.awaitsPage
}

// Reported implements compile.Inputs.
func (v *View) Reported(executor assignment.Cluster, key string) *pennantv1.BundleReport {
	v.note(resultKey{executor, key})
	return v.in.Report(executor).Bundles.Get(key)
}

// Observed implements compile.Inputs.
func (v *View) Observed(cluster assignment.Cluster, watch string) (assignment.WatchState, []*eventframework.Match, error) {
	key := cluster.Key()
	v.note(observationKey{Namespace: key.Namespace, Name: names.Observation(key.Name)})
	return v.in.Observed(cluster, watch)
}

// Observed returns a cluster's latest complete answer to a watch, or compile.ErrPending.
func (in *Inputs) Observed(cluster assignment.Cluster, watch string) (assignment.WatchState, []*eventframework.Match, error) {
	a := in.agent(cluster)
	a.mu.Lock()
	defer a.mu.Unlock()
	in.readObservation(cluster.Key(), a)
	state, answered := a.observation.Header().Watches[watch]
	switch {
	case a.observationErr != nil:
		return state, nil, a.observationErr
	case !answered:
		return state, nil, compile.ErrPending
	}
	return state, a.matches[watch], nil
}

func (in *Inputs) readObservation(cluster types.NamespacedName, a *agent) {
	var stored corev1.Secret
	in.get(types.NamespacedName{Namespace: cluster.Namespace, Name: names.Observation(cluster.Name)}, &stored)
	if stored.ResourceVersion == a.observationVersion {
		return
	}
	next, err := assignment.ObservationFormat().Open(in.ctx, stored.Data, a.observation, hublink.Pages(in.cache, cluster.Namespace))
	if errors.Is(err, paging.ErrIncomplete) {
		return // the agent is writing a newer one, whose root comes last
	}
	a.observationVersion, a.observationErr = stored.ResourceVersion, err
	if next != a.observation {
		a.observation, a.matches = next, assignment.MatchesByWatch(next)
	}
}

// Mailbox identifies the objects that a cluster's agent writes to. It is empty while one is missing.
func (in *Inputs) Mailbox(cluster types.NamespacedName) string {
	var report pennantv1.AgentReport
	var observation corev1.Secret
	if !in.get(cluster, &report) || !in.get(types.NamespacedName{Namespace: cluster.Namespace, Name: names.Observation(cluster.Name)}, &observation) {
		return ""
	}
	return digest.Of(report.UID, observation.UID)
}
