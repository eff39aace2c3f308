package registration

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	pennantv1 "github.com/pennant-fleet/pennant/api/pennant/v1alpha1"
	"github.com/pennant-fleet/pennant/internal/digest"
	"github.com/pennant-fleet/pennant/internal/kubeconfig"
	"github.com/pennant-fleet/pennant/internal/names"
	"github.com/pennant-fleet/pennant/internal/wording"
)

const (
	renewalCondition = "TokenRenewal"
	scheduledReason  = "Scheduled"
	notNeededReason  = "NotNeeded"

	// renewalLead is how early a renewal comes, if the interval is longer.
	renewalLead = 10 * time.Minute
	// renewalGap is the least time between renewals, in which the last also reaches the cache.
	renewalGap = time.Second
)

// renewal is what a reconcile has found out about a cluster's token.
type renewal struct {
	// reason is empty if there is nothing new to say.
	reason, message string
	last, next      time.Time
}

// attempts paces the renewals of one cluster, which run outside the reconcile workers.
type attempts struct {
	mu sync.Mutex
	// inputs identifies what the last attempt was made with. A change is tried at once.
	inputs    string
	running   bool
	failure   error
	retry     backoff
	notBefore time.Time
}

// renewalDue returns when the token in use is to be replaced. It depends only
// on what is stored, so that a restart neither repeats nor forgets a renewal.
func renewalDue(option *libv1.TokenRequestRenewalOption, c *credentials, now time.Time) time.Time {
	claims := kubeconfig.ClaimsOf(c.token())
	own := kubeconfig.ServiceAccount(claims.Subject)
	issued := time.Unix(claims.IssuedAt, 0)
	switch {
	case own.Name != "" && own != wantedAccount(option, own):
		return now
	case c.renewed:
		issued = c.kept.renewed
	case own.Name == "" || claims.Lifetime() == 0:
		return now
	}

	wait := option.RenewTokenRequestInterval.Duration
	if wait > renewalLead {
		wait -= renewalLead
	}
	// The server may have granted less than was asked. The last fifth is for somebody to mend a failure.
	if limit := claims.Lifetime() / 5 * 4; limit > 0 && (wait == 0 || wait > limit) {
		wait = limit
	}
	return issued.Add(max(wait, renewalGap))
}

// keepFresh starts a renewal if one is due, and notes what status is to say. Its only error is a conflict.
func (r *reconciler) keepFresh(ctx context.Context, cluster *libv1.SveltosCluster, known *memory, c *credentials, rejected bool, now time.Time) error {
	shareErr := r.share(ctx, cluster, known, c)
	if apierrors.IsConflict(shareErr) {
		return shareErr
	}
	due := renewalDue(cluster.Spec.TokenRequestRenewalOption, c, now)
	found := renewal{reason: scheduledReason, message: "next renewal at " + due.UTC().Format(time.RFC3339), last: c.kept.renewed, next: due}
	if why := whyReadOnly(c.secret); why != "" {
		found.message += fmt.Sprintf("; Secret %s %s, so only the hub gets the renewed token", c.secret.Name, why)
	}
	failure := shareErr
	if rejected || !due.After(now) {
		found.reason = ""
		found.next, failure = r.attempt(cluster, &known.attempts, c, now)
	} else if retry := now.Add(r.options.ProbePeriod); shareErr != nil && retry.Before(due) {
		found.next = retry
	}
	if failure != nil {
		found.reason, found.message = pennantv1.FailedReason, wording.Clip(failure.Error(), maxCauseLength)+expiry(c.token(), now)
	}
	known.renewal = found
	return nil
}

// attempt starts a renewal unless it has to wait. It returns until when, and why the last one failed.
func (r *reconciler) attempt(cluster *libv1.SveltosCluster, a *attempts, c *credentials, now time.Time) (time.Time, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running {
		return time.Time{}, a.failure
	}
	if inputs := digest.Of(cluster.Spec.TokenRequestRenewalOption, c.identity(), c.token(), c.secret.Data); inputs != a.inputs {
		if a.failure != nil {
			a.notBefore = now
		}
		a.inputs, a.failure, a.retry = inputs, nil, backoff{first: r.options.ProbePeriod / 30, longest: r.options.ProbePeriod}
	}
	if now.Before(a.notBefore) {
		return a.notBefore, a.failure
	}

	cluster = cluster.DeepCopy()
	a.running = r.links.alongside(client.ObjectKeyFromObject(cluster), func(ctx context.Context) {
		token, err := mint(ctx, cluster.Spec.TokenRequestRenewalOption, c)
		if err == nil {
			err = r.keep(ctx, cluster, c, token)
		}
		a.finish(ctx, err)
	})
	return time.Time{}, a.failure
}

func (a *attempts) finish(ctx context.Context, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running = false
	switch {
	case err == nil || apierrors.IsConflict(err):
		a.failure, a.notBefore = nil, time.Now().Add(renewalGap)
	case ctx.Err() == nil:
		if a.failure == nil {
			log.FromContext(ctx).Error(err, "Cannot renew the token")
		}
		a.failure, a.notBefore = err, time.Now().Add(a.retry.next())
	}
}

func expiry(token string, now time.Time) string {
	expiresAt := kubeconfig.ClaimsOf(token).ExpiresAt
	if expiresAt == 0 {
		return ""
	}
	at := time.Unix(expiresAt, 0)
	if at.After(now) {
		return "; the token in use expires at " + at.UTC().Format(time.RFC3339)
	}
	return "; the token in use expired at " + at.UTC().Format(time.RFC3339)
}

// setRenewal keeps the TokenRenewal condition, and returns its message if renewal fails.
func setRenewal(status *libv1.SveltosClusterStatus, cluster *libv1.SveltosCluster, found renewal, contact contact) (failure string) {
	condition := metav1.Condition{
		Type: renewalCondition, Status: metav1.ConditionTrue, Reason: found.reason, Message: found.message, ObservedGeneration: cluster.Generation,
	}
	switch {
	case cluster.Spec.TokenRequestRenewalOption == nil:
		meta.RemoveStatusCondition(&status.Conditions, renewalCondition)
		return ""
	case cluster.Spec.PullMode || client.ObjectKeyFromObject(cluster) == names.Management():
		condition.Reason, condition.Message = notNeededReason, "the hub uses no kubeconfig Secret for this cluster"
	case contact.state == refused:
		condition.Status, condition.Reason, condition.Message = metav1.ConditionFalse, contact.reason, contact.cause
	case found.reason == pennantv1.FailedReason:
		condition.Status = metav1.ConditionFalse
	}
	if condition.Reason != "" {
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	if !found.last.IsZero() {
		status.LastReconciledTokenRequestAt = found.last.UTC().Format(time.RFC3339)
	}
	if stored := meta.FindStatusCondition(status.Conditions, renewalCondition); stored != nil && stored.Reason == pennantv1.FailedReason {
		return stored.Message
	}
	return ""
}
