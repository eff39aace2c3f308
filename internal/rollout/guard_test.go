package rollout_test

import (
	"fmt"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

func TestMembersThatCannotTellWhatTheyLoseReleaseNothing(t *testing.T) {
	changes := map[rune]rollout.Change{
		'x': {Known: true, Loss: rollout.Loss{Weight: 1, Key: "all"}},
		'.': {Known: true},
		'~': {Rendering: true},
		'?': {},
	}
	// Each round says of 30 members, five to a sign, whether they lose, keep, wait for a download or fail.
	for name, c := range map[string]struct {
		rounds []string
		held   bool
	}{
		"half of a hold wait for a download":     {[]string{"xxxxxx", "xxx~~~"}, true},
		"half of a hold fail":                    {[]string{"xxxxxx", "xxx???"}, true},
		"half of a hold are wanted again":        {[]string{"xxxxxx", "xxx..."}, false},
		"all of a hold fail, and a few return":   {[]string{"xxxxxx", "??????", "x?????"}, true},
		"all of a hold fail, and are wanted":     {[]string{"xxxxxx", "??????", "......", "x?????"}, false},
		"a third lose, and the rest fail":        {[]string{"xx????"}, true},
		"a third lose, and the rest then keep":   {[]string{"xx????", "xx...."}, false},
		"too few lose, whatever the others will": {[]string{"x?????"}, false},
	} {
		gate, now := rollout.NewGate(&libv1.RolloutStatus{}, rollout.DefaultGuard()), time.Unix(1e9, 0)
		propose := func(n int, change rollout.Change) rollout.Verdict {
			cluster := assignment.Cluster(fmt.Sprintf("fleet/c%d", n))
			standing := rollout.Standing{Revision: 1, Deployed: true, Weight: 1, Proven: true, Available: true}
			return gate.Propose(rollout.Policy{}, rollout.ID{Origin: cluster, Target: cluster}, standing, change, now)
		}
		for _, round := range append([]string{"......"}, c.rounds...) {
			for n := range 30 {
				propose(n, changes[rune(round[n/5])])
			}
			for range 2 {
				now = now.Add(time.Hour)
				gate.Step(rollout.Policy{}, rollout.Moment{Now: now, Compiled: now})
			}
		}
		if held, v := gate.Status(rollout.Policy{}).HeldWithdrawal, propose(0, changes['x']); v.Withdraw == c.held || (held != nil) != c.held {
			t.Errorf("%s: the hold is %+v, and the verdict %+v", name, held, v)
		}
	}
}
