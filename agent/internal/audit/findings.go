package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const maxText = 256

type finding = pennantv1.AuditFinding

// findings keeps the first findings of each type, and counts the rest. It is safe for concurrent use.
type findings struct {
	mu             sync.Mutex
	byType         map[pennantv1.AuditFindingType][]finding
	total, objects int
}

func (f *findings) add(found finding) {
	found.Bundle, found.Message = wording.Shorten(found.Bundle, maxText), wording.Shorten(found.Message, maxText)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byType == nil {
		f.byType = map[pennantv1.AuditFindingType][]finding{}
	}
	kept := f.byType[found.Type]
	at, _ := slices.BinarySearchFunc(kept, found, compareFindings)
	kept = slices.Insert(kept, at, found)
	f.byType[found.Type] = kept[:min(len(kept), pennantv1.MaxAuditFindings)]
	f.total++
}

func (f *findings) countObject() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.objects++
}

// absorb takes over other. Neither may be in use.
func (f *findings) absorb(other *findings) {
	total := f.total + other.total
	for _, kept := range other.byType {
		for _, found := range kept {
			f.add(found)
		}
	}
	f.total, f.objects = total, f.objects+other.objects
}

// first lets the types take turns, so that many findings of one hide none of another.
func (f *findings) first() []finding {
	var listed []finding
	types := slices.Sorted(maps.Keys(f.byType))
	for turn := range pennantv1.MaxAuditFindings {
		for _, t := range types {
			if kept := f.byType[t]; turn < len(kept) && len(listed) < pennantv1.MaxAuditFindings {
				listed = append(listed, kept[turn])
			}
		}
	}
	slices.SortFunc(listed, compareFindings)
	return listed
}

func compareFindings(a, b finding) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Name, b.Name), cmp.Compare(a.Bundle, b.Bundle), cmp.Compare(a.Message, b.Message))
}

// cause words an error without repeating it, since a server's refusal or a parser's complaint may quote a Secret.
func cause(err error) string {
	if reason := apierrors.ReasonForError(err); reason != "" {
		return "the API server answered " + string(reason)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "it took too long"
	case errors.As(err, new(*url.Error)):
		return "the API server did not answer"
	case errors.As(err, new(apierrors.APIStatus)):
		return "the API server refused"
	}
	return "it cannot be read"
}
