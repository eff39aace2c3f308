package registration

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/pennant-fleet/pennant/internal/pause"
)

// backoff yields pauses that double from first up to longest.
type backoff struct {
	first, longest time.Duration
	last           time.Duration
}

func (b *backoff) next() time.Duration {
	b.last = min(max(b.first, 2*b.last), b.longest)
	return b.last
}

func (b *backoff) reset() { b.last = 0 }

// sleep waits for about that long, so that clusters that began together drift
// apart. It returns false if ctx ends first.
func sleep(ctx context.Context, duration time.Duration) bool {
	return pause.For(ctx, time.Duration(float64(duration)*(0.9+0.2*rand.Float64())))
}
