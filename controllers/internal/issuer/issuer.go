// Package issuer answers pull agents' requests for tokens. Package credential describes the protocol.
package issuer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	libv1 "github.com/pennant-fleet/pennant/api/lib/v1beta1"
	"github.com/pennant-fleet/pennant/internal/assignment"
	"github.com/pennant-fleet/pennant/internal/credential"
	"github.com/pennant-fleet/pennant/internal/names"
)

const (
	// DefaultTokenDuration is how long the tokens last with which agents work.
	DefaultTokenDuration = time.Hour
	// renewalLife is the longest outage from which an agent recovers by itself.
	renewalLife = 365 * 24 * time.Hour
	// spacing is the least time between two answers to one cluster.
	spacing = time.Second
	// conflictPause gives the cache time to catch up with a write.
	conflictPause = 100 * time.Millisecond
	// maxNonce keeps an agent from filling its Grant.
	maxNonce = 64
	workers  = 4
)

// Options configures Setup.
type Options struct {
	// TokenDuration defaults to DefaultTokenDuration.
	TokenDuration time.Duration
	// JoinURL is the public address of the join endpoint, if there is one.
	JoinURL string
	// Tenure, if set, limits the controller to the clusters that this replica serves.
	Tenure Tenure
}

type issuer struct {
	Options
	cache client.Reader
	live  client.Client
}

// Setup adds the controller to mgr. live must not read from the cache.
func Setup(mgr manager.Manager, live client.Client, options Options) error {
	options.TokenDuration = cmp.Or(options.TokenDuration, DefaultTokenDuration)
	concerned := predicate.NewPredicateFuncs(func(object client.Object) bool {
		secret, ok := object.(*corev1.Secret)
		return ok && (secret.Type == credential.InvitationSecret || secret.Type == credential.RequestSecret)
	})
	return builder.ControllerManagedBy(mgr).
		Named("issuer").
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, SkipNameValidation: new(true)}).
		For(&libv1.SveltosCluster{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		Owns(&corev1.Secret{}, builder.WithPredicates(concerned)).
		WatchesRawSource(gained(options.Tenure)).
		Complete(&issuer{Options: options, cache: mgr.GetClient(), live: live})
}

// Reconcile writes conditionally throughout, so a stale cache costs no more than another try.
func (i *issuer) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if i.Tenure != nil {
		leave, served := i.Tenure.Enter(assignment.ClusterOf(request.NamespacedName))
		if !served {
			return reconcile.Result{}, nil
		}
		defer leave()
	}
	cluster := &libv1.SveltosCluster{}
	if err := i.cache.Get(ctx, request.NamespacedName, cluster); err != nil || !cluster.Spec.PullMode || !cluster.DeletionTimestamp.IsZero() {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	wait, err := i.serve(ctx, cluster)
	switch {
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: conflictPause}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

// serve returns how long a request has to wait for its turn.
func (i *issuer) serve(ctx context.Context, cluster *libv1.SveltosCluster) (time.Duration, error) {
	invitation, err := undamaged(credential.ReadInvitation(ctx, i.cache, cluster))
	if err != nil {
		return 0, err
	}
	if invitation != nil && invitation.Value.Link != nil && invitation.Value.Link.Endpoint == nil {
		invitation.Value.Link.Endpoint = &i.JoinURL
		if err := invitation.Update(ctx, i.live); err != nil {
			return 0, err
		}
	}
	stored, err := undamaged(credential.ReadRequest(ctx, i.cache, cluster))
	if stored == nil || stored.Value.Nonce == "" || len(stored.Value.Nonce) > maxNonce {
		return 0, err
	}
	request := stored.Value

	var receipt string
	if invitation != nil {
		if receipt, err = i.redeem(ctx, cluster, invitation, request); err != nil {
			return 0, err
		}
	}
	grant, err := undamaged(credential.ReadGrant(ctx, i.cache, cluster))
	if err == nil && receipt != "" {
		grant, err = i.enrol(ctx, cluster, request.Key)
	}
	if err != nil || grant == nil || !bytes.Equal(grant.Value.Key, request.Key) || grant.Value.Nonce == request.Nonce {
		return 0, err
	}
	if wait := spacing - time.Since(grant.Value.Issued); wait > 0 && wait <= spacing {
		return wait, nil
	}
	return 0, i.issue(ctx, cluster, grant, request.Nonce, receipt)
}

// undamaged takes a damaged document for none, since trying again cannot mend it.
func undamaged[T credential.Document](stored *credential.Stored[T], err error) (*credential.Stored[T], error) {
	if errors.Is(err, credential.ErrDamaged) {
		return nil, nil
	}
	return stored, err
}

// redeem gives the invitation to the first key that is admitted, and deletes it
// once that agent has stored its tokens. In between, it returns the receipt for that agent's requests.
func (i *issuer) redeem(
	ctx context.Context, cluster *libv1.SveltosCluster, stored *credential.Stored[credential.Invitation], request *credential.Request,
) (string, error) {
	invitation := stored.Value
	switch {
	case invitation.Receipt != "" && subtle.ConstantTimeCompare([]byte(request.Receipt), []byte(invitation.Receipt)) == 1:
		log.FromContext(ctx).Info("Agent joined", "cluster", client.ObjectKeyFromObject(cluster))
		return "", stored.Delete(ctx, i.live)
	case !invitation.Admits(request):
		return "", nil
	case invitation.ClaimedBy == nil && time.Now().Before(invitation.Expires):
		invitation.ClaimedBy, invitation.Receipt = request.Key, rand.Text()
		return invitation.Receipt, stored.Update(ctx, i.live)
	case bytes.Equal(invitation.ClaimedBy, request.Key):
		return invitation.Receipt, nil
	default:
		return "", nil
	}
}

// enrol makes key the cluster's, which revokes the tokens of any other. It reads
// past the cache, because replacing the key's own Grant would revoke what it was just given.
func (i *issuer) enrol(ctx context.Context, cluster *libv1.SveltosCluster, key []byte) (*credential.Stored[credential.Grant], error) {
	grant, err := undamaged(credential.ReadGrant(ctx, i.live, cluster))
	if err != nil || (grant != nil && bytes.Equal(grant.Value.Key, key)) {
		return grant, err
	}
	grant = credential.New(cluster, credential.GrantName(cluster.Name), credential.GrantSecret, &credential.Grant{Key: key})
	return grant, grant.Replace(ctx, i.live)
}

func (i *issuer) issue(ctx context.Context, cluster *libv1.SveltosCluster, stored *credential.Stored[credential.Grant], nonce, receipt string) error {
	access, life, err := stored.Mint(ctx, i.live, names.Agent(cluster.Name), i.TokenDuration)
	if err != nil {
		return err
	}
	renewal, renewable, err := stored.Mint(ctx, i.live, credential.Exchange(cluster.Name), renewalLife)
	if err != nil {
		return err
	}
	grant := stored.Value
	grant.Nonce, grant.Issued, grant.RenewableUntil = nonce, time.Now(), time.Now().Add(renewable)
	grant.Sealed, err = credential.Seal(grant.Key, nonce, credential.Tokens{
		Access: access, Renewal: renewal, Seconds: int64(min(life, renewable).Seconds()), Receipt: receipt,
	})
	if err != nil {
		return err
	}
	return stored.Update(ctx, i.live)
}
