package classify

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OwnersAnnotation holds a cluster's claims as JSON. It is written together with the labels.
const OwnersAnnotation = "pennant.dev/classifier-labels"

// Claims says, by label key, which Classifier set which value.
type Claims map[string]Claim

// Claim is one label that a Classifier set.
type Claim struct {
	Classifier string `json:"classifier"`
	// Value tells a label that somebody has changed since from one that is still the Classifier's.
	Value string `json:"value"`
}

// ClaimsOf takes an annotation that cannot be read for none, which removes no label.
func ClaimsOf(cluster *metav1.ObjectMeta) Claims {
	var stored Claims
	if json.Unmarshal([]byte(cluster.Annotations[OwnersAnnotation]), &stored) != nil || stored == nil {
		return Claims{}
	}
	return stored
}

// HeldBy reports whether a Classifier has any of the labels.
func (c Claims) HeldBy(classifier string) bool {
	for _, claim := range c {
		if claim.Classifier == classifier {
			return true
		}
	}
	return false
}

// Judged is a rule with its verdict on one cluster.
type Judged struct {
	*Rule
	Verdict
}

// Plan is the labels and claims that a cluster should have.
type Plan struct {
	labels map[string]string
	Claims Claims
	// Conflicts says, by Classifier, which of its labels it may not set.
	Conflicts map[string][]string
}

// PlanLabels settles every key that a rule names or a claim holds. rules are
// in order of precedence. waited is asked before a label is removed that some
// other rule names: that rule's answer to the same change may be a moment behind.
func PlanLabels(cluster *metav1.ObjectMeta, rules []Judged, waited func(key string) bool) Plan {
	p := Plan{labels: map[string]string{}, Claims: ClaimsOf(cluster), Conflicts: map[string][]string{}}
	maps.Copy(p.labels, cluster.Labels)

	byName, contenders := make(map[string]Judged, len(rules)), map[string][]Judged{}
	for key := range p.Claims {
		contenders[key] = nil
	}
	for _, r := range rules {
		byName[r.Name] = r
		for key := range r.labels {
			if !r.Deleting {
				contenders[key] = append(contenders[key], r)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(contenders)) {
		if value, labelled := p.labels[key]; labelled && value != p.Claims[key].Value {
			delete(p.Claims, key)
		}
		if held, claimed := p.Claims[key]; claimed {
			p.review(key, byName[held.Classifier], contenders[key], waited)
		} else {
			p.award(key, contenders[key])
		}
		p.noteConflicts(key, contenders[key])
	}
	return p
}

// award gives out a key that no Classifier holds. A label that is already there
// is adopted by a rule that agrees with it, and overwritten by none.
func (p *Plan) award(key string, contenders []Judged) {
	value, labelled := p.labels[key]
	for _, r := range contenders {
		if r.State == Matching && (!labelled || r.labels[key] == value) {
			p.set(key, r)
			return
		}
	}
}

// review decides on a key that owner holds. owner has no rule if it went without its finalizer, or is yet to be restored.
func (p *Plan) review(key string, owner Judged, contenders []Judged, waited func(key string) bool) {
	first := func(State VerdictState) int {
		return slices.IndexFunc(contenders, func(r Judged) bool { return r.State == State })
	}
	successor, unheard := first(Matching), first(Undecided)
	contends := slices.ContainsFunc(contenders, func(r Judged) bool { return r.Rule == owner.Rule })
	rivalled := slices.ContainsFunc(contenders, func(r Judged) bool { return r.Rule != owner.Rule })

	switch {
	case owner.Rule != nil && owner.State == Undecided:
	case contends && owner.State == Matching:
		p.set(key, owner)
	case successor >= 0:
		p.set(key, contenders[successor])
	case owner.Rule == nil, unheard >= 0 && contends:
	case unheard >= 0:
		// The owner has let go, and the label waits for the answer of one that may want it.
		p.Claims[key] = Claim{Classifier: contenders[unheard].Name, Value: p.Claims[key].Value}
	case !rivalled || waited(key):
		delete(p.labels, key)
		delete(p.Claims, key)
	}
}

func (p *Plan) set(key string, owner Judged) {
	p.labels[key] = owner.labels[key]
	p.Claims[key] = Claim{Classifier: owner.Name, Value: owner.labels[key]}
}

func (p *Plan) noteConflicts(key string, contenders []Judged) {
	held, claimed := p.Claims[key]
	for _, r := range contenders {
		switch {
		case r.State != Matching || held.Classifier == r.Name:
		case claimed:
			p.Conflicts[r.Name] = append(p.Conflicts[r.Name], fmt.Sprintf("label %s belongs to Classifier %s", key, held.Classifier))
		default:
			p.Conflicts[r.Name] = append(p.Conflicts[r.Name], fmt.Sprintf("label %s is set to %q, and not by a Classifier", key, p.labels[key]))
		}
	}
}

// ApplyTo reports whether it changed anything.
func (p *Plan) ApplyTo(cluster *metav1.ObjectMeta) (bool, error) {
	if maps.Equal(p.labels, cluster.Labels) && maps.Equal(p.Claims, ClaimsOf(cluster)) {
		return false, nil
	}
	encoded, err := json.Marshal(p.Claims)
	if err != nil {
		return false, err
	}
	cluster.Labels, cluster.Annotations = p.labels, maps.Clone(cluster.Annotations)
	if delete(cluster.Annotations, OwnersAnnotation); len(p.Claims) > 0 {
		metav1.SetMetaDataAnnotation(cluster, OwnersAnnotation, string(encoded))
	}
	return true, nil
}
