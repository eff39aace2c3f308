package gates_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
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

// pacer is a leader that paces some owners, and like a gate holds back one that bequeaths.
type pacer struct {
	leader
	paced string
}

func (p pacer) Brief(owner *compile.Owner, _ rollout.ID) (string, bool) {
	return "", strings.Contains(p.paced, owner.Ref.Name)
}

func (p pacer) Propose(owner *compile.Owner, id rollout.ID, s rollout.Standing, c rollout.Change) rollout.Verdict {
	if c.Bequeaths || !c.Pending {
		return rollout.Verdict{}
	}
	return p.leader.Propose(owner, id, s, c)
}

// fleet finds every bundle healthy.
type fleet struct{}

func (fleet) Result(b *assignment.Bundle) *pennantv1.BundleReport {
	return &pennantv1.BundleReport{Revision: b.Revision, State: pennantv1.StateReady}
}

func (fleet) Offline(assignment.Cluster) string { return "" }
func (fleet) Leaving(assignment.Cluster) bool   { return false }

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

func profiles(names string) (owners []*compile.Owner) {
	for _, name := range names {
		owners = append(owners, compile.NewOwner(&configv1.ClusterProfile{ObjectMeta: metav1.ObjectMeta{Name: string(name)}}))
	}
	return owners
}

// holdings gives the letters of each owner.
func holdings(admitted []*assignment.Bundle) string {
	byOwner := map[string]string{}
	for _, b := range admitted {
		byOwner[b.Key] = b.Features[0].Revision
	}
	var all []string
	for _, key := range slices.Sorted(maps.Keys(byOwner)) {
		all = append(all, byOwner[key])
	}
	return strings.Join(all, " ")
}

func TestAnObjectThatMovesIsNotDroppedBeforeItsHeirHasAVerdict(t *testing.T) {
	owners := profiles("123")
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
		if got := holdings(admitted); got != c.admitted {
			t.Errorf("%s: the owners have %q, want %q", name, got, c.admitted)
		}
	}
}

func TestOwnersWaitAlongAChainOfMovesButNotInACircle(t *testing.T) {
	owners := profiles("123")
	const stored = "ax by cz"
	for name, c := range map[string]struct{ wanted, paced, answered, admitted, reserved string }{
		"a chain ends in a wait":      {"a bx cyz", "3", "12", stored, "xy"},
		"its end goes first":          {"a bx cyz", "3", "123", "ax by cyz", "x"},
		"every link of it is paced":   {"a bx cyz", "123", "12", stored, "xy"},
		"the paced half of a swap":    {"ay bx cz", "2", "12", "ax bx cz", "y"},
		"the first of two paced ones": {"ay bx cz", "12", "12", "ay by cz", "x"},
		"the second of them":          {"ay bx cz", "12", "2", stored, "yx"},
	} {
		g := &gates.Gates{Remote: pacer{leader(c.answered), c.paced}}
		origin := gates.Origin{ID: cluster, Fleet: fleet{}, Owners: compile.NewCatalog(owners, nil)}
		admitted, reserved, _ := g.Admit(origin, nil, bundles(t, owners, stored), &compile.Result{Bundles: bundles(t, owners, c.wanted)})
		if got := holdings(admitted); got != c.admitted || lettersIn(reserved) != c.reserved {
			t.Errorf("%s: the owners have %q and reserve %q, want %q and %q", name, got, lettersIn(reserved), c.admitted, c.reserved)
		}
	}
}

func TestATenantHoldsNoAdministratorBackThroughAChain(t *testing.T) {
	owners := profiles("123")
	ofShop := func(letters string) []*assignment.Bundle {
		all := bundles(t, owners, letters)
		all[1].User, all[2].User = "shop", "shop"
		return all
	}
	for _, paced := range []string{"", "3"} {
		g := &gates.Gates{Remote: pacer{"12", paced}}
		origin := gates.Origin{ID: cluster, Fleet: fleet{}, Owners: compile.NewCatalog(owners, nil)}
		admitted, _, _ := g.Admit(origin, nil, ofShop("ax by cz"), &compile.Result{Bundles: ofShop("a bx cyz")})
		if got, want := holdings(admitted), "a by cz"; got != want {
			t.Errorf("with %q paced the owners have %q, want %q", paced, got, want)
		}
	}
}

func lettersIn(reserved []assignment.Reservation) (letters string) {
	for _, r := range reserved {
		for _, object := range r.Objects {
			letters += object.Name
		}
	}
	return letters
}

func TestHoweverObjectsMoveNoneIsLeftUnkeptAndAllArrive(t *testing.T) {
	const names, moving, passes = "1234", "uvwxyz", 200
	owners := profiles(names)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		some := func() string {
			return strings.Map(func(name rune) rune { return []rune{name, -1}[random.IntN(2)] }, names)
		}
		deal := func() string {
			hands := []string{"a", "b", "c", "d"}
			for _, letter := range moving {
				hands[random.IntN(len(hands))] += string(letter)
			}
			return strings.Join(hands, " ")
		}
		paced, wanted, stored := some(), deal(), bundles(t, owners, deal())
		origin := gates.Origin{ID: cluster, Fleet: fleet{}, Owners: compile.NewCatalog(owners, nil)}
		story := fmt.Sprintf("seed %d, with %q paced: %s", seed, paced, holdings(stored))
		// Git changes again before the first change has arrived.
		for pass := 0; pass < 3 || holdings(stored) != wanted; pass++ {
			if pass == 2 {
				wanted = deal()
			}
			g := &gates.Gates{Remote: pacer{leader(some()), paced}}
			stored, origin.Reserved, _ = g.Admit(origin, nil, stored, &compile.Result{Bundles: bundles(t, owners, wanted)})
			story += fmt.Sprintf("\nwanted %s, stored %s, reserved %s", wanted, holdings(stored), lettersIn(origin.Reserved))
			kept := holdings(stored) + lettersIn(origin.Reserved)
			if strings.ContainsFunc(moving, func(letter rune) bool { return !strings.ContainsRune(kept, letter) }) || pass > passes {
				t.Fatal(story)
			}
		}
	}
}
