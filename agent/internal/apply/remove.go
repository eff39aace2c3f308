package apply

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/agent/internal/inventory"
	"github.com/pennant-fleet/pennant/internal/kube"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Found is a live object that this cluster's agent applied.
type Found struct {
	*metav1.PartialObjectMetadata
	// Kind is the version in which it was read.
	Kind     schema.GroupVersionKind
	applier  *Applier
	resource schema.GroupVersionResource
}

// Find returns nil if the object is gone, or lacks our mark. The inventory is
// written before an apply, so it can list an object that was never ours.
func (a *Applier) Find(ctx context.Context, id inventory.ID) (*Found, error) {
	defer a.client.Pacer.Take()()
	var previous kube.Resource
	for {
		resource, err := a.client.AnyVersion(ctx, id.GroupKind())
		if errors.Is(err, kube.ErrKindAbsent) || (err == nil && resource == previous) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		api := a.client.Metadata.Resource(resource.GroupVersionResource).Namespace(id.Namespace)
		live, err := api.Get(ctx, id.Name, metav1.GetOptions{})
		switch {
		case lacksResource(err):
			// It is the version that is gone. The object may be there in another.
			a.client.Forget(resource.GroupVersion())
			previous = resource
		case err != nil:
			return nil, client.IgnoreNotFound(err)
		case live.Annotations[names.ClusterAnnotation] != string(a.cluster):
			return nil, nil
		default:
			return &Found{PartialObjectMetadata: live, Kind: resource.GroupVersion().WithKind(id.Kind), applier: a, resource: resource.GroupVersionResource}, nil
		}
	}
}

// Through returns the object as one that another Applier changes and deletes.
func (f *Found) Through(applier *Applier) *Found {
	other := *f
	other.applier = applier
	return &other
}

func (f *Found) api() metadata.ResourceInterface {
	return f.applier.client.Metadata.Resource(f.resource).Namespace(f.Namespace)
}

// lacksResource tells a path that the server does not know from an object that does not exist.
func lacksResource(err error) bool {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || !errors.As(err, &status) {
		return false
	}
	details := status.Status().Details
	return details == nil || details.Name == "" || apierrors.IsUnexpectedServerError(err)
}

// Delete starts the deletion of this very object, unless it is under way.
func (f *Found) Delete(ctx context.Context) error {
	if f.DeletionTimestamp != nil {
		return nil
	}
	defer f.applier.client.Pacer.Take()()
	return client.IgnoreNotFound(deleteExactly(ctx, f.api(), f.PartialObjectMetadata))
}

func deleteExactly(ctx context.Context, api metadata.ResourceInterface, live *metav1.PartialObjectMetadata) error {
	return api.Delete(ctx, live.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &live.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
}

// Suspend stops Flux from acting on the object, also when it is deleted.
func (f *Found) Suspend(ctx context.Context) error {
	return f.patch(ctx, []byte(`{"spec":{"suspend":true}}`))
}

// Unmark strips the marks, and leaves the object to whoever wants it.
func (f *Found) Unmark(ctx context.Context) error {
	// In a merge patch, null removes.
	removals := map[string]map[string]*string{"labels": {names.FeatureLabel: nil}, "annotations": {names.CausedByAnnotation: nil}}
	for key := range f.applier.annotations(Marks{}) {
		removals["annotations"][key] = nil
	}
	body, err := json.Marshal(map[string]any{"metadata": removals})
	if err != nil {
		return err
	}
	return f.patch(ctx, body)
}

func (f *Found) patch(ctx context.Context, body []byte) error {
	defer f.applier.client.Pacer.Take()()
	_, err := f.api().Patch(ctx, f.Name, types.MergePatchType, body, metav1.PatchOptions{FieldManager: names.FieldManager})
	return client.IgnoreNotFound(err)
}

// Instance returns an instance of a CRD that is not being deleted and that counts, or nil.
func (f *Found) Instance(ctx context.Context, counts func(inventory.ID) bool) (*inventory.ID, error) {
	const pageSize = 200
	cluster := f.applier.client
	crd, err := cluster.Dynamic.Resource(f.Kind.GroupVersion().WithResource("customresourcedefinitions")).Get(ctx, f.Name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var kind schema.GroupKind
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	cluster.Forget(schema.GroupVersion{Group: kind.Group})
	resource, err := cluster.AnyVersion(ctx, kind)
	if errors.Is(err, kube.ErrKindAbsent) {
		return nil, nil
	}
	for options := (metav1.ListOptions{Limit: pageSize}); err == nil; {
		var page *metav1.PartialObjectMetadataList
		if page, err = cluster.Metadata.Resource(resource.GroupVersionResource).List(ctx, options); err != nil {
			break
		}
		for _, item := range page.Items {
			id := inventory.ID{Group: kind.Group, Kind: kind.Kind, Namespace: item.Namespace, Name: item.Name}
			if item.DeletionTimestamp == nil && counts(id) {
				return &id, nil
			}
		}
		if options.Continue = page.Continue; options.Continue == "" {
			return nil, nil
		}
	}
	return nil, fmt.Errorf("looking for its instances: %w", err)
}
