package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/fleetview"
	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/promotion"
)

// OnHub explains a cluster by what the hub has assigned and its agent has reported.
// What the caller may not read is left out, and named in the Notes.
func OnHub(ctx context.Context, hub client.Reader, agent fleetview.Agent, query Query) (*Explanation, error) {
	s := &subject{cluster: agent.Registration, id: assignment.Cluster(agent.Key()), report: agent.Report, standings: map[assignment.Ref][]standing{}}
	if err := s.readCatalog(ctx, hub); err != nil {
		return nil, err
	}
	if err := s.readExecutor(ctx, hub, s.id, s.report); err != nil {
		return nil, err
	}
	// The Local part of a profile runs on the management cluster.
	if management := names.Management(); assignment.ClusterOf(management) != s.id {
		report := &pennantv1.AgentReport{}
		err := hub.Get(ctx, management, report)
		if err == nil {
			assignment.ListResults(&report.Status)
			err = s.readExecutor(ctx, hub, assignment.ClusterOf(management), report)
		}
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	return s.explain(query)
}

func (s *subject) readCatalog(ctx context.Context, hub client.Reader) error {
	var owners []*compile.Owner
	var sets []*compile.Set
	addOwner := func(o metav1.Object) { owners = append(owners, compile.NewOwner(o)) }
	addSet := func(o metav1.Object) { sets = append(sets, compile.NewSet(o)) }
	for _, kind := range []struct {
		name       string
		list       client.ObjectList
		namespaced bool
		add        func(metav1.Object)
	}{
		{"ClusterProfiles", &configv1.ClusterProfileList{}, false, addOwner},
		{"Profiles", &configv1.ProfileList{}, true, addOwner},
		{"EventTriggers", &libv1.EventTriggerList{}, false, addOwner},
		{"ClusterSets", &libv1.ClusterSetList{}, false, addSet},
		{"Sets", &libv1.SetList{}, true, addSet},
		{"ClusterPromotions", &configv1.ClusterPromotionList{}, false, func(o metav1.Object) { s.promotions = append(s.promotions, o.(*configv1.ClusterPromotion)) }},
	} {
		err := hub.List(ctx, kind.list)
		if apierrors.IsForbidden(err) && kind.namespaced {
			err = hub.List(ctx, kind.list, client.InNamespace(s.cluster.Namespace))
		}
		if apierrors.IsForbidden(err) {
			s.notes = append(s.notes, kind.name+" are left out: you may not list them")
			continue
		}
		if err == nil {
			err = meta.EachListItem(kind.list, func(o runtime.Object) error {
				kind.add(o.(metav1.Object))
				return nil
			})
		}
		if err != nil {
			return fmt.Errorf("reading %s: %w", kind.name, err)
		}
	}
	// A stage has no profile until a revision reaches it.
	for _, p := range s.promotions {
		for _, profile := range promotion.StageProfiles(p) {
			if !slices.ContainsFunc(owners, func(o *compile.Owner) bool {
				return o.Ref.Kind == configv1.ClusterProfileKind && o.Ref.Name == profile.Name
			}) {
				addOwner(profile)
			}
		}
	}
	s.catalog = compile.NewCatalog(owners, nil, sets...)
	return nil
}

// readExecutor adds the bundles that one agent runs for the cluster.
func (s *subject) readExecutor(ctx context.Context, hub client.Reader, executor assignment.Cluster, report *pennantv1.AgentReport) error {
	results := map[string]*pennantv1.BundleReport{}
	for n, result := range report.Status.Bundles {
		results[result.Key] = &report.Status.Bundles[n]
	}
	bundles, _, err := readAssignment(ctx, hub, executor)
	switch {
	case apierrors.IsForbidden(err):
		if bundles = reportedBundles(executor, results); executor == s.id {
			s.unlisted, s.unverified = len(report.Status.Pages) > 0, true
			s.notes = append(s.notes, "you may not read the cluster's Assignment, so its agent's last word may be about an earlier revision")
		}
	case err != nil:
		return fmt.Errorf("reading the Assignment of cluster %s: %w", executor, err)
	case len(report.Status.Pages) > 0:
		// While the agent rewrites its pages, those that are not ready are still listed.
		if all, err := paging.Load[pennantv1.BundleReport](ctx, report.Status.Pages, nil, hublink.Pages(hub, report.Namespace)); err == nil {
			results = maps.Collect(all.All())
		}
	}
	for _, key := range slices.Sorted(maps.Keys(bundles)) {
		b := bundles[key]
		if found, concerns := s.standingOf(b); concerns {
			found.waits = reportedWaits(b, results[key])
			s.standings[b.Owner] = append(s.standings[b.Owner], found)
		}
	}
	return nil
}

// readAssignment returns a cluster's bundles, and the means to read the chunks that they name.
func readAssignment(ctx context.Context, hub client.Reader, cluster assignment.Cluster) (map[string]*assignment.Bundle, paging.Get, error) {
	var root corev1.Secret
	if err := hub.Get(ctx, client.ObjectKey{Namespace: cluster.Key().Namespace, Name: names.Assignment(cluster.Key().Name)}, &root); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	header, err := assignment.Format().Peek(root.Data)
	if err != nil {
		return nil, nil, err
	}
	chunks := func(ctx context.Context, name string) ([]byte, error) {
		var chunk corev1.Secret
		err := hub.Get(ctx, client.ObjectKey{Namespace: header.ChunkNamespace, Name: name}, &chunk)
		return chunk.Data[paging.DataKey], client.IgnoreNotFound(err)
	}
	document, err := assignment.Format().Open(ctx, root.Data, nil, chunks)
	if err != nil {
		return nil, nil, err
	}
	return maps.Collect(document.Entries().All()), chunks, nil
}

// reportedBundles takes an agent's word for what is assigned to it.
func reportedBundles(executor assignment.Cluster, results map[string]*pennantv1.BundleReport) map[string]*assignment.Bundle {
	bundles := map[string]*assignment.Bundle{}
	for key, result := range results {
		parsed := fleetview.ParseKey(key)
		if parsed.Owner.Name == "" {
			continue
		}
		bundles[key] = &assignment.Bundle{
			Name: result.Name, Owner: parsed.Owner, Revision: result.Revision, Executor: executor,
			Origin: assignment.Cluster(parsed.Origin), Target: assignment.Cluster(cmp.Or(parsed.Target, parsed.Origin)),
		}
		if result.State == pennantv1.StateRemoving || result.State == pennantv1.StateRemoved {
			bundles[key].Tombstone = &assignment.Tombstone{}
		}
	}
	return bundles
}

// reportedWaits never lets an old result stand for a new revision.
func reportedWaits(b *assignment.Bundle, result *pennantv1.BundleReport) []Wait {
	waits := heldWaits(b)
	if result == nil || result.Revision != b.Revision {
		return append(waits, Wait{Cause: CauseAgent, State: pennantv1.StateProgressing, Message: "the agent has yet to report on the current revision"})
	}
	for _, feature := range result.Features {
		if assignment.Worse(feature.State, pennantv1.StateReady) {
			waits = append(waits, waitOf(feature.State, feature.Message))
		}
	}
	if assignment.Worse(result.State, pennantv1.StateReady) {
		waits = append(waits, waitOf(result.State, result.Message))
	}
	return waits
}

// heldWaits is what the compiler and the rollout gate say of a bundle.
func heldWaits(b *assignment.Bundle) (waits []Wait) {
	if b.Tombstone != nil {
		return nil
	}
	for _, feature := range b.Features {
		if feature.Hold != nil {
			waits = append(waits, waitOf(feature.Hold.State, feature.Hold.Message))
		}
		for _, unit := range feature.Units {
			if unit.Missing != "" {
				waits = append(waits, Wait{Cause: CauseSource, State: pennantv1.StateStalled, Message: unit.Missing})
			}
		}
	}
	return waits
}
