package agent

import (
	"context"
	"errors"
	"sync"

	"github.com/go-logr/logr"

	"github.com/pennant-fleet/pennant/internal/hublink"
	"github.com/pennant-fleet/pennant/internal/pause"
)

// bell coalesces any number of calls for attention into one. It has a goroutine only while
// it is being answered, since a hub holds the bells of every push-mode cluster.
type bell struct {
	rung    chan struct{}
	running sync.WaitGroup

	mu sync.Mutex
	// answer is set between serve and stop.
	answer    func()
	answering bool
}

func newBell() *bell { return &bell{rung: make(chan struct{}, 1)} }

func (b *bell) ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case b.rung <- struct{}{}:
	default:
	}
	b.wake()
}

func (b *bell) wake() {
	if b.answer != nil && !b.answering {
		b.answering = true
		b.running.Go(b.answer)
	}
}

// serve has gather and send called after each ring, and again until send succeeds. It returns at once.
func (b *bell) serve(ctx context.Context, gather func(), send func(context.Context) error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answer = func() {
		for pauses := hublink.Backoff(); b.next(ctx); {
			gather()
			err := send(ctx)
			if err == nil || ctx.Err() != nil {
				pauses = hublink.Backoff()
				continue
			}
			if !errors.Is(err, hublink.ErrAwaitingPages) {
				logr.FromContextOrDiscard(ctx).Error(err, "Cannot write to the hub")
			}
			b.ring()
			pause.For(ctx, pauses.Step())
		}
	}
	b.wake()
}

// next takes a ring. Without one, the answering goroutine has to end.
func (b *bell) next(ctx context.Context) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case <-b.rung:
		b.answering = ctx.Err() == nil
	default:
		b.answering = false
	}
	return b.answering
}

// stop waits for the last answer. Call it when the context of serve has ended.
func (b *bell) stop() {
	b.mu.Lock()
	b.answer = nil
	b.mu.Unlock()
	b.running.Wait()
}
