package shard

import (
	"cmp"
	"context"
	"maps"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

// snapshot holds the replicas' Secrets by name, as they were at one moment.
type snapshot map[string]*corev1.Secret

func (s snapshot) page(_ context.Context, name string) ([]byte, error) {
	if page := s[name]; page != nil {
		return page.Data[paging.DataKey], nil
	}
	return nil, nil
}

// shelf follows those Secrets. One watch shows them and the Assignments in the order of their
// writing, so whoever sees a new plan has seen all that was written under the last.
type shelf struct {
	namespace string
	changed   func()

	mu      sync.Mutex
	secrets snapshot
	// turns has a snapshot for each version of the layout that has yet to be followed.
	turns []snapshot
}

func (s *shelf) secretChanged(before, after *corev1.Secret) {
	secret := cmp.Or(after, before)
	if secret.Type != sharding.SecretType || secret.Namespace != s.namespace {
		return
	}
	s.mu.Lock()
	if delete(s.secrets, secret.Name); after != nil {
		s.secrets[secret.Name] = after
	}
	if secret.Name == sharding.LayoutName {
		s.turns = append(s.turns, maps.Clone(s.secrets))
	}
	s.mu.Unlock()
	s.changed()
}

func (s *shelf) now() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.secrets)
}

// takeTurns returns the snapshots that wait, and then the present one.
func (s *shelf) takeTurns() []snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	turns := s.turns
	s.turns = nil
	return append(turns, maps.Clone(s.secrets))
}
