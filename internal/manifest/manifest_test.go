package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"
)

// asYAML returns a four-line object.
func asYAML(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func asJSON(name string) string {
	return `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"` + name + `"}}`
}

func mustParse(t *testing.T, text string) []Document {
	t.Helper()
	documents, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return documents
}

func places(documents []Document) string {
	var list []string
	for _, d := range documents {
		list = append(list, fmt.Sprintf("%s:%d", d.Name, d.Line))
	}
	return strings.Join(list, " ")
}

func TestStreamsGiveTheirObjectsAndLines(t *testing.T) {
	a, b := asYAML("a"), asYAML("b")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(a + "---\n" + b)
	if err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct{ text, want string }{
		"nothing":           {"", ""},
		"empty documents":   {"---\n# note\n---\n\n---\nnull\n---\n" + a + "---", "a:8"},
		"marker comments":   {"--- # one\n" + a + "---\t\n# two\n" + b, "a:2 b:8"},
		"end markers":       {a + "...\n" + b + "... # end\n", "a:1 b:6"},
		"content on marker": {a + "--- " + asJSON("b"), "a:1 b:5"},
		"directive":         {"%YAML 1.1\n---\n" + a + "---\n" + b, "a:3 b:8"},
		"CRLF":              {strings.ReplaceAll(a+"---\n"+b, "\n", "\r\n"), "a:1 b:6"},
		"BOM":               {"\ufeff---\n" + a, "a:2"},
		"BOM of a 2nd file": {a + "---\n\ufeff" + b, "a:1 b:6"},
		"UTF-16":            {utf16, "a:1 b:6"},
		"JSON objects":      {"\n" + asJSON("a") + "\n\n" + asJSON("b") + asJSON("c"), "a:2 b:4 c:4"},
		"JSON array":        {"[\n\t" + asJSON("a") + ",\n\t" + asJSON("b") + "\n]", "a:2 b:3"},
		"JSON among YAML":   {asJSON("a") + "\n---\n" + b, "a:1 b:3"},
		"flow YAML":         {"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "a:1"},
		"List":              {"kind: List\nitems:\n- " + asJSON("a") + "\n- kind: List\n  items:\n  - " + asJSON("b"), "a:3 b:6"},
		"typed list":        {"apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}", "a:4"},
		"empty lists":       {"kind: List\nitems: []\n---\nkind: RoleList\nitems:\n", ""},
		"anchor":            {"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  <<: &m {name: a}\n", "a:1"},
	} {
		t.Run(name, func(t *testing.T) {
			documents := mustParse(t, tc.text)
			if got := places(documents); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
			for _, d := range documents {
				if string(d.JSON) != asJSON(d.Name) || d.APIVersion != "v1" || d.Kind != "ConfigMap" {
					t.Errorf("got %s %s %s", d.APIVersion, d.Kind, d.JSON)
				}
			}
		})
	}
}

func TestCustomKindEndingInListIsAnObject(t *testing.T) {
	documents := mustParse(t, "apiVersion: example.com/v1\nkind: AllowList\nmetadata: {name: a, namespace: ns}\nitems: [{cidr: x}]")
	if len(documents) != 1 || documents[0].Kind != "AllowList" || documents[0].Namespace != "ns" {
		t.Errorf("got %+v", documents)
	}
}

func TestBlockTextSurvivesByteForByte(t *testing.T) {
	pieces := []string{"---", "--- # x", "...", "kind: A", "-----BEGIN CERTIFICATE-----", "# no comment", "a: b  ", "", "%YAML", "é\t<&>"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		want, block := "first\n", "    first\n"
		for range random.IntN(8) {
			line := pieces[random.IntN(len(pieces))] + "\n"
			want, block = want+line, block+"    "+line
		}
		documents := mustParse(t, asYAML("a")+"data:\n  text: |+\n"+block+"---\n"+asYAML("b"))
		var got struct{ Data map[string]string }
		if err := json.Unmarshal(documents[0].JSON, &got); err != nil || len(documents) != 2 || got.Data["text"] != want {
			t.Fatalf("got %q in %d objects (%v), want %q", got.Data["text"], len(documents), err, want)
		}
	}
}

func TestScalarsMeanWhatTheyMeanToKubectl(t *testing.T) {
	for _, scalar := range []string{
		"yes", "Off", "~", "0755", "0o17", "0x1F", "1_000", "1e3", "1.0", "1.10", "1e30", "-0.5", "12:30", "2024-01-02",
		"2024-01-02T03:04:05Z", "!!timestamp 2024-01-02", "!!binary aGk=", "!!str 5", `"123456789012"`, "9007199254740993",
		"18446744073709551615", "{on: a, 1: b, 1.5: c}", "{a: 1, a: 2}", "[&x {a: 1}, {<<: *x, b: 2}]", "<b>&",
	} {
		text := asYAML("a") + "value: " + scalar
		want, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := mustParse(t, text)[0].JSON; string(got) != string(want) {
			t.Errorf("%s:\n got %s\nwant %s", scalar, got, want)
		}
	}
}

func TestFaultsNameTheirLineAndQuoteNoValue(t *testing.T) {
	a := asYAML("a")
	aliases := a + "x: &x " + strings.Repeat("hunter2", 1<<17) + "\nz: [" + strings.Repeat("*x,", 50) + "]"
	for name, tc := range map[string]struct {
		text string
		line int
		want string
	}{
		"scanner":         {a + "b: c: hunter2", 5, "mapping values are not allowed"},
		"parser":          {a + "- hunter2\nb: c\n", 5, "did not find expected key"},
		"first line":      {"b: c: hunter2", 1, "invalid YAML"},
		"tab":             {a + "data:\n\tb: hunter2", 6, "indent with spaces"},
		"Markdown":        {"```yaml\n" + a + "```", 1, "Markdown fence"},
		"JSON comment":    {"// note\n{\n  \"a\": 1\n}", 3, "does not start a comment"},
		"pasted space":    {"apiVersion:\u00a0v1\nkind: A", 2, "non-breaking space"},
		"open quote":      {a + "b: 'hunter2\n", 5, "unexpected end"},
		"dedented rest":   {"  kind: A\n  b: c\nd: hunter2\n", 3, "invalid YAML"},
		"missing marker":  {a + asYAML("b"), 6, `put a "---"`},
		"alias":           {a + "b: *hunter2", 1, "no anchor"},
		"cycle":           {a + "b: &hunter2 [*hunter2]", 1, "contains itself"},
		"tag":             {a + "b: !!int hunter2", 1, "does not fit"},
		"template":        {a + "b: {{ hunter2 }}", 5, "unquoted {{ }}"},
		"null key":        {a + "~: hunter2", 1, "key that is null"},
		"clashing keys":   {a + "b: {1: hunter2, '1': c}", 1, "two keys"},
		"infinity":        {a + "b: .inf", 1, "infinite"},
		"JSON":            {asJSON("a") + "\n{\n\"a\": hunter2\n}", 3, "invalid JSON"},
		"truncated JSON":  {"{\n\"a\": \"hunter2\"", 2, "unexpected end of JSON"},
		"Latin-1":         {a + "b: hunter2\xe9", 5, "not UTF-8"},
		"text":            {"hunter2", 1, "found text"},
		"not an object":   {"password: hunter2", 1, "no apiVersion and no kind"},
		"no apiVersion":   {"kind: A", 1, "no apiVersion"},
		"no kind":         {"apiVersion: v1", 1, "no kind"},
		"apiVersion":      {"apiVersion: a/b/hunter2\nkind: A", 1, "group/version"},
		"no name":         {"apiVersion: v1\nkind: A", 1, "no metadata.name"},
		"generateName":    {"apiVersion: v1\nkind: A\nmetadata: {generateName: hunter2}", 1, "generateName is not supported"},
		"metadata":        {"apiVersion: v1\nkind: A\nmetadata: hunter2", 3, "metadata must be a mapping"},
		"numeric name":    {asYAML("7"), 4, "metadata.name must be text, not a number"},
		"namespace":       {a + "  namespace: no", 5, "metadata.namespace must be text, not a boolean"},
		"label":           {a + "  labels:\n    z: 1\n    ok: b\n    k: true", 8, "metadata.labels.k must be text"},
		"annotation list": {a + "  annotations: [hunter2]", 5, "metadata.annotations must be a mapping"},
		"list item":       {"kind: List\nitems:\n- " + asJSON("a") + "\n- kind: A", 4, "no apiVersion"},
		"list items":      {"kind: List\nitems: hunter2", 2, "items must be a list"},
		"list, no items":  {"kind: List\nitem: []", 1, "no items"},
		"depth":           {a + "b: " + strings.Repeat("[", maxDepth+2) + strings.Repeat("]", maxDepth+2), 1, "nesting limit"},
		"alias expansion": {aliases, 1, "size limit"},
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := Parse([]byte(asYAML("before") + "---\n" + tc.text))
			var fault *Error
			if !errors.As(err, &fault) || documents != nil {
				t.Fatalf("got %d objects and error %v", len(documents), err)
			}
			if fault.Line != tc.line+5 || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("got %q, want line %d: %s", err, tc.line+5, tc.want)
			}
		})
	}
}

func TestOversizedTextIsRefused(t *testing.T) {
	if _, err := Parse(make([]byte, MaxBytes+1)); err == nil || !strings.Contains(err.Error(), "size limit") {
		t.Errorf("got %v", err)
	}
}

func TestValuesKeepNullsAndLargeIntegers(t *testing.T) {
	want := map[string]any{
		"gone": nil, "id": "123456789012", "big": int64(9007199254740993), "huge": json.Number("18446744073709551615"),
		"list": []any{int64(1), 0.5, false},
	}
	for _, text := range []string{
		"---\ngone:\nid: '123456789012'\nbig: 9007199254740993\nhuge: 18446744073709551615\nlist: [1.0, 0.5, no]\n---\n",
		`{"gone": null, "id": "123456789012", "big": 9007199254740993, "huge": 18446744073709551615, "list": [1.0, 0.5, false]}`,
	} {
		got, err := ParseValues([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestValuesAreOneMapping(t *testing.T) {
	if got, err := ParseValues([]byte("# nothing\n")); err != nil || got == nil || len(got) != 0 {
		t.Errorf("empty values gave %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"- a":             "line 1: values must be a mapping, not a list",
		"a: 1\n---\nb: 2": "line 3: values must be one document, but a second starts here",
	} {
		if _, err := ParseValues([]byte(text)); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		asYAML("a") + "--- # b\n" + asYAML("b") + "data: {a: &x [1.5, ~], b: *x}\n...\n",
		"[" + asJSON("a") + "]" + asJSON("b"),
		"%YAML 1.1\n---\napiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		documents, err := Parse(text)
		if fault := (*Error)(nil); err != nil && (!errors.As(err, &fault) || fault.Line < 1) {
			t.Fatalf("error without a line: %v", err)
		}
		for _, d := range documents {
			if again, err := Parse(d.JSON); err != nil || len(again) != 1 || d.Line < 1 {
				t.Fatalf("line %d: %s does not parse as one object: %v", d.Line, d.JSON, err)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	text := []byte(strings.Repeat(`---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app: web, tier: front}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: example.com/web:1.2.3
        ports:
        - containerPort: 8080
`, 10))
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
