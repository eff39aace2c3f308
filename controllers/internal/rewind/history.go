package rewind

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/informer"
)

// history is how far an informer has come. Kinds are not compared, since each may have an etcd of its own.
type history struct {
	kind schema.GroupVersionKind
	// reached is the revision of the last list, event or bookmark.
	reached string
	// witness is the object that was written last, if there is any. A backup that has this version has all earlier ones.
	witness client.Object
}

func historyOf(source toolscache.SharedIndexInformer, kind schema.GroupVersionKind) history {
	h := history{kind: kind, reached: source.LastSyncResourceVersion()}
	for _, item := range source.GetStore().List() {
		if object, ok := item.(client.Object); ok && (h.witness == nil || informer.Older(h.witness.GetResourceVersion(), object.GetResourceVersion())) {
			h.witness = object
		}
	}
	return h
}

// loss says what the API server has forgotten, or nothing if it continues the history. It is
// also a loss if the witness has changed and its past is compacted, because a restore does that too.
func (h history) loss(ctx context.Context, live client.Reader) (string, error) {
	now, err := h.read(ctx, live, metav1.ListOptions{})
	switch {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		// Without its CRD, the informer's own request fails as well.
		return "", nil
	case err != nil:
		return "", err
	case informer.Older(now.ResourceVersion, h.reached):
		return fmt.Sprintf("kind %s had reached revision %s, and is back at %s", h.kind.Kind, h.reached, now.ResourceVersion), nil
	case h.witness == nil, h.witnessedIn(now):
		return "", nil
	}
	// The first may be compacted, and the second ahead of the informer's store.
	for _, revision := range []string{h.witness.GetResourceVersion(), h.reached} {
		then, err := h.read(ctx, live, metav1.ListOptions{ResourceVersion: revision, ResourceVersionMatch: metav1.ResourceVersionMatchExact})
		switch {
		case apierrors.IsResourceExpired(err), apierrors.IsGone(err):
		case err != nil:
			return "", err
		case h.witnessedIn(then):
			return "", nil
		}
	}
	return fmt.Sprintf("there is no trace of version %s of %s %s", h.witness.GetResourceVersion(), h.kind.Kind, toolscache.MetaObjectToName(h.witness)), nil
}

// read lists the witness alone. Unlike a get, that also tells the revision.
func (h history) read(ctx context.Context, live client.Reader, at metav1.ListOptions) (*metav1.PartialObjectMetadataList, error) {
	options := []client.ListOption{&client.ListOptions{Raw: &at}}
	if h.witness == nil {
		options = append(options, client.Limit(1))
	} else {
		options = append(options, client.InNamespace(h.witness.GetNamespace()), client.MatchingFields{metav1.ObjectNameField: h.witness.GetName()})
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(h.kind.GroupVersion().WithKind(h.kind.Kind + "List"))
	return list, live.List(ctx, list, options...)
}

func (h history) witnessedIn(list *metav1.PartialObjectMetadataList) bool {
	return slices.ContainsFunc(list.Items, func(item metav1.PartialObjectMetadata) bool {
		return item.UID == h.witness.GetUID() && item.ResourceVersion == h.witness.GetResourceVersion()
	})
}
