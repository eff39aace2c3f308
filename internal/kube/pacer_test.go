package kube

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestHangingRequestsGiveUpTheirTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var pacers Pacers
		take := func(host string) time.Duration {
			began := time.Now()
			pacer, _ := pacers.For(host)
			pacer.Take()
			return time.Since(began)
		}
		for range concurrency {
			if waited := take("busy"); waited != 0 {
				t.Fatalf("waited %s for a free turn", waited)
			}
		}
		if other, same := take("idle"), take("busy"); other != 0 || same != slotTime {
			t.Errorf("waited %s for another server and %s for the same, want 0 and %s", other, same, slotTime)
		}
	})
}

func TestATurnCoversAFewQuickRequests(t *testing.T) {
	for name, test := range map[string]struct {
		pause time.Duration
		want  int
	}{"quick": {time.Millisecond, requestsPerTurn}, "slow": {longestTurn / 4, 4}, "hanging": {2 * slotTime, 1}} {
		synctest.Test(t, func(t *testing.T) {
			pacer := &Pacer{slots: make(chan struct{}, 1)}
			turn := pacer.Turn()
			turn.Next()
			served := make(chan struct{}, 1)
			go func() {
				defer pacer.Take()()
				served <- struct{}{}
			}()
			requests := 0
			for ; len(served) == 0; turn.Next() {
				requests++
				time.Sleep(test.pause)
			}
			if turn.End(); requests != test.want || len(pacer.slots) != 0 {
				t.Errorf("%s: another waited for %d requests, want %d; %d slots stay taken", name, requests, test.want, len(pacer.slots))
			}
		})
	}
}
