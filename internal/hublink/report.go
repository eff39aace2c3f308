package hublink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/version"
)

// shown is how many orphans and bundles the AgentReport lists. The API server works through each listed field
// on every write, and holds it in memory, so further results are packed.
const shown = 20

// Results is what an agent has to say about its Assignment.
type Results struct {
	// Bundles is keyed like the Assignment. An unchanged result should keep its pointer.
	Bundles map[string]*pennantv1.BundleReport
	// Orphans is sorted.
	Orphans []string
	// Corrections counts the drift that has been corrected since the agent started.
	Corrections int64
}

// reportBox remembers the stored AgentReport.
type reportBox struct {
	known atomic.Bool

	mu      sync.Mutex
	status  pennantv1.AgentReportStatus
	entries *paging.Entries[pennantv1.BundleReport]
	// inherited is the count of corrections that was stored when the agent started.
	inherited *int64
}

// Report stores the results, unless they are stored already.
func (l *Link) Report(ctx context.Context, results Results) error {
	var short bool
	err := l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		pages := &slots{link: l, name: names.ReportPage, taken: status.Pages}
		entries, err := paging.Store(ctx, results.Bundles, l.report.entries, pages.put)
		if short = pages.short; err != nil || short {
			status.PagesWanted.Report = max(status.PagesWanted.Report, pages.wanted())
			return err
		}
		l.report.entries, status.Pages = entries, entries.Pages()
		if status.Packed = ""; len(results.Bundles) > shown && !entries.Paged() {
			if status.Packed, err = assignment.PackResults(results.Bundles, entries); err != nil {
				return err
			}
		}
		describe(status, results)
		status.DriftCorrections = int32(min(*l.report.inherited+results.Corrections, math.MaxInt32))
		return nil
	})
	if err == nil && short {
		return ErrAwaitingPages
	}
	return err
}

// Introduce stores the versions alone. It is how a hub first hears of an agent outside it.
func (l *Link) Introduce(ctx context.Context, kubernetesVersion string) error {
	return l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		status.AgentVersion, status.KubernetesVersion = version.String(), kubernetesVersion
		return nil
	})
}

// Complain says why the agent cannot work at all. The next Report takes it back.
func (l *Link) Complain(ctx context.Context, fault error) error {
	return l.amendReport(ctx, func(status *pennantv1.AgentReportStatus) error {
		condition := metav1.Condition{
			Type: pennantv1.ReadyCondition, Status: metav1.ConditionFalse, Reason: pennantv1.FailedReason, Message: assignment.Brief(fault.Error()),
		}
		meta.SetStatusCondition(&status.Conditions, condition)
		condition.Type, condition.Status = pennantv1.StalledCondition, metav1.ConditionTrue
		meta.SetStatusCondition(&status.Conditions, condition)
		return nil
	})
}

func (l *Link) amendReport(ctx context.Context, change func(*pennantv1.AgentReportStatus) error) (err error) {
	box := &l.report
	box.mu.Lock()
	defer box.mu.Unlock()
	defer func() {
		if err != nil {
			// A write that seemed to fail may have been stored.
			box.known.Store(false)
			err = fmt.Errorf("writing the AgentReport: %w", err)
		}
	}()
	if !box.known.Swap(true) {
		if err := l.recallReport(ctx); err != nil {
			return err
		}
	}
	status := box.status
	status.Conditions = slices.Clone(status.Conditions)
	if err := change(&status); err != nil || equality.Semantic.DeepEqual(status, box.status) {
		return err
	}
	patch, err := replacement("/status", status)
	if err != nil {
		return err
	}
	report := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: l.cluster.Namespace, Name: l.cluster.Name}}
	report.SetGroupVersionKind(pennantv1.GroupVersion.WithKind(pennantv1.AgentReportKind))
	box.status = status
	return l.hub.Status().Patch(ctx, report, patch)
}

func (l *Link) recallReport(ctx context.Context) error {
	var report pennantv1.AgentReport
	if err := l.hub.Get(ctx, l.cluster, &report); err != nil {
		return err
	}
	l.report.status, l.report.entries = report.Status, nil
	l.report.inherited = cmp.Or(l.report.inherited, new(int64(report.Status.DriftCorrections)))
	if len(report.Status.Pages) == 0 {
		return nil
	}
	entries, err := paging.Load[pennantv1.BundleReport](ctx, report.Status.Pages, nil, l.ownPage)
	if errors.As(err, &unreachable{}) {
		return err
	}
	l.report.entries = entries
	return nil
}

func describe(status *pennantv1.AgentReportStatus, results Results) {
	status.AgentVersion = version.String()
	status.Orphans, status.OrphanCount = results.Orphans[:min(len(results.Orphans), shown)], int32(len(results.Orphans))
	status.Total, status.Ready, status.Failed, status.Bundles = int32(len(results.Bundles)), 0, 0, nil

	worst := &pennantv1.BundleReport{State: pennantv1.StateReady}
	for _, key := range slices.Sorted(maps.Keys(results.Bundles)) {
		bundle := results.Bundles[key]
		switch {
		case bundle.State == pennantv1.StateReady:
			status.Ready++
		case assignment.Failing(bundle.State):
			status.Failed++
		}
		if assignment.Worse(bundle.State, worst.State) {
			worst = bundle
		}
		if (len(status.Pages) == 0 && status.Packed == "") || (bundle.State != pennantv1.StateReady && len(status.Bundles) < shown) {
			status.Bundles = append(status.Bundles, *bundle)
		}
	}

	ready := metav1.Condition{
		Type: pennantv1.ReadyCondition, Status: metav1.ConditionTrue, Reason: pennantv1.SucceededReason,
		Message: fmt.Sprintf("%d of %d bundles ready", status.Ready, status.Total),
	}
	if worst.State != pennantv1.StateReady {
		ready.Status, ready.Reason = metav1.ConditionFalse, assignment.Reason(worst.State)
		ready.Message += fmt.Sprintf("; %s: %s", worst.Name, worst.Message)
	}
	meta.SetStatusCondition(&status.Conditions, ready)
	meta.RemoveStatusCondition(&status.Conditions, pennantv1.StalledCondition)
}
