package chaos_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

// instance is an object as it is rendered, or as it is in a cluster. A release has no UID.
type instance struct {
	uid  types.UID
	data map[string]string
}

type objects map[object]instance

// oracle follows one cluster through a round, and says what may be in it at the end.
//
// A bundle that the hub knows and does not want, or wants without one of its objects, is an
// instruction to remove. That is also true of a restored hub, which cannot tell that its state
// is old. A bundle that the hub does not know is an orphan, and nothing of it may be removed.
// The hub need not have acted on a state that soon passed, so there is "may" as well as "must".
type oracle struct {
	// kept are the objects from the start of the round that nothing has been told to remove.
	kept objects
	// holders are the bundles that may hold each object.
	holders map[object]set[bundle]
	// mayKnow are the bundles that may be in the Assignment, and mustKnow those that have been for certain.
	mayKnow, mustKnow set[bundle]
	// mayOrphan are the bundles that may have been deployed when the hub lost its memory.
	mayOrphan set[bundle]
	wants     map[bundle][]object
}

func newOracle() *oracle {
	return &oracle{kept: objects{}, holders: map[object]set[bundle]{}, mayKnow: set[bundle]{}, mustKnow: set[bundle]{}, mayOrphan: set[bundle]{}}
}

// see is called with each state that the hub may act on.
func (o *oracle) see(wants map[bundle][]object, undecided set[bundle]) {
	o.wants = wants
	wanted := set[object]{}
	for b, list := range wants {
		o.mayKnow[b] = true
		for _, name := range list {
			if wanted[name] = true; o.holders[name] == nil {
				o.holders[name] = set[bundle]{}
			}
			o.holders[name][b] = true
		}
	}
	for name := range o.kept {
		for holder := range o.holders[name] {
			_, live := wants[holder]
			if !wanted[name] && o.mayKnow[holder] && (!live || !undecided[holder]) {
				delete(o.kept, name)
			}
		}
	}
}

// restore makes the hub forget all but the bundles of a restored Assignment.
func (o *oracle) restore(assigned map[bundle][]object) {
	maps.Copy(o.mayOrphan, o.mayKnow)
	o.mayKnow, o.mustKnow = set[bundle]{}, set[bundle]{}
	for b := range assigned {
		o.mayKnow[b], o.mustKnow[b] = true, true
	}
}

// lost returns the complaints that no waiting can mend.
func (o *oracle) lost(live objects) (complaints []string) {
	for name, before := range o.kept {
		if now, found := live[name]; !found {
			complaints = append(complaints, fmt.Sprintf("%s was deleted without an instruction", name))
		} else if now.uid != before.uid {
			complaints = append(complaints, fmt.Sprintf("%s was replaced without an instruction", name))
		}
	}
	slices.Sort(complaints)
	return complaints
}

// differences compares the cluster, and the orphans that its agent reports, with what is rendered.
func (o *oracle) differences(rendered, live objects, orphans []string) (complaints []string) {
	for name, want := range rendered {
		if got, found := live[name]; !found {
			complaints = append(complaints, fmt.Sprintf("%s is missing", name))
		} else if !maps.Equal(got.data, want.data) {
			complaints = append(complaints, fmt.Sprintf("%s differs: it has %.40q and not %.40q", name, got.data, want.data))
		}
	}
	for _, name := range orphans {
		if _, wanted := o.wants[bundle(name)]; wanted || o.mustKnow[bundle(name)] || !o.mayOrphan[bundle(name)] {
			complaints = append(complaints, fmt.Sprintf("%s is an orphan, but no restore made it one", name))
		}
	}
	for name := range live {
		if _, wanted := rendered[name]; !wanted && len(o.orphansHolding(name, orphans)) == 0 {
			complaints = append(complaints, fmt.Sprintf("%s is extra", name))
		}
	}
	slices.Sort(complaints)
	return complaints
}

func (o *oracle) orphansHolding(name object, orphans []string) set[bundle] {
	holding := set[bundle]{}
	for _, orphan := range orphans {
		if o.holders[name][bundle(orphan)] {
			holding[bundle(orphan)] = true
		}
	}
	return holding
}

// next returns the oracle of the following round, given a cluster that has come to rest.
func (o *oracle) next(live objects, orphans []string) *oracle {
	next := newOracle()
	next.restore(o.wants)
	next.see(o.wants, nil)
	next.kept = maps.Clone(live)
	for _, orphan := range orphans {
		next.mayOrphan[bundle(orphan)] = true
	}
	for name := range live {
		if next.holders[name] == nil {
			next.holders[name] = o.orphansHolding(name, orphans)
		}
	}
	return next
}

func TestOracle(t *testing.T) {
	type wants = map[bundle][]object
	// Each round starts at rest, with x and y deployed by a, and z by b.
	start := wants{"a": {"x", "y"}, "b": {"z"}}
	// A name with a prime has a new UID, and one with a star other data.
	cluster := func(names string) objects {
		found := objects{}
		for name := range strings.FieldsSeq(names) {
			found[object(name[:1])] = instance{uid: types.UID(strings.TrimSuffix(name, "*")), data: map[string]string{"starred": fmt.Sprint(strings.HasSuffix(name, "*"))}}
		}
		return found
	}
	passes := func(states ...wants) func(*oracle) {
		return func(o *oracle) {
			for _, s := range states {
				o.see(s, nil)
			}
		}
	}
	restores := func(backup wants, then ...wants) func(*oracle) {
		return func(o *oracle) {
			o.restore(backup)
			passes(append([]wants{backup}, then...)...)(o)
		}
	}
	onlyA := wants{"a": {"x", "y"}}
	for name, test := range map[string]struct {
		round               func(*oracle)
		live, orphans, want string
	}{
		"at rest":                      {passes(), "x y z", "", ""},
		"other data":                   {passes(), "x y* z", "", "y differs"},
		"a new UID":                    {passes(), "x y' z", "", "y was replaced"},
		"a deletion":                   {passes(), "x z", "", "y was deleted"},
		"an addition that never came":  {passes(wants{"a": {"x", "y", "w"}, "b": {"z"}}), "x y z", "", "w is missing"},
		"a withdrawal that never came": {passes(onlyA), "x y z", "", "z is extra"},
		"an orphan without a restore":  {passes(onlyA), "x y z", "b", "b is an orphan"},
		"dropped and added again":      {passes(onlyA, start), "x y z'", "", ""},
		"a move that replaces":         {passes(wants{"a": {"x"}, "b": {"z", "y"}}), "x y' z", "", "y was replaced"},
		"an empty hub removes":         {restores(nil, start), "x' y z", "", "x was replaced"},
		"an orphan stays":              {restores(nil, onlyA), "x y z", "b", ""},
		"an orphan is removed":         {restores(nil, onlyA), "x y", "", "z was deleted"},
		"an orphan is not reported":    {restores(nil, onlyA), "x y z", "", "z is extra"},
		"a restored bundle stays":      {restores(start, onlyA), "x y z", "b", "b is an orphan"},
		"an old revision prunes":       {restores(wants{"a": {"x"}}, start), "x y' z", "", ""},
		"an old hub removes a newer":   {restores(wants{"a": {"x"}}, start), "x y z'", "", "z was replaced"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOracle()
			o.see(start, nil)
			o = o.next(cluster("x y z"), nil)
			test.round(o)
			var rendered string
			for _, list := range o.wants {
				for _, name := range list {
					rendered += " " + string(name)
				}
			}
			live := cluster(test.live)
			got := strings.Join(append(o.lost(live), o.differences(cluster(rendered), live, strings.Fields(test.orphans))...), "; ")
			if !strings.HasPrefix(got, test.want) || (got == "") != (test.want == "") {
				t.Errorf("the complaints are %q, want %q", got, test.want)
			}
		})
	}
}
