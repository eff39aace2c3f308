package deploy

import (
	"errors"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/agent/internal/apply"
	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/patch"
)

func isHelmRelease(id inventory.ID) bool {
	return id.Group == helmv2.GroupVersion.Group && id.Kind == helmv2.HelmReleaseKind
}

func (a *attempt) request(p *piece) (apply.Request, error) {
	options := p.unit.Options
	object, err := a.d.applier.Prepare(p.Object, p.entry.Namespace, apply.Marks{
		Feature: a.feature.Name, Owner: a.spec.Owner, OwnerTier: a.feature.Policy.Tier, Source: p.unit.Source, SourceTier: p.tier(),
		CausedBy: a.feature.Policy.CausedBy,
	})
	var ignore []string
	if err == nil {
		ignore, err = patch.Exclude(object, a.feature.Policy.DriftExclusions)
	}
	if err != nil {
		return apply.Request{}, blocked(pennantv1.StateStalled, "%v", err)
	}
	_, recreate := object.GetAnnotations()[names.ForceRecreateAnnotation]
	return apply.Request{
		Object: object, Resource: p.resource, Ignore: ignore, Subresources: options.Subresources,
		Force: options.Force || recreate, CreateNamespace: !options.SkipNamespaceCreation,
		Sensitive: options.Sensitive,
	}, nil
}

func (a *attempt) deployObject(p *piece) error {
	request, err := a.request(p)
	if err != nil {
		return err
	}
	// A revision that is resumed is judged by whatever generation its objects have now.
	live := &metav1.PartialObjectMetadata{}
	if !a.resumed {
		live, err = a.actor().applier.Apply(a.d.ctx, request)
	}
	switch {
	case errors.Is(err, apply.ErrTerminating):
		if a.watches.gone(p.kind(), p.entry.ID) {
			a.notify()
		}
		return waiting("%v", err)
	case apierrors.IsNotFound(err):
		p.located = false
		return err
	case err != nil:
		return err
	}

	if isHelmRelease(p.entry.ID) {
		p.awaited = identity(request.Object, live)
	}
	p.workloads = a.workloadsAmong(request.Object)
	if a.correctsDrift() {
		a.protect(p.entry.ID, []drift.Target{{Object: request.Object, FieldManager: names.FieldManager, Ignore: request.Ignore}})
	}
	return nil
}

func identity(object *unstructured.Unstructured, live *metav1.PartialObjectMetadata) *unstructured.Unstructured {
	applied := &unstructured.Unstructured{}
	applied.SetGroupVersionKind(object.GroupVersionKind())
	applied.SetNamespace(object.GetNamespace())
	applied.SetName(object.GetName())
	applied.SetUID(live.UID)
	applied.SetGeneration(live.Generation)
	applied.SetResourceVersion(live.ResourceVersion)
	return applied
}
