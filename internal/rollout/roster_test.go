package rollout

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// anyMember makes up facts without regard to whether they go together. Most ask for nothing.
func anyMember(random *rand.Rand, id ID, revision int64) (Standing, Change) {
	rarely := func() bool { return random.IntN(8) == 0 }
	s := Standing{
		Revision: max(0, revision-int64(random.IntN(2))), Weight: 1 + random.IntN(2), Deployed: !rarely(), Proven: !rarely(), Available: !rarely(),
		Slot: rarely(), Untried: rarely(), Unhealthy: rarely(), Held: rarely(), CanReturn: !rarely(),
		Bundle: []string{"", "app@" + string(id.Origin), "app@" + string(id.Origin) + "#match"}[random.IntN(3)],
	}
	c := Change{Known: !rarely(), Rendering: rarely(), Single: true}
	if rarely() {
		c.Pending, c.Causes, c.Inputs, c.Changing = true, []string{causeSpec}, fmt.Sprint(random.IntN(3)), s.Bundle
	}
	if rarely() {
		c.Loss = Loss{Weight: 1, Key: "all"}
	}
	return s, c
}

func TestSleepChangesNoDecision(t *testing.T) {
	slept := 0
	for seed := range uint64(seeds) {
		random, policy, now := rand.New(rand.NewPCG(seed, 0)), anyPolicy(seed), time.Unix(1e9, 0)
		guard := Guard{Count: 3, Percent: 10, Window: time.Minute}
		sleepy, sleepless := NewGate(&libv1.RolloutStatus{}, guard), NewGate(&libv1.RolloutStatus{}, guard)
		both := func(what string, do func(*Gate) any) {
			t.Helper()
			sleepless.members.wakeAll()
			if got, want := do(sleepy), do(sleepless); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: %s gives\n%+v\nand with every member awake\n%+v", seed, what, got, want)
			}
		}
		for range 400 {
			target := clusterID(random.IntN(12))
			id := ID{[]assignment.Cluster{target, target, target, "fleet/source"}[random.IntN(4)], target}
			standing, change := anyMember(random, id, sleepy.history.latest)
			switch now = now.Add(time.Duration(random.IntN(1000)) * time.Millisecond); random.IntN(20) {
			case 0:
				both("Remove", func(g *Gate) any { g.Remove(id); return g.Changed() })
			case 1:
				policy.Undo, policy.Retry = random.Int64N(sleepy.history.latest+1), random.Int64N(sleepy.history.latest+1)
			case 2, 3, 4, 5:
				both("Step", func(g *Gate) any { return g.Step(policy, Moment{Now: now, Compiled: now}) })
				both("Status", func(g *Gate) any { return g.Status(policy) })
				both("Stored", func(g *Gate) any { return g.Stored(policy) })
				slept += len(sleepy.members.asleep)
			default:
				both("Propose", func(g *Gate) any { return g.Propose(policy, id, standing, change, now) })
				both("Report", func(g *Gate) any { g.Report(id, standing, now); return g.Changed() })
			}
		}
	}
	if slept == 0 {
		t.Error("no member ever slept")
	}
}

func TestSettledFleetIsOneCohort(t *testing.T) {
	f := newFleet(t, 1, 30, Policy{MaxUpdate: 5})
	f.edit("v1")
	f.settle()
	f.expectFinished()
	if members := f.gate.members; len(members.awake) > 0 || len(members.cohorts) != 1 {
		t.Errorf("%d members are awake, and the others form %d cohorts", len(members.awake), len(members.cohorts))
	}
}
