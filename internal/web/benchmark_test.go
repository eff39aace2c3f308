//go:build unix

package web

import (
	"net/http"
	"runtime"
	"syscall"
	"testing"
	"time"
)

// cpuTime is that of the process, which other work on the machine disturbs less than the clock.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkLargeFleet(b *testing.B) {
	h, started := &hub{clusters: largeFleet, profiles: 50}, cpuTime(b)
	d := start(b, h)
	// This includes the stand-in's own work.
	loading := cpuTime(b) - started
	for _, c := range []struct {
		name, target string
		changing     bool
	}{
		{"grid-after-a-change", "/", true},
		{"grid", "/?page=2", false},
		{"selector", "/?selector=ring+in+(1,2,3)", false},
		{"profiles", "/profiles", false},
	} {
		b.Run(c.name, func(b *testing.B) {
			size, before := 0, cpuTime(b)
			for b.Loop() {
				if c.changing {
					b.StopTimer()
					d.change(h)
					b.StartTimer()
				}
				response := d.get(b, c.target, "")
				if size = response.Body.Len(); response.Code != http.StatusOK {
					b.Fatal(response.Body)
				}
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
			var memory runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(size)/1024, "page-KiB")
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "heap-MiB")
			b.ReportMetric(loading.Seconds(), "start-cpu-s")
		})
	}
}
