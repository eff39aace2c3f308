package drift

import (
	"context"
	"maps"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
)

// correct makes the live object agree with the manifest, and returns its
// fingerprint then, or nil if there is no object to speak of.
func (g *Guard) correct(o *guarded) (settled *fingerprint, err error) {
	resource, err := g.client.Resource(g.ctx, o.query.GVK)
	if err != nil {
		return nil, err
	}
	c := correction{
		guarded:  o,
		api:      g.client.Dynamic.Resource(resource.GroupVersionResource).Namespace(resource.Scope(o.id.namespace)),
		mayWrite: func() bool { return g.mayCorrect(o) },
		wrote:    g.Corrected,
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		settled, err = c.attempt(g.ctx)
		return err
	})
	return settled, err
}

type correction struct {
	*guarded
	api      dynamic.ResourceInterface
	mayWrite func() bool
	wrote    func()
}

func (c correction) attempt(ctx context.Context) (*fingerprint, error) {
	desired := &unstructured.Unstructured{}
	if err := desired.UnmarshalJSON(c.manifest); err != nil {
		return nil, err
	}
	live, err := c.api.Get(ctx, c.id.name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err) && removesItself(desired):
		return nil, nil
	case apierrors.IsNotFound(err):
		Settle(desired, nil)
		return c.apply(ctx, desired)
	case err != nil:
		return nil, err
	case ignoresDrift(live) || live.GetDeletionTimestamp() != nil:
		// The end of either state changes the fingerprint.
		return takeFingerprint(live, c.manager, true), nil
	}

	Settle(desired, live, c.ignore...)
	// The comparison, and the values taken from live, hold only for this version.
	desired.SetResourceVersion(live.GetResourceVersion())
	dryRun := metav1.ApplyOptions{FieldManager: c.manager, Force: true, DryRun: []string{metav1.DryRunAll}}
	outcome, err := c.api.Apply(ctx, c.id.name, desired, dryRun)
	if err != nil {
		return nil, err
	}
	if equality.Semantic.DeepEqual(content(live), content(outcome)) {
		return takeFingerprint(live, c.manager, appliedFields(live, c.manager) == appliedFields(outcome, c.manager)), nil
	}
	return c.apply(ctx, desired)
}

func (c correction) apply(ctx context.Context, desired *unstructured.Unstructured) (*fingerprint, error) {
	if !c.mayWrite() {
		return nil, errContested
	}
	applied, err := c.api.Apply(ctx, c.id.name, desired, metav1.ApplyOptions{FieldManager: c.manager, Force: true})
	if err != nil {
		return nil, err
	}
	logr.FromContextOrDiscard(ctx).Info("Corrected drift", "owner", c.owner, "object", c.id.String())
	if c.wrote != nil {
		c.wrote()
	}
	return takeFingerprint(applied, c.manager, true), nil
}

// content returns object without the server's bookkeeping. It shares the rest.
func content(object *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(object.Object)
	if metadata, isMap := fields["metadata"].(map[string]any); isMap {
		metadata = maps.Clone(metadata)
		for _, bookkeeping := range []string{"managedFields", "resourceVersion", "generation"} {
			delete(metadata, bookkeeping)
		}
		fields["metadata"] = metadata
	}
	return fields
}

// removesItself is true of a Job that asks to be deleted when it has finished.
// Recreating that would run it for ever.
func removesItself(object *unstructured.Unstructured) bool {
	ttl, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "ttlSecondsAfterFinished")
	return ttl != nil && object.GroupVersionKind().GroupKind().String() == "Job.batch"
}
