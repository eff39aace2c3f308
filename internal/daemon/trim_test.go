package daemon

import "testing"

func TestMemoryIsTrimmedOnceAfterWorkAndNeverDuringIt(t *testing.T) {
	var gauge idleGauge
	var total uint64
	for period, step := range []struct {
		kib uint64
		due bool
	}{
		{9000, false}, {9000, false}, {10, true}, {10, false}, {0, false},
		// A trickle adds up.
		{500, false}, {500, false}, {500, false}, {500, false}, {500, true}, {500, false},
	} {
		total += step.kib << 10
		if due := gauge.due(total); due != step.due {
			t.Errorf("period %d, with %d KiB allocated: due is %t", period, step.kib, due)
		}
	}
}
