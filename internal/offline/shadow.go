package offline

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/compile"
	"github.com/pennant-fleet/pennant/internal/manifest"
)

// Variation is what a shadow changes of its fleet. Whatever then comes out
// differently depends on it, through any template, encoding, hash or merge.
type Variation int

const (
	unvaried Variation = iota
	// VarySecrets puts a decoy in the place of each value of a Secret.
	VarySecrets
	// VaryUnknown changes the time, all random values, and what stands in for withheld ones.
	VaryUnknown
)

func (v Variation) placeholder() string {
	if v == VaryUnknown {
		return "unknowable"
	}
	return "withheld"
}

// Shadow evaluates the fleet once more with a variation, as far as some bundles
// need it. It returns nil if the variation can change nothing.
func (e *Evaluation) Shadow(ctx context.Context, variation Variation, bundles []*assignment.Bundle) (*Evaluation, error) {
	if len(bundles) == 0 || !e.varies(variation) {
		return nil, nil
	}
	shadow := &Evaluation{engine: e.engine, fleet: e.fleet, variation: variation, sets: e.world.sets, deleted: e.deleted, only: map[assignment.Ref]bool{}}
	var origins []assignment.Cluster
	for _, b := range bundles {
		shadow.only[b.Owner], origins = true, append(origins, b.Origin)
	}
	// What is deployed where somebody looks may be an input.
	for _, b := range e.executed[Management()] {
		shadow.only[b.Owner] = true
	}
	if len(e.held) > 0 {
		shadow.only = nil
	}
	return shadow, shadow.run(ctx, origins)
}

func (e *Evaluation) varies(variation Variation) bool {
	owners, read := &e.engine.secretive, e.readSecret.Load()
	if variation == VaryUnknown {
		owners, read = &e.engine.volatile, e.readWithheld.Load()
	}
	for range owners.Range {
		return true
	}
	return read
}

// canShare reports whether a shadow may take an owner's renders from other evaluations, where the inputs seem equal.
func (e *Evaluation) canShare(ref assignment.Ref) bool {
	owners := &e.engine.secretive
	if e.variation == VaryUnknown {
		owners = &e.engine.volatile
	}
	_, marked := owners.Load(ref)
	return !marked && !e.world.catalog.Owner(ref).WatchesInPart()
}

func mentionsSecret(output []byte) bool { return bytes.Contains(output, []byte(`"kind":"Secret"`)) }

// varied puts decoys into the Secrets that a render holds, since a release can take values from them.
func (e *Evaluation) varied(r rendered) rendered {
	if e.variation != VarySecrets || !r.hasSecret {
		return r
	}
	items, err := assignment.DecodeItems(r.Output())
	if err != nil {
		// It is a chart's entry.
		return r
	}
	for i, item := range items {
		if secret := (&unstructured.Unstructured{}); item.APIVersion == "v1" && item.Kind == libv1.SecretKind && utiljson.Unmarshal(item.Object, &secret.Object) == nil {
			items[i].Object, _ = json.Marshal(decoySecret(secret).Object)
		}
	}
	r.Render, r.err = r.WithItems(items)
	return r
}

func decoySecret(secret *unstructured.Unstructured) *unstructured.Unstructured {
	changed := withValues(secret, decoy)
	if applied, found := secret.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; found {
		changed = changed.DeepCopy()
		_ = unstructured.SetNestedField(changed.Object, decoyText(applied), "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	return changed
}

// decoy returns another value of the same form, so that what parses the one parses the other.
func decoy(value []byte) []byte {
	if documents, err := manifest.Parse(value); err == nil && len(documents) > 0 {
		var changed []byte
		for _, d := range documents {
			var object compile.Object
			_ = utiljson.Unmarshal(d.JSON, &object)
			body, _ := json.Marshal(decoyObject(object))
			changed = fmt.Appendf(changed, "---\n%s\n", body)
		}
		return changed
	}
	if values, err := manifest.ParseValues(value); err == nil && len(values) > 0 {
		// The line break makes even a mapping without any value differ.
		changed, _ := json.Marshal(decoyValue(values))
		return append(changed, '\n')
	}
	return []byte(decoyText(string(value)))
}

// decoyObject keeps what an object is found and rendered by.
func decoyObject(object compile.Object) compile.Object {
	actual := &unstructured.Unstructured{Object: object}
	fields, _ := decoyValue(object).(compile.Object)
	changed := &unstructured.Unstructured{Object: fields}
	changed.SetGroupVersionKind(actual.GroupVersionKind())
	changed.SetNamespace(actual.GetNamespace())
	changed.SetName(actual.GetName())
	return changed.Object
}

func decoyValue(value any) any {
	switch typed := value.(type) {
	case compile.Object:
		changed := make(compile.Object, len(typed))
		for key, inner := range typed {
			changed[key] = decoyValue(inner)
		}
		return changed
	case []any:
		changed := make([]any, len(typed))
		for i, inner := range typed {
			changed[i] = decoyValue(inner)
		}
		return changed
	case string:
		return decoyText(typed)
	case int64:
		return typed + 1
	case nil:
		return nil
	}
	// A flipped boolean would flip back in a Secret that is made from this one.
	return decoyText(fmt.Sprint(value))
}

// decoyText changes every letter and digit, and the length. Separators stay, for templates that split on them.
func decoyText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == 'z' || r == 'Z':
			r -= 'z' - 'a'
		case r == '9':
			r = '0'
		case r == utf8.RuneError:
			r = 'x'
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			r++
		}
		out.WriteRune(r)
	}
	return out.String() + "1"
}
