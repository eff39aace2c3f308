package hublink_test

import (
	"errors"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/sandbox/sandboxtest"
)

func TestHeartbeatsGoOnWhateverHappensToTheLease(t *testing.T) {
	ctx, server := t.Context(), sandboxtest.Cluster(t)
	hub, err := client.New(server.Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	link, err := hublink.Dial(server.Config, types.NamespacedName{Namespace: "default", Name: "edge"})
	if err != nil {
		t.Fatal(err)
	}
	lease := func(asked string) *coordinationv1.Lease {
		return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: names.Agent("edge"), Annotations: map[string]string{hublink.PeriodAnnotation: asked},
		}}
	}
	for _, step := range []struct {
		name   string
		happen func() error
		// period is what was asked for one heartbeat earlier.
		period time.Duration
	}{
		{"it is new", func() error { return hub.Create(ctx, lease("2m")) }, hublink.DefaultPeriod},
		{"nothing happens", func() error { return nil }, 2 * time.Minute},
		{"it is edited", func() error { return hub.Patch(ctx, lease("1ms"), client.Merge) }, 2 * time.Minute},
		{"it is replaced", func() error { return errors.Join(hub.Delete(ctx, lease("")), hub.Create(ctx, lease("soon"))) }, hublink.ShortestPeriod},
		{"it asks for nonsense", func() error { return nil }, hublink.DefaultPeriod},
	} {
		stored, before, happened := &coordinationv1.Lease{}, time.Now().Truncate(time.Microsecond), step.happen()
		next, err := link.Heartbeat(ctx)
		if err := errors.Join(happened, err, hub.Get(ctx, client.ObjectKeyFromObject(lease("")), stored)); err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		if renewed := stored.Spec.RenewTime; renewed == nil || renewed.Time.Before(before) || len(stored.ManagedFields) > 0 {
			t.Fatalf("%s: the Lease is %v", step.name, stored)
		}
		if promised := time.Duration(*stored.Spec.LeaseDurationSeconds) * time.Second; promised != step.period || next > promised || next < promised/2 {
			t.Errorf("%s: it promises %s and waits %s, want %s", step.name, promised, next, step.period)
		}
	}
}
