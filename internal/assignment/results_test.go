package assignment_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/paging"
)

func sampleResults() []pennantv1.BundleReport {
	return []pennantv1.BundleReport{
		{Key: "a", Name: "Profile fleet/a", Revision: "r1", State: pennantv1.StateReady, Features: []pennantv1.FeatureReport{
			{Name: "Helm", Revision: "r2", State: pennantv1.StateReady, LastAppliedTime: new(metav1.Unix(1e9, 0)), Kinds: []string{"Service.v1."}},
		}},
		{Key: "b\t\"\n", Name: "Profile fleet/b", Revision: "r3", State: pennantv1.StateFailed, Message: "<é>\n"},
	}
}

func pack(results []pennantv1.BundleReport) string {
	return must(assignment.PackResults(map[string]*pennantv1.BundleReport{results[0].Key: &results[0], results[1].Key: &results[1]}, nil))
}

// The file stands for what is stored in running fleets, and is never written again.
func TestPackedResultsAreListedAgain(t *testing.T) {
	for _, packed := range []string{pack(sampleResults()), strings.TrimSpace(string(must(os.ReadFile("testdata/packed-results-v1.txt"))))} {
		status := pennantv1.AgentReportStatus{Packed: packed, Bundles: sampleResults()[1:]}
		assignment.ListResults(&status)
		if diff := cmp.Diff(pennantv1.AgentReportStatus{Bundles: sampleResults()}, status); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestOnlyChangedResultsAreDecodedAgain(t *testing.T) {
	results := sampleResults()
	before := must(assignment.OpenResults(pack(results), nil))
	results[1].State = pennantv1.StateReady
	after := must(assignment.OpenResults(pack(results), before))
	if after.Get("a") != before.Get("a") || after.Get(results[1].Key).State != pennantv1.StateReady {
		t.Errorf("the results are %+v and %+v", after.Get("a"), after.Get(results[1].Key))
	}
}

func TestAllThatNeedsNoPagesCanBePacked(t *testing.T) {
	random, results := rand.New(rand.NewPCG(1, 0)), map[string]*pennantv1.BundleReport{}
	var largest string
	for stored := (*assignment.Results)(nil); !stored.Paged(); {
		largest = must(assignment.PackResults(results, stored))
		for range 50 {
			results[fmt.Sprint(len(results))] = &pennantv1.BundleReport{Message: fmt.Sprint(random.Perm(50))}
		}
		stored = must(paging.Store(t.Context(), results, stored, func(context.Context, []byte, string) (string, error) { return "", nil }))
	}
	if opened, err := assignment.OpenResults(largest, nil); err != nil || opened.Get(fmt.Sprint(len(results)-51)) == nil {
		t.Errorf("%d results do not open: %v", len(results)-50, err)
	}
}

func TestUnreadableResultsLeaveTheListAsItIs(t *testing.T) {
	packed := func(lines string) string { return base64.StdEncoding.EncodeToString(paging.Compress([]byte(lines))) }
	for text, cause := range map[string]string{
		"not base64":                      "base64",
		"AAAAAAAA":                        "decompressing",
		packed("a\t{}\n"):                 "the key of entry 1",
		packed(`"a"` + "\t{\"key\":1}\n"): "decoding a",
		packed(`"a"` + "\t" + `{"features":[{}` + strings.Repeat(",{}", 1<<17) + "]}\n"): "exceeds",
	} {
		if _, err := assignment.OpenResults(text, nil); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.20s gives %v, which lacks %q", text, err, cause)
		}
		status := pennantv1.AgentReportStatus{Packed: text, Bundles: sampleResults()}
		if assignment.ListResults(&status); !cmp.Equal(status.Bundles, sampleResults()) {
			t.Errorf("%.20s leaves %+v", text, status.Bundles)
		}
	}
}
