package gates

import (
	"slices"
	"testing"

	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

func TestWhatAWaitingHeirReserves(t *testing.T) {
	const cluster = "fleet/edge"
	heir, settled := assignment.Ref{Kind: "ClusterProfile", Name: "heir"}, rollout.Standing{Deployed: true, Proven: true}
	secrets := func(letters string) (objects assignment.Objects) {
		for _, letter := range letters {
			objects = append(objects, assignment.Ref{Kind: "Secret", Name: string(letter)})
		}
		return objects
	}
	for name, c := range map[string]struct {
		other          rollout.Standing
		move           rollout.Move
		unread         bool
		feature        assignment.Feature
		tombstone      *assignment.Tombstone
		before, gained string
		want           string
	}{
		"the other is delivered as new":  {gained: "ab", want: "ab"},
		"it has yet to become healthy":   {other: rollout.Standing{Deployed: true}, gained: "ab", want: "ab"},
		"it is healthy":                  {other: settled, gained: "ab"},
		"its last revision is on record": {other: rollout.Standing{Deployed: true, CanReturn: true}, gained: "ab"},
		"it is returning to that":        {other: rollout.Standing{Deployed: true, Returning: true}, gained: "ab"},
		"the heir changes its mind":      {other: settled, before: "ab", gained: "bc", want: "bc"},
		"it has its turn":                {move: rollout.Advance, before: "ab", gained: "ab"},
		"it stops rendering":             {feature: assignment.Feature{Hold: &assignment.Hold{}}, before: "ab", want: "ab"},
		"it cannot be compiled":          {unread: true, before: "ab", want: "ab"},
		"it renders in part":             {feature: assignment.Feature{Incomplete: true}, before: "ab", gained: "bc", want: "abc"},
		"it is withdrawn":                {unread: true, before: "ab", tombstone: &assignment.Tombstone{}},
	} {
		shareOf := func(owner assignment.Ref, tombstone *assignment.Tombstone) *rollout.Share {
			return rollout.Split(nil, nil, []*assignment.Bundle{{
				Owner: owner, Origin: cluster, Target: cluster, Executor: cluster, Tombstone: tombstone, Features: []assignment.Feature{c.feature},
			}})[0]
		}
		origin := Origin{ID: cluster}
		if c.before != "" {
			origin.Reserved = []assignment.Reservation{{Owner: heir, Objects: secrets(c.before)}}
		}
		var got assignment.Objects
		for _, r := range reservations(origin, []*proposal{
			{Share: shareOf(assignment.Ref{Name: "other"}, nil), standing: c.other, verdict: rollout.Verdict{Move: rollout.Advance}},
			{
				Share: shareOf(heir, c.tombstone), standing: settled, compilation: rollout.Compilation{Complete: !c.unread},
				change: rollout.Change{Pending: c.gained != ""}, verdict: rollout.Verdict{Move: c.move}, moves: &moves{gained: secrets(c.gained)},
			},
		}) {
			if got = r.Objects; r.Owner != heir {
				t.Errorf("%s: %s reserves something", name, r.Owner)
			}
		}
		if !slices.Equal(got, secrets(c.want)) {
			t.Errorf("%s: %v are reserved, want %q", name, got, c.want)
		}
	}
}
