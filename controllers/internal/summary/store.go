package summary

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

// writtenAnnotation lets the hub cache only metadata. It holds the generation that the hub's
// last write made, and a digest of the spec and status. Any other value has the object rewritten.
const writtenAnnotation = "pennant.dev/written"

// stored is all that the cache holds of an object.
type stored = metav1.PartialObjectMetadata

func empty(v view) *stored {
	object := &stored{}
	object.SetGroupVersionKind(configv1.GroupVersion.WithKind(v.kind()))
	return object
}

// cached returns a profile's objects, which are shared with the cache.
func (p *Projector) cached(ctx context.Context, v view, key profileKey) ([]*stored, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(configv1.GroupVersion.WithKind(v.kind() + "List"))
	if err := p.client.List(ctx, list, client.MatchingFields{profileIndex: key.String()}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing %s objects: %w", v.kind(), err)
	}
	var objects []*stored
	for i := range list.Items {
		if object := &list.Items[i]; object.DeletionTimestamp.IsZero() {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// clusterOf returns the cluster that an object shows, with its name as a label holds it.
func clusterOf(object client.Object) client.ObjectKey {
	return client.ObjectKey{Namespace: object.GetNamespace(), Name: object.GetLabels()[clusterNameLabel]}
}

func labelled(cluster client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: cluster.Namespace, Name: names.LabelValue(cluster.Name)}
}

// succeed makes want the next version of have, and reports whether that takes a write.
func succeed(have *stored, want client.Object) (differs bool) {
	sum := digest.Of(contents(want))
	generation, written, _ := strings.Cut(have.Annotations[writtenAnnotation], "/")
	// An edit by somebody else makes one more generation, and a restore from a backup starts them anew.
	expected, err := strconv.ParseInt(generation, 10, 64)
	intact := err == nil && have.Generation <= expected && written == sum
	if intact && maps.Equal(have.Labels, want.GetLabels()) && reflect.DeepEqual(have.OwnerReferences, want.GetOwnerReferences()) {
		return false
	}
	annotations := map[string]string{}
	maps.Copy(annotations, have.Annotations)
	// A write that changes only metadata makes no new generation.
	if !intact {
		annotations[writtenAnnotation] = strconv.FormatInt(have.Generation+1, 10) + "/" + sum
	}
	want.SetName(have.Name)
	want.SetResourceVersion(have.ResourceVersion)
	want.SetAnnotations(annotations)
	want.SetFinalizers(have.Finalizers)
	return true
}

// put creates an object that has no resourceVersion, and replaces one that has. It decodes no answer.
func put(ctx context.Context, api rest.Interface, v view, object client.Object) error {
	object.GetObjectKind().SetGroupVersionKind(configv1.GroupVersion.WithKind(v.kind()))
	body, err := json.Marshal(object)
	if err != nil {
		return err
	}
	request := api.Post()
	if object.GetResourceVersion() != "" {
		request = api.Put().Name(object.GetName())
	}
	return request.AbsPath("/apis", configv1.GroupVersion.String()).Namespace(object.GetNamespace()).Resource(v.resource()).
		Param("fieldManager", names.FieldManager).SetHeader("Content-Type", runtime.ContentTypeJSON).
		SetHeader("Accept", runtime.ContentTypeJSON+";as=PartialObjectMetadata;g=meta.k8s.io;v=v1").
		Body(body).Do(ctx).Error()
}
