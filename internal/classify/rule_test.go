package classify

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/names"
)

func ruleOf(t *testing.T, spec string) *Rule {
	t.Helper()
	var c libv1.Classifier
	c.Finalizers = []string{names.Finalizer}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), &c.Spec); err != nil {
		t.Fatal(err)
	}
	return Compile(&c)
}

func atVersion(version string) *libv1.SveltosCluster {
	return &libv1.SveltosCluster{Status: libv1.SveltosClusterStatus{Version: version}}
}

func TestVersionsCompareByTheirNumbersAlone(t *testing.T) {
	for comparison, want := range map[string]string{
		"Equal": "-++-", "NotEqual": "+--+", "GreaterThan": "---+", "LessThan": "+---", "GreaterThanOrEqualTo": "-+++", "LessThanOrEqualTo": "+++-",
	} {
		for _, bound := range []string{"1.30.0", "v1.30", "v1.30.0-gke.5"} {
			r, got := ruleOf(t, fmt.Sprintf("kubernetesVersionConstraints: [{comparison: %s, version: %q}]", comparison, bound)), ""
			for _, version := range []string{"v1.9.11", "v1.30.0-eks-1", "v1.30.0+k3s1", "v1.30.2"} {
				got += map[VerdictState]string{Matching: "+", NotMatching: "-"}[r.Judge(atVersion(version), Reply{}).State]
			}
			if got != want {
				t.Errorf("%s %s: got %s, want %s", comparison, bound, got, want)
			}
		}
	}
}

func TestBothConstraintsMustHoldAndEitherCanSayNo(t *testing.T) {
	r := ruleOf(t, "kubernetesVersionConstraints: [{comparison: LessThan, version: 1.30.0}], deployedResourceConstraint: {}")
	yes, no := Reply{Answer: &eventframework.Answer{Holds: true}}, Reply{Answer: &eventframework.Answer{}}
	for _, tc := range []struct {
		version string
		reply   Reply
		want    Verdict
	}{
		{"v1.29.0", yes, Verdict{State: Matching}},
		{"v1.29.0", no, Verdict{State: NotMatching}},
		{"v1.29.0", Reply{}, Verdict{}},
		{"v1.29.0", Reply{Answer: no.Answer, Error: "lost"}, Verdict{Failure: "lost"}},
		{"v1.31.0", Reply{Error: "lost"}, Verdict{State: NotMatching}},
		{"", yes, Verdict{}},
		{"", no, Verdict{State: NotMatching}},
		{"next", yes, Verdict{Failure: `status.version: "next" is not a version such as 1.30.2`}},
	} {
		if got := r.Judge(atVersion(tc.version), tc.reply); got != tc.want {
			t.Errorf("version %q, reply %+v: got %+v, want %+v", tc.version, tc.reply, got, tc.want)
		}
	}
}

func TestFaultySpecIsNamedAndDecidesNothing(t *testing.T) {
	for spec, want := range map[string]string{
		`classifierLabels: [{key: a, value: b}, {key: "a b", value: c}]`:       `classifierLabels[1] ("a b=c")`,
		`classifierLabels: [{key: a, value: "b/c"}]`:                           `classifierLabels[0] ("a=b/c")`,
		`classifierLabels: [{key: a, value: b}, {key: a, value: c}]`:           "another value",
		`classifierLabels: [{key: projectsveltos.io/k8s-version, value: v1}]`:  "the hub sets this label",
		`kubernetesVersionConstraints: [{comparison: Equal, version: 1.30.x}]`: `kubernetesVersionConstraints[0]: "1.30.x" is not a version`,
		`deployedResourceConstraint: {aggregatedClassification: "\nreturn )"}`: "spec.deployedResourceConstraint.aggregatedClassification: line 2, column",
	} {
		r := ruleOf(t, spec)
		if r.Invalid == nil || !strings.Contains(r.Invalid.Error(), want) || r.Judge(atVersion("v1.30.0"), Reply{}).State != Undecided {
			t.Errorf("%s: got %v, want no verdict and an error with %q", spec, r.Invalid, want)
		}
	}
}
