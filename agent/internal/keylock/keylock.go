// Package keylock has a lock for every key, and waiting for one can be cancelled.
package keylock

import (
	"context"
	"sync"
)

// Set holds memory only for the keys that are taken. The zero value is ready to use.
type Set[K comparable] struct {
	mu   sync.Mutex
	held map[K]chan struct{}
}

// Take waits until nobody else holds key, or returns the error of ctx.
func (s *Set[K]) Take(ctx context.Context, key K) (release func(), err error) {
	for ctx.Err() == nil {
		s.mu.Lock()
		released, taken := s.held[key]
		if !taken {
			if s.held == nil {
				s.held = map[K]chan struct{}{}
			}
			released = make(chan struct{})
			s.held[key] = released
		}
		s.mu.Unlock()
		if !taken {
			return func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.held, key)
				close(released)
			}, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
