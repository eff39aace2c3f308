package gates

import (
	"slices"
	"testing"

	"github.com/pennant-fleet/pennant/internal/rollout"
)

func TestAWaitingHeirReservesOnlyWhileTheHubCannotTellWhatIsDropped(t *testing.T) {
	const cluster = "fleet/edge"
	for name, c := range map[string]struct {
		other          rollout.Standing
		heir           rollout.Move
		reserves, want bool
	}{
		"the other is delivered as new":  {want: true},
		"it has yet to become healthy":   {other: rollout.Standing{Deployed: true}, want: true},
		"it is healthy":                  {other: rollout.Standing{Deployed: true, Proven: true}},
		"its last revision is on record": {other: rollout.Standing{Deployed: true, CanReturn: true}},
		"a reservation stands":           {other: rollout.Standing{Deployed: true, Proven: true}, reserves: true, want: true},
		"the heir has its turn":          {heir: rollout.Advance, reserves: true},
	} {
		share := &rollout.Share{ID: rollout.ID{Origin: cluster, Target: cluster}}
		got := reservations(Origin{ID: cluster, Reserves: c.reserves}, []*proposal{
			{Share: share, standing: c.other, verdict: rollout.Verdict{Move: rollout.Advance}},
			{
				Share: share, change: rollout.Change{Pending: true}, verdict: rollout.Verdict{Move: c.heir},
				moves: &moves{gained: map[string]bool{"Secret b": true, "Secret a": true}},
			},
		})
		if (c.want && !slices.Equal(got, []string{"Secret a", "Secret b"})) || (!c.want && len(got) > 0) {
			t.Errorf("%s: %q are reserved", name, got)
		}
	}
}
