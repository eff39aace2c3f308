// Package apply writes, compares and deletes single objects. It knows nothing of bundles.
package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/agent/internal/drift"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/jsontext"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// ErrTerminating means that an earlier object of that name has yet to go.
var ErrTerminating = errors.New("it is being deleted, and will be created again once it is gone")

// Applier serves one cluster. It is safe for concurrent use.
type Applier struct {
	client  *kube.Client
	cluster assignment.Cluster
}

// New returns an Applier that marks what it writes as cluster's.
func New(client *kube.Client, cluster assignment.Cluster) *Applier {
	return &Applier{client: client, cluster: cluster}
}

// Request is one object and the way to apply it.
type Request struct {
	// Object comes from Prepare, and is not changed.
	Object   *unstructured.Unstructured
	Resource kube.Resource
	// Ignore lists JSON pointers that keep their live value.
	Ignore       []string
	Subresources []string
	// Force recreates an object whose immutable fields differ.
	Force           bool
	CreateNamespace bool
	// Sensitive keeps the object's values out of errors, as is always done for a Secret.
	Sensitive bool
}

func (a *Applier) full(r Request) dynamic.ResourceInterface {
	return a.client.Dynamic.Resource(r.Resource.GroupVersionResource).Namespace(r.Object.GetNamespace())
}

func (a *Applier) meta(r Request) metadata.ResourceInterface {
	return a.client.Metadata.Resource(r.Resource.GroupVersionResource).Namespace(r.Object.GetNamespace())
}

// Apply applies an object server-side and by force, and returns its metadata. The caller has a turn of the Pacer.
func (a *Applier) Apply(ctx context.Context, r Request) (*metav1.PartialObjectMetadata, error) {
	applied, err := a.patch(ctx, r)
	switch {
	case lacksNamespace(err) && r.CreateNamespace:
		if err = a.createNamespace(ctx, r.Object.GetNamespace()); err == nil {
			applied, err = a.patch(ctx, r)
		}
	case apierrors.IsInvalid(err) && r.Force:
		applied, err = a.recreate(ctx, r, err)
	}
	if err == nil {
		applied, err = a.inherit(ctx, r, applied)
	}
	for _, subresource := range r.Subresources {
		if err == nil {
			err = a.patchSubresource(ctx, r, subresource)
		}
	}
	switch {
	case apierrors.IsNotFound(err) && !lacksNamespace(err):
		a.client.Forget(r.Resource.GroupVersion())
	case err == nil && applied.DeletionTimestamp != nil:
		return nil, ErrTerminating
	}
	return applied, conceal(err, r)
}

func (a *Applier) patch(ctx context.Context, r Request) (applied *metav1.PartialObjectMetadata, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		desired, err := a.settled(ctx, r)
		if err != nil {
			return err
		}
		body, err := jsontext.AppendValue(make([]byte, 0, 1024), desired.Object)
		if err != nil {
			return err
		}
		applied, err = a.meta(r).Patch(ctx, desired.GetName(), types.ApplyPatchType, body, applyOptions())
		return err
	})
	return applied, err
}

// applyOptions spares the server a second parse of each body, which only looks for duplicate
// keys. Ours have none, and an apply with unknown fields is refused under any validation.
func applyOptions() metav1.PatchOptions {
	return metav1.PatchOptions{FieldManager: names.FieldManager, Force: new(true), FieldValidation: metav1.FieldValidationIgnore}
}

// settled returns the object without what the cluster is meant to fill in. Most objects need no read for that.
func (a *Applier) settled(ctx context.Context, r Request) (*unstructured.Unstructured, error) {
	var live *unstructured.Unstructured
	if len(r.Ignore) > 0 || drift.MayBeInjected(r.Object) {
		var err error
		if live, err = a.live(ctx, r); err != nil {
			return nil, err
		}
	}
	return settle(r, live), nil
}

func settle(r Request, live *unstructured.Unstructured) *unstructured.Unstructured {
	desired := r.Object.DeepCopy()
	drift.Settle(desired, live, r.Ignore...)
	if live != nil {
		// The values taken from live hold only for this version.
		desired.SetResourceVersion(live.GetResourceVersion())
	}
	return desired
}

// live returns nil if the object does not exist.
func (a *Applier) live(ctx context.Context, r Request) (*unstructured.Unstructured, error) {
	live, err := a.full(r).Get(ctx, r.Object.GetName(), metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return live, nil
}

// patchSubresource skips an object that lacks the subresource, since one annotation covers a whole source.
func (a *Applier) patchSubresource(ctx context.Context, r Request, subresource string) error {
	if subresource == "status" && r.Object.Object["status"] == nil {
		return nil
	}
	body, err := r.Object.MarshalJSON()
	if err == nil {
		_, err = a.full(r).Patch(ctx, r.Object.GetName(), types.ApplyPatchType, body, applyOptions(), subresource)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("subresource %s: %w", subresource, err)
	}
	return nil
}

func lacksNamespace(err error) bool {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || !errors.As(err, &status) {
		return false
	}
	details := status.Status().Details
	return details != nil && details.Kind == "namespaces"
}

func (a *Applier) createNamespace(ctx context.Context, name string) error {
	namespace := &unstructured.Unstructured{}
	namespace.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Namespace"))
	namespace.SetName(name)
	_, err := a.client.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("namespaces")).
		Create(ctx, namespace, metav1.CreateOptions{FieldManager: names.FieldManager})
	return client.IgnoreAlreadyExists(err)
}

// recreate deletes an object that cannot be changed as asked, but only if its replacement would be accepted.
func (a *Applier) recreate(ctx context.Context, r Request, refusal error) (*metav1.PartialObjectMetadata, error) {
	if HoldsOthers(r.Object.GroupVersionKind().GroupKind()) {
		return nil, fmt.Errorf("%w (force never deletes a %s, which would take other objects with it)", refusal, r.Object.GetKind())
	}
	_, err := a.full(r).Create(ctx, settle(r, nil), metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if !apierrors.IsAlreadyExists(err) {
		return nil, refusal
	}
	name := r.Object.GetName()
	live, err := a.meta(r).Get(ctx, name, metav1.GetOptions{})
	if err == nil {
		err = deleteExactly(ctx, a.meta(r), live)
	}
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	// Most objects go at once. One with finalizers is waited for by the caller's retries.
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		_, err := a.meta(r).Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	})
	if err != nil {
		return nil, ErrTerminating
	}
	return a.patch(ctx, r)
}
