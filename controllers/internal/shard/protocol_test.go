package shard

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/controllers/internal/catalog"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/paging"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

const maxUpdate = 2

// simulation runs real Journals, a judge and a Gate. Each document is read some time after it was written.
type simulation struct {
	t     *testing.T
	owner *compile.Owner
	now   time.Time
	// wanted is the content that the owner's source has.
	wanted   int
	sites    []*site
	replicas []*process
	names    int

	leader string
	judge  judge
	gate   *rollout.Gate
	status libv1.RolloutStatus
	woken  map[assignment.Cluster]bool
}

// site is what one cluster's Assignment holds, and how its agent finds that.
type site struct {
	id       assignment.Cluster
	holder   *process
	content  int
	revision int64
	slot     bool
	healthy  bool
	// stale is true if it is due to be compiled, and verdict is set between that and the write.
	stale   bool
	verdict *rollout.Verdict
	written int
}

type process struct {
	id string
	*Journal
	sheets map[string]*sharding.Sheet
	// stored is its journal, and accountable the leader that this names.
	stored      map[string]*sharding.Sheet
	accountable string
	// verdicts are those that giver has stored for it.
	verdicts *paging.Entries[sharding.Verdict]
	giver    string
}

func (s *site) member() rollout.ID { return rollout.ID{Origin: s.id, Target: s.id} }

func (s *site) standing() rollout.Standing {
	return rollout.Standing{Revision: s.revision, Deployed: true, Weight: 1, Slot: s.slot, Proven: s.healthy, Available: true}
}

func (s *simulation) Brief(_ *compile.Owner, id rollout.ID) (string, bool) {
	return s.gate.Witness(id), true
}

func (s *simulation) Propose(owner *compile.Owner, id rollout.ID, standing rollout.Standing, change rollout.Change) rollout.Verdict {
	return s.gate.Propose(owner.Rollout, id, standing, change, s.now)
}

func (s *simulation) Report(_ *compile.Owner, id rollout.ID, standing rollout.Standing) bool {
	s.gate.Report(id, standing, s.now)
	return false
}

func (s *simulation) Remove(_ *compile.Owner, id rollout.ID) { s.gate.Remove(id) }

func (s *simulation) name() string {
	s.names++
	return strconv.Itoa(s.names)
}

func (s *simulation) elect() {
	s.leader, s.judge, s.woken = s.name(), newJudge(store{}, s), map[assignment.Cluster]bool{}
	s.gate = rollout.NewGate(&s.status, rollout.DefaultGuard())
	s.judge.begin(map[assignment.Ref]catalog.Version{s.owner.Ref: {Owner: s.owner}}, true, s.now)
}

// replace kills a replica, and gives its clusters to a new one.
func (s *simulation) replace(at int) {
	next := &process{id: s.name(), sheets: map[string]*sharding.Sheet{}, Journal: emptyJournal()}
	s.replicas[at] = next
	for n, c := range s.sites {
		if n%len(s.replicas) == at {
			c.holder, c.verdict, c.stale = next, nil, true
			s.deliver(c)
		}
	}
}

// deliver takes the next half of a cluster's reconcile.
func (s *simulation) deliver(c *site) {
	if v := c.verdict; v != nil {
		if c.verdict, c.slot = nil, c.slot && !c.healthy; v.Move == rollout.Advance {
			c.content, c.revision, c.slot, c.healthy = c.written, v.Revision, v.Slot, false
		}
		c.stale = c.holder.Report(s.owner, c.member(), c.standing()) || c.stale
	} else if c.stale {
		change := rollout.Change{Known: true, Single: true}
		if c.content != s.wanted {
			change.Pending, change.Causes, change.Inputs = true, []string{"source"}, strconv.Itoa(s.wanted)
		}
		c.verdict, c.written, c.stale = new(c.holder.Propose(s.owner, c.member(), c.standing(), change)), s.wanted, false
	}
}

func (s *simulation) write(p *process) {
	p.accountable = p.accountableTo()
	p.update(p.sheets)
	p.stored = maps.Clone(p.sheets)
}

func (s *simulation) read(p *process) {
	verdicts := p.verdicts
	if p.giver != s.leader {
		verdicts = nil
	}
	for _, origin := range p.obey(s.leader, verdicts) {
		for _, c := range s.sites {
			c.stale = c.stale || c.id == origin
		}
	}
}

func (s *simulation) lead() {
	for _, p := range s.replicas {
		if p.accountable != s.leader {
			return
		}
	}
	for _, c := range s.sites {
		e, _ := c.holder.stored[sharding.SheetKey(s.owner.Ref, sharding.Group(c.id))].Of(c.id)
		s.judge.take(s.owner.Ref, c.id, c.holder.id, e.Members)
	}
	s.judge.finish(s.woken)
	clear(s.woken)
	s.gate.Step(s.owner.Rollout, rollout.Moment{Now: s.now, Compiled: s.now})
	s.status.Rollout = s.gate.Status(s.owner.Rollout)
	for _, id := range s.gate.Stored(s.owner.Rollout) {
		s.woken[id.Origin] = true
	}
}

func (s *simulation) grant(p *process) {
	var err error
	if p.verdicts, err = paging.Store(context.Background(), s.judge.docket(p.id).verdicts, nil, nil); err != nil {
		s.t.Fatal(err)
	}
	p.giver = s.leader
}

// step does one thing at random. Things go wrong only while it is rough.
func (s *simulation) step(random *rand.Rand, rough bool) {
	s.now = s.now.Add(100 * time.Millisecond)
	at, c := random.IntN(len(s.replicas)), s.sites[random.IntN(len(s.sites))]
	switch roll := random.IntN(1000); {
	case roll < 400:
		s.deliver(c)
	case roll < 450:
		c.healthy, c.stale = true, c.stale || !c.healthy
	case roll < 600:
		s.write(s.replicas[at])
	case roll < 750:
		s.read(s.replicas[at])
	case roll < 850:
		s.lead()
	case roll < 975 || !rough:
		s.grant(s.replicas[at])
	case roll < 980:
		s.wanted++
		for _, c := range s.sites {
			c.stale = true
		}
	case roll < 990:
		// Its write fails.
		c.verdict, c.stale = nil, true
	case roll < 995:
		s.replace(at)
	default:
		s.elect()
	}
}

func TestTheLimitHoldsAndTheRolloutEndsWhateverIsLateOrLost(t *testing.T) {
	owner := appOwner()
	owner.Rollout.MaxUpdate = maxUpdate
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := &simulation{t: t, owner: owner, now: time.Unix(1e9, 0), wanted: 1, replicas: make([]*process, 3)}
		for n := range 7 {
			s.sites = append(s.sites, &site{id: assignment.Cluster(fmt.Sprintf("fleet/c%d", n)), revision: 1, healthy: true})
		}
		for at := range s.replicas {
			s.replace(at)
		}
		s.elect()
		for step, behind := 0, 1; step < 2000 || behind > 0; step++ {
			s.step(random, step < 2000)
			slots := 0
			behind = 0
			for _, c := range s.sites {
				if c.slot || !c.healthy {
					slots++
				}
				if c.slot || c.content != s.wanted {
					behind++
				}
			}
			if slots > maxUpdate || step > 20_000 {
				t.Fatalf("seed %d, step %d: %d clusters are updating, and %d are behind: %+v", seed, step, slots, behind, s.status.Rollout)
			}
		}
	}
}
