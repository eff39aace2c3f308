package chunks

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"
	"unique"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/revision"
)

const (
	collectEvery = 5 * time.Minute
	// keepMarked is the time that a writer has to store its reference, and an
	// agent to finish with an Assignment that has been replaced.
	keepMarked = time.Hour
)

// collector removes the chunks that no Assignment and no promotion's revision names. It reads only the cache.
type collector struct {
	store *Store
	log   logr.Logger
	// references spares decoding the documents that have not changed since the last round.
	references map[version][]unique.Handle[string]
}

func (c *collector) run(ctx context.Context) error {
	ticker := time.NewTicker(collectEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
		if err := c.collect(ctx, time.Now()); err != nil && ctx.Err() == nil {
			c.log.Error(err, "Cannot collect chunks")
		}
	}
}

// collect is one round. It goes on after a failure, and returns the first.
func (c *collector) collect(ctx context.Context, now time.Time) error {
	// One list shows chunks and Assignments as they were at one moment.
	var secrets corev1.SecretList
	if err := c.store.view.cache.List(ctx, &secrets, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("listing Secrets: %w", err)
	}
	unreferenced, unreadable := c.unreferenced(ctx, secrets.Items)
	failure := unreadable
	for i := range secrets.Items {
		chunk := &secrets.Items[i]
		if !c.collectable(chunk) {
			continue
		}
		var err error
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !unreferenced.Has(chunk.Name) && marked(chunk):
			_, err = c.store.unmark(ctx, chunk.Name)
		case unreferenced.Has(chunk.Name) && unreadable == nil:
			err = ignoreOvertaken(c.retire(ctx, chunk, now))
		}
		failure = cmp.Or(failure, err)
	}
	return failure
}

// retire moves an unreferenced chunk on towards deletion, unless a writer has touched it since.
func (c *collector) retire(ctx context.Context, chunk *corev1.Secret, now time.Time) error {
	since, err := time.Parse(time.RFC3339, chunk.Annotations[markAnnotation])
	switch {
	case err == nil && now.Sub(since) > keepMarked:
		return c.store.writer.Delete(ctx, c.store.secret(chunk.Name), client.Preconditions{UID: &chunk.UID, ResourceVersion: &chunk.ResourceVersion})
	case err == nil:
		return nil
	case now.Sub(chunk.CreationTimestamp.Time) < collectEvery:
		// Its Assignment is probably on the way.
		return nil
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`,
		chunk.ResourceVersion, markAnnotation, now.UTC().Format(time.RFC3339))
	return c.store.writer.Patch(ctx, c.store.secret(chunk.Name), client.RawPatch(types.MergePatchType, patch))
}

// unreferenced returns the chunks that no Assignment or revision names. With an error, some may be named after all.
// It decodes only until every chunk is accounted for, which in a uniform fleet is soon.
func (c *collector) unreferenced(ctx context.Context, secrets []corev1.Secret) (sets.Set[string], error) {
	left, current := sets.New[string](), map[version][]unique.Handle[string]{}
	account := func(secret *corev1.Secret, chunks []unique.Handle[string]) {
		current[versionOf(secret)] = chunks
		for _, name := range chunks {
			left.Delete(name.Value())
		}
	}
	for i := range secrets {
		if c.collectable(&secrets[i]) {
			left.Insert(secrets[i].Name)
		}
	}
	var unread []*corev1.Secret
	for i := range secrets {
		secret := &secrets[i]
		if chunks, known := c.references[versionOf(secret)]; known {
			account(secret, chunks)
		} else if secret.Type == names.AssignmentSecret || (secret.Type == revision.SecretType && names.ChunkNamespace(secret.Namespace) == c.store.namespace) {
			unread = append(unread, secret)
		}
	}
	var failure error
	for _, secret := range unread {
		if len(left) == 0 {
			break
		}
		if chunks, err := c.chunksOf(ctx, secret); err == nil {
			account(secret, chunks)
		} else {
			failure = cmp.Or(failure, fmt.Errorf("no chunk is removed while Secret %s is unreadable: %w", client.ObjectKeyFromObject(secret), err))
		}
	}
	c.references = current
	return left, failure
}

func (c *collector) collectable(secret *corev1.Secret) bool {
	return secret.Namespace == c.store.namespace && secret.Type == names.ChunkSecret && secret.DeletionTimestamp == nil
}

func (c *collector) chunksOf(ctx context.Context, secret *corev1.Secret) ([]unique.Handle[string], error) {
	if secret.Type == revision.SecretType {
		return chunksIn(ctx, c.store, revision.Format(), secret, func(e *revision.Entry) iter.Seq[*assignment.Content] { return slices.Values(e.Contents()) })
	}
	return chunksIn(ctx, c.store, assignment.Format(), secret, (*assignment.Bundle).Contents)
}

func chunksIn[H, T any](
	ctx context.Context, store *Store, format paging.Format[H, T], secret *corev1.Secret, contents func(*T) iter.Seq[*assignment.Content],
) ([]unique.Handle[string], error) {
	opened, err := format.Open(ctx, secret.Data, nil, store.Get)
	if err != nil {
		return nil, err
	}
	chunks := sets.New[unique.Handle[string]]()
	add := func(pages []paging.Page) {
		for _, page := range pages {
			chunks.Insert(unique.Make(page.Name))
		}
	}
	add(opened.Entries().Pages())
	for _, entry := range opened.Entries().All() {
		for content := range contents(entry) {
			add(content.Chunks)
		}
	}
	return chunks.UnsortedList(), nil
}
