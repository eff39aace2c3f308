// Package hublink is an agent's line to the hub. The Assignment comes down it;
// the report and the observation go up. An agent inside the hub and one in its
// own cluster differ only in how their Link is made.
package hublink

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/paging"
)

// Link serves the agent of one cluster. It is safe for concurrent use.
type Link struct {
	cluster types.NamespacedName
	// hub does not read from a cache.
	hub   client.Client
	inbox inbox
	// cache, if set, is asked for chunks first.
	cache client.Reader

	mu             sync.Mutex
	chunkNamespace string

	report      reportBox
	observation observationBox
	lease       leaseBox
}

// inbox is where the Assignment's Secret is found.
type inbox interface {
	// open calls notify when the Secret may have changed, with true if the hub
	// was out of reach in between. read returns nil while there is no Secret.
	open(ctx context.Context, key types.NamespacedName, notify func(reconnected bool)) (read func() (*corev1.Secret, error), done func())
}

// Cluster is the registration that the Link belongs to.
func (l *Link) Cluster() types.NamespacedName { return l.cluster }

// Follow calls receive with each version of the Assignment, or with the reason
// why it cannot be read, until ctx ends. It says nothing while there is none or
// the hub is out of reach: the last version then stays in force.
func (l *Link) Follow(ctx context.Context, receive func(*assignment.Assignment, error)) {
	changed := make(chan struct{}, 1)
	read, done := l.inbox.open(ctx, l.key(names.Assignment(l.cluster.Name)), func(reconnected bool) {
		if reconnected {
			l.distrust()
		}
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer done()

	var current *assignment.Assignment
	for pauses := Backoff(); ; {
		var retry <-chan time.Time
		if secret, err := read(); err == nil && secret != nil && len(secret.Data) > 0 {
			next, err := l.open(ctx, secret, current)
			if err == nil {
				current, pauses = next, Backoff()
			} else {
				retry = time.After(pauses.Step())
			}
			receive(next, err)
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-retry:
		}
	}
}

func (l *Link) open(ctx context.Context, secret *corev1.Secret, current *assignment.Assignment) (*assignment.Assignment, error) {
	header, err := assignment.Format().Peek(secret.Data)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	l.chunkNamespace = header.ChunkNamespace
	l.mu.Unlock()
	if current != nil && header.Mailbox != current.Header().Mailbox {
		l.distrust()
	}
	return assignment.Format().Open(ctx, secret.Data, current, l.chunk)
}

// distrust has the next writes compare with what the hub holds, and not with what was last sent.
func (l *Link) distrust() {
	l.report.known.Store(false)
	l.observation.known.Store(false)
}

// Read returns content that an Assignment holds or refers to.
func (l *Link) Read(ctx context.Context, content assignment.Content) ([]byte, error) {
	if data, held := content.Held(); held {
		return data, nil
	}
	data, err := paging.Read(ctx, content.Chunks, l.chunk)
	if err != nil {
		return nil, fmt.Errorf("reading content from the hub: %w", err)
	}
	return data, nil
}

func (l *Link) chunk(ctx context.Context, name string) ([]byte, error) {
	l.mu.Lock()
	key := types.NamespacedName{Namespace: l.chunkNamespace, Name: name}
	l.mu.Unlock()
	var secret corev1.Secret
	if l.cache != nil && l.cache.Get(ctx, key, &secret, client.UnsafeDisableDeepCopy) == nil {
		return secret.Data[paging.DataKey], nil
	}
	if err := l.hub.Get(ctx, key, &secret); client.IgnoreNotFound(err) != nil {
		// The server's message holds the chunk's name, which is all that it takes to read it.
		return nil, concealed{err, name}
	}
	return secret.Data[paging.DataKey], nil
}

func (l *Link) key(name string) types.NamespacedName {
	return types.NamespacedName{Namespace: l.cluster.Namespace, Name: name}
}

// Backoff gives the pauses between attempts to reach the hub.
func Backoff() wait.Backoff {
	return wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 10, Cap: 30 * time.Second}
}

type concealed struct {
	error
	name string
}

func (c concealed) Error() string { return strings.ReplaceAll(c.error.Error(), c.name, "<chunk>") }
