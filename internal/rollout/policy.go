package rollout

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/names"
)

// Policy is what an owner says about its rollouts.
type Policy struct {
	Generation int64
	Deleting   bool
	// Spec is a digest of the part of the spec that says what to deploy.
	Spec string
	// MaxUpdate is a number of clusters, or their share if Percent is set. Zero is no limit.
	MaxUpdate int
	Percent   bool
	// RollbackAfter is zero if nothing is rolled back unasked.
	RollbackAfter time.Duration
	Paused        bool
	// Undo and Retry are numbers of revisions, or zero.
	Undo, Retry int64
	// Approve is the ID of a withdrawal, or ApproveDeletion.
	Approve string

	guardCount, guardPercent *int64
}

// ApproveDeletion approves, ahead of time, the withdrawal that deleting the owner
// will cause. An object that has left Git cannot be annotated from there.
const ApproveDeletion = "deletion"

// Guard says which withdrawals wait for approval.
type Guard struct {
	// A withdrawal waits if it takes at least Count clusters or matches, and over Percent of them.
	Count, Percent int
	// Window is the time within which separate withdrawals count as one.
	Window time.Duration
}

// DefaultGuard holds a withdrawal from 10 or more clusters that are over half of the owner's.
func DefaultGuard() Guard { return Guard{Count: 10, Percent: 50, Window: 5 * time.Minute} }

// Holds reports whether losing count out of so many waits for approval.
func (g Guard) Holds(count, of int) bool {
	return count >= g.Count && g.Percent < 100 && count*100 > of*g.Percent
}

// Guard returns the hub's thresholds with the owner's own in their place.
func (p Policy) Guard(hub Guard) Guard {
	if p.guardCount != nil {
		hub.Count = int(*p.guardCount)
	}
	if p.guardPercent != nil {
		hub.Percent = int(*p.guardPercent)
	}
	return hub
}

// Paced reports whether there is a limit.
func (p Policy) Paced() bool { return p.MaxUpdate > 0 }

// Watchful reports whether health decides anything, so that each proof of it has to be stored.
func (p Policy) Watchful() bool { return p.Paced() || p.RollbackAfter > 0 }

// limit is how many of so many clusters may take a change at once, or zero.
func (p Policy) limit(clusters int) int {
	if p.Percent && p.Paced() {
		return max(1, (clusters*p.MaxUpdate+99)/100)
	}
	return p.MaxUpdate
}

// ParsePolicy reads maxUpdate and the annotations. It returns what it could read along with the first fault.
func ParsePolicy(owner metav1.Object, addons libv1.AddonSpec) (Policy, error) {
	maxUpdate := addons.MaxUpdate
	// These change no feature, so an edit of them would go unstamped.
	addons.MaxUpdate, addons.DependsOn, addons.StopMatchingBehavior, addons.PreDeleteChecks, addons.PostDeleteChecks = nil, nil, "", nil, nil
	a := annotations{values: owner.GetAnnotations()}
	p := Policy{
		Generation: owner.GetGeneration(), Deleting: owner.GetDeletionTimestamp() != nil, Spec: digest.Of(addons)[:8],
		RollbackAfter: a.duration(names.RollbackAfterAnnotation), Paused: a.flag(names.PauseRolloutAnnotation),
		Approve:    a.values[names.ApproveAnnotation],
		guardCount: a.number(names.GuardCountAnnotation, 1, math.MaxInt32), guardPercent: a.number(names.GuardPercentAnnotation, 0, 100),
	}
	p.Undo = *cmp.Or(a.number(names.UndoAnnotation, 1, math.MaxInt32), new(int64))
	p.Retry = *cmp.Or(a.number(names.RetryAnnotation, 1, math.MaxInt32), new(int64))
	if maxUpdate == nil {
		return p, a.err
	}
	digits, percent := strings.CutSuffix(maxUpdate.String(), "%")
	count, err := strconv.Atoi(digits)
	if err != nil || count < 0 || (percent && count > 100) {
		return p, fmt.Errorf("spec.maxUpdate: %q is neither a count nor a percentage", maxUpdate.String())
	}
	p.MaxUpdate, p.Percent = count, percent
	return p, a.err
}

// annotations remembers the first value that could not be read.
type annotations struct {
	values map[string]string
	err    error
}

func (a *annotations) refuse(key, want string) {
	a.err = cmp.Or(a.err, fmt.Errorf("annotation %s: %q is not %s", key, a.values[key], want))
}

func (a *annotations) duration(key string) time.Duration {
	text, set := a.values[key]
	value, err := time.ParseDuration(text)
	if set && (err != nil || value <= 0) {
		a.refuse(key, "a positive duration, such as 10m")
		return 0
	}
	return value
}

func (a *annotations) flag(key string) bool {
	text, set := a.values[key]
	if set && text != "true" && text != "false" {
		a.refuse(key, "true or false")
	}
	return text == "true"
}

func (a *annotations) number(key string, least, most int64) *int64 {
	text, set := a.values[key]
	if !set {
		return nil
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || value < least || value > most {
		a.refuse(key, fmt.Sprintf("a whole number from %d to %d", least, most))
		return nil
	}
	return &value
}
