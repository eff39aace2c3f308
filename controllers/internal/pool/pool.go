// Package pool runs the workers of a controller's queue.
package pool

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
)

// Run hands the queue's items to handle, on so many goroutines, until ctx ends.
// It then shuts the queue down, and returns once no call is running.
func Run[T comparable](ctx context.Context, queue workqueue.TypedInterface[T], workers int, handle func(context.Context, T)) {
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for ctx.Err() == nil {
				item, shutDown := queue.Get()
				if shutDown {
					return
				}
				if ctx.Err() == nil {
					handle(ctx, item)
				}
				queue.Done(item)
			}
		})
	}
	<-ctx.Done()
	queue.ShutDown()
	running.Wait()
}

// Retrying returns a handler for Run that queues an item again, ever later, while do fails for it.
// failed is told of each failure but the routine ones: a conflict, or the end of ctx.
func Retrying[T comparable](queue workqueue.TypedRateLimitingInterface[T], do func(context.Context, T) error, failed func(T, error)) func(context.Context, T) {
	return func(ctx context.Context, item T) {
		err := do(ctx, item)
		if err == nil {
			queue.Forget(item)
			return
		}
		if !apierrors.IsConflict(err) && ctx.Err() == nil {
			failed(item, err)
		}
		queue.AddRateLimited(item)
	}
}
