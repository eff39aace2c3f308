package manifest

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

const usualManifest = `# A comment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # another
  labels: {app.kubernetes.io/name: web, version: 1.2.3}
  annotations:
spec:
  replicas: 3
  paused: false

  containers:
  - name: 'web'
    image: example.com/web:1.2.3
    args: [--port, "80", []]
    env:
      - name: SCRIPT
        value: |
          one

            # two
      -
        value: |-
          a: b
    limits: {memory: 128Mi, cpu: null}
  - /bin/sh -c run
`

// expectAsLibrary reports whether the simple reader took the text.
func expectAsLibrary(t *testing.T, text string) bool {
	t.Helper()
	got, taken := decodeSimple([]byte(text))
	if !taken {
		return false
	}
	values, err := decodeAnyYAML(section{text: []byte(text), first: 1, content: 1})
	if err != nil || len(values) != 1 {
		t.Fatalf("%q was taken, but the library finds %d documents and the error %v", text, len(values), err)
	}
	want, err := (&converter{budget: MaxBytes}).value(values[0].value, 0)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q\ngives %#v\nwant  %#v, %v", text, got, want, err)
	}
	encoded, err := appendJSON(nil, got)
	if marshalled, _ := json.Marshal(want); err != nil || !bytes.Equal(encoded, marshalled) {
		t.Fatalf("%q encodes as %s, want %s: %v", text, encoded, marshalled, err)
	}
	return true
}

func TestUsualManifestNeedsNoLibrary(t *testing.T) {
	if !expectAsLibrary(t, usualManifest) {
		t.Error("the simple reader gave up")
	}
}

func TestSimpleYAMLMeansWhatItMeansToTheLibrary(t *testing.T) {
	pieces := append(strings.Fields(`a b: k: - -- --- ... : , [ ] { } [] {} # | |- |+ > ' " '' \ ? & * ! % @ ~ << = . _ / +
		y No on Null null true TRUE 0 1 08 017 0x1f 0b1 1e3 1.5 1_0 1:30 .inf 2001-01-01 T1:2:3.4Z 9223372036854775808 m s`),
		" ", " ", "  ", ": ", ", ", "- ", " #", "\n", "\n", "\n ", "\n  ", "\n    ", "\n- ", "\nc: ", "\n  d: ", "\t", "\r", "")
	starts := []string{usualManifest, "a: b\n", "a: 1", "- a\n", "a: [b, {c: d}]\n", "a: |\n  b\nc:\n- |-\n d\n", "a:\n  - b: c\n"}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	const texts = 50_000
	for range texts {
		text := starts[random.IntN(len(starts))]
		for range 1 + random.IntN(4) {
			at := random.IntN(len(text) + 1)
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(3), len(text)):]
		}
		if expectAsLibrary(t, text) {
			taken++
		}
	}
	if taken < texts/20 {
		t.Errorf("only %d of %d texts were compared", taken, texts)
	}
}

func FuzzSimpleYAML(f *testing.F) {
	f.Add(usualManifest)
	f.Add("a: [b, {c: 1}]\nd:\n- |\n e\n")
	f.Fuzz(func(t *testing.T, text string) { expectAsLibrary(t, text) })
}
