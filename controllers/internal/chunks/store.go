// Package chunks stores large and shared content once for the whole fleet, in
// immutable Secrets, and removes those that nothing names any more.
package chunks

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

const (
	// markAnnotation holds the time at which the collector found a chunk unreferenced.
	markAnnotation = "pennant.dev/unreferenced-since"

	// mostSteps lets a write replace a damaged chunk and still lose a race or two.
	mostSteps  = 8
	putTimeout = time.Minute
)

// Store reads and writes chunks. It is safe for concurrent use.
type Store struct {
	namespace string
	key       key
	writer    client.Writer
	live      client.Reader
	view      *view

	puts     singleflight.Group // by chunk name
	contents singleflight.Group // by the content's digest
	pages    *lru.Cache         // from the content's digest to its []paging.Page
}

// New returns the store of the hub in hubNamespace and adds its collector to
// mgr. Call it before mgr starts, and after the hub's namespaces exist.
func New(ctx context.Context, mgr manager.Manager, hubNamespace string) (*Store, error) {
	s := &Store{
		namespace: names.ChunkNamespace(hubNamespace),
		writer:    client.WithFieldOwner(mgr.GetClient(), names.FieldManager),
		live:      mgr.GetAPIReader(),
		pages:     lru.New(rememberedContents),
	}
	var err error
	if s.key, err = ensureKey(ctx, s.live, s.writer, hubNamespace); err != nil {
		return nil, err
	}
	if s.view, err = newView(ctx, mgr.GetCache(), s.namespace); err != nil {
		return nil, fmt.Errorf("watching chunks: %w", err)
	}
	c := &collector{store: s, log: mgr.GetLogger().WithName("chunks")}
	if err := mgr.Add(manager.RunnableFunc(c.run)); err != nil {
		return nil, fmt.Errorf("adding the chunk collector: %w", err)
	}
	return s, nil
}

// Namespace is where the chunks are.
func (s *Store) Namespace() string { return s.namespace }

// Put is a paging.Put. Afterwards the chunk is intact and will not be collected for an hour.
func (s *Store) Put(ctx context.Context, data []byte, digest string) (name string, err error) {
	page := paging.Page{Name: s.key.name(digest), Digest: digest}
	if s.view.usable(ctx, page) {
		return page.Name, nil
	}
	_, err = share(ctx, &s.puts, page.Name, func(ctx context.Context) (any, error) {
		if s.view.usable(ctx, page) {
			return nil, nil
		}
		ctx, cancel := context.WithTimeout(ctx, putTimeout)
		defer cancel()
		return nil, s.write(ctx, page, data)
	})
	if err != nil {
		return "", fmt.Errorf("storing a chunk in namespace %s: %w", s.namespace, err)
	}
	return page.Name, nil
}

// write takes one step at a time, each chosen by what the last one found.
func (s *Store) write(ctx context.Context, page paging.Page, data []byte) error {
	have := s.view.cached(ctx, page.Name)
	for range mostSteps {
		var err error
		switch {
		case have == nil:
			have, err = s.create(ctx, page.Name, data)
		case have.DeletionTimestamp != nil:
			return fmt.Errorf("its Secret is being deleted, and waits for the finalizers %v", have.Finalizers)
		case !s.view.intact(have, page.Digest):
			// Immutable data can only be replaced together with its Secret.
			have, err = nil, ignoreOvertaken(s.writer.Delete(ctx, s.secret(page.Name), client.Preconditions{UID: &have.UID}))
		case marked(have):
			have, err = s.unmark(ctx, page.Name)
		default:
			s.view.wrote(have)
			return nil
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("something else changed its Secret %d times in a row", mostSteps)
}

// create returns what is stored afterwards, whoever wrote it.
func (s *Store) create(ctx context.Context, name string, data []byte) (*corev1.Secret, error) {
	chunk := s.secret(name)
	// The client decodes its answer into these bytes.
	chunk.Data = map[string][]byte{paging.DataKey: bytes.Clone(data)}
	chunk.Type, chunk.Immutable = names.ChunkSecret, new(true)
	err := s.writer.Create(ctx, chunk)
	if apierrors.IsAlreadyExists(err) {
		return s.read(ctx, name)
	}
	return chunk, err
}

// unmark returns nil for a chunk that is gone.
func (s *Store) unmark(ctx context.Context, name string) (*corev1.Secret, error) {
	chunk := s.secret(name)
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:null}}}`, markAnnotation)
	if err := s.writer.Patch(ctx, chunk, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return chunk, nil
}

// Get is a paging.Get. The caller must not change the bytes, which are the cache's.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	chunk := s.view.cached(ctx, name)
	if chunk == nil || s.view.behind(name, chunk) {
		var err error
		if chunk, err = s.read(ctx, name); err != nil {
			return nil, fmt.Errorf("reading a chunk in namespace %s: %w", s.namespace, err)
		}
	}
	if chunk == nil {
		return nil, nil
	}
	return chunk.Data[paging.DataKey], nil
}

// read asks the API server, and returns nil if there is no such chunk.
func (s *Store) read(ctx context.Context, name string) (*corev1.Secret, error) {
	chunk := &corev1.Secret{}
	if err := s.live.Get(ctx, client.ObjectKey{Namespace: s.namespace, Name: name}, chunk); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return chunk, nil
}

func (s *Store) secret(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: name}}
}

func marked(chunk *corev1.Secret) bool {
	_, ok := chunk.Annotations[markAnnotation]
	return ok
}

// ignoreOvertaken drops the errors of a conditional write that another write came before.
func ignoreOvertaken(err error) error {
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}

// share runs work once for all concurrent callers with one key. A caller that
// gives up does not end it for the others.
func share(ctx context.Context, group *singleflight.Group, key string, work func(context.Context) (any, error)) (any, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case result := <-group.DoChan(key, func() (any, error) { return work(context.WithoutCancel(ctx)) }):
		return result.Val, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
