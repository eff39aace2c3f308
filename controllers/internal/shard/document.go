package shard

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// pageMark stands between the name of a root and the rest of its page's.
const pageMark = "."

// reader keeps the last version of a document that could be read.
type reader[H, T any] struct {
	format paging.Format[H, T]
	name   string

	version string
	*paging.Document[H, T]
}

// read leaves the document as it is while its root is absent.
func (r *reader[H, T]) read(ctx context.Context, s snapshot) (changed bool, err error) {
	root := s[r.name]
	if root == nil || root.ResourceVersion == r.version {
		return false, nil
	}
	opened, err := r.format.Open(ctx, root.Data, r.Document, s.page)
	if err != nil {
		return false, fmt.Errorf("reading Secret %s: %w", r.name, err)
	}
	changed = opened != r.Document
	r.version, r.Document = root.ResourceVersion, opened
	return changed, nil
}

func newReader[H, T any](format paging.Format[H, T], name string) *reader[H, T] {
	return &reader[H, T]{format: format, name: name}
}

// store is where the documents are written.
type store struct {
	client    client.Client
	namespace string
}

func (s store) secret(name string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{Type: sharding.SecretType, Data: data, ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}}
}

func (s store) delete(ctx context.Context, name string) error {
	if err := s.client.Delete(ctx, s.secret(name, nil)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Secret %s: %w", name, err)
	}
	return nil
}

// writer keeps one document. Its pages are not chunks, since they are replaced far too often to be kept for an hour.
type writer[H, T any] struct {
	store
	format paging.Format[H, T]
	name   string

	// stored is nil unless it is known to be what version holds.
	stored  *paging.Document[H, T]
	version string
	// shown has the root and the pages of stored that the watch has shown, and so would show the loss of.
	shown map[string]bool
}

func newWriter[H, T any](s store, format paging.Format[H, T], name string) *writer[H, T] {
	return &writer[H, T]{store: s, format: format, name: name}
}

// damaged reports whether the document has to be written even if its content is the same.
func (w *writer[H, T]) damaged(s snapshot) bool {
	if root := s[w.name]; root != nil && (w.version == "" || informer.Older(w.version, root.ResourceVersion)) {
		w.stored, w.version = nil, root.ResourceVersion
	} else if root == nil && w.shown[w.name] {
		w.stored, w.version = nil, ""
	}
	shown := map[string]bool{w.name: s[w.name] != nil}
	for _, page := range w.stored.Entries().Pages() {
		if shown[page.Name] = s[page.Name] != nil; w.shown[page.Name] && !shown[page.Name] {
			w.stored = nil
		}
	}
	w.shown = shown
	return w.stored == nil
}

// write replaces the version that it last wrote or that s shows, whichever is newer.
func (w *writer[H, T]) write(ctx context.Context, s snapshot, header H, entries map[string]*T) error {
	w.damaged(s)
	next, data, err := w.format.Prepare(ctx, header, entries, w.stored, w.putPage)
	if err != nil {
		w.stored = nil
	}
	if err != nil || data == nil {
		return err
	}
	root := w.secret(w.name, data)
	if root.ResourceVersion = w.version; w.version == "" {
		err = w.client.Create(ctx, root)
	} else {
		err = w.client.Update(ctx, root)
	}
	if err != nil {
		// It may have been stored all the same.
		if w.stored = nil; apierrors.IsNotFound(err) {
			w.version = ""
		}
		return fmt.Errorf("writing Secret %s: %w", w.name, err)
	}
	previous := w.stored
	w.stored, w.version = next, root.ResourceVersion
	w.dropPages(ctx, s, previous)
	return nil
}

func (w *writer[H, T]) putPage(ctx context.Context, data []byte, _ string) (string, error) {
	// With the version that it replaces in its name, a page is never one that an earlier write is about to drop.
	name := w.name + pageMark + digest.Of(w.version, digest.Bytes(data))
	return name, client.IgnoreAlreadyExists(w.client.Create(ctx, w.secret(name, map[string][]byte{paging.DataKey: bytes.Clone(data)})))
}

// dropPages deletes what the last write has replaced. Readers work on snapshots, so none misses a page.
// The write stands whatever happens here, and after a failure the next one tidies up.
func (w *writer[H, T]) dropPages(ctx context.Context, s snapshot, previous *paging.Document[H, T]) {
	surplus := map[string]bool{}
	for _, page := range previous.Entries().Pages() {
		surplus[page.Name] = true
	}
	for name := range s {
		if previous == nil && strings.HasPrefix(name, w.name+pageMark) {
			surplus[name] = true
		}
	}
	for name := range surplus {
		if !slices.ContainsFunc(w.stored.Entries().Pages(), func(page paging.Page) bool { return page.Name == name }) {
			if w.delete(ctx, name) != nil {
				w.stored = nil
				return
			}
		}
	}
}
