package daemon

import (
	"os"
	"runtime/debug"
)

// garbagePercent replaces Go's 100. Most of the heap is long-lived, and memory is what limits a fleet.
const garbagePercent = 80

// limitGarbage leaves the choice to GOGC, if that is set.
func limitGarbage() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(garbagePercent)
	}
}
