package rollout_test

import (
	"fmt"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

func TestAnOldHoldIsLoweredOnlyByMembersThatAreKnownToLoseNothing(t *testing.T) {
	for name, c := range map[string]struct {
		half     rollout.Change
		released bool
	}{
		"half wait for a download":   {half: rollout.Change{Rendering: true}},
		"half cannot read their own": {half: rollout.Change{}},
		"half are wanted again":      {half: rollout.Change{Known: true}, released: true},
	} {
		gate, now := rollout.NewGate(&libv1.RolloutStatus{}, rollout.DefaultGuard()), time.Unix(1e9, 0)
		loss := rollout.Change{Known: true, Loss: rollout.Loss{Weight: 1, Key: "all"}}
		propose := func(n int, change rollout.Change) rollout.Verdict {
			cluster := assignment.Cluster(fmt.Sprintf("fleet/c%d", n))
			standing := rollout.Standing{Revision: 1, Deployed: true, Weight: 1, Proven: true, Available: true}
			return gate.Propose(rollout.Policy{}, rollout.ID{Origin: cluster, Target: cluster}, standing, change, now)
		}
		anHourLater := func() *libv1.HeldWithdrawal {
			now = now.Add(time.Hour)
			gate.Step(rollout.Policy{}, rollout.Moment{Now: now, Compiled: now})
			return gate.Status(rollout.Policy{}).HeldWithdrawal
		}
		for n := range 30 {
			propose(n, loss)
		}
		first := anHourLater()
		for n := range 15 {
			propose(n, c.half)
		}
		anHourLater()
		if held, v := anHourLater(), propose(29, loss); first == nil || v.Withdraw != c.released || (held == nil) != c.released {
			t.Errorf("%s: the hold went from %+v to %+v, and the verdict is %+v", name, first, held, v)
		}
	}
}
