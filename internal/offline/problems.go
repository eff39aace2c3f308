package offline

import (
	"maps"
	"slices"
	"strings"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
)

// notKnown is in the words of every error that is nobody's mistake. The compiler passes on only the words.
const notKnown = "not known offline"

// Severity says what a Problem means for the result.
type Severity string

const (
	// Error is something that a hub would report as a failure, or wait for without end.
	Error Severity = "error"
	// Unknown is something that a hub could tell, and the fleet's objects do not.
	Unknown Severity = "unknown"
	// Warning is a doubt that does not change the result.
	Warning Severity = "warning"
)

// Problem is why a result is not all that was asked for. Only Severity and Message are always set.
type Problem struct {
	Severity Severity
	// Origin is empty for a problem of an object as such.
	Origin assignment.Cluster
	// Owner is the profile, trigger or other object concerned.
	Owner   assignment.Ref
	Bundle  *assignment.Bundle
	Feature libv1.FeatureID
	// Source is that of the unit concerned, and Missing says that it is absent or unreadable.
	Source  assignment.Ref
	Missing bool
	// Item is the loser of a conflict.
	Item    *Item
	Message string
}

func problemOf(b *assignment.Bundle, f *assignment.Feature, severity Severity, message string) Problem {
	return Problem{Severity: severity, Origin: b.Origin, Owner: b.Owner, Bundle: b, Feature: f.Name, Message: message}
}

// FleetProblems returns what is wrong with the objects as such, whichever clusters there are.
func (e *Evaluation) FleetProblems() []Problem {
	problems := slices.Clone(e.world.problems)
	for _, owner := range e.Owners() {
		if owner.Deleting() || owner.Held {
			continue
		}
		if owner.Invalid != nil {
			problems = append(problems, Problem{Severity: Error, Owner: owner.Ref, Message: owner.Invalid.Error()})
		}
		for _, field := range owner.Unsupported {
			problems = append(problems, Problem{Severity: Warning, Owner: owner.Ref, Message: "not supported: " + field})
		}
		for _, warning := range owner.Warnings {
			problems = append(problems, Problem{Severity: Warning, Owner: owner.Ref, Message: warning})
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return assignment.CompareRefs(a.Owner, b.Owner) })
	return problems
}

// Problems returns those of compiling one origin. FleetProblems and a Delivery's Conflicts are not among them.
func (e *Evaluation) Problems(origin assignment.Cluster) []Problem {
	c := e.origins[origin]
	if c == nil {
		return nil
	}
	problems := slices.Clone(e.world.unclassified[origin])
	for _, ref := range c.withheld {
		problems = append(problems, e.withheldProblems(origin, c, ref)...)
	}
	problems = append(problems, e.outcomeProblems(origin, c)...)
	for _, b := range c.Bundles {
		if b.Tombstone != nil {
			continue
		}
		for f := range b.Features {
			problems = e.appendProblems(problems, c, b, &b.Features[f])
		}
	}
	return problems
}

// withheldProblems has one for each owner that may name the object, or else one without an owner.
func (e *Evaluation) withheldProblems(origin assignment.Cluster, c *compiled, ref assignment.Ref) (problems []Problem) {
	p := Problem{Severity: Unknown, Origin: origin, Source: ref, Message: "the values of " + ref.String() + " are withheld, so what comes from them is " + notKnown}
	for _, owner := range slices.SortedFunc(maps.Keys(c.Outcomes), assignment.CompareRefs) {
		references := e.references.Get(owner, func() []Reference { return References(e.world.catalog.Owner(owner)) })
		if slices.ContainsFunc(references, func(r Reference) bool { return r.Kind == ref.Kind && r.MayBe(ref) }) {
			p.Owner = owner
			problems = append(problems, p)
		}
	}
	if len(problems) == 0 {
		return []Problem{p}
	}
	return problems
}

func (e *Evaluation) outcomeProblems(origin assignment.Cluster, c *compiled) (problems []Problem) {
	var noteworthy []assignment.Ref
	for ref, outcome := range c.Outcomes {
		if outcome.State != pennantv1.StateReady || len(outcome.Warnings) > 0 {
			noteworthy = append(noteworthy, ref)
		}
	}
	slices.SortFunc(noteworthy, assignment.CompareRefs)
	for _, ref := range noteworthy {
		outcome, owner := c.Outcomes[ref], e.world.catalog.Owner(ref)
		if outcome.State != pennantv1.StateReady && owner.Invalid == nil && !owner.Held {
			problems = append(problems, Problem{Severity: e.judge(c, ref, outcome.Message), Origin: origin, Owner: ref, Message: outcome.Message})
		}
		for _, warning := range outcome.Warnings {
			problems = append(problems, Problem{Severity: Warning, Origin: origin, Owner: ref, Message: warning})
		}
	}
	return problems
}

func (e *Evaluation) appendProblems(problems []Problem, c *compiled, b *assignment.Bundle, f *assignment.Feature) []Problem {
	if f.Hold != nil {
		return append(problems, problemOf(b, f, e.judge(c, b.Owner, f.Hold.Message), f.Hold.Message))
	}
	for u := range f.Units {
		switch unit := &f.Units[u]; {
		case unit.Missing != "":
			p := problemOf(b, f, e.judge(c, b.Owner, unit.Missing), unit.Missing)
			p.Source, p.Missing = unit.Source, true
			problems = append(problems, p)
		case unit.Memo.UsesClock:
			p := problemOf(b, f, Unknown, unit.Source.String()+" reads the clock, so its later output is "+notKnown)
			p.Source = unit.Source
			problems = append(problems, p)
		}
	}
	return problems
}

// judge tells a mistake from a failure that live state may well mend.
func (e *Evaluation) judge(c *compiled, owner assignment.Ref, message string) Severity {
	if strings.Contains(message, notKnown) || c.lacksStatus(message) {
		return Unknown
	}
	for _, ref := range c.withheld {
		if strings.Contains(message, ref.String()) || (e.world.catalog.Owner(owner).MaySee(ref) && failsOnData(message)) {
			return Unknown
		}
	}
	return Error
}

// failsOnData reports whether a message is that of a render which other data might have let through.
func failsOnData(message string) bool {
	return !strings.Contains(message, "does not exist") && !strings.Contains(message, "not defined") && !strings.Contains(message, "unexpected")
}

// lacksStatus reports whether a template failed on the status of a cluster that has none in the files.
func (c *compiled) lacksStatus(message string) bool {
	return c.statusless && (strings.Contains(message, ".Cluster.status") || strings.Contains(message, ".Facts"))
}

// Concerning returns the problems that can have a part in what one cluster gets, apart from its Conflicts.
func (e *Evaluation) Concerning(id assignment.Cluster) []Problem {
	owners := map[assignment.Ref]bool{}
	problems := e.Problems(id)
	for ref := range e.Result(id).Outcomes {
		owners[ref] = true
	}
	senders := map[assignment.Cluster]bool{Management(): true}
	for _, b := range e.executed[id] {
		senders[b.Origin] = true
		if b.DryRun {
			problems = append(problems, Problem{Severity: Warning, Owner: b.Owner, Message: "its syncMode is DryRun, so nothing is applied"})
		}
	}
	delete(senders, id)
	for _, origin := range slices.Sorted(maps.Keys(senders)) {
		for _, p := range e.Problems(origin) {
			// What the management cluster lacks may be a profile, or a release, for this one.
			if p.Owner.Kind != classifierKind && (p.Bundle == nil || p.Bundle.Executor == id || p.Bundle.Target == id || origin == Management()) {
				if p.Severity == Error && (p.Bundle == nil || p.Bundle.Executor != id) {
					p.Severity = Warning
				}
				p.Message = "on cluster " + string(origin) + ": " + p.Message
				problems = append(problems, p)
			}
		}
	}
	for _, p := range e.FleetProblems() {
		if p.Severity == Error || owners[p.Owner] {
			problems = append(problems, p)
		}
	}
	return problems
}
