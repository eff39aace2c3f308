package health

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
)

func (c *Controller) reconcileHealthCheck(ctx context.Context, name string) error {
	object := &libv1.HealthCheck{}
	if err := c.Handlers.Cache.Get(ctx, client.ObjectKey{Name: name}, object); err != nil {
		return err
	}
	c.mu.Lock()
	s := c.sources[name]
	c.mu.Unlock()
	// The handler has yet to see this version, and will bring us back.
	if s == nil || !sameVersion(s.object, object) {
		return nil
	}
	r := readiness{ready: true, reason: pennantv1.SucceededReason, message: "valid"}
	if s.invalid != nil {
		r = invalid(object, s.invalid)
	} else if object.Spec.CollectResources {
		// The check is made in full, so this does not keep it from being ready.
		r.unsupported, r.message = "spec.collectResources", "valid; spec.collectResources has no effect"
	}
	stored := object.Status.DeepCopy()
	object.Status.ObservedGeneration = object.Generation
	r.write(&object.Status.Conditions, object.Generation)
	if equality.Semantic.DeepEqual(stored, &object.Status) {
		return nil
	}
	return c.Client.Status().Update(ctx, object)
}

func (c *Controller) reconcileClusterHealthCheck(ctx context.Context, name string) error {
	object := &libv1.ClusterHealthCheck{}
	if err := c.Handlers.Cache.Get(ctx, client.ObjectKey{Name: name}, object); apierrors.IsNotFound(err) {
		return c.sweep(ctx, name, nil)
	} else if err != nil {
		return err
	}
	swept := c.sweep(ctx, name, object)
	v, standings, known := c.observe(name)
	if !known || !sameVersion(v.plan.object, object) {
		return swept
	}
	status := describe(v, standings, &object.Status)
	if equality.Semantic.DeepEqual(status, object.Status) {
		return swept
	}
	object.Status = status
	return errors.Join(swept, c.Client.Status().Update(ctx, object))
}

// readiness is the Ready condition, and the conditions that go with it.
type readiness struct {
	ready, stalled  bool
	reason, message string
	// unsupported names what has no effect.
	unsupported string
}

func invalid(object metav1.Object, cause error) readiness {
	r := readiness{stalled: true, reason: pennantv1.InvalidSpecReason, message: cause.Error()}
	if _, fleetWide := object.(*libv1.ClusterHealthCheck); fleetWide && compile.RefuseTenant(object) != nil {
		r.unsupported = "label " + names.TenantNameLabel
	}
	return r
}

func (r readiness) write(conditions *[]metav1.Condition, generation int64) {
	set := func(present bool, kind string, status metav1.ConditionStatus, reason, message string) {
		if !present {
			meta.RemoveStatusCondition(conditions, kind)
			return
		}
		meta.SetStatusCondition(conditions, metav1.Condition{
			Type: kind, Status: status, Reason: reason, Message: assignment.Brief(message), ObservedGeneration: generation,
		})
	}
	ready := metav1.ConditionFalse
	if r.ready {
		ready = metav1.ConditionTrue
	}
	set(true, pennantv1.ReadyCondition, ready, r.reason, r.message)
	set(!r.ready && !r.stalled, pennantv1.ReconcilingCondition, metav1.ConditionTrue, r.reason, r.message)
	set(r.stalled, pennantv1.StalledCondition, metav1.ConditionTrue, r.reason, r.message)
	set(r.unsupported != "", pennantv1.UnsupportedCondition, metav1.ConditionTrue, pennantv1.UnsupportedFieldReason, "not supported: "+r.unsupported)
}
