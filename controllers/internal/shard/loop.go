package shard

import (
	"context"
	"errors"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/pennant-fleet/pennant/internal/paging"
)

const (
	// leastGap lets a burst of changes share a write. A turn that takes longer is followed by as long a rest, up to mostGap.
	leastGap = 50 * time.Millisecond
	mostGap  = 2 * time.Second
	// mostBackoff is the longest wait after failures.
	mostBackoff = 10 * time.Second
)

// bell wakes a loop. Rings that come while it works make one more turn.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// ousted is an error after which the process has to exit.
type ousted struct{ error }

// fatal is also true of a later release's document, since a replica that cannot read one would hold up all others.
func fatal(err error) bool {
	return errors.As(err, new(ousted)) || errors.As(err, new(*paging.NewerFormatError))
}

// ringEvery rings until ctx ends.
func (b bell) ringEvery(ctx context.Context, period time.Duration) {
	wait.UntilWithContext(ctx, func(context.Context) { b.ring() }, period)
}

// run calls turn at once, and then after each ring and each failure.
func (b bell) run(ctx context.Context, log logr.Logger, turn func(context.Context) error) error {
	backoff := leastGap
	for {
		began := time.Now()
		err := turn(ctx)
		gap := min(max(leastGap, time.Since(began)), mostGap)
		switch {
		case ctx.Err() != nil:
			return nil
		case fatal(err):
			return err
		case err == nil:
			backoff = leastGap
		default:
			// After these the watch is about to show why.
			if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) && !errors.Is(err, paging.ErrIncomplete) {
				log.Error(err, "Cannot keep up with the other replicas")
			}
			backoff = min(2*backoff, mostBackoff)
			time.AfterFunc(backoff, b.ring)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(gap):
		}
		select {
		case <-ctx.Done():
			return nil
		case <-b:
		}
	}
}
