package classify

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// wants is a rule that gives the key "k" a value. With an empty value it names no key.
func wants(name, value string, state VerdictState) Judged {
	r := &Rule{Name: name, labels: map[string]string{}}
	if value != "" {
		r.labels["k"] = value
	}
	return Judged{r, Verdict{State: state}}
}

func deleted(name, value string) Judged {
	r := wants(name, value, NotMatching)
	r.Deleting = true
	return r
}

// labelled is a cluster whose label "k" has value, and was set to claimed by owner.
func labelled(value, owner, claimed string) *metav1.ObjectMeta {
	cluster := &metav1.ObjectMeta{Labels: map[string]string{"other": "x"}}
	if value != "" {
		cluster.Labels["k"] = value
	}
	if owner != "" {
		cluster.Annotations = map[string]string{OwnersAnnotation: `{"k":{"classifier":"` + owner + `","value":"` + claimed + `"}}`}
	}
	return cluster
}

func TestWhoGetsALabel(t *testing.T) {
	bare, ofA := labelled("", "", ""), labelled("1", "a", "1")
	garbled := labelled("1", "", "")
	garbled.Annotations = map[string]string{OwnersAnnotation: "{"}
	type rules = []Judged

	for name, tc := range map[string]struct {
		cluster                *metav1.ObjectMeta
		rules                  rules
		early                  bool
		value, owner, conflict string
	}{
		"the oldest match":                 {cluster: bare, rules: rules{wants("z", "0", NotMatching), wants("a", "1", Matching), wants("b", "2", Matching)}, value: "1", owner: "a", conflict: "belongs to Classifier a"},
		"nobody without an answer":         {cluster: bare, rules: rules{wants("a", "1", Undecided)}},
		"the incumbent before an elder":    {cluster: ofA, rules: rules{wants("b", "2", Matching), wants("a", "1", Matching)}, value: "1", owner: "a", conflict: "belongs to Classifier a"},
		"the incumbent with a new value":   {cluster: ofA, rules: rules{wants("a", "3", Matching)}, value: "3", owner: "a"},
		"the incumbent with no answer":     {cluster: ofA, rules: rules{wants("a", "", Undecided), wants("b", "2", Matching)}, value: "1", owner: "a", conflict: "belongs to Classifier a"},
		"the successor, at once":           {cluster: ofA, rules: rules{wants("a", "1", NotMatching), wants("b", "2", Matching)}, early: true, value: "2", owner: "b"},
		"nobody once the match ends":       {cluster: ofA, rules: rules{wants("a", "1", NotMatching)}, early: true},
		"nobody once the key is dropped":   {cluster: ofA, rules: rules{wants("a", "", Matching)}},
		"nobody after a deletion":          {cluster: ofA, rules: rules{deleted("a", "1")}},
		"the owner while a rival may come": {cluster: ofA, rules: rules{wants("a", "1", NotMatching), wants("b", "2", NotMatching)}, early: true, value: "1", owner: "a"},
		"nobody if no rival came":          {cluster: ofA, rules: rules{wants("a", "1", NotMatching), wants("b", "2", NotMatching)}},
		"the owner until a rival answers":  {cluster: ofA, rules: rules{wants("a", "1", NotMatching), wants("b", "2", Undecided)}, value: "1", owner: "a"},
		"a replacement with no answer yet": {cluster: ofA, rules: rules{deleted("a", "1"), wants("b", "2", Undecided)}, value: "1", owner: "b"},
		"an owner that vanished":           {cluster: ofA, rules: rules{wants("b", "2", NotMatching)}, value: "1", owner: "a"},
		"the heir of one that vanished":    {cluster: ofA, rules: rules{wants("b", "2", Matching)}, value: "2", owner: "b"},
		"the person who set it":            {cluster: labelled("9", "", ""), rules: rules{wants("b", "2", Matching)}, value: "9", conflict: `set to "9"`},
		"the person who changed it":        {cluster: labelled("9", "b", "2"), rules: rules{wants("b", "2", Matching)}, value: "9", conflict: `set to "9"`},
		"that person, after a deletion":    {cluster: labelled("9", "b", "2"), rules: rules{deleted("b", "2")}, value: "9"},
		"the owner, if it was taken off":   {cluster: labelled("", "a", "1"), rules: rules{wants("a", "1", Matching)}, value: "1", owner: "a"},
		"the rule that agrees with it":     {cluster: labelled("1", "", ""), rules: rules{wants("b", "2", Matching), wants("a", "1", Matching)}, value: "1", owner: "a", conflict: "belongs to Classifier a"},
		"not a rule that lost its claim":   {cluster: garbled, rules: rules{wants("a", "1", NotMatching)}, value: "1"},
	} {
		p := PlanLabels(tc.cluster, tc.rules, func(string) bool { return !tc.early })
		conflict := strings.Join(p.Conflicts["b"], "; ")
		if p.labels["k"] != tc.value || p.Claims["k"].Classifier != tc.owner || p.labels["other"] != "x" ||
			!strings.Contains(conflict, tc.conflict) || (conflict == "") != (tc.conflict == "") {
			t.Errorf("%s: got %+v", name, p)
		}
	}
}

func TestPlanComesToRestAndRemovesNothingInDoubt(t *testing.T) {
	random, cluster := rand.New(rand.NewPCG(7, 7)), labelled("", "", "")
	values, removals := []string{"", "1", "2"}, 0
	always := func(string) bool { return true }
	for range 5000 {
		if random.IntN(10) == 0 {
			if cluster.Labels["k"] = values[random.IntN(3)]; cluster.Labels["k"] == "" {
				delete(cluster.Labels, "k")
			}
		}
		var rules []Judged
		inDoubt := false
		for _, name := range []string{"a", "b", "c"} {
			r := wants(name, values[random.IntN(3)], VerdictState(random.IntN(3)))
			inDoubt = inDoubt || (r.State == Undecided && len(r.labels) > 0)
			rules = append(rules, r)
		}

		before, owner := maps.Clone(cluster.Labels), ClaimsOf(cluster)["k"]
		p := PlanLabels(cluster, rules, always)
		if _, err := p.ApplyTo(cluster); err != nil {
			t.Fatal(err)
		}
		if before["k"] != "" && cluster.Labels["k"] == "" {
			if removals++; inDoubt || owner.Value != before["k"] {
				t.Fatalf("removed %v, claimed as %+v, under %+v", before, owner, rules)
			}
		}
		again := PlanLabels(cluster, rules, always)
		if changed, _ := again.ApplyTo(cluster); changed {
			t.Fatalf("%+v was followed by %+v", p, again)
		}
	}
	if removals == 0 {
		t.Error("no label was ever removed")
	}
}
