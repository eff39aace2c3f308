package rollout

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// fleet plays the hub and the agents around one Gate. It judges by what clusters were given and said, never by stamps.
type fleet struct {
	t        *testing.T
	random   *rand.Rand
	now      time.Time
	policy   Policy
	source   string
	clusters []*cluster
	gate     *Gate
	status   libv1.RolloutStatus
	// noticed, if set, is the time of the change that is being compiled.
	noticed time.Time
	// faulty makes some writes fail, before or after they land.
	faulty bool
	// edited is true if an input changed since a rejection was stored.
	edited bool
	log    []string
}

type cluster struct {
	id                        assignment.Cluster
	selected, offline, paused bool
	override                  string
	stored                    *assignment.Bundle
	report                    *pennantv1.BundleReport
	// degraded is true while it is unhealthy whatever it runs.
	degraded bool
	// changing is true from being given other content until it has reported that healthy.
	changing bool
	// stale is true if it has to be compiled, and behind if that is because of the policy or a restart.
	stale, behind bool
	had           []string
}

func clusterID(n int) assignment.Cluster { return assignment.Cluster(fmt.Sprintf("fleet/c%02d", n)) }

func newFleet(t *testing.T, seed uint64, size int, policy Policy) *fleet {
	f := &fleet{t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Unix(1e9, 0), policy: policy, source: "v0"}
	f.policy.Generation = 1
	for n := range size {
		f.clusters = append(f.clusters, &cluster{id: clusterID(n), selected: true})
	}
	f.restart()
	f.settle()
	return f
}

func (f *fleet) note(format string, args ...any) { f.log = append(f.log, fmt.Sprintf(format, args...)) }

func (f *fleet) fail(format string, args ...any) {
	f.t.Helper()
	status, _ := json.Marshal(f.status.Rollout)
	f.t.Fatalf("%s\nclusters: %s\nstatus: %s\nlast steps:\n%s", fmt.Sprintf(format, args...), f.contents(), status, strings.Join(f.log[max(0, len(f.log)-40):], "\n"))
}

func (f *fleet) cluster(id assignment.Cluster) *cluster {
	return f.clusters[slices.IndexFunc(f.clusters, func(c *cluster) bool { return c.id == id })]
}

func (f *fleet) Result(b *assignment.Bundle) *pennantv1.BundleReport {
	return f.cluster(b.Executor).report
}
func (f *fleet) Leaving(assignment.Cluster) bool { return false }

func (f *fleet) Offline(id assignment.Cluster) string {
	if f.cluster(id).offline {
		return "unreachable"
	}
	return ""
}

func (f *fleet) Items(content assignment.Content) ([]assignment.Item, error) {
	return assignment.DecodeItems(content.Inline)
}

func contentOf(b *assignment.Bundle) string {
	if b == nil || b.Tombstone != nil {
		return "-"
	}
	return b.Features[0].Units[0].Content.Digest
}

func (f *fleet) contents() string {
	var all []string
	for _, c := range f.clusters {
		all = append(all, contentOf(c.stored))
	}
	return strings.Join(all, " ")
}

func (f *fleet) wantedBy(c *cluster) string {
	if !c.selected {
		return "-"
	}
	return f.source + c.override
}

func (f *fleet) restart() {
	f.note("restart")
	f.gate = NewGate(&f.status, DefaultGuard())
	f.policyChanged()
}

func (f *fleet) policyChanged() {
	for _, c := range f.clusters {
		c.stale, c.behind = true, true
	}
}

func (f *fleet) edit(source string) {
	f.note("source %s", source)
	f.source, f.edited = source, true
	for _, c := range f.clusters {
		c.stale = true
	}
}

// render is the compiler: the wanted bundle, a tombstone, or nothing.
func (f *fleet) render(c *cluster) []*assignment.Bundle {
	b := assignment.Bundle{Key: string(c.id), Origin: c.id, Target: c.id, Executor: c.id}
	if c.stored != nil {
		b = *c.stored
	}
	switch {
	case c.selected:
		text := f.wantedBy(c)
		unit := assignment.Unit{ID: "app", Source: assignment.Ref{Kind: "ConfigMap", Name: "app"}, Memo: assignment.Memo{Source: text}}
		unit.Content = assignment.Content{Digest: text, Inline: []byte(`[{"kind":"ConfigMap","name":"app"}]`)}
		b.Tombstone, b.Features = nil, []assignment.Feature{{Name: libv1.FeatureResources, Units: []assignment.Unit{unit}}}
		b.Features[0].Seal()
	case c.stored == nil || (b.Tombstone != nil && c.report != nil && c.report.Revision == b.Revision):
		return nil
	default:
		b.Tombstone = cmp.Or(b.Tombstone, &assignment.Tombstone{Mode: assignment.Delete, Since: f.now.String()})
	}
	if b.Paused = ""; c.paused {
		b.Paused = "paused"
	}
	b.Seal()
	return []*assignment.Bundle{&b}
}

func listed(b *assignment.Bundle) []*assignment.Bundle {
	if b == nil {
		return nil
	}
	return []*assignment.Bundle{b}
}

func (f *fleet) reconcile(c *cluster) {
	id := ID{c.id, c.id}
	if c.stale {
		var admitted []*assignment.Bundle
		var move Move
		if shares := Split(f, listed(c.stored), f.render(c)); len(shares) == 0 {
			f.gate.Remove(id)
		} else {
			s, compiled := shares[0], Compilation{Complete: c.selected, Noticed: f.noticed}
			change := s.Change(f.policy, compiled, s.Standing(), f.gate.Witness(id))
			v := f.gate.Propose(f.policy, id, s.Standing(), change, f.now)
			admitted, move = s.Admit(f.policy, compiled, change, v, f.now), v.Move
		}
		c.behind = false
		fails, lands := f.faulty && f.random.IntN(8) == 0, f.random.IntN(2) == 0
		if !fails || lands {
			f.store(c, append(admitted, nil)[0], move)
		}
		if fails {
			f.note("%s: the write fails", c.id)
			return
		}
	}
	standing := Standing{Proven: true, Available: !c.offline && !c.paused}
	c.stale = false
	for _, s := range Stored(f, listed(c.stored)) {
		standing, c.stale = s.Standing(), s.Unrecorded(f.policy)
	}
	f.gate.Report(id, standing, f.now)
}

// store holds every write to the promises of a rollout.
func (f *fleet) store(c *cluster, b *assignment.Bundle, move Move) {
	before := c.stored
	// A bundle is stored as JSON.
	if c.stored = nil; b != nil {
		data, _ := json.Marshal(b)
		if err := json.Unmarshal(data, &c.stored); err != nil {
			f.fail("%v", err)
		}
	}
	content := contentOf(b)
	if content == "-" {
		c.changing = false
		return
	}
	if before != nil && before.Features[0].Revision == b.Features[0].Revision {
		return
	}
	f.note("%s: %s to %s", c.id, contentOf(before), content)
	c.had = append(c.had, content)
	if move == Return {
		if f.status.Rollout.Rejected == nil && !f.edited {
			f.fail("%s returns, and no rejection is stored", c.id)
		}
		if !slices.Contains(c.had[:len(c.had)-1], content) || strings.Contains(content, "bad") {
			f.fail("%s returns to %s, which it never ran in health", c.id, content)
		}
		if !before.Stamp.Proven || c.report.State != pennantv1.StateReady {
			return // it was disrupted already
		}
	} else if f.policy.Paused || (f.status.Rollout.Rejected != nil && !f.edited) {
		f.fail("%s takes %s although the rollout is paused or halted", c.id, content)
	}
	if c.changing || !f.policy.Paced() {
		return
	}
	if (c.offline || c.paused) && (before == nil || !before.Stamp.Slot) {
		f.fail("%s takes %s while it is away", c.id, content)
	}
	c.changing = true
	if changing := slices.DeleteFunc(slices.Clone(f.clusters), func(c *cluster) bool { return !c.changing }); len(changing) > f.policy.limit(len(f.clusters)) {
		f.fail("%d clusters are changing, with a limit of %d", len(changing), f.policy.limit(len(f.clusters)))
	}
}

// act has an agent apply what is stored, and report on it.
func (f *fleet) act(c *cluster) {
	if c.stored == nil || c.offline || c.paused {
		return
	}
	c.report = &pennantv1.BundleReport{Revision: c.stored.Revision, State: pennantv1.StateReady}
	switch {
	case c.stored.Tombstone != nil:
		c.report.State, c.stale = pennantv1.StateRemoved, true
	case c.degraded || strings.Contains(contentOf(c.stored), "bad"):
		c.report.State = pennantv1.StateFailed
	default:
		c.changing = false
	}
}

func (f *fleet) step() {
	if slices.ContainsFunc(f.clusters, func(c *cluster) bool { return c.behind }) {
		return
	}
	at := Moment{Now: f.now, Compiled: f.now}
	if slices.ContainsFunc(f.clusters, func(c *cluster) bool { return c.stale }) {
		at.Compiled = time.Time{}
	}
	if f.gate.Step(f.policy, at); f.faulty && f.random.IntN(8) == 0 {
		return
	}
	known := f.status.Rollout.Rejected
	f.status = libv1.RolloutStatus{ObservedGeneration: f.policy.Generation, Rollout: f.gate.Status(f.policy)}
	if now := f.status.Rollout.Rejected; now != nil && (known == nil || known.Inputs == "") && now.Inputs != "" {
		f.note("revision %d is rejected", now.Revision)
		witness := f.cluster(assignment.Cluster(now.Cluster))
		f.edited = witness.stale || !witness.selected
	}
	for _, id := range f.gate.Stored(f.policy) {
		f.cluster(id.Origin).stale = true
	}
}

// settle lets everybody take turns for longer than any timer runs.
func (f *fleet) settle() {
	for range 6*len(f.clusters) + 40 {
		for _, c := range f.clusters {
			f.act(c)
			f.reconcile(c)
		}
		f.now = f.now.Add(time.Second)
		f.step()
	}
}
