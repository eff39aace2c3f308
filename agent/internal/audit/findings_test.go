package audit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
)

func TestAFloodOfFindingsIsCountedAndHidesNoOtherType(t *testing.T) {
	const flood = 5000
	a := &Audit{}
	part := a.Part("app", Access{})
	for n := range flood {
		part.add(finding{Name: fmt.Sprintf("object-%04d", flood-n)}, pennantv1.FindingDrift, strings.Repeat("é", 1000))
	}
	a.Keep(part)
	a.Skip("other", "it is busy")
	result := a.Finish(t.Context(), nil)

	if len(result.Findings) != pennantv1.MaxAuditFindings || len(result.Findings)+int(result.Omitted) != flood+1 {
		t.Fatalf("%d findings are listed and %d omitted", len(result.Findings), result.Omitted)
	}
	if first := result.Findings[0]; first.Name != "object-0001" || len(first.Message) > maxText+len("...") {
		t.Errorf("the first finding is %+v", first)
	}
	if last := result.Findings[len(result.Findings)-1]; last.Type != pennantv1.FindingUnexamined {
		t.Errorf("the last finding is %+v", last)
	}
}

func TestACauseNeverQuotesTheError(t *testing.T) {
	quoting := errors.New("the value s3cret is refused")
	for err, want := range map[error]string{
		quoting: "it cannot be read",
		fmt.Errorf("get: %w", apierrors.NewForbidden(schema.GroupResource{}, "login", quoting)): "the API server answered Forbidden",
	} {
		if got := cause(err); got != want {
			t.Errorf("cause(%v) = %q, want %q", err, got, want)
		}
	}
}
