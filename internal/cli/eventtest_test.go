package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	sourceHead = "apiVersion: lib.projectsveltos.io/v1beta1\nkind: EventSource\nmetadata: {name: s}\n"
	allPods    = sourceHead + "spec: {resourceSelectors: [{group: '', version: v1, kind: Pod}]}\n"
	// podSelector ends on line 8.
	podSelector = sourceHead + "spec:\n  resourceSelectors:\n  - group: ''\n    version: v1\n    kind: Pod\n"
)

func podWith(metadata string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}}\n"
}

func runEventTest(t *testing.T, stdin, args string) (string, error) {
	t.Helper()
	var out bytes.Buffer
	root := NewCommand()
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetArgs(strings.Fields("events test --kubeconfig absent " + args))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestEventTestPrintsWhatTheDocsShow(t *testing.T) {
	docs, err := os.ReadFile("../../docs/inspecting-events.md")
	if err != nil {
		t.Fatal(err)
	}
	_, want, _ := strings.Cut(string(docs), "$ pennant events test -f source.yaml -f services.yaml\n")
	want, _, _ = strings.Cut(want, "```")
	for _, args := range []string{"-f testdata/events/source.yaml -f testdata/events/services.yaml", "-f testdata/events -f ./testdata/events/source.yaml"} {
		got, err := runEventTest(t, "", args)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", args, err, diff)
		}
	}
}

func TestEventTestFails(t *testing.T) {
	pod := podWith("name: a")
	const script = "    evaluate: |\n      function evaluate()\n\n"
	for name, tc := range map[string]struct{ stdin, args, want string }{
		"no source":     {stdin: pod, want: "the files hold no EventSource"},
		"no object":     {stdin: allPods, want: "the files hold no object"},
		"no file":       {args: "-f absent.yaml", want: "absent.yaml: no such file"},
		"bad YAML":      {stdin: allPods + "---\nkind: [\n", want: "stdin:6: invalid YAML"},
		"old source":    {stdin: strings.Replace(allPods, "v1beta1", "v1alpha1", 1) + pod, want: "stdin:1: EventSource s: apiVersion must be"},
		"misspelt kind": {stdin: allPods + "---\n" + strings.Replace(allPods, "EventSource", "Eventsource", 1), want: `stdin:6: "Eventsource" of`},
		"misspelt field": {stdin: podSelector + "    nameSpace: a\n" + pod,
			want: `stdin:9: EventSource s: unknown field "spec.resourceSelectors[0].nameSpace"`},
		"unquoted value": {stdin: podSelector + "    labelFilters:\n    - {key: a, operation: Has}\n    - {key: b, operation: Equal, value: true}\n" + pod,
			want: "stdin:11: EventSource s: spec.resourceSelectors[0].labelFilters[1].value must be text; put it in quotes"},
		"bad operation":  {stdin: podSelector + "    labelFilters:\n    - {key: a, operation: Is}\n" + pod, want: "stdin:10: EventSource s: spec.resourceSelectors[0].labelFilters[0].operation must be one of"},
		"repeated":       {stdin: allPods + pod + podWith("name: a, namespace: default"), want: "stdin:8: Pod default/a is also at stdin:6"},
		"bad deletion":   {stdin: allPods + podWith("name: a, deletionTimestamp: now"), want: "stdin:6: metadata.deletionTimestamp must be a time"},
		"CEL":            {stdin: podSelector + "    evaluateCEL:\n    - {name: é, rule: 'true && nope'}\n" + pod, want: `stdin:10:32: EventSource s: resourceSelectors[0]: CEL rule "é": line 1, column 9`},
		"folded CEL":     {stdin: podSelector + "    evaluateCEL:\n    - name: r\n      rule: >\n        true &&\n        nope\n" + pod, want: "stdin:11:13: "},
		"Lua":            {stdin: podSelector + script + "        x = = 1\n      end\n" + pod, want: "stdin:12:13: EventSource s: resourceSelectors[0]: evaluate: line 3, column 7"},
		"Lua on Windows": {stdin: "\ufeff" + strings.ReplaceAll(pod+"---\n"+podSelector+script+"        x = = 1\n      end\n", "\n", "\r\n"), want: "stdin:15:13: "},
		"a script error is not the expected no": {
			stdin: podSelector + script + "        error('boom')\n      end\n" + podWith("name: a, annotations: {pennant.dev/expect-matches: ''}"), args: "--expect-count s=0",
			want: "stdin:12: EventSource s: resourceSelectors[0]: Pod default/a: evaluate: line 3: boom (the object is at stdin:15)"},
		"unexpected match": {stdin: allPods + podWith("name: a, annotations: {pennant.dev/expect-matches: null}"),
			want: "stdin:6: Pod default/a should not match s, but is selected by resourceSelectors[0]"},
		"missing match": {stdin: podSelector + "    namespace: default\n" + podWith("name: a, annotations: {pennant.dev/expect-matches: s}"), args: "-n shop",
			want: "stdin:11: Pod shop/a should match s, but is rejected by resourceSelectors[0].namespace"},
		"wrong count":         {stdin: allPods + pod, args: "--expect-count s=2", want: "stdin:1: EventSource s has 1 match, not 2"},
		"count of no source":  {stdin: allPods + pod, args: "--expect-count t=0", want: `"t", which is not in the files`},
		"count without name":  {stdin: allPods + pod, args: "--expect-count 1", want: "is not EVENTSOURCE=NUMBER"},
		"misspelt source":     {stdin: allPods + podWith("name: a, annotations: {pennant.dev/expect-matches: 's, t'}"), want: `stdin:6: pennant.dev/expect-matches names the EventSource "t"`},
		"misspelt annotation": {stdin: allPods + podWith("name: a, annotations: {pennant.dev/expect-match: s}"), want: "stdin:6: the annotation pennant.dev/expect-match is unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := runEventTest(t, tc.stdin, "-f - "+tc.args); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}

func TestEventTestShowsScriptsTheObjectsOfACluster(t *testing.T) {
	const input = sourceHead + `spec: {resourceSelectors: [
  {group: "", version: v1, kind: Pod, evaluateCEL: [{name: plain, rule: "!has(resource.metadata.annotations) && resource.metadata.namespace == 'default'"}]},
  {group: "", version: v1, kind: Node, namespace: ignored}]}
---
{apiVersion: v1, kind: Node, metadata: {name: a, namespace: dropped}}
`
	out, err := runEventTest(t, input+podWith("name: a, annotations: {pennant.dev/expect-matches: s}"), "-f - --expect-count s=2")
	if err != nil || !strings.HasSuffix(out, "Expectations met: 2\n") {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestEventTestGoesOnAfterABrokenSource(t *testing.T) {
	broken := strings.Replace(sourceHead, "name: s", "name: broken", 1) + "spec: {aggregatedSelection: '('}\n---\n"
	out, failure := runEventTest(t, broken+allPods+podWith("name: a, annotations: {pennant.dev/expect-matches: s}"), "-f - -o json")
	var got trialResult
	if err := json.Unmarshal([]byte(out), &got); err != nil || failure == nil || len(got.Sources) != 2 || len(got.Failures) != 1 {
		t.Fatalf("%v, %v\n%s", failure, err, out)
	}
	if s := got.Sources[0]; s.Error != got.Failures[0] || s.MatchCount != nil || s.Objects != nil {
		t.Errorf("the broken source has %+v", s)
	}
	if o := got.Sources[1].Objects[0]; !o.Matches || !*o.Expected || o.Line != 11 || o.Decisions[0].By != "filters" {
		t.Errorf("the sound source has %+v", o)
	}
}

func TestEventTestEscapesWhatScriptsSay(t *testing.T) {
	out, err := runEventTest(t, podSelector+`    evaluate: function evaluate() return {message = "a\27[2J\nb"} end`+"\n"+podWith("name: a"), "-f -")
	if err != nil || !strings.Contains(out, `rejected: a\x1b[2J b`) {
		t.Errorf("%v\n%q", err, out)
	}
}
