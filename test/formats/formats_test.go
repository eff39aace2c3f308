// Package formats_test holds every release to what earlier ones stored. The files in
// testdata are never changed: a new field gets a further file, NAME.ANYTHING.json.
// The envelopes, with their compression and pages, have fixtures beside their code.
package formats_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/clusterapi"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/revision"
	"github.com/pennant-fleet/pennant/internal/sharding"
)

func TestEveryStoredFieldStillOpens(t *testing.T) {
	for name, stored := range map[string]reflect.Type{
		"assignment-header":  reflect.TypeFor[assignment.Header](),
		"bundle":             reflect.TypeFor[assignment.Bundle](),
		"item":               reflect.TypeFor[assignment.Item](),
		"observation-header": reflect.TypeFor[assignment.ObservationHeader](),
		"match":              reflect.TypeFor[eventframework.Match](),
		"revision-header":    reflect.TypeFor[revision.Header](),
		"revision-entry":     reflect.TypeFor[revision.Entry](),
		"revision-body":      reflect.TypeFor[revision.Body](),
		"invitation":         reflect.TypeFor[credential.Invitation](),
		"request":            reflect.TypeFor[credential.Request](),
		"grant":              reflect.TypeFor[credential.Grant](),
		"identity":           reflect.TypeFor[credential.Identity](),
		"layout-header":      reflect.TypeFor[sharding.LayoutHeader](),
		"layout-keys":        reflect.TypeFor[sharding.Keys](),
		"journal-header":     reflect.TypeFor[sharding.JournalHeader](),
		"journal-sheet":      reflect.TypeFor[sharding.Sheet](),
		"verdicts-header":    reflect.TypeFor[sharding.VerdictsHeader](),
		"verdict":            reflect.TypeFor[sharding.Verdict](),
		"exports-header":     reflect.TypeFor[sharding.ExportsHeader](),
		"cluster-api":        reflect.TypeFor[clusterapi.Record](),
	} {
		t.Run(name, func(t *testing.T) {
			files, err := filepath.Glob("testdata/" + name + ".*.json")
			must(t, err)
			unseen := fields{}
			unseen.addAll(stored)
			for _, file := range files {
				unseen.removeSet(openWhole(t, file, stored))
			}
			if len(unseen) > 0 {
				t.Errorf("add a file testdata/%s.*.json that sets %q", name, slices.Sorted(maps.Keys(unseen)))
			}
		})
	}
}

// openWhole fails unless all that the file holds would also be written again.
func openWhole(t *testing.T, file string, stored reflect.Type) reflect.Value {
	t.Helper()
	text, err := os.ReadFile(file)
	must(t, err)
	value := reflect.New(stored)
	must(t, json.Unmarshal(text, value.Interface()))
	again, err := json.Marshal(value.Interface())
	must(t, err)
	var before, after any
	must(t, errors.Join(json.Unmarshal(text, &before), json.Unmarshal(again, &after)))
	if diff := cmp.Diff(before, within(before, after)); diff != "" {
		t.Errorf("%s (-stored +opened):\n%s", file, diff)
	}
	return value
}

// within returns after without the keys that before lacks, which later releases may add.
func within(before, after any) any {
	switch after := after.(type) {
	case map[string]any:
		old, _ := before.(map[string]any)
		for key, value := range after {
			if was, known := old[key]; known {
				after[key] = within(was, value)
			} else {
				delete(after, key)
			}
		}
	case []any:
		old, _ := before.([]any)
		for i := range min(len(old), len(after)) {
			after[i] = within(old[i], after[i])
		}
	}
	return after
}

// fields is a set of the stored fields of this module's types, each as Type.Field.
type fields map[string]bool

func own(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.HasPrefix(t.PkgPath(), "github.com/pennant-fleet/pennant/")
}

func (f fields) addAll(t reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		f.addAll(t.Elem())
	case own(t):
		for field := range t.Fields() {
			if name := t.String() + "." + field.Name; field.IsExported() && field.Tag.Get("json") != "-" && !f[name] {
				f[name] = true
				f.addAll(field.Type)
			}
		}
	}
}

func (f fields) removeSet(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer && !v.IsNil():
		f.removeSet(v.Elem())
	case kind == reflect.Slice || kind == reflect.Map:
		for _, element := range v.Seq2() {
			f.removeSet(element)
		}
	case own(v.Type()):
		for field, value := range v.Fields() {
			if !value.IsZero() {
				delete(f, v.Type().String()+"."+field.Name)
				f.removeSet(value)
			}
		}
	}
}

// The key in the file was made for it, and has never guarded anything.
func TestATradeOfCredentialsOutlastsAnUpgrade(t *testing.T) {
	text, err := os.ReadFile("testdata/trade-v1.json")
	must(t, err)
	var secrets map[string]map[string][]byte
	must(t, json.Unmarshal(text, &secrets))
	identity, invitation := decode[credential.Identity](t, secrets["identity"]), decode[credential.Invitation](t, secrets["invitation"])

	if !bytes.Equal(invitation.Bootstrap, credential.Hash(identity.Pending.Bootstrap)) || !invitation.Admits(decode[credential.Request](t, secrets["request"])) {
		t.Error("the invitation no longer admits its agent")
	}
	tokens, err := decode[credential.Grant](t, secrets["grant"]).Open(identity.Pending.Key)
	if want := (credential.Tokens{Access: "access", Renewal: "renewal", Seconds: 600, Receipt: "receipt"}); err != nil || tokens != want {
		t.Errorf("the grant holds %+v: %v", tokens, err)
	}
}

func decode[T credential.Document](t *testing.T, data map[string][]byte) *T {
	t.Helper()
	document, err := credential.Decode[T](data)
	must(t, err)
	if _, err := credential.Decode[T](map[string][]byte{"format": []byte("99"), "data": data["data"]}); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a newer %T: %v", document, err)
	}
	return document
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
