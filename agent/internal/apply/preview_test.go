package apply

import (
	"slices"
	"testing"
)

func TestDifferencesNameFieldsAndNoValues(t *testing.T) {
	for name, c := range map[string]struct {
		live, outcome string
		want          []string
	}{
		"equal":                   {live: "spec: {a: 1, b: [x]}", outcome: "spec: {a: 1, b: [x]}"},
		"changed, added, removed": {live: "data: {c: x, b: x}", outcome: "data: {c: z, a: x}", want: []string{"data.a", "data.b", "data.c"}},
		"a new mapping":           {live: "{}", outcome: "spec: {a: {b: 1}}", want: []string{"spec.a.b"}},
		"entries of a list":       {live: "args: [a, b]", outcome: "args: [a, c]", want: []string{"args[1]"}},
		"a longer list":           {live: "args: [a]", outcome: "args: [a, b]", want: []string{"args"}},
		"a mapping for a scalar":  {live: "spec: x", outcome: "spec: {a: x}", want: []string{"spec"}},
		"a nested status":         {live: "spec: {status: a}", outcome: "spec: {status: b}", want: []string{"spec.status"}},
		"bookkeeping": {
			live:    "{metadata: {generation: 1, resourceVersion: '1', managedFields: [a]}, status: {a: 1}}",
			outcome: "{metadata: {generation: 2, resourceVersion: '2', managedFields: [b]}, status: {a: 2}}",
		},
		"marks": {live: "metadata: {}", outcome: `metadata: {labels: {projectsveltos.io/reason: Resources},
  annotations: {pennant.dev/cluster: eu/prod, projectsveltos.io/owner-name: a, projectsveltos.io/reference-name: b}}`},
		"other annotations": {
			live: "metadata: {}", outcome: "metadata: {annotations: {projectsveltos.io/template: ok}}",
			want: []string{"metadata.annotations.projectsveltos.io/template"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := differences("", parse(t, c.live), parse(t, c.outcome)); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
