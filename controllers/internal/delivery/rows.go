package delivery

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// rows says how each owner stands on the cluster. undelivered is why its Assignment is out of date, if it is.
func (p *pass) rows(undelivered error) map[assignment.Ref]*rollup.Row {
	rows := make(map[assignment.Ref]*rollup.Row, len(p.state.outcomes))
	for ref, outcome := range p.state.outcomes.all() {
		row := &rollup.Row{Selected: true, State: pennantv1.StateReady, Warnings: outcome.Warnings}
		rows[ref] = row
		if ref.Kind == libv1.EventTriggerKind {
			row.Observation = rollup.Finding{State: outcome.State, Message: outcome.Message}
			row.Note(p.id, p.executor(p.id).connection)
		}
		row.Note(p.id, rollup.Finding{State: outcome.State, Message: outcome.Message})
	}

	p.addBundles(rows)
	p.noteBehind(rows)
	p.holdDeletions(rows)
	if undelivered != nil {
		for _, row := range rows {
			row.Undelivered = assignment.Brief(undelivered.Error())
			row.Note(p.id, rollup.Finding{State: pennantv1.StateFailed, Message: row.Undelivered})
		}
	}
	return rows
}

func (p *pass) addBundles(rows map[assignment.Ref]*rollup.Row) {
	var notable []*assignment.Bundle
	for _, b := range p.bundles {
		if b.Orphaned {
			continue
		}
		row := rows[b.Owner]
		if row == nil {
			row = &rollup.Row{State: pennantv1.StateReady}
			rows[b.Owner] = row
		}
		row.Bundles++
		row.Paused = row.Paused || b.Paused != ""
		row.AddTarget(b.Target)
		// A trigger may have very many bundles, of which there is usually nothing more to say.
		if b.Owner.Kind != libv1.EventTriggerKind || !row.Selected || p.judge(b, p.executor(b.Executor).results.Get(b.Key)) != (rollup.Finding{State: pennantv1.StateReady}) {
			notable = append(notable, b)
		}
	}
	slices.SortFunc(notable, func(a, b *assignment.Bundle) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Executor, b.Executor))
	})
	for _, b := range notable {
		p.describe(rows[b.Owner], b)
	}
}

// executor is a cluster's word on its bundles, and whether it can be believed.
type executor struct {
	results    *assignment.Results
	connection rollup.Finding
}

func (p *pass) executor(id assignment.Cluster) executor {
	known, ok := p.executors[id]
	if !ok {
		report := p.inputs.Report(id)
		known = executor{results: report.Bundles, connection: connectionOf(p.inputs.Cluster(id), report.Fault)}
		p.executors[id] = known
	}
	return known
}

func (p *pass) describe(row *rollup.Row, b *assignment.Bundle) {
	report := p.executor(b.Executor).results.Get(b.Key)
	found := p.judge(b, report)
	if found.State == pennantv1.StateRemoved {
		found.State = pennantv1.StateRemoving
	}
	if b.Live() && !row.Selected && p.cluster == nil {
		row.Warnings = []string{"cluster " + string(p.id) + " is no longer registered; what it caused stays deployed until its owner is deleted"}
		return
	}
	if b.Owner.Kind != libv1.EventTriggerKind {
		row.Features = mergeFeatures(row.Features, p.features(b, report, found))
		if b.Executor == b.Target {
			row.Dependencies = dependencies(b, found)
		}
	} else if b.Match != "" && found.Message != "" {
		found.Message = b.Name + ": " + found.Message
	}
	if b.Executor != b.Target && b.Target != "" && found.Message != "" {
		found.Message = "on " + string(b.Executor) + ": " + found.Message
	}
	row.Note(cmp.Or(b.Target, b.Origin), found)
}

// judge never lets an old success stand for a new revision, or for a cluster that cannot be reached.
func (p *pass) judge(b *assignment.Bundle, report *pennantv1.BundleReport) rollup.Finding {
	if found := p.executor(b.Executor).connection; found.State != pennantv1.StateReady {
		if b.Tombstone != nil {
			found.Message = "the withdrawal waits for the cluster: " + found.Message
		}
		return found
	}
	if report != nil && report.Revision == b.Revision {
		return rollup.Finding{State: report.State, Message: assignment.Brief(report.Message)}
	}
	found := rollup.Finding{State: pennantv1.StateProgressing, Message: "waiting for the agent to report"}
	if b.Tombstone != nil {
		found.State = pennantv1.StateRemoving
		return found
	}
	for _, f := range b.Features {
		if f.Hold != nil && assignment.Worse(f.Hold.State, found.State) {
			found = rollup.Finding{State: f.Hold.State, Message: f.Hold.Message}
		}
	}
	return found
}

func connectionOf(cluster *libv1.SveltosCluster, fault string) rollup.Finding {
	switch {
	case cluster == nil || !cluster.Status.Ready:
		return rollup.Finding{State: pennantv1.StateWaiting, Message: "the cluster is not ready"}
	case cluster.Status.ConnectionStatus == libv1.ConnectionDown:
		message := "unreachable: " + cluster.Status.FailureMessage
		if ready := meta.FindStatusCondition(cluster.Status.Conditions, pennantv1.ReadyCondition); ready != nil && ready.Status == metav1.ConditionFalse {
			message = ready.Message
		}
		return rollup.Finding{State: pennantv1.StateFailed, Message: message}
	}
	if fault != "" {
		return rollup.Finding{State: pennantv1.StateFailed, Message: assignment.Brief("its agent cannot work: " + fault)}
	}
	return rollup.Finding{State: pennantv1.StateReady}
}

// features returns the result of each feature at its current revision.
func (p *pass) features(b *assignment.Bundle, report *pennantv1.BundleReport, found rollup.Finding) []pennantv1.FeatureReport {
	believed := report != nil && p.executor(b.Executor).connection.State == pennantv1.StateReady
	if believed && report.Revision == b.Revision {
		return report.Features
	}
	var features []pennantv1.FeatureReport
	for _, f := range b.Features {
		feature := pennantv1.FeatureReport{Name: string(f.Name), Revision: f.Revision, State: found.State, Message: found.Message}
		switch {
		case !believed || b.Tombstone != nil:
		case f.Hold != nil:
			feature.State, feature.Message = f.Hold.State, f.Hold.Message
		default:
			feature.State, feature.Message = pennantv1.StateProgressing, ""
			for _, reported := range report.Features {
				if reported.Name == feature.Name && reported.Revision == f.Revision && reported.State == pennantv1.StateReady {
					feature = reported
				}
			}
		}
		features = append(features, feature)
	}
	return features
}

// mergeFeatures joins the Local and the Remote part of each feature. It changes neither list.
func mergeFeatures(known, further []pennantv1.FeatureReport) []pennantv1.FeatureReport {
	if len(known) == 0 {
		return further
	}
	merged := slices.Clone(known)
	for _, f := range further {
		at := slices.IndexFunc(merged, func(other pennantv1.FeatureReport) bool { return other.Name == f.Name })
		if at < 0 {
			merged = append(merged, f)
			continue
		}
		other := merged[at]
		if assignment.Worse(other.State, f.State) {
			f, other = other, f
		}
		f.Kinds = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Kinds, other.Kinds))))
		f.Releases, f.Changes = slices.Concat(f.Releases, other.Releases), slices.Concat(f.Changes, other.Changes)
		f.ChangeCount += other.ChangeCount
		merged[at] = f
	}
	return merged
}

func dependencies(b *assignment.Bundle, found rollup.Finding) string {
	if len(b.DependsOn) == 0 {
		return "no dependencies"
	}
	var prerequisites []string
	for _, prerequisite := range b.DependsOn {
		if found.State == pennantv1.StateWaiting && strings.HasPrefix(found.Message, "waiting for "+prerequisite.Name) {
			return found.Message
		}
		prerequisites = append(prerequisites, prerequisite.Name)
	}
	return "depends on " + strings.Join(prerequisites, ", ")
}
