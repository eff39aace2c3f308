package delivery

import (
	"cmp"
	"maps"
	"slices"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/controllers/internal/rollup"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/names"
)

// admit replaces a compilation's bundles with those that their rollouts allow.
func (p *pass) admit(previous []*assignment.Bundle, result *compile.Result) {
	result.Bundles, p.reserved, p.state.passage = p.Gates.Admit(p.origin(), p.state.passage, previous, result)
	for _, outcome := range p.state.passage.All() {
		if outcome.Behind {
			// What is stored is not what the matches compile to.
			result.Settled = compile.Settled{}
		}
	}
}

// reportToGates is called once the cluster's bundles are stored.
func (p *pass) reportToGates() {
	if p.Gates.Report(p.origin(), p.state.passage, p.bundles) && p.deliverable() {
		p.observed(p.id)
	}
}

// origin reads compilingFrom without the lock, since only this reconcile writes it.
func (p *pass) origin() gates.Origin {
	return gates.Origin{ID: p.id, Fleet: p, Owners: p.owners, Noticed: p.state.compilingFrom, Reserved: p.reserved}
}

// noteBehind keeps the success of an older revision from standing for the one that waits.
func (p *pass) noteBehind(rows map[assignment.Ref]*rollup.Row) {
	behind := map[gates.Member]gates.Outcome{}
	for member, outcome := range p.state.passage.All() {
		if (outcome.Behind || outcome.Spared) && rows[member.Owner] != nil {
			behind[member] = outcome
		}
	}
	for _, member := range slices.SortedFunc(maps.Keys(behind), func(a, b gates.Member) int { return cmp.Compare(a.Target, b.Target) }) {
		row, outcome := rows[member.Owner], behind[member]
		found := rollup.Finding{State: pennantv1.StateWaiting, Message: "waiting for its turn in the rollout"}
		switch {
		case outcome.Bequeaths:
			found.Message = "waiting for the profile that takes over its objects to have its turn"
		case outcome.Spared:
			found.Message = "its withdrawal is held"
		case outcome.Paused:
			found.Message = "takes the change once it is no longer paused"
		}
		row.Note(member.Target, p.executor(member.Target).connection)
		row.Note(member.Target, found)
		row.Paused, row.Features = row.Paused || outcome.Paused, slices.Clone(row.Features)
		for i := range row.Features {
			if f := &row.Features[i]; f.State == pennantv1.StateReady {
				f.State, f.Message = found.State, found.Message
			}
		}
	}
}

// Result implements rollout.Fleet.
func (p *pass) Result(b *assignment.Bundle) *pennantv1.BundleReport {
	return p.executor(b.Executor).results.Get(b.Key)
}

// Offline implements rollout.Fleet.
func (p *pass) Offline(cluster assignment.Cluster) string {
	if cluster == p.id && p.stored.refusal != nil {
		return p.stored.refusal.Error()
	}
	return p.executor(cluster).connection.Message
}

// Leaving implements rollout.Fleet.
func (p *pass) Leaving(id assignment.Cluster) bool {
	cluster := p.inputs.Cluster(id)
	return cluster != nil && (cluster.DeletionTimestamp != nil || cluster.Annotations[names.WithdrawAnnotation] == "true")
}

// Items implements rollout.Fleet and gates.Deliverer.
func (c *Controller) Items(content assignment.Content) (_ []assignment.Item, err error) {
	data, held := content.Held()
	if !held {
		if data, err = c.inputs.For("").Read(content); err != nil {
			return nil, err
		}
	}
	return assignment.DecodeItems(data)
}
