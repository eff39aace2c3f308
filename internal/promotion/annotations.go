// Package promotion decides which revision each stage of a ClusterPromotion
// has, and which ClusterProfiles carry that out. It reads and writes nothing.
package promotion

import (
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	configv1 "github.com/pennant-fleet/pennant/api/config/v1beta1"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/rollout"
	"github.com/pennant-fleet/pennant/internal/tenant"
)

const (
	// ApproveAnnotation on a promotion lists STAGE=REVISION pairs between commas. Each lets that revision leave that stage.
	ApproveAnnotation = "pennant.dev/approve-revision"

	// NameLabel marks the profiles of a promotion. Its value is names.LabelValue of the promotion's name.
	NameLabel = "config.projectsveltos.io/promotionname"
	// RevisionAnnotation on a stage's profile is PROMOTION/NUMBER: the revision whose sources it reads.
	RevisionAnnotation = "pennant.dev/promotion-revision"
	// StagesAnnotation on a generated profile is the Layout of its promotion.
	StagesAnnotation = "pennant.dev/promotion-stages"
)

// ID names one revision of one promotion.
type ID struct {
	Promotion string
	Number    int64
}

// String returns the value of RevisionAnnotation.
func (id ID) String() string { return id.Promotion + "/" + strconv.FormatInt(id.Number, 10) }

// RevisionOf returns the revision that an object names. Its Number is zero if there is none.
func RevisionOf(object metav1.Object) ID {
	name, digits, _ := strings.Cut(object.GetAnnotations()[RevisionAnnotation], "/")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || number < 1 {
		return ID{}
	}
	return ID{Promotion: name, Number: number}
}

// Owns reports whether a profile was generated for the promotion of that name.
func Owns(promotion string, profile metav1.Object) bool {
	return profile.GetLabels()[NameLabel] == names.LabelValue(promotion)
}

// PinnedBy returns the revision that a generated profile names. A tenant can set the
// annotation on any profile of its own, but not the label, so on others it names none.
func PinnedBy(profile metav1.Object) ID {
	if id := RevisionOf(profile); Owns(id.Promotion, profile) {
		return id
	}
	return ID{}
}

// Foreign reports whether a profile has another identity than the promotion, as one has that somebody
// else's of the same name left behind. An administrator's would deploy a tenant's content with every right.
func Foreign(p, profile metav1.Object) bool {
	ours, err := tenant.Of(p)
	theirs, _ := tenant.Of(profile)
	return err != nil || ours != theirs
}

// Observed reports whether a promotion's status describes its present spec and annotations.
func Observed(p *configv1.ClusterPromotion) bool {
	return p.Status.ObservedGeneration == p.Generation && p.Status.ObservedAnnotations == rollout.AnnotationsDigest(p)
}

type approval struct {
	stage    string
	revision int64
}

// approvals returns the pairs in ApproveAnnotation, and the items that are none.
func approvals(p metav1.Object) (all []approval, malformed []string) {
	for item := range strings.SplitSeq(p.GetAnnotations()[ApproveAnnotation], ",") {
		item = strings.TrimSpace(item)
		stage, digits, _ := strings.Cut(item, "=")
		if number, err := strconv.ParseInt(digits, 10, 64); err == nil && number > 0 {
			all = append(all, approval{stage, number})
		} else if item != "" {
			malformed = append(malformed, item)
		}
	}
	return all, malformed
}

// Approval returns the value of ApproveAnnotation that lets a revision leave a stage, and keeps what it says of other stages.
func Approval(p metav1.Object, stage string, revision int64) string {
	all, _ := approvals(p)
	all = slices.DeleteFunc(all, func(a approval) bool { return a.stage == stage })
	var items []string
	for _, a := range append(all, approval{stage, revision}) {
		items = append(items, a.stage+"="+strconv.FormatInt(a.revision, 10))
	}
	return strings.Join(items, ",")
}

// NextNumber returns the number for the revision after last. It passes over
// those that are approved already, since nobody can have seen what they hold.
func NextNumber(p metav1.Object, last int64) int64 {
	all, _ := approvals(p)
	next := last + 1
	for slices.ContainsFunc(all, func(a approval) bool { return a.revision == next }) {
		next++
	}
	return next
}
