package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/controllers/internal/informer"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

func assignmentKey(id assignment.Cluster) types.NamespacedName {
	key := id.Key()
	return types.NamespacedName{Namespace: key.Namespace, Name: names.Assignment(key.Name)}
}

// stored is a cluster's Assignment as last written.
type stored struct {
	*assignment.Assignment
	// exists is false if the Secret has to be created. The content may then be a memory of one that vanished.
	exists bool
	// refusal, if set, is why the Secret must be left alone.
	refusal error
}

// load reads the cluster's Assignment, and marks the cluster stale if somebody else has written it.
func (c *Controller) load(ctx context.Context, id assignment.Cluster, s *state) (stored, error) {
	secret, known := &corev1.Secret{}, s.secret.Load()
	err := c.Handlers.Cache.Get(ctx, assignmentKey(id), secret, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) && known != nil {
		// The cache may have yet to show what we created.
		err = c.Client.Get(ctx, assignmentKey(id), secret)
	}
	if client.IgnoreNotFound(err) != nil {
		return stored{}, err
	}
	found := stored{exists: err == nil}
	if found.exists && (known == nil || !informer.Older(secret.ResourceVersion, known.ResourceVersion)) {
		if known == nil || known.ResourceVersion != secret.ResourceVersion {
			s.stale.Store(true)
		}
		known = secret
		s.secret.Store(known)
	}
	if known == nil {
		return found, nil
	}
	if known.Type != names.AssignmentSecret && found.exists {
		found.refusal = fmt.Errorf("the name of its Assignment is taken by Secret %s, of type %s", assignmentKey(id), known.Type)
		return found, nil
	}

	var unreachable error
	found.Assignment, err = assignment.Format().Open(ctx, known.Data, s.paged, func(ctx context.Context, name string) (data []byte, _ error) {
		data, unreachable = c.Chunks.Get(ctx, name)
		return data, unreachable
	})
	switch {
	case unreachable != nil:
		return found, err
	case errors.As(err, new(*paging.NewerFormatError)) && found.exists:
		found.refusal = err
	case err != nil:
		// Starting afresh removes nothing: the agent keeps what an Assignment does not mention.
		c.Log.Error(err, "Replacing an Assignment that cannot be read", "cluster", id)
		s.stale.Store(true)
	}
	s.remember(found.Assignment)
	return found, nil
}

func (s *state) remember(a *assignment.Assignment) {
	if s.paged = nil; a.Entries().Paged() {
		s.paged = a
	}
}

// save writes the Assignment, unless it is stored already.
func (c *Controller) save(ctx context.Context, id assignment.Cluster, s *state, previous stored, header assignment.Header, bundles map[string]*assignment.Bundle) error {
	header.ChunkNamespace, header.Mailbox = c.Chunks.Namespace(), cmp.Or(c.inputs.Mailbox(id.Key()), previous.Header().Mailbox)
	reusable := previous.Assignment
	if !previous.exists || !c.Chunks.Stored(assignment.Content{Chunks: reusable.Entries().Pages()}) {
		reusable = nil
	}
	next, data, err := assignment.Format().Prepare(ctx, header, bundles, reusable, c.Chunks.Put)
	if err != nil || data == nil {
		return err
	}

	key := assignmentKey(id)
	secret := &corev1.Secret{Type: names.AssignmentSecret, Data: data, ObjectMeta: metav1.ObjectMeta{
		Namespace: key.Namespace, Name: key.Name,
		Labels:      map[string]string{names.ClusterLabel: names.LabelValue(id.Key().Name)},
		Annotations: map[string]string{names.ClusterAnnotation: string(id)},
	}}
	if previous.exists {
		// One empty entry spares the API server the tracking of fields, which have only one writer.
		secret.ResourceVersion, secret.ManagedFields = s.secret.Load().ResourceVersion, []metav1.ManagedFieldsEntry{{}}
		err = c.Client.Update(ctx, secret)
	} else {
		err = c.Client.Create(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("writing the Assignment: %w", err)
	}
	secret.ManagedFields = nil
	s.secret.Store(secret)
	s.written.Store(new(secret.ResourceVersion))
	s.remember(next)
	return nil
}

// discard deletes the Assignment of a cluster that is gone. Its agent leaves everything as it is.
func (c *Controller) discard(ctx context.Context, id assignment.Cluster, s *state) error {
	if known := s.secret.Load(); known != nil && known.Type == names.AssignmentSecret {
		key := assignmentKey(id)
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		if err := c.Client.Delete(ctx, secret); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the Assignment: %w", err)
		}
	}
	s.secret.Store(nil)
	s.paged = nil
	return nil
}
