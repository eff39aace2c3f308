package drift

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/pennant-fleet/pennant/internal/kube"
)

// ErrGone means that a Target which should exist is deleted, or is being deleted.
var ErrGone = errors.New("it is deleted")

// Compare returns an object as it is, and as a Guard would leave it. Both are
// nil for an object that a Guard would not look after. It writes nothing.
func Compare(ctx context.Context, client *kube.Client, target Target) (live, corrected *unstructured.Unstructured, err error) {
	object := target.Object
	if ignoresDrift(object) {
		return nil, nil, nil
	}
	resource, err := client.Resource(ctx, object.GroupVersionKind())
	if errors.Is(err, kube.ErrKindAbsent) {
		return nil, nil, ErrGone
	} else if err != nil {
		return nil, nil, err
	}
	api := client.Dynamic.Resource(resource.GroupVersionResource).Namespace(resource.Scope(object.GetNamespace()))
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		found, err := api.Get(ctx, object.GetName(), metav1.GetOptions{})
		gone := apierrors.IsNotFound(err) || (err == nil && found.GetDeletionTimestamp() != nil)
		switch {
		case gone && removesItself(object):
			return nil
		case gone:
			return ErrGone
		case err != nil || ignoresDrift(found):
			return err
		}
		desired := object.DeepCopy()
		Settle(desired, found, target.Ignore...)
		desired.SetResourceVersion(found.GetResourceVersion())
		corrected, err = api.Apply(ctx, object.GetName(), desired,
			metav1.ApplyOptions{FieldManager: target.FieldManager, Force: true, DryRun: []string{metav1.DryRunAll}})
		if err == nil {
			live = found
		}
		return err
	})
	return live, corrected, err
}
