package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/script"
	"github.com/pennant-fleet/pennant/internal/wording"
)

// trialResult is the outcome of 'events test'. Scripts rely on its JSON, so fields are only ever added.
type trialResult struct {
	Sources []sourceResult `json:"sources"`
	// Expectations counts those that were checked.
	Expectations int `json:"expectations"`
	// Failures holds the errors and the unmet expectations, each with its place.
	Failures []string `json:"failures"`
}

type sourceResult struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Error leaves MatchCount and Objects out: there is no answer, which is not "no match".
	Error      string         `json:"error,omitempty"`
	MatchCount *int           `json:"matchCount,omitempty"`
	Message    string         `json:"message,omitempty"`
	Warnings   []string       `json:"warnings,omitempty"`
	Objects    []objectResult `json:"objects,omitempty"`
}

type objectResult struct {
	eventframework.Explained
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Expected *bool  `json:"expected,omitempty"`
}

func (o *objectResult) title() string {
	return assignment.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}.String()
}

func newEventTestCommand(g *globals) *cobra.Command {
	var (
		paths, counts []string
		output        format
	)
	cmd := &cobra.Command{
		Use:   "test -f PATH",
		Short: "Run EventSources over objects in files, with no cluster",
		Long: `Run each EventSource in the files over the other objects in them, and say for
each object which filter or rule decided. The agent's own matcher does the work.

To state what must match, annotate an object with exactly the EventSources that
must match it, or with "" for none:

  ` + expectAnnotation + `: web-services, all-services

The exit status is 1 if an expectation is not met, a rule does not compile or a
script fails.`,
		Example: `  pennant events test -f source.yaml -f testdata/
  kubectl get services -A -o yaml | pennant events test -f source.yaml -f -
  pennant events test -f events/ --expect-count unused-autoscalers=2`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(paths) == 0 {
				return errors.New("give the EventSources and the objects to test with -f PATH")
			}
			files, err := readFiles(cmd, g, paths)
			if err != nil {
				return err
			}
			t, err := newTrial(files)
			if err != nil {
				return err
			}
			if err := t.expectCounts(counts); err != nil {
				return err
			}
			result := t.run(cmd.Context())
			if err := output.print(cmd.OutOrStdout(), result, result.text); err != nil {
				return err
			}
			return result.failure()
		},
	}
	bindFilenames(cmd, &paths)
	cmd.Flags().StringArrayVar(&counts, "expect-count", nil, "fail unless an EventSource has that many matches, as `EVENTSOURCE=NUMBER`; may be repeated")
	completeFlag(cmd, "expect-count", cobra.NoFileCompletions)
	output.bind(cmd)
	return cmd
}

func (t *trial) run(ctx context.Context) *trialResult {
	sandbox := script.New()
	defer sandbox.Close()
	objects := make([]*unstructured.Unstructured, len(t.objects))
	for i, o := range t.objects {
		objects[i] = o.Unstructured
	}

	result := &trialResult{Failures: []string{}}
	for _, source := range t.sources {
		outcome := sourceResult{Name: source.GetName(), File: source.File, Line: source.Line}
		explanation, err := eventframework.Explain(ctx, source.spec, sandbox, objects)
		if err != nil {
			outcome.Error = t.describeError(source, err)
			result.Failures = append(result.Failures, outcome.Error)
		} else {
			t.describe(&outcome, source, explanation)
			result.check(&outcome, source)
		}
		result.Sources = append(result.Sources, outcome)
	}
	return result
}

func (t *trial) describeError(source *trialSource, err error) string {
	place, object := source.Place(), ""
	if located, ok := errors.AsType[*eventframework.SpecError](err); ok {
		place = source.Within("spec."+located.Field, located.Line, located.Column)
		if i := slices.IndexFunc(t.objects, func(o *trialObject) bool { return o.Unstructured == located.Object }); i >= 0 {
			object = " (the object is at " + t.objects[i].Place().String() + ")"
		}
	}
	return fmt.Sprintf("%s: EventSource %s: %v%s", place, source.GetName(), err, object)
}

func (t *trial) describe(outcome *sourceResult, source *trialSource, explanation *eventframework.Explanation) {
	outcome.MatchCount, outcome.Message, outcome.Warnings = new(0), explanation.Message, explanation.Warnings
	if len(source.spec.MessagingMatchCriteria) > 0 {
		outcome.Warnings = append(outcome.Warnings, "messagingMatchCriteria is not tested: it matches messages, not objects")
	}
	for i, explained := range explanation.Objects {
		object := objectResult{Explained: explained}
		if i < len(t.objects) {
			object.File, object.Line = t.objects[i].File, t.objects[i].Line
			if expected := t.objects[i].expected; expected != nil {
				object.Expected = new(expected[source.GetName()])
			}
		}
		if object.Matches {
			*outcome.MatchCount++
		}
		outcome.Objects = append(outcome.Objects, object)
	}
}

func (r *trialResult) check(outcome *sourceResult, source *trialSource) {
	for i := range outcome.Objects {
		o := &outcome.Objects[i]
		if o.Expected == nil {
			continue
		}
		if r.Expectations++; *o.Expected == o.Matches {
			continue
		}
		verb := "should not match"
		if *o.Expected {
			verb = "should match"
		}
		last := o.Decisions[len(o.Decisions)-1]
		r.Failures = append(r.Failures, fmt.Sprintf("%s:%d: %s %s %s, but is %s by %s",
			o.File, o.Line, o.title(), verb, source.GetName(), last.Outcome, last.Field))
	}
	if want := source.expectedCount; want != nil {
		if r.Expectations++; *want != *outcome.MatchCount {
			r.Failures = append(r.Failures, fmt.Sprintf("%s: EventSource %s has %s, not %d", source.Place(), source.GetName(), wording.Count(*outcome.MatchCount, "match"), *want))
		}
	}
}

func (r *trialResult) failure() error {
	switch len(r.Failures) {
	case 0:
		return nil
	case 1:
		return errors.New(printable(r.Failures[0]))
	default:
		return errors.New(strings.TrimSuffix(list(fmt.Sprintf("%d failures:", len(r.Failures)), r.Failures), "\n"))
	}
}

func (r *trialResult) text() string {
	var texts []string
	for i := range r.Sources {
		texts = append(texts, r.Sources[i].text())
	}
	if len(r.Failures) == 0 && r.Expectations == 0 {
		texts = append(texts, "No expectations are stated; see --help.\n")
	} else if len(r.Failures) == 0 {
		texts = append(texts, fmt.Sprintf("Expectations met: %d\n", r.Expectations))
	}
	return sections(texts...)
}

func (s *sourceResult) text() string {
	if s.Error != "" {
		return printable("EventSource "+s.Name+": no answer, because of an error") + "\n"
	}
	var rows [][]string
	for i := range s.Objects {
		o := &s.Objects[i]
		title, verdict := o.title(), "no"
		if o.Matches {
			verdict = "yes"
		}
		if o.Expected != nil && *o.Expected != o.Matches {
			verdict += " (unexpected)"
		}
		for _, d := range o.Decisions {
			rows = append(rows, []string{title, verdict, d.Field, strings.TrimSuffix(d.Outcome+": "+d.Message, ": ")})
			title, verdict = "", ""
		}
	}
	var notes []string
	if s.Message != "" {
		notes = append(notes, "aggregatedSelection says: "+s.Message)
	}
	for _, warning := range s.Warnings {
		notes = append(notes, "Warning: "+warning)
	}
	return block("EventSource "+s.Name+": "+wording.Count(*s.MatchCount, "match"), table([]string{"OBJECT", "MATCH", "DECIDED BY", "WHY"}, cleanRows(rows)), notes)
}
