package manifest_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/internal/manifest"
)

func configMap(name, data string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {%s}\n", name, data)
}

func TestRendersAreParsedAsAnyTextIs(t *testing.T) {
	pieces := []string{
		configMap("fixed", "a: b"), "# a comment\n\n" + configMap("commented", ""), configMap("NAME", "a: NAME"), "LINES", "a: [\n", "just text\n",
		"kind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: one}}\n\n- {apiVersion: v1, kind: Secret, metadata: {name: two}}\n",
		`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "json"}}` + "\n",
	}
	random, renders := rand.New(rand.NewPCG(1, 0)), manifest.NewRenders()
	for range 500 {
		var template string
		for range 1 + random.IntN(4) {
			template += pieces[random.IntN(len(pieces))] + []string{"---\n", "---\n", "...\n", "--- # more\n", ""}[random.IntN(5)]
		}
		text := strings.NewReplacer("NAME", fmt.Sprint("n", random.IntN(9)), "LINES", strings.Repeat("\n", random.IntN(4))).Replace(template)
		want, wantErr := manifest.Parse([]byte(text))
		got, err := renders.Parse([]byte(text), []byte(template))
		if diff := cmp.Diff(want, got) + cmp.Diff(fmt.Sprint(wantErr), fmt.Sprint(err)); diff != "" {
			t.Fatalf("%s\n(-alone +as a render):\n%s", text, diff)
		}
	}
}

func TestOnlyTheLiteralDocumentsOfATemplateAreKept(t *testing.T) {
	template, renders := configMap("fixed", "")+"---\n"+configMap("NAME", ""), manifest.NewRenders()
	parse := func() []manifest.Document {
		documents, err := renders.Parse([]byte(strings.ReplaceAll(template, "NAME", "own")), []byte(template))
		if err != nil {
			t.Fatal(err)
		}
		return documents
	}
	first, second := parse(), parse()
	if fixed, own := &first[0].JSON[0] == &second[0].JSON[0], &first[1].JSON[0] == &second[1].JSON[0]; !fixed || own {
		t.Errorf("the literal document is kept: %t; the rendered one: %t", fixed, own)
	}
}

func TestKeptDocumentsCountTowardsTheSizeLimit(t *testing.T) {
	megabyte := configMap("aliased", "a: &a "+strings.Repeat("x", 1<<18)+", b: *a, c: *a, d: *a") + "---\n"
	_, err := manifest.NewRenders().Parse([]byte(strings.Repeat(megabyte, 33)), []byte(megabyte))
	if err == nil || !strings.Contains(err.Error(), "once its aliases are expanded") {
		t.Errorf("33 MiB of objects give %v", err)
	}
}
