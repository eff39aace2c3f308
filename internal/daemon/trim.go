package daemon

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	trimPeriod = 2 * time.Second
	// A process that allocates less than quietBytes in a period is at rest.
	quietBytes = 512 << 10
	// trimBytes is how much allocation makes a collection worth its time.
	trimBytes = 2 << 20
)

// TrimWhenIdle returns unused memory to the system whenever work has died down, until ctx ends.
// Go alone would keep room for the heap to grow, which suits a busy process but not one that mostly waits.
func TrimWhenIdle(ctx context.Context) {
	ticker := time.NewTicker(trimPeriod)
	defer ticker.Stop()
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var gauge idleGauge
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if metrics.Read(sample); gauge.due(sample[0].Value.Uint64()) {
			// What a sync.Pool holds survives one collection.
			runtime.GC()
			debug.FreeOSMemory()
		}
	}
}

// idleGauge remembers the total of allocated bytes at the last look, and at the last trim.
type idleGauge struct{ seen, trimmed uint64 }

func (g *idleGauge) due(allocated uint64) bool {
	quiet := allocated-g.seen < quietBytes
	g.seen = allocated
	if !quiet || allocated-g.trimmed < trimBytes {
		return false
	}
	g.trimmed = allocated
	return true
}
