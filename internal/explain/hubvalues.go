package explain

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// hubConfigMaps lists those of a live hub, of which an evaluation knows only the ones that are asked for.
func (q *inquiry) hubConfigMaps(ctx context.Context) (refs []assignment.Ref, err error) {
	if q.hub == nil {
		return nil, nil
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMapList"))
	if err = q.hub.List(ctx, list); apierrors.IsForbidden(err) {
		err = q.hub.List(ctx, list, client.InNamespace(q.Cluster.Key().Namespace))
	}
	if apierrors.IsForbidden(err) {
		q.notes = append(q.notes, "you may not list ConfigMaps, so one that nothing references is not noticed")
	} else if err != nil {
		return nil, fmt.Errorf("listing ConfigMaps: %w", err)
	}
	for _, item := range list.Items {
		refs = append(refs, assignment.Ref{Kind: libv1.ConfigMapKind, Namespace: item.Namespace, Name: item.Name})
	}
	return refs, nil
}

// borrowCharts takes the archives that a live hub has fetched for the same requests, so that none need be downloaded.
func (q *inquiry) borrowCharts(ctx context.Context, found []*trace) {
	if q.hub == nil {
		return
	}
	// Without them the chart is not at hand, which has a warning of its own.
	bundles, chunks, _ := readAssignment(ctx, q.hub, q.Cluster)
	archives := map[string]assignment.Content{}
	for _, b := range bundles {
		for _, feature := range b.Features {
			for _, unit := range feature.Units {
				for _, chart := range unit.Charts {
					archives[chart.Request] = chart.Archive
				}
			}
		}
	}
	for _, t := range found {
		if archive, stored := archives[t.request]; stored && len(t.archive) == 0 {
			t.archive, _ = paging.Read(ctx, archive.Chunks, chunks)
		}
	}
}

// checkStanding warns of a release whose profile has yet to reach the cluster as it now is.
func (q *inquiry) checkStanding(r *review) {
	if q.Standing == nil {
		return
	}
	for _, owner := range q.Standing.Owners {
		if owner.Ref == r.Owner && len(owner.Waits) > 0 {
			r.warn(NotInEffect, "the cluster may not have these values yet: %s", owner.Summary)
		}
	}
}
