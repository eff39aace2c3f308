// Package classify decides which labels Classifiers give a cluster. It reads no cluster.
package classify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/eventframework"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/names"
)

// versionPattern leaves out a vendor's suffix, which semantic versioning would take for a pre-release.
var versionPattern = regexp.MustCompile(`^v?(\d+\.\d+(?:\.\d+)?)(?:[-+].*)?$`)

// Rule is one revision of a Classifier, compiled. It is never changed.
type Rule struct {
	Revision
	Name     string
	Created  time.Time
	labels   map[string]string
	versions []versionConstraint
	Question *eventframework.Question
	Invalid  error
}

// Revision changes whenever the clusters have to be judged again.
type Revision struct {
	uid                 types.UID
	Generation          int64
	Finalized, Deleting bool
}

type versionConstraint struct {
	comparison libv1.VersionComparison
	version    *version.Version
}

// Verdict says whether a cluster meets a rule's constraints.
type Verdict struct {
	State VerdictState
	// Failure is why an undecided verdict is so, unless an answer is merely on its way.
	Failure string
}

// VerdictState is the kind of a Verdict.
type VerdictState int

// The states of a Verdict.
const (
	Undecided VerdictState = iota
	Matching
	NotMatching
)

// RevisionOf returns the revision of a Classifier as it is.
func RevisionOf(c *libv1.Classifier) Revision {
	return Revision{uid: c.UID, Generation: c.Generation, Finalized: slices.Contains(c.Finalizers, names.Finalizer), Deleting: c.DeletionTimestamp != nil}
}

// Compile checks a Classifier. What is wrong with it is in Invalid.
func Compile(c *libv1.Classifier) *Rule {
	r := &Rule{Revision: RevisionOf(c), Name: c.Name, Created: c.CreationTimestamp.Time, labels: map[string]string{}}
	r.Invalid = cmp.Or(
		r.compileLabels(c.Spec.ClassifierLabels),
		r.compileVersions(c.Spec.KubernetesVersionConstraints),
		r.compileQuestion(c.Spec.DeployedResourceConstraint),
	)
	return r
}

func (r *Rule) compileLabels(labels []libv1.ClassifierLabel) (first error) {
	for i, label := range labels {
		faults := slices.Concat(content.IsLabelKey(label.Key), content.IsLabelValue(label.Value))
		if earlier, repeated := r.labels[label.Key]; repeated && earlier != label.Value {
			faults = append(faults, "an earlier entry gives this key another value")
		}
		if label.Key == names.VersionLabel {
			faults = append(faults, "the hub sets this label itself")
		}
		if len(faults) > 0 && first == nil {
			first = fmt.Errorf("spec.classifierLabels[%d] (%.320q): %s", i, label.Key+"="+label.Value, strings.Join(faults, "; "))
		}
		r.labels[label.Key] = label.Value
	}
	return first
}

func (r *Rule) compileVersions(constraints []libv1.KubernetesVersionConstraint) error {
	for i, constraint := range constraints {
		parsed, err := parseVersion(constraint.Version)
		if err != nil {
			return fmt.Errorf("spec.kubernetesVersionConstraints[%d]: %w", i, err)
		}
		r.versions = append(r.versions, versionConstraint{constraint.Comparison, parsed})
	}
	return nil
}

func (r *Rule) compileQuestion(constraint *libv1.DeployedResourceConstraint) error {
	if constraint == nil {
		return nil
	}
	r.Question = &eventframework.Question{
		Form: eventframework.Classification, Selectors: constraint.ResourceSelectors, Script: constraint.AggregatedClassification,
	}
	// Only agents run the scripts, so no sandbox is needed.
	if _, err := eventframework.CompileQuestion(*r.Question, nil); err != nil {
		return fmt.Errorf("spec.deployedResourceConstraint.%w", err)
	}
	return nil
}

func parseVersion(text string) (*version.Version, error) {
	if numbers := versionPattern.FindStringSubmatch(text); numbers != nil {
		if parsed, err := version.ParseGeneric(numbers[1]); err == nil {
			return parsed, nil
		}
	}
	return nil, fmt.Errorf("%.64q is not a version such as 1.30.2", text)
}

// QuestionName names the Question among those put to an agent.
func (r *Rule) QuestionName() string { return "classifier/" + r.Name }

// Judge needs only one constraint to say no, whatever is known of the other.
func (r *Rule) Judge(cluster *libv1.SveltosCluster, reply Reply) Verdict {
	switch {
	case r.Deleting:
		return Verdict{State: NotMatching}
	case r.Invalid != nil, !r.Finalized:
		// Without its finalizer, a Classifier could go and leave its labels behind.
		return Verdict{}
	}
	byVersion, byObjects := r.judgeVersion(cluster.Status.Version), r.judgeObjects(reply)
	switch {
	case byVersion.State == NotMatching || byObjects.State == NotMatching:
		return Verdict{State: NotMatching}
	case byVersion.State == Matching && byObjects.State == Matching:
		return Verdict{State: Matching}
	}
	return Verdict{Failure: cmp.Or(byVersion.Failure, byObjects.Failure)}
}

func (r *Rule) judgeVersion(text string) Verdict {
	if len(r.versions) == 0 {
		return Verdict{State: Matching}
	} else if text == "" {
		return Verdict{}
	}
	actual, err := parseVersion(text)
	if err != nil {
		return Verdict{Failure: "status.version: " + err.Error()}
	}
	for _, constraint := range r.versions {
		if !constraint.allows(actual) {
			return Verdict{State: NotMatching}
		}
	}
	return Verdict{State: Matching}
}

func (r *Rule) judgeObjects(reply Reply) Verdict {
	switch {
	case r.Question == nil:
		return Verdict{State: Matching}
	case reply.Error != "" || reply.Answer == nil:
		return Verdict{Failure: assignment.Brief(reply.Error)}
	case reply.Answer.Holds:
		return Verdict{State: Matching}
	}
	return Verdict{State: NotMatching}
}

func (c versionConstraint) allows(actual *version.Version) bool {
	less, greater := actual.LessThan(c.version), actual.GreaterThan(c.version)
	switch c.comparison {
	case libv1.VersionEqual:
		return !less && !greater
	case libv1.VersionNotEqual:
		return less || greater
	case libv1.VersionGreaterThan:
		return greater
	case libv1.VersionLessThan:
		return less
	case libv1.VersionGreaterThanOrEqualTo:
		return !less
	case libv1.VersionLessThanOrEqualTo:
		return !greater
	}
	return false
}

// Reply has either an agent's Answer or the reason why there is none.
type Reply struct {
	Answer *eventframework.Answer
	Error  string
}

// Precedence orders rules, the oldest first.
func Precedence(a, b *Rule) int {
	return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}
