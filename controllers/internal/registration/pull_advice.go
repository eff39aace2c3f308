package registration

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/credential"
)

// joinAdvice says what it takes for a silent agent to get in, and until when that holds.
func (r *reconciler) joinAdvice(ctx context.Context, cluster *libv1.SveltosCluster, now time.Time) (string, time.Time) {
	rejoin := credential.RejoinAdvice(client.ObjectKeyFromObject(cluster))
	// A document that cannot be read lets nobody in, like one that is missing.
	grant, _ := credential.ReadGrant(ctx, r.client, cluster)
	invitation, _ := credential.ReadInvitation(ctx, r.client, cluster)
	granted := grant != nil && !grant.Value.RenewableUntil.IsZero()
	at := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	switch {
	case granted && now.Before(grant.Value.RenewableUntil):
		until := grant.Value.RenewableUntil
		return "it can renew its credentials until " + at(until) + "; if it has lost them, " + rejoin, until
	case invitation != nil && now.Before(invitation.Value.Expires):
		until := invitation.Value.Expires
		return "apply the manifest or join URL to the cluster before " + at(until) + ", or " + rejoin, until
	case invitation != nil:
		return "the manifest or join URL expired at " + at(invitation.Value.Expires) + "; " + rejoin, time.Time{}
	case granted:
		return "its credentials expired at " + at(grant.Value.RenewableUntil) + "; " + rejoin, time.Time{}
	default:
		return "it has no credentials; " + rejoin, time.Time{}
	}
}
