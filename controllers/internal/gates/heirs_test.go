package gates_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/controllers/internal/gates"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/rollout"
)

const cluster = assignment.Cluster("fleet/one")

// leader has let the owners advance whose names are in the string.
type leader string

func (leader) Brief(*compile.Owner, rollout.ID) (string, bool)          { return "", false }
func (leader) Report(*compile.Owner, rollout.ID, rollout.Standing) bool { return false }
func (leader) Remove(*compile.Owner, rollout.ID)                        {}
func (leader) Decline(*compile.Owner, rollout.ID) rollout.Verdict       { return rollout.Verdict{} }

func (l leader) Propose(owner *compile.Owner, _ rollout.ID, _ rollout.Standing, _ rollout.Change) (v rollout.Verdict) {
	if strings.Contains(string(l), owner.Ref.Name) {
		v = rollout.Verdict{Move: rollout.Advance, Revision: 2}
	}
	return v
}

type fleet struct{}

func (fleet) Result(*assignment.Bundle) *pennantv1.BundleReport { return nil }
func (fleet) Offline(assignment.Cluster) string                 { return "" }
func (fleet) Leaving(assignment.Cluster) bool                   { return false }

func (fleet) Items(content assignment.Content) ([]assignment.Item, error) {
	return assignment.DecodeItems(content.Inline)
}

// bundles gives each owner a ConfigMap for each letter.
func bundles(t *testing.T, owners []*compile.Owner, letters string) (all []*assignment.Bundle) {
	for n, own := range strings.Fields(letters) {
		var items []assignment.Item
		for _, letter := range own {
			items = append(items, assignment.Item{Kind: "ConfigMap", Name: string(letter)})
		}
		content, err := assignment.Encode(items, false)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, &assignment.Bundle{
			Key: owners[n].Ref.Name, Owner: owners[n].Ref, Origin: cluster, Target: cluster, Executor: cluster,
			Features: []assignment.Feature{{Name: "Resources", Revision: own, Units: []assignment.Unit{{ID: "source", Content: content}}}},
		})
	}
	return all
}

func TestAnObjectThatMovesIsNotDroppedBeforeItsHeirHasAVerdict(t *testing.T) {
	var owners []*compile.Owner
	for _, name := range []string{"1", "2", "3"} {
		owners = append(owners, compile.NewOwner(&configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	}
	const stored = "ax by cz"
	for name, c := range map[string]struct{ wanted, answered, admitted string }{
		"the heir has none":        {"a bxy cz", "1", stored},
		"the heir goes first":      {"a bxy cz", "2", "ax bxy cz"},
		"both have one":            {"a bxy cz", "12", "a bxy cz"},
		"nobody inherits":          {"a bw cz", "1", "a by cz"},
		"half of a swap":           {"ay bx cz", "2", stored},
		"a whole swap":             {"ay bx cz", "12", "ay bx cz"},
		"the end of a chain lacks": {"a bx cyz", "12", stored},
	} {
		g := &gates.Gates{Remote: leader(c.answered)}
		origin := gates.Origin{ID: cluster, Fleet: fleet{}, Owners: compile.NewCatalog(owners, nil)}
		admitted, _, _ := g.Admit(origin, nil, bundles(t, owners, stored), &compile.Result{Bundles: bundles(t, owners, c.wanted)})
		byOwner := map[string]string{}
		for _, b := range admitted {
			byOwner[b.Key] = b.Features[0].Revision
		}
		var got []string
		for _, key := range slices.Sorted(maps.Keys(byOwner)) {
			got = append(got, byOwner[key])
		}
		if got := strings.Join(got, " "); got != c.admitted {
			t.Errorf("%s: the owners have %q, want %q", name, got, c.admitted)
		}
	}
}
