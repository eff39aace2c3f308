package summary

import (
	"context"
	"fmt"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// batchSize is how many writes are sent together. One at a time, most of what they cost the hub is waking up for each.
const batchSize = 25

type write struct {
	view    view
	object  client.Object
	creates bool
	send    func() error
}

func (t *turn) add(ctx context.Context, w write) {
	t.writes++
	if t.batch = append(t.batch, w); len(t.batch) == batchSize {
		t.flush(ctx)
	}
}

// flush sends the batch at the limited rate, unless the profile has been deleted meanwhile.
func (t *turn) flush(ctx context.Context) {
	batch := t.batch
	if t.batch = nil; len(batch) == 0 {
		return
	}
	if err := t.limiter.WaitN(ctx, len(batch)); err != nil {
		t.failure = err
		return
	}
	t.writing.Lock()
	defer t.writing.Unlock()
	t.mu.Lock()
	forgotten := t.projections[t.profile.key] != t.projection
	t.mu.Unlock()
	if forgotten {
		t.failure = errForgotten
		return
	}

	var sending sync.WaitGroup
	failures := make([]error, len(batch))
	for i, w := range batch {
		if w.creates {
			t.projection.createdIn[place{w.view, w.object.GetNamespace()}] = true
		}
		sending.Go(func() { failures[i] = w.send() })
	}
	sending.Wait()
	for i, err := range failures {
		if err != nil {
			t.failure = fmt.Errorf("writing %s %s: %w", batch[i].view.kind(), client.ObjectKeyFromObject(batch[i].object), err)
		}
	}
}
