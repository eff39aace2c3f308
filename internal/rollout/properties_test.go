package rollout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
)

const seeds = 100

func (f *fleet) anyCluster() *cluster { return f.clusters[f.random.IntN(len(f.clusters))] }

// disturb does one thing that users, networks and hubs do.
func (f *fleet) disturb(n int) {
	c := f.anyCluster()
	switch f.random.IntN(14) {
	case 0, 1:
		f.edit(fmt.Sprintf("v%d", n))
	case 2, 3:
		f.edit(fmt.Sprintf("bad%d", n))
	case 4:
		// An old report may be on this very content.
		f.edit("v0")
	case 5:
		c.override, c.stale, f.edited = []string{"", "+x", "+bad"}[f.random.IntN(3)], true, true
	case 6:
		c.offline = !c.offline
	case 7:
		c.paused, c.stale = !c.paused, true
	case 8:
		c.selected, c.stale, f.edited = !c.selected, true, true
	case 9:
		c.degraded = !c.degraded
	case 10, 11:
		f.restart()
	case 12:
		f.policy.Paused = !f.policy.Paused
		f.policyChanged()
	case 13:
		if f.policy.Undo = f.status.Rollout.Revision; f.status.Rollout.Rejected != nil {
			f.policy.Retry, f.edited = f.status.Rollout.Rejected.Revision, true
		}
		f.policyChanged()
	}
	f.note("%s: selected %t, offline %t, paused %t, degraded %t, override %q; %+v", c.id, c.selected, c.offline, c.paused, c.degraded, c.override, f.policy)
}

// run has everybody take turns in any order.
func (f *fleet) run(turns int) {
	for range turns {
		switch c := f.anyCluster(); f.random.IntN(8) {
		case 0, 1:
			f.act(c)
		case 2:
			f.step()
		case 3:
			f.now = f.now.Add(time.Duration(f.random.IntN(3000)) * time.Millisecond)
		default:
			f.reconcile(c)
		}
	}
}

func (f *fleet) expectFinished() {
	f.t.Helper()
	for _, c := range f.clusters {
		if contentOf(c.stored) != f.wantedBy(c) || (c.stored != nil && c.stored.Stamp.Slot) {
			f.fail("%s has not finished with %s", c.id, f.wantedBy(c))
		}
	}
	r := f.status.Rollout
	if r.Phase != libv1.RolloutComplete || r.Waiting+r.Updating+r.Skipped > 0 || len(r.Blocking) > 0 || len(r.History) > maxHistory ||
		slices.ContainsFunc(r.History, func(e libv1.Revision) bool { return e.FinishedAt == nil }) {
		f.fail("the status is not that of a finished rollout")
	}
}

func anyPolicy(seed uint64) Policy {
	p := []Policy{{MaxUpdate: 1}, {MaxUpdate: 2}, {MaxUpdate: 40, Percent: true}, {MaxUpdate: 1}, {}}[seed%5]
	if seed%2 == 0 {
		p.RollbackAfter = 5 * time.Second
	}
	return p
}

// Every write is also held to the limit, and to what a pause and a rejection promise.
func TestAnyHistoryEndsOnceTheInputsAreHealthy(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFleet(t, seed, 2+int(seed%7), anyPolicy(seed))
			f.faulty = true
			for n := range 40 {
				f.disturb(n + 1)
				f.run(f.random.IntN(25 * len(f.clusters)))
			}

			f.faulty, f.policy.Paused, f.edited = false, false, true
			f.policyChanged()
			for _, c := range f.clusters {
				c.offline, c.paused, c.degraded, c.override = false, false, false, ""
			}
			f.settle()
			f.edit("final")
			f.settle()
			f.expectFinished()
		})
	}
}

func TestBadRevisionEndsWithEveryClusterWhereItWas(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			policy := anyPolicy(seed)
			policy.RollbackAfter = 5 * time.Second
			f := newFleet(t, seed, 2+int(seed%7), policy)
			before := f.contents()
			// Only one cluster chokes on it, so others may have taken it in health.
			fragile := f.anyCluster()
			f.edit("v1")
			f.faulty = true
			for range 30 {
				for range 5 * len(f.clusters) {
					fragile.degraded = contentOf(fragile.stored) == "v1"
					f.run(1)
				}
				if f.random.IntN(6) == 0 {
					f.restart()
				}
			}
			f.faulty = false
			for range 20 * len(f.clusters) {
				for _, c := range f.clusters {
					fragile.degraded = contentOf(fragile.stored) == "v1"
					f.act(c)
					f.reconcile(c)
				}
				f.now = f.now.Add(time.Second)
				f.step()
			}

			if f.contents() != before || f.status.Rollout.Phase != libv1.RolloutRolledBack {
				f.fail("the fleet is not back at %s", before)
			}
			for _, c := range f.clusters {
				if strings.Count(strings.Join(c.had, " "), "v1") > 1 {
					f.fail("%s was given %v", c.id, c.had)
				}
			}
		})
	}
}

func TestSilentHolderBlocksWhateverItSaidBefore(t *testing.T) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := newFleet(t, seed, 4, Policy{MaxUpdate: 1})
			holder := f.clusters[0]
			f.edit("v1")
			for n := range 400 {
				if c := f.anyCluster(); c != holder {
					f.act(c)
				}
				f.reconcile(f.anyCluster())
				if !slices.ContainsFunc(f.clusters, func(c *cluster) bool { return c.stale }) {
					f.step()
				}
				if holder.changing && n%20 == 0 {
					[]func(){f.restart, func() { f.edit("v0") }, func() { f.edit("v1") }}[f.random.IntN(3)]()
				}
			}
			if !holder.changing || !strings.HasSuffix(f.contents(), " v0 v0 v0") || len(f.clusters[1].had) != 1 {
				f.fail("the rollout went past a cluster that never reported")
			}
		})
	}
}

func TestFixReachesOneOfManyBrokenClustersAtATime(t *testing.T) {
	f := newFleet(t, 1, 6, Policy{MaxUpdate: 3})
	f.edit("bad")
	f.settle()
	f.policy.MaxUpdate = 1
	f.policyChanged()
	f.edit("bad too")
	f.settle()
	if want := "bad too bad bad v0 v0 v0"; f.contents() != want {
		f.fail("want %s", want)
	}
	f.edit("v1")
	f.settle()
	f.expectFinished()
}

func TestStragglerThatFailsReturnsAlone(t *testing.T) {
	f := newFleet(t, 1, 3, Policy{RollbackAfter: 5 * time.Second})
	straggler := f.clusters[2]
	straggler.offline = true
	f.edit("v1")
	f.settle()
	if r := f.status.Rollout; f.contents() != "v1 v1 v0" || r.Phase != libv1.RolloutComplete || r.Skipped != 1 {
		f.fail("a cluster that is away is not skipped")
	}
	straggler.offline, straggler.degraded = false, true
	f.settle()
	if f.contents() != "v1 v1 v0" || len(straggler.had) != 3 || f.status.Rollout.Rejected == nil {
		f.fail("the straggler did not return, or not alone")
	}
}

func TestOutageLongAfterARolloutRollsNothingBack(t *testing.T) {
	f := newFleet(t, 1, 3, Policy{MaxUpdate: 1, RollbackAfter: 5 * time.Second})
	f.edit("v1")
	f.settle()
	f.clusters[0].degraded = true
	f.settle()
	f.restart()
	f.settle()
	f.expectFinished()
}

func TestLosingTheBrokenClusterDoesNotResumeARejectedRevision(t *testing.T) {
	f := newFleet(t, 1, 3, Policy{MaxUpdate: 1, RollbackAfter: 5 * time.Second})
	f.edit("bad")
	f.settle()
	f.clusters[0].selected, f.clusters[0].stale = false, true
	f.settle()
	if f.contents() != "- v0 v0" || len(f.clusters[1].had) != 1 {
		f.fail("the rejected revision went on")
	}
	f.edit("v1")
	f.settle()
	f.expectFinished()
}

func TestGuardWeighsAWithdrawal(t *testing.T) {
	for _, tc := range []struct {
		name        string
		size, joins int
		bursts      []int
		pause       time.Duration
		held, left  int
	}{
		{name: "nine of nine", size: 9, bursts: []int{9}},
		{name: "ten of ten", size: 10, bursts: []int{10}, held: 10, left: 10},
		{name: "exactly half", size: 20, bursts: []int{10}, left: 10},
		{name: "over half", size: 20, bursts: []int{11}, held: 11, left: 20},
		{name: "in steps", size: 20, bursts: []int{5, 5, 5}, held: 5, left: 10},
		{name: "in steps far apart", size: 20, bursts: []int{5, 5, 5}, pause: 6 * time.Minute, left: 5},
		{name: "held for good", size: 20, bursts: []int{9, 2, 0, 0, 0}, held: 2, left: 11},
		{name: "swapped for others", size: 24, joins: 12, bursts: []int{12}, held: 12, left: 24},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFleet(t, 1, tc.size-tc.joins, Policy{})
			for range tc.joins {
				f.noticed = f.now
				f.clusters = append(f.clusters, &cluster{id: clusterID(len(f.clusters)), selected: true, stale: true})
				f.reconcile(f.clusters[len(f.clusters)-1])
			}
			next := 0
			for _, burst := range tc.bursts {
				for _, c := range f.clusters[next : next+burst] {
					c.selected, c.stale = false, true
					f.reconcile(c)
					f.now = f.now.Add(300 * time.Millisecond)
					f.step()
				}
				next += burst
				if f.settle(); burst == 0 {
					f.restart()
				}
				f.now = f.now.Add(tc.pause)
			}
			f.settle()

			held := 0
			if f.status.Rollout.HeldWithdrawal != nil {
				held = int(f.status.Rollout.HeldWithdrawal.Count)
			}
			if left := strings.Count(f.contents(), "v0"); held != tc.held || left != tc.left {
				f.fail("%d are held and %d left, want %d and %d", held, left, tc.held, tc.left)
			}
			if held > 0 {
				f.policy.Approve = f.status.Rollout.HeldWithdrawal.ID
				f.policyChanged()
				f.settle()
			}
			f.expectFinished()
		})
	}
}

func TestEditsThatOverlapAreRolledBackAsOne(t *testing.T) {
	f := newFleet(t, 1, 3, Policy{RollbackAfter: 5 * time.Second})
	f.edit("v1")
	f.reconcile(f.clusters[0])
	f.edit("v2")
	f.now = f.now.Add(time.Minute)
	f.step()
	f.reconcile(f.clusters[1])
	f.reconcile(f.clusters[0])
	f.clusters[1].degraded = true
	f.settle()
	if f.contents() != "v0 v0 v0" || f.status.Rollout.Revision != 2 {
		f.fail("the fleet is not back from one revision")
	}
}

func TestFirstSlotGoesByNameWhicheverIsCompiledFirst(t *testing.T) {
	f := newFleet(t, 1, 3, Policy{MaxUpdate: 1})
	f.edit("bad")
	f.reconcile(f.clusters[2])
	f.step()
	f.settle()
	if f.contents() != "bad v0 v0" {
		f.fail("c00 is not the only one to have it")
	}
}
