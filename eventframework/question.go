package eventframework

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// An Answer holds no more than this.
const (
	maxFindings    = 20
	maxMessage     = 1024
	maxFindingText = 256
)

// Question asks for a verdict on the objects that some selectors select, rather
// than for the objects. However many there are, the Answer stays small.
type Question struct {
	Form      Form                     `json:"form"`
	Selectors []libv1.ResourceSelector `json:"selectors,omitempty"`
	// Script is Lua over the global resources. Form says what it returns, and whether it may be empty.
	Script string `json:"script,omitempty"`
	// Batched lets a Health script see the objects a few at a time. With several
	// selectors it sees all at once regardless, since it may be comparing them.
	Batched bool `json:"batched,omitempty"`
	// User, if set, is the tenant's account, as which the objects are read.
	User string `json:"user,omitempty"`
}

// Form says how a Question is answered.
type Form string

const (
	// Classification holds if the script returns matching, or without a script if every selector selects something.
	Classification Form = "Classification"
	// Condition holds if the script returns pass. It is a SveltosCluster's readiness or liveness check.
	Condition Form = "Condition"
	// Health holds if the script finds every resource Healthy.
	Health Form = "Health"
)

// Answer is the verdict on a Question. It is never changed once made.
type Answer struct {
	Holds bool `json:"holds"`
	// Message is why a Condition or Health does not hold, if the script says so. Nothing
	// reads any other message, and one that keeps changing would keep being written.
	Message string `json:"message,omitempty"`
	// Findings are the first resources that a Health script did not find Healthy, and FindingCount counts all of them.
	Findings     []Finding `json:"findings,omitempty"`
	FindingCount int       `json:"findingCount,omitempty"`
}

// Finding is a Health script's word on one resource, or with no name on the selection as a whole.
type Finding struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
	// Status is Progressing, Degraded or Suspended.
	Status  string `json:"status"`
	Message string `json:"message,omitempty"`
}

// CompileQuestion checks question without running a script. An error names the
// field as its kind does and, for a script, the line and column.
func CompileQuestion(question Question, sandbox *script.Sandbox) (*Matcher, error) {
	field := question.Form.field()
	switch {
	case field == "":
		return nil, fmt.Errorf("this agent does not know questions of form %q: upgrade it", question.Form)
	case question.Script == "" && question.Form != Classification:
		return nil, fmt.Errorf("%s is empty", field)
	}
	matcher := &Matcher{
		sandbox: sandbox, aggregate: question.Script, form: question.Form,
		batched: question.Batched && len(question.Selectors) == 1,
	}
	if err := matcher.compile(question.Selectors, field); err != nil {
		return nil, err
	}
	return matcher, nil
}

// field is where users write the script.
func (f Form) field() string {
	switch f {
	case Classification:
		return "aggregatedClassification"
	case Condition:
		return "condition"
	case Health:
		return "evaluateHealth"
	}
	return ""
}

func (t *Tracker) answerQuestion(ctx context.Context) error {
	decide := t.decide
	if t.matcher.form == Health {
		decide = t.examine
	}
	answer, timed, err := decide(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", t.matcher.form.field(), err)
	}
	if !reflect.DeepEqual(&answer, t.answer) {
		t.answer = &answer
	}
	t.aggregated, t.aggregateUsesClock = true, timed
	return nil
}

// decide answers a Classification or a Condition, and says whether time alone may change the answer.
func (t *Tracker) decide(ctx context.Context) (answer Answer, timed bool, err error) {
	if t.matcher.aggregate == "" {
		return Answer{Holds: !slices.ContainsFunc(t.selectors, (*candidates).selectsNothing)}, false, nil
	}
	var table struct {
		Matching bool   `json:"matching"`
		Pass     bool   `json:"pass"`
		Message  string `json:"message"`
	}
	call := script.Call{Script: t.matcher.aggregate, Input: "resources", Value: t.aggregateInput()}
	meta, err := t.matcher.sandbox.Lua(ctx, call, &table)
	switch {
	case t.matcher.form == Classification:
		answer.Holds = table.Matching
	case table.Pass:
		answer.Holds = true
	default:
		answer.Message = wording.Shorten(table.Message, maxMessage)
	}
	return answer, meta.UsesClock, err
}
