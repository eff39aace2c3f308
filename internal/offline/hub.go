package offline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/fileset"
)

const pageSize = 500

// Hub is a live management cluster. It reads each object once, and writes nothing.
type Hub struct {
	reader  client.Reader
	objects []*fileset.Object

	gets         Memo[ID, fetchedObjects]
	lists        Memo[eventframework.Selection, fetchedObjects]
	observations Memo[types.NamespacedName, *observation]

	mu sync.Mutex
	// read holds what was asked for beside objects.
	read map[ID]*fileset.Object
	err  error
}

type fetchedObjects struct {
	objects []*fileset.Object
	err     error
}

// LoadHub reads the clusters, profiles, triggers and the like. What those refer to is read when it is needed.
func LoadHub(ctx context.Context, reader client.Reader) (*Hub, error) {
	h := &Hub{reader: reader, read: map[ID]*fileset.Object{}}
	for _, kind := range catalogKinds() {
		objects, err := h.listAll(ctx, kind)
		if meta.IsNoMatchError(err) {
			return nil, fmt.Errorf("the cluster does not serve %s: is it a hub's management cluster?", kind.Kind)
		} else if err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Kind, err)
		}
		h.objects = append(h.objects, objects...)
	}
	return h, nil
}

// Objects returns what LoadHub read.
func (h *Hub) Objects() []*fileset.Object { return slices.Clip(h.objects) }

// Read returns the other objects that evaluations have read so far.
func (h *Hub) Read() []*fileset.Object {
	h.mu.Lock()
	defer h.mu.Unlock()
	var objects []*fileset.Object
	for _, id := range slices.SortedFunc(maps.Keys(h.read), ID.Compare) {
		objects = append(objects, h.read[id])
	}
	return objects
}

func (h *Hub) listAll(ctx context.Context, kind schema.GroupVersionKind, options ...client.ListOption) (objects []*fileset.Object, err error) {
	for token := ""; ; {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		if err := h.reader.List(ctx, list, append(options, client.Limit(pageSize), client.Continue(token))...); err != nil {
			return nil, err
		}
		for i := range list.Items {
			objects = append(objects, liveObject(&list.Items[i]))
		}
		if token = list.GetContinue(); token == "" {
			return objects, nil
		}
	}
}

func liveObject(o *unstructured.Unstructured) *fileset.Object {
	o.SetManagedFields(nil)
	o.SetResourceVersion("")
	return &fileset.Object{Unstructured: o}
}

// get returns nil for an object that does not exist.
func (h *Hub) get(ctx context.Context, version string, id ID) (*fileset.Object, error) {
	found := h.gets.Get(id, func() fetchedObjects {
		o := &unstructured.Unstructured{}
		o.SetGroupVersionKind(id.groupKind().WithVersion(version))
		if id.Name == "" {
			return fetchedObjects{}
		}
		err := h.reader.Get(ctx, types.NamespacedName{Namespace: id.Namespace, Name: id.Name}, o)
		return h.record(id.String(), []*fileset.Object{liveObject(o)}, err)
	})
	if len(found.objects) == 0 {
		return nil, found.err
	}
	return found.objects[0], nil
}

func (h *Hub) list(ctx context.Context, selection eventframework.Selection) ([]*fileset.Object, error) {
	found := h.lists.Get(selection, func() fetchedObjects {
		selector, err := labels.Parse(selection.LabelSelector)
		if err != nil {
			return fetchedObjects{err: err}
		}
		options := []client.ListOption{client.InNamespace(selection.Namespace), client.MatchingLabelsSelector{Selector: selector}}
		if selection.Name != "" {
			options = append(options, client.MatchingFields{"metadata.name": selection.Name})
		}
		objects, err := h.listAll(ctx, selection.GVK, options...)
		return h.record("the objects of kind "+selection.GVK.Kind, objects, err)
	})
	return found.objects, found.err
}

// record keeps the first error, because an object that could not be read must not pass for an absent one.
func (h *Hub) record(what string, objects []*fileset.Object, err error) fetchedObjects {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
		return fetchedObjects{}
	case err != nil:
		if h.err == nil {
			h.err = fmt.Errorf("reading %s from the hub: %w", what, err)
		}
		return fetchedObjects{err: err}
	}
	for _, o := range objects {
		h.read[IDOf(o.Unstructured)] = o
	}
	return fetchedObjects{objects: objects}
}

func (h *Hub) failure() error {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.err
}

// known returns an object if it has been read.
func (h *Hub) known(id ID) *fileset.Object {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.read[id]
}
